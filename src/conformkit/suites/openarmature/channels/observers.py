"""What observers received, and what draining them returned."""

from typing import Any, NotRequired, TypeAlias, TypedDict

from conformkit.suites.openarmature.observation import Channel

Event: TypeAlias = dict[str, Any]
"""An event's fields under the spec's names, and its class's name as `type`."""


class DrainSummary(TypedDict):
    timeout_reached: bool
    undelivered_count: int
    elapsed_seconds: float


class NodeDrain(TypedDict):
    summary: DrainSummary
    snapshots: NotRequired[dict[str, list[Event]]]


CHANNELS = [
    Channel("events", list[Event], "Every event of the step, as an invocation-scoped observer received them."),
    Channel("observer_events", dict[str, list[Event]], "The node events that each of `observers` received."),
    Channel("deliveries", list[Event], "Each delivery of a node event as it began, with its `observer`."),
    Channel("drain", DrainSummary, "What the drain after the invocation returned."),
    Channel("node_drains", dict[str, NodeDrain], "What each node's `invoke_drain_events_for` returned and saw."),
    Channel("empty_phases_refused", bool, "Whether registering an observer for no phase raises.", at="setup"),
]
