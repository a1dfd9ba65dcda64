"""A draft proposal, played without a change to the kit: a case directive, two inner keys and a law."""

from collections.abc import Iterator
from typing import Any

from conformkit.plugins import Building, Observed, Plugin

plugin = Plugin("graph-engine")


@plugin.case_directive("trace_writes", bool)
def trace_writes(wanted: bool, building: Building) -> None:
    """Records the fields that each node of the case's graph writes."""
    record = building.recorder("writes")

    async def tracing(state: Any, call_next: Any) -> Any:
        update = await call_next(state)
        record(sorted(update))
        return update

    if wanted:
        building.builder.add_middleware(tracing)


@plugin.assertion("writes", list[list[str]])
def writes(observed: Observed) -> list[list[str]]:
    """For each node that ran, the fields that it wrote."""
    return observed.recorded("writes")


@plugin.inner_key("fan_out.audit_as", str)
def audit_as(label: str, building: Building) -> None:
    """Adds this label to the field `audit` once the fan-out has finished."""

    async def auditing(state: Any, call_next: Any) -> Any:
        return {**await call_next(state), "audit": [label]}

    assert building.node is not None
    building.wrap(building.node, auditing)


@plugin.assertion("observer_events.depth", int)
def depth(observed: Observed) -> int:
    """How many subgraphs the event's node is in."""
    return len(observed.record["namespace"]) - 1


@plugin.law("nothing-runs-unseen", section="graph-engine §6", channels=["events", "execution_order"])
def nothing_runs_unseen(observed: Observed) -> Iterator[str]:
    """Unless an error or a drain cut the step short, each node that ran has an event, or a node inside it has."""
    if observed.step["outcome"] == "completed" and "drain" not in observed.step:
        seen = {event["namespace"][0] for event in observed.step["events"] if event["type"] == "NodeEvent"}
        yield from (f"`{node}` ran without an event" for node in observed.step["execution_order"] if node not in seen)
