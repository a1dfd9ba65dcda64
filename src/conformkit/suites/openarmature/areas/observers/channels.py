"""What observers and collectors received, and what draining them returned."""

from typing import Any, Literal, NotRequired, TypeAlias, TypedDict

from conformkit.suites.openarmature.areas.graphs.channels import MetadataRead
from conformkit.suites.openarmature.areas.observers.events import AnyEvent, Delivery, NodeEvent
from conformkit.suites.openarmature.observation import Channel

Event: TypeAlias = dict[str, Any]
"""An event's fields under the spec's names, and its class's name as `type`."""


class TypedEvent(TypedDict):
    """An event, of which protocol 1 demands only the `type`. Its other fields have the spec's names."""

    type: str


class DrainSummary(TypedDict):
    """What a drain returned, and how long it took by the driver's clock."""

    timeout_reached: bool
    undelivered_count: int
    elapsed_seconds: float


class NodeDrain(TypedDict):
    summary: DrainSummary
    snapshots: NotRequired[dict[str, list[Event]]]


class DrainInNode(TypedDict):
    """A drain's summary, and the node events that an observer had kept by then, under its name."""

    summary: DrainSummary
    snapshots: NotRequired[dict[str, list[NodeEvent]]]


CHANNELS = [
    Channel(
        "events",
        list[TypedEvent],
        "Every event of the step, as an observer of the outermost graph received them.",
        exact=list[AnyEvent],
    ),
    Channel(
        "observer_events",
        dict[str, list[Event]],
        "The node events that each of `observers` kept.",
        exact=dict[str, list[NodeEvent]],
    ),
    Channel(
        "deliveries",
        list[Event],
        "Each delivery of a node event as it began, with its `observer`.",
        exact=list[Delivery],
    ),
    Channel("drain", DrainSummary, "What the drain after the invocation returned."),
    Channel(
        "node_drains",
        dict[str, NodeDrain],
        "What each node's own drain returned and saw, by the node's name.",
        exact=dict[str, DrainInNode],
    ),
    Channel(
        "timeouts_refused",
        dict[str, list[Literal["negative", "nan"]]],
        "The invalid timeouts at which `drain` and `drain_events_for` each raised.",
    ),
    Channel(
        "states_changed",
        dict[str, bool],
        "Whether an observer could change a `pre_state`, a `post_state` and one of `parent_states`.",
    ),
    Channel("empty_phases_refused", bool, "Whether registering an observer for no phase raises.", at="setup"),
    Channel(
        "collected_events",
        dict[str, list[TypedEvent]],
        "The events that each collector kept, in arrival order. A null field is written, not left out.",
        exact=dict[str, list[AnyEvent]],
    ),
    Channel("metadata_snapshots", list[MetadataRead], "Each `caller_invocation_metadata` that a collector was given."),
]
