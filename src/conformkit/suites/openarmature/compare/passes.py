"""Ways to simplify a Scenario's graphs, and how far they may go."""

from collections.abc import Iterator

from conformkit.compare import ShrinkPass, everywhere, remove_items, remove_members
from conformkit.runner.driver import Json, Unsupported
from conformkit.suites.openarmature.compare.fixtures import case_of
from conformkit.suites.openarmature.edition import Edition


def needs(scenario: Json, edition: Edition) -> frozenset[str]:
    """Shrinking must not stray where the spec is silent, or where no fixture can follow."""
    setup = scenario["setup"]
    if not case_of(scenario, edition) or not all(map(_is_whole, [setup, *setup.get("subgraphs", {}).values()])):
        raise Unsupported("it is not a whole graph")
    return frozenset({scenario["capability"]})


def _is_whole(graph: Json) -> bool:
    """Each node has an edge, each field a default, and each fan-out its bound."""
    nodes, fields = graph.get("nodes", {}), graph.get("state", {}).get("fields", {})
    fan_outs = [each["value"] for body in nodes.values() for each in body if each["name"] == "fan_out"]
    return (
        {edge["from"] for edge in _edges_of(graph)} == set(nodes)
        and all("default" in field for field in fields.values())
        and all("concurrency" in fan_out for fan_out in fan_outs)
    )


@everywhere
def _bypass_nodes(graph: Json) -> Iterator[Json]:
    """Take a node out, and lead what came to it to where it went."""
    for edge in _edges_of(graph):
        if "to" in edge:
            rest = {
                key: _without(member, edge["from"]) for key, member in graph.items() if key in ("nodes", "middleware")
            }
            routes = {"entry": graph.get("entry"), "edges": [other for other in graph["edges"] if other is not edge]}
            yield graph | rest | _renamed(routes, edge["from"], edge["to"])


@everywhere
def _straighten_edges(edge: Json) -> Iterator[Json]:
    """Make a conditional edge go one of its ways."""
    if isinstance(edge, dict) and "from" in edge and isinstance(condition := edge.get("condition"), dict):
        yield from ({"from": edge["from"], "to": condition[way]} for way in ("then", "else") if way in condition)


@everywhere
def _blank_nodes(graph: Json) -> Iterator[Json]:
    """Make a node do nothing."""
    for name in graph["nodes"] if _edges_of(graph) else ():
        yield {**graph, "nodes": {**graph["nodes"], name: [{"name": "update", "value": {}}]}}


def _promote_subgraphs(setup: Json) -> Iterator[Json]:
    """Put a subgraph in the place of the outermost graph."""
    for subgraph in setup.get("subgraphs", {}).values():
        yield {key: value for key, value in setup.items() if key != "middleware"} | subgraph


def _edges_of(graph: Json) -> list[Json]:
    is_graph = isinstance(graph, dict) and isinstance(graph.get("nodes"), dict) and isinstance(graph.get("edges"), list)
    return graph["edges"] if is_graph else []


def _without(members: dict[str, Json], node: str) -> dict[str, Json]:
    return {key: _without(value, node) if key == "per_node" else value for key, value in members.items() if key != node}


def _renamed(routes: Json, old: str, new: str) -> Json:
    if isinstance(routes, dict):
        return {key: _renamed(member, old, new) for key, member in routes.items()}
    if isinstance(routes, list):
        return [_renamed(item, old, new) for item in routes]
    return new if routes == old else routes


def _of_setup(change: ShrinkPass) -> ShrinkPass:
    return lambda scenario: ({**scenario, "setup": setup} for setup in change(scenario["setup"]))


PASSES = {
    "promote subgraphs": _of_setup(_promote_subgraphs),
    "straighten edges": _of_setup(_straighten_edges),
    "bypass nodes": _of_setup(_bypass_nodes),
    "blank nodes": _of_setup(_blank_nodes),
    "remove members": _of_setup(remove_members),
    "remove items": _of_setup(remove_items),
}
