"""What a caller may put in an invocation's metadata (observability §3.4)."""

import warnings
from collections.abc import Mapping
from copy import copy
from types import MappingProxyType

from conformkit.armature.events import AttributeValue
from conformkit.armature.versions import Followed

_RESERVED_PREFIXES = ("openarmature.", "gen_ai.")
_RESERVED_KEYS = frozenset(
    {
        "attempt_index",
        "branch_name",
        "correlation_id",
        "detached",
        "detached_child_trace_ids",
        "detached_from_invocation_id",
        "entry_node",
        "fan_out_concurrency",
        "fan_out_error_policy",
        "fan_out_index",
        "fan_out_item_count",
        "fan_out_parent_node_name",
        "finish_reason",
        "implementation_name",
        "implementation_version",
        "invocation_id",
        "namespace",
        "parallel_branches_branch_count",
        "parallel_branches_error_policy",
        "parallel_branches_parent_node_name",
        "prompt",
        "prompt_group_name",
        "request_extras",
        "response_id",
        "response_model",
        "spec_version",
        "step",
        "subgraph_name",
        "system",
    }
)
# Reserved since 0.116.0, by proposal 0119.
_LATER_PREFIX = "openarmature_"
_LATER_KEYS = frozenset({"error_message", "error_type", "token_budget", "token_budget_exceeded"})
_SCALARS = (bool, int, float, str)  # bool first, since it is also an int.


def admit_metadata(entries: Mapping[str, AttributeValue], spec: Followed) -> Mapping[str, AttributeValue]:
    """Return a read-only copy of the entries, or raise `ValueError` for the first that is not allowed."""
    for key, value in entries.items():
        _check_key(key)
        _check_later_key(key, spec)
        _check_value(key, value)
    return MappingProxyType({key: copy(value) for key, value in entries.items()})


def _check_key(key: object) -> None:
    if not isinstance(key, str):
        raise ValueError(f"metadata key {key!r} is not a string")
    if key.startswith(_RESERVED_PREFIXES):
        raise ValueError(f"metadata key {key!r} is in a reserved namespace (openarmature.*, gen_ai.*)")
    if key in _RESERVED_KEYS:
        raise ValueError(f"metadata key {key!r} is reserved for a field that the runtime emits")


def _check_later_key(key: str, spec: Followed) -> None:
    if not (key in _LATER_KEYS or key.startswith(_LATER_PREFIX)) or not spec.since("0.116.0"):
        return
    problem = f"metadata key {key!r} is reserved for the runtime's own fields since spec version 0.116.0"
    if spec.named:
        raise ValueError(problem)
    warnings.warn(f"{problem}; rename it, or such a field may replace it in Langfuse", FutureWarning, stacklevel=4)


def _check_value(key: str, value: object) -> None:
    items = value if isinstance(value, list | tuple) else [value]
    kinds = {next((kind for kind in _SCALARS if isinstance(item, kind)), None) for item in items}
    if None in kinds or len(kinds) > 1:
        raise ValueError(f"metadata {key!r} must be a string, number or boolean, or a list of one of those: {value!r}")
