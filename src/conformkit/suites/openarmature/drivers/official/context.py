"""The invocation, as seen from a node."""

from types import SimpleNamespace

from openarmature.observability import (
    current_attempt_index,
    current_correlation_id,
    current_fan_out_index,
    current_invocation_id,
    get_invocation_metadata,
    set_invocation_metadata,
)
from openarmature.observability.correlation import current_branch_name

__all__ = [
    "current_attempt_index",
    "current_correlation_id",
    "current_invocation_id",
    "get_invocation_metadata",
    "observed_call_site",
    "set_invocation_metadata",
]


def observed_call_site() -> SimpleNamespace:
    return SimpleNamespace(identity={"fan_out_index": current_fan_out_index(), "branch_name": current_branch_name()})
