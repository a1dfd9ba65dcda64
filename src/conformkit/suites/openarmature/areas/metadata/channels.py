"""What nodes read from queryable observers, and what a direct call returned."""

from typing import Any, TypedDict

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


CHANNELS = [
    Channel("observer_queries", list[ObserverQuery], "Each call that a node made on a queryable observer."),
    Channel("kept_buckets", list[str], "The invocation ids that the accumulators still hold once the step has ended."),
    Channel("direct_call_result", ReturnedMapping, "What a read of the metadata outside any invocation returned."),
]
