"""Lowering a case's observers and collectors (§5.5, §6.1), and the drain from inside a node."""

from typing import get_args

from msgspec import UNSET

from conformkit.suites.openarmature.areas.observers import directives as written
from conformkit.suites.openarmature.areas.telemetry.lowering import observe_with_otel
from conformkit.suites.openarmature.fixture.problems import did_you_mean
from conformkit.suites.openarmature.lowering.draft import (
    CaseRule,
    Draft,
    GraphSite,
    NodeSite,
    Rule,
    Rules,
    StepSite,
    refuse,
)
from conformkit.suites.openarmature.plan.features import records_in
from conformkit.suites.openarmature.plan.graphs import Attachment, FunctionNode, Graph
from conformkit.suites.openarmature.plan.operations import DrainEvents, Operation
from conformkit.suites.openarmature.plan.steps import Invoke
from conformkit.suites.openarmature.plan.surroundings import Collector, Observer


def _collectors(draft: Draft) -> None:
    draft.record("collected_events", "metadata_snapshots")
    for each in draft.setup.require("typed_observers", list[written.Collector]):
        types = [each.filter_event_type] if each.filter_event_type else get_args(written.EventName)
        wish = None if each.include_caller_metadata is UNSET else each.include_caller_metadata
        draft.plan.collectors.append(Collector(each.name, list(types), wish, each.phases))


def _observers(draft: Draft) -> None:
    draft.record("observer_events", "deliveries", "empty_phases_refused")
    steps = range(len(draft.scenario.steps))
    for each in draft.shared(_declared):
        if each.behavior == "otel" or each.enable_metrics is not None:
            observe_with_otel(draft)
        if each.behavior != "otel":
            pauses = [_pause(each.sleep_ms_per_event, step) for step in steps]
            observer = Observer(each.name, each.attach == "invocation", each.phases, pauses, each.behavior == "raise")
            draft.plan.observers.append(observer)
    if name := draft.setup.get("mutating_observer", str):
        _observer_named(name, draft).mutates = True
        draft.record("states_changed")
    if handover := draft.setup.get("observer_handover", written.Handover):
        _observer_named(handover.leaving, draft).successor = _observer_named(handover.joining, draft).name
        for each in (each for each in draft.shared(_declared) if each.name in (handover.leaving, handover.joining)):
            if (each.attach, each.target) != ("graph", "outer"):
                refuse(f"`{each.name}` takes part in a handover, so it must be attached to the outer graph.")


def _observer_named(name: str, draft: Draft) -> Observer:
    observers = {each.name: each for each in draft.plan.observers}
    if name not in observers:
        refuse(f"No observer is named `{name}`.{did_you_mean(name, observers)}")
    return observers[name]


def _declared(draft: Draft) -> list[written.Observer]:
    return draft.setup.get("observers", list[written.Observer]) or []


def _pause(pace: float | written.Pace, step: int) -> float:
    if isinstance(pace, written.Pace):
        return pace.subsequent_invocations if step else pace.first_invocation
    return pace


def _attach(graph: Graph, site: GraphSite) -> None:
    observers = [each for each in site.draft.shared(_declared) if each.attach == "graph" and each.behavior != "otel"]
    observers = [each for each in observers if each.name not in (one.successor for one in site.draft.plan.observers)]
    # A node that dispatches is observed through its subgraphs, and `outer` and `inner` name graphs.
    functions = {node.name for node in graph.nodes if isinstance(node, FunctionNode)} - {"outer", "inner"}
    for each in observers:
        if _is_target(each.target, graph, site):
            graph.observers.append(Attachment(each.name))
        elif each.target in functions:
            graph.observers.append(Attachment(each.name, only_node=each.target))
    if observers and site.user is None:
        attached = {each.observer for each in records_in(graph) if isinstance(each, Attachment)}
        for each in (each for each in observers if each.name not in attached):
            refuse(f"`{each.name}` targets `{each.target}`, which is no subgraph or node.")


def _is_target(target: str, graph: Graph, site: GraphSite) -> bool:
    if site.user is None:
        return target == "outer"
    if target in (site.name, site.user.name):
        return True
    return target == "inner" and sum(isinstance(each, Graph) for each in records_in(graph)) == 1


def _drain_events_for(drain: written.DrainEventsFor, site: NodeSite) -> list[Operation]:
    name = _observer_named(drain.snapshot_observer, site.draft).name if drain.snapshot_observer else None
    site.draft.record("node_drains")
    return [DrainEvents(drain.timeout_seconds, recorded=True, snapshot=name)]


def _drain_events_of(drain: written.DrainEventsOf, site: NodeSite) -> list[Operation]:
    site.draft.record("node_drains")
    return [DrainEvents(drain.timeout_seconds, recorded=True, invocation_id=drain.invocation_id)]


def _try_invalid_timeouts(step: Invoke, site: StepSite) -> None:
    step.invalid_timeouts = "try_invalid_timeouts" in site.args


RULES = Rules(
    cases=(
        CaseRule(_collectors, reads=("typed_observers",)),
        CaseRule(_observers, reads=("observers", "mutating_observer", "observer_handover")),
        CaseRule(lambda draft: draft.record("timeouts_refused"), reads=("try_invalid_timeouts",)),
    ),
    graphs=(_attach,),
    actions={"invoke_drain_events_for": Rule(_drain_events_for), "drain_events_of": Rule(_drain_events_of)},
    invocations=(_try_invalid_timeouts,),
)
