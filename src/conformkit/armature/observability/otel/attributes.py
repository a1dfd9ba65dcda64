"""The attributes of the spans that stand for a graph's own structure (observability §5.1 to §5.8)."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from conformkit.armature.context import current_session_id
from conformkit.armature.events import Event, ScopeClosedEvent, ScopeOpenedEvent
from conformkit.armature.observability.identity import IMPLEMENTATION_NAME, IMPLEMENTATION_VERSION
from conformkit.armature.observability.payload import canonical_json, jsonable, present
from conformkit.armature.observability.tree import Role, Unit

Attributes: TypeAlias = dict[str, Any]

_SCALARS = (str, bool, int, float)


def caller_metadata(entries: Mapping[str, Any]) -> Attributes:
    """The caller's entries, under the prefix that is kept for them."""
    return {f"openarmature.user.{key}": value for key, value in entries.items()}


def cross_cutting(correlation_id: str | None, session_id: str | None, metadata: Mapping[str, Any]) -> Attributes:
    """What every span and log record of an invocation carries (§5.6, §7)."""
    ids = {"openarmature.correlation_id": correlation_id, "openarmature.session_id": session_id}
    return present(ids) | caller_metadata(metadata)


def event_attributes(event: Event) -> Attributes:
    """The cross-cutting attributes, as the event's source saw them."""
    return cross_cutting(event.correlation_id, current_session_id(), event.invocation_metadata)


def unit_attributes(unit: Unit) -> Attributes:
    """What a span says from its start."""
    attributes = event_attributes(unit.opened)
    for group in _GROUPS[unit.role]:
        attributes |= present(group(unit.opened))
    return attributes


def runtime_attributes(spec_version: str) -> Attributes:
    """What the root of each trace says about the runtime (§5.1)."""
    return {
        "openarmature.graph.spec_version": spec_version,
        "openarmature.implementation.name": IMPLEMENTATION_NAME,
        "openarmature.implementation.version": IMPLEMENTATION_VERSION,
    }


def outcome_attributes(closed: ScopeClosedEvent) -> Attributes:
    """Say what OTel's three status codes cannot (§4.2), and what a suspended node awaits (§5.8)."""
    attributes: Attributes = {}
    if closed.outcome in ("suspended", "cancelled"):
        attributes["openarmature.outcome"] = closed.outcome
    if closed.descriptor is not None and closed.scope.kind in ("node", "branch"):
        attributes["openarmature.suspension.signal_id"] = closed.descriptor.signal_id
        if isinstance(fields := jsonable(closed.descriptor.metadata), dict):
            prefix = "openarmature.suspension.metadata."
            attributes |= {prefix + key: attribute_value(value) for key, value in present(fields).items()}
    return attributes


def attribute_value(value: object) -> object:
    """Keep a scalar or an array of one scalar type, and write anything else as JSON."""
    kinds = {type(item) for item in value} if isinstance(value, list | tuple) else {type(value)}
    return value if len(kinds) <= 1 and kinds.issubset(_SCALARS) else canonical_json(value)


def _invocation(opened: ScopeOpenedEvent) -> Attributes:
    return {
        "openarmature.invocation_id": opened.invocation_id,
        "openarmature.graph.entry_node": opened.entry_node or opened.scope.name,
    }


def _node(opened: ScopeOpenedEvent) -> Attributes:
    return {
        "openarmature.node.name": opened.scope.name,
        "openarmature.node.namespace": opened.namespace,
        "openarmature.node.step": opened.step,
        "openarmature.node.attempt_index": opened.attempt_index,
        "openarmature.node.fan_out_index": opened.fan_out_index,
        "openarmature.node.branch_name": opened.branch_name,
    }


def _subgraph(opened: ScopeOpenedEvent) -> Attributes:
    return {"openarmature.subgraph.name": opened.subgraph_identity or ""}


def _fan_out(opened: ScopeOpenedEvent) -> Attributes:
    if (config := opened.fan_out_config) is None:  # its count or concurrency could not be resolved
        return {}
    return {
        "openarmature.fan_out.item_count": config.item_count,
        "openarmature.fan_out.concurrency": config.concurrency or 0,  # §5.4: 0 is unbounded
        "openarmature.fan_out.error_policy": config.error_policy,
    }


def _instance(opened: ScopeOpenedEvent) -> Attributes:
    return {"openarmature.fan_out.parent_node_name": opened.scope.name}


def _parallel_branches(opened: ScopeOpenedEvent) -> Attributes:
    if (config := opened.parallel_branches_config) is None:  # a `when` predicate raised
        return {}
    return {
        "openarmature.parallel_branches.branch_count": config.branch_count,
        "openarmature.parallel_branches.error_policy": config.error_policy,
    }


def _branch(opened: ScopeOpenedEvent) -> Attributes:
    return {
        "openarmature.parallel_branches.parent_node_name": opened.scope.parent and opened.scope.parent.name,
        "openarmature.subgraph.name": opened.subgraph_identity,
    }


_GROUPS: Mapping[Role, tuple[Callable[[ScopeOpenedEvent], Attributes], ...]] = {
    "invocation": (_invocation,),
    "detached_root": (_invocation,),
    "node": (_node,),
    "subgraph": (_node, _subgraph),
    "fan_out": (_node, _fan_out),
    "instance": (_node, _subgraph, _instance),
    "parallel_branches": (_node, _parallel_branches),
    "branch": (_node, _branch),
}
