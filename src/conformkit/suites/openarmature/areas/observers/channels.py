"""What observers and collectors received, and what draining them returned."""

from typing import Any, NotRequired, TypeAlias, TypedDict

from conformkit.suites.openarmature.areas.graphs.channels import MetadataRead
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
    Channel(
        "collected_events",
        dict[str, list[Event]],
        "The events that each of `typed_observers` kept, in arrival order. A null field is written, not left out.",
    ),
    Channel("metadata_snapshots", list[MetadataRead], "Each `caller_invocation_metadata` that a collector was given."),
]
