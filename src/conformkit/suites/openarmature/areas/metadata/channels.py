"""What was read from the invocation's context and from queryable observers, and what a direct call returned."""

from typing import Any, Literal, TypedDict

from conformkit.suites.openarmature.observation import Channel


class ObserverQuery(TypedDict):
    """A node's call of an observer's method. A bucket maps each node's name to its events, and is null once dropped."""

    node: str
    method: str
    value: Any


class ReturnedMapping(TypedDict):
    """A mapping that the implementation returned, and whether it let the caller change it."""

    value: dict[str, Any]
    mutable: bool


class ContextRead(TypedDict):
    """What the ambient context held for middleware of the outermost graph, or for an observer at a node event.

    The `caller` reads it once the invocation has returned, in the task that made it.
    """

    reader: Literal["middleware", "observer", "caller"]
    correlation_id: str | None
    metadata: dict[str, Any]


CHANNELS = [
    Channel("context_reads", list[ContextRead], "Each read of the context. Add the readers only if this is recorded."),
    Channel("observer_queries", list[ObserverQuery], "Each call that a node made on a queryable observer."),
    Channel("kept_buckets", list[str], "The invocation ids that the accumulators still hold once the step has ended."),
    Channel("direct_call_result", ReturnedMapping, "What a read of the metadata outside any invocation returned."),
]
