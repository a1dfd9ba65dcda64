"""Observers and collectors of typed events (§5.5, §6.1), and the drain of one invocation's events."""

from collections import Counter
from collections.abc import Iterator
from typing import Annotated, Literal, TypeAlias

from msgspec import UNSET, Meta, Struct, UnsetType

from conformkit.runner.driver import Json
from conformkit.runner.versions import Dated
from conformkit.suites.openarmature.areas.graphs.directives import Milliseconds, Seconds
from conformkit.suites.openarmature.fixture.entries import Complaint, Directives, Input
from conformkit.suites.openarmature.fixture.shapes import dated_values
from conformkit.suites.openarmature.scenario import CASE, NODE

EventName = Literal[
    "NodeEvent",
    "LlmCompletionEvent",
    "LlmFailedEvent",
    "LlmTokenEvent",
    "LlmTokenFailedEvent",
    "EmbeddingEvent",
    "EmbeddingFailedEvent",
    "RerankEvent",
    "RerankFailedEvent",
    "ToolCallEvent",
    "ToolCallFailedEvent",
]
EventType: TypeAlias = Annotated[
    EventName, dated_values(EventName, LlmTokenFailedEvent=Dated(until="0.120.0", replacement="`LlmFailedEvent`"))
]
Phase = Literal["started", "completed", "suspended"]
_Behavior = Literal["record", "accumulate", "raise", "otel"]
Behavior: TypeAlias = Annotated[
    _Behavior, dated_values(_Behavior, otel=Dated(until="0.120.0", replacement="`span_tree` without an observer"))
]


class Collector(Struct, frozen=True):
    """Every collector keeps its events in arrival order, so `retains_arrival_order` can only say so."""

    name: str
    kind: Literal["typed_event_collector"]
    filter_event_type: EventType | None = None
    include_caller_metadata: bool | UnsetType = UNSET
    retains_arrival_order: Literal[True] = True
    phases: Annotated[list[Phase], Meta(min_length=1)] | None = None


def repeated_names(observers: Json) -> Iterator[str]:
    uses = Counter(observer["name"] for observer in observers)
    return (f"{count} observers are named `{name}`." for name, count in uses.items() if count > 1)


class Pace(Struct, frozen=True):
    first_invocation: Milliseconds
    subsequent_invocations: Milliseconds


class Observer(Struct, frozen=True):
    """The `otel` behavior names the OpenTelemetry observer, for `otel_spans` to refer to."""

    name: str
    attach: Literal["graph", "invocation"] = "graph"
    target: str = "outer"
    behavior: Behavior = "record"
    phases: list[Phase] | None = None
    sleep_ms_per_event: Milliseconds | Pace = 0
    enable_metrics: bool | None = None


class DrainEventsFor(Struct, frozen=True):
    timeout_seconds: Seconds | None = None
    snapshot_observer: str | None = None


class DrainEventsOf(Struct, frozen=True):
    invocation_id: str
    timeout_seconds: Seconds | None = None


class Handover(Struct, frozen=True):
    leaving: str
    joining: str


def _observer_faults(observers: Json) -> Iterator[Complaint]:
    yield from repeated_names(observers)
    for index, observer in enumerate(observers):
        if observer.get("attach") == "invocation" and observer.get("target", "outer") != "outer":
            yield (index,), f"`{observer['name']}` is attached to the invocation, so its `target` can only be `outer`."
        if observer.get("phases") == []:
            yield (index,), f"`{observer['name']}` needs at least one phase. Leave `phases` out for the default."


DIRECTIVES: Directives = {
    "retrieval-provider": [
        Input(
            "typed_observers",
            CASE,
            list[Collector],
            rule=repeated_names,
            section="5.5",
            help="Observers that keep the typed events they receive, for `expected.observers`.",
        ),
    ],
    "graph-engine": [
        Input(
            "observers",
            CASE,
            list[Observer],
            rule=_observer_faults,
            section="5.5",
            help="Observers, and where each is attached.",
        ),
        Input(
            "invoke_drain_events_for",
            NODE,
            DrainEventsFor,
            section="5.1",
            help="Drains this invocation's events, then takes a snapshot of what an observer has accumulated.",
        ),
        Input("drain_events_of", NODE, DrainEventsOf, help="Drains the events of the invocation that has this id."),
        Input(
            "try_invalid_timeouts", CASE, Literal[True], help="Calls both drains with -1 and NaN after each invocation."
        ),
        Input("mutating_observer", CASE, str, help="This observer tries to change each state that it is given."),
        Input(
            "observer_handover",
            CASE,
            Handover,
            help="At its first event one observer is removed from the graph, and only then is another attached.",
        ),
    ],
}
