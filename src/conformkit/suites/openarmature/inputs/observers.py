"""Observers (§5.5, §6.1) and the drain of one invocation's events."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.directives import Fault, Input
from conformkit.suites.openarmature.inputs.cases import Seconds
from conformkit.suites.openarmature.inputs.collectors import repeated_names
from conformkit.suites.openarmature.inputs.nodes import Milliseconds
from conformkit.suites.openarmature.scenario import CASE, NODE

Phase = Literal["started", "completed", "suspended"]


class Pace(Struct, frozen=True):
    first_invocation: Milliseconds
    subsequent_invocations: Milliseconds


class Observer(Struct, frozen=True):
    """The `otel` behavior names the OpenTelemetry observer, for `otel_spans` to refer to."""

    name: str
    attach: Literal["graph", "invocation"] = "graph"
    target: str = "outer"
    behavior: Literal["record", "accumulate", "raise", "otel"] = "record"
    phases: list[Phase] | None = None
    sleep_ms_per_event: Milliseconds | Pace = 0
    enable_metrics: bool | None = None


class DrainEventsFor(Struct, frozen=True):
    timeout_seconds: Seconds | None = None
    snapshot_observer: str | None = None


def _observer_faults(observers: Json) -> Iterator[Fault]:
    yield from repeated_names(observers)
    for index, observer in enumerate(observers):
        if observer.get("attach") == "invocation" and observer.get("target", "outer") != "outer":
            yield (index,), f"`{observer['name']}` is attached to the invocation, so its `target` can only be `outer`."
        if observer.get("phases") == []:
            yield (index,), f"`{observer['name']}` needs at least one phase. Leave `phases` out for the default."


DIRECTIVES = {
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
    ]
}
