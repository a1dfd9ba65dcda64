"""The traces and span observations that stand for an invocation's scopes (observability §8.4.1, §8.4.2)."""

import hashlib
import re
import secrets
from collections.abc import Mapping

from conformkit.armature.events import Event, ScopeOpenedEvent
from conformkit.armature.observability.identity import IMPLEMENTATION_NAME, IMPLEMENTATION_VERSION
from conformkit.armature.observability.langfuse.client import LangfuseObservation, LangfuseTrace
from conformkit.armature.observability.payload import present
from conformkit.armature.observability.tree import Unit

_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


def langfuse_trace_id(invocation_id: str) -> str:
    """Return the id of an invocation's trace: a UUID's hex digits, or else the first half of the id's SHA-256."""
    if _UUID.fullmatch(invocation_id):
        return invocation_id.replace("-", "").lower()
    return hashlib.sha256(invocation_id.encode()).hexdigest()[:32]


def trace_of(unit: Unit, spec_version: str) -> LangfuseTrace:
    """Describe the trace that an invocation or a detached root begins, without its input and output."""
    opened, detached = unit.opened, unit.role == "detached_root"
    metadata = {
        "correlation_id": opened.correlation_id,
        "entry_node": opened.entry_node,
        "spec_version": spec_version,
        "implementation_name": IMPLEMENTATION_NAME,
        "implementation_version": IMPLEMENTATION_VERSION,
        "invocation_id": None if _UUID.fullmatch(opened.invocation_id) else opened.invocation_id,
        "detached_from_invocation_id": opened.invocation_id if detached else None,
    }
    return LangfuseTrace(
        id=secrets.token_hex(16) if detached else langfuse_trace_id(opened.invocation_id),
        name=opened.label or unit.name,
        session_id=opened.session_id,
        user_id=promoted_user_id(opened.invocation_metadata),
        metadata={**opened.invocation_metadata, **present(metadata)},
    )


def promoted_user_id(metadata: Mapping[str, object]) -> str | None:
    """The caller's `userId`, which a trace has a field of its own for."""
    return str(metadata["userId"]) if "userId" in metadata else None


def span_of(unit: Unit) -> LangfuseObservation:
    """Describe the observation of a scope inside a trace."""
    opened = unit.opened
    metadata = {
        "step": opened.step,
        "subgraph_name": opened.subgraph_identity,
        "detached": unit.detaches or None,
        **_dispatch_metadata(opened),
    }
    return LangfuseObservation(type="span", name=unit.name, metadata=event_metadata(opened) | present(metadata))


def event_metadata(event: Event) -> dict[str, object]:
    """What every observation carries: the caller's entries, the correlation id and the place in the graph."""
    place = {
        "correlation_id": event.correlation_id,
        "namespace": list(event.namespace),
        "attempt_index": event.attempt_index,
        "fan_out_index": event.fan_out_index,
        "branch_name": event.branch_name,
    }
    return {**event.invocation_metadata, **present(place)}


def _dispatch_metadata(opened: ScopeOpenedEvent) -> dict[str, object]:
    scope = opened.scope
    if scope.kind == "instance":
        return {"fan_out_parent_node_name": scope.name}
    if scope.kind == "branch" and scope.parent:
        return {"parallel_branches_parent_node_name": scope.parent.name}
    if fan_out := opened.fan_out_config:
        return {
            "fan_out_item_count": fan_out.item_count,
            "fan_out_concurrency": fan_out.concurrency or 0,  # §5.4: 0 is unbounded
            "fan_out_error_policy": fan_out.error_policy,
        }
    if branches := opened.parallel_branches_config:
        return {
            "parallel_branches_branch_count": branches.branch_count,
            "parallel_branches_error_policy": branches.error_policy,
        }
    return {}
