"""The channels that the kit works out from others, for a driver that does not record them itself."""

from collections.abc import Callable
from functools import partial
from itertools import groupby
from typing import TypeAlias

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.plan import Plan
from conformkit.suites.openarmature.plan.graphs import FanOutNode, FunctionNode, Graph, SubgraphNode
from conformkit.suites.openarmature.plan.steps import Invoke

Derivation: TypeAlias = Callable[[dict[str, Json]], Json]
"""From the channels of a step to one more, or to None if the step has no value for it."""


def derivations(plan: Plan) -> dict[str, Derivation]:
    """Those that are exact for this Plan, given what it has recorded."""
    found: dict[str, Derivation] = {}
    if "events" in plan.record:
        found |= {name: partial(_id_in_events, name) for name in ("invocation_id", "correlation_id")}
    graphs = [each for each in (plan.graph, *(step.graph for step in _invocations(plan))) if each]
    if "node_runs" in plan.record and all(map(_is_only_bodies, graphs)):
        found["execution_order"] = _order_of_bodies
    elif "events" in plan.record and not _may_lose_events(plan) and not any(map(_may_hide_an_execution, graphs)):
        found["execution_order"] = partial(_order_of_events, {name for each in graphs for name in _subgraphs(each)})
    return found


def _invocations(plan: Plan) -> list[Invoke]:
    return [step for step in plan.steps if isinstance(step, Invoke)]


def _subgraphs(graph: Graph) -> set[str]:
    return {node.name for node in graph.nodes if isinstance(node, SubgraphNode)}


def _is_only_bodies(graph: Graph) -> bool:
    """Whether each execution of a node is exactly one run of a body."""
    return not graph.middleware and all(isinstance(node, FunctionNode) and not node.middleware for node in graph.nodes)


def _may_lose_events(plan: Plan) -> bool:
    """A drain may give up on them, and a subgraph that is resumed may have no node left to run."""
    gives_up = any(step.drain and step.drain.timeout_seconds is not None for step in _invocations(plan))
    return gives_up or {"invoke:resume", "node:subgraph"}.issubset(plan.needs)


def _may_hide_an_execution(graph: Graph) -> bool:
    """A subgraph node has no events of its own, so two executions in a row look like one.

    A fan-out that refuses its count or its concurrency need have none either.
    """
    edges = (edge for edge in graph.edges if edge.source in _subgraphs(graph))
    numbers = (each for node in graph.nodes if isinstance(node, FanOutNode) for each in (node.count, node.concurrency))
    may_repeat = any(edge.to == edge.source or not isinstance(edge.to, str) for edge in edges)
    are_sound = all(each in (None, "unbounded") or (isinstance(each, int) and each > 0) for each in numbers)
    return may_repeat or not are_sound


def _node_events(step: dict[str, Json]) -> list[Json]:
    return [event for event in step["events"] if event["type"] == "NodeEvent"]


def _id_in_events(name: str, step: dict[str, Json]) -> Json:
    return next((event[name] for event in _node_events(step) if event.get(name) is not None), None)


def _order_of_bodies(step: dict[str, Json]) -> list[str]:
    return [run["node"] for run in step["node_runs"]]


def _order_of_events(subgraphs: set[str], step: dict[str, Json]) -> list[str]:
    """All attempts of one execution have one `step`. What runs in an instance or a branch is part of its node's."""
    executions = []
    for event in _node_events(step):
        match event["namespace"]:
            case [name, _, *_] if name in subgraphs:
                executions.append((name, None))
            case [name] if name not in subgraphs and event.get("branch_name") is event.get("fan_out_index") is None:
                executions.append((name, event.get("step")))
    return [name for (name, _), _ in groupby(executions)]
