"""An invocation's ids and metadata (observability §3). The tracing back ends are `otel` and `langfuse`."""

from conformkit.armature.context import (
    current_correlation_id,
    current_invocation_id,
    current_session_id,
    get_invocation_metadata,
    set_invocation_metadata,
)

__all__ = [
    "current_correlation_id",
    "current_invocation_id",
    "current_session_id",
    "get_invocation_metadata",
    "set_invocation_metadata",
]
