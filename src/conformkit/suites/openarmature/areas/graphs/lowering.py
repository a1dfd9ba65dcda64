"""Lowering the plain things that a node does (update, wait, raise), and nodes that run a subgraph."""

from typing import Any

from conformkit.suites.openarmature.areas.graphs.directives import MockFailure
from conformkit.suites.openarmature.lowering import invocations
from conformkit.suites.openarmature.lowering.draft import Args, NodeSite, Rule, Rules, StepRule
from conformkit.suites.openarmature.lowering.graphs import graph_of, nested_operations, subgraph_site
from conformkit.suites.openarmature.plan.graphs import Node, SubgraphNode
from conformkit.suites.openarmature.plan.operations import If, Operation, Raise, Sleep, Write
from conformkit.suites.openarmature.plan.values import Failure, Field, Place, Test, values
from conformkit.suites.openarmature.scenario import INVOCATION, NodeBody

_PROJECTIONS = ("inputs", "outputs", "projects_in", "projects_out")


def failure_of(written: MockFailure, category: str | None = None, cause: MockFailure | None = None) -> Failure:
    """The error that is written, with the category and the cause given unless it has its own."""
    cause = written.cause or cause
    return Failure(
        written.exception_kind or "MockError",
        "mock failure" if written.message is None else written.message,
        written.category or category,
        written.transient,
        failure_of(cause) if cause else None,
    )


def _update(update: dict[str, Any], site: NodeSite) -> list[Operation]:
    return [Write(values(update))]


def _nothing(_: bool, site: NodeSite) -> list[Operation]:
    return []


def _update_from_field(sources: dict[str, Any], site: NodeSite) -> list[Operation]:
    fields = {target: site.field(source).name for target, source in sources.items() if target != "multiplier"}
    return [Write({target: Field(name, times=sources.get("multiplier", 1)) for target, name in fields.items()})]


def _update_by_operation(operations: dict[str, str], site: NodeSite) -> list[Operation]:
    return _update_from_field({**dict.fromkeys(operations, "input"), "multiplier": 2}, site)


def _sleep(milliseconds: float, site: NodeSite) -> list[Operation]:
    return [Sleep(milliseconds)]


def _raise(written: str | MockFailure, site: NodeSite) -> list[Operation]:
    mock = MockFailure(written) if isinstance(written, str) else written
    failure = failure_of(mock, cause=site.args.get("cause", MockFailure))
    failure.category = site.args.get("error_category", str) or failure.category
    return [Raise(failure)]


def _raise_in_a_cycle(written: MockFailure, site: NodeSite) -> list[Operation]:
    failure = failure_of(written)
    failure.cyclic = True
    return [Raise(failure)]


def _per_attempt(bodies: list[NodeBody], site: NodeSite) -> list[Operation]:
    attempts = ([each.value for each in body if each.name == "attempt"] for body in bodies)
    return [
        If(Test(Place("attempt"), attempt), nested_operations(body, site, reads=("attempt",)))
        for attempt, body in zip(attempts, bodies, strict=True)
    ]


def _subgraph(name: str, site: NodeSite) -> Node:
    return _subgraph_call({**site.args.values, **site.args.values.get("mapping", {})}, site)


def _subgraph_call(call: dict[str, Any], site: NodeSite) -> Node:
    graph = graph_of(subgraph_site(call["subgraph"], site))
    return SubgraphNode(name=site.name, graph=graph, **Args(call).among(*_PROJECTIONS))


RULES = Rules(
    steps={INVOCATION: StepRule(invocations.invocation_of, reads=invocations.READS)},
    actions={
        "update": Rule(_update),
        "update_pure": Rule(_update),
        "noop": Rule(_nothing),
        "succeeds": Rule(_nothing),
        "update_from_field": Rule(_update_from_field),
        "update_pure_from_state": Rule(_update_by_operation),
        "sleep_ms": Rule(_sleep),
        "raises": Rule(_raise, reads=("error_category", "cause")),
        "raises_in_a_cycle": Rule(_raise_in_a_cycle),
        "per_attempt_behavior": Rule(_per_attempt),
    },
    composites={
        "subgraph": Rule(_subgraph, reads=(*_PROJECTIONS, "mapping")),
        "subgraph_call": Rule(_subgraph_call),
    },
)
