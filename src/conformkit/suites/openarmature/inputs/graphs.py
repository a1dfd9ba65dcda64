"""The structure of a graph: nodes, edges (§5.3) and subgraphs (§5.4)."""

from collections.abc import Iterator
from typing import Any, Literal

from msgspec import UNSET, Struct, UnsetType, field

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.directives import Input, each_item
from conformkit.suites.openarmature.scenario import BRANCH, CASE, FAN_OUT, GRAPH, NODE, Graph, NodeBody

GRAPHS = (CASE, GRAPH)


class Condition(Struct, frozen=True):
    """Either `if_field`, `equals`, `then` and `else`, or a `callable`.

    `state_field_read` routes to the node that `field` names, and `edge_raises` raises with `message`.
    """

    if_field: str | None = None
    equals: Any | UnsetType = UNSET
    then: str | None = None
    otherwise: str | None = field(default=None, name="else")
    callable: Literal["state_field_read", "edge_raises"] | None = None
    message: str = ""
    field: str | None = None


class Edge(Struct, frozen=True):
    source: str = field(name="from")
    to: str | None = None
    condition: Condition | None = None


class Projection(Struct, frozen=True):
    inputs: dict[str, str] | None = None
    outputs: dict[str, str] | None = None


class SubgraphCall(Projection, frozen=True, kw_only=True):
    subgraph: str


_CONDITION_KEYS = {
    None: ("if_field", "equals", "then", "else"),
    "state_field_read": ("field",),
    "edge_raises": (),
}


def _edge_faults(edge: Json) -> Iterator[str]:
    condition = edge.get("condition")
    if condition is None and edge.get("to") is None:
        yield f"The edge from `{edge['from']}` needs `to` or `condition`."
    elif condition and edge.get("to") is not None and "callable" not in condition:
        yield f"The edge from `{edge['from']}` is routed by `then` and `else`, so its `to` has no effect."
    elif condition is not None:
        lacking = (key for key in _CONDITION_KEYS[condition.get("callable")] if key not in condition)
        yield from (f"The condition on the edge from `{edge['from']}` needs `{key}`." for key in lacking)


def _nameless(graph: Json) -> Iterator[str]:
    if "name" not in graph:
        yield "A subgraph that is declared alone needs a `name`."


DIRECTIVES = {
    "graph-engine": [
        Input("graph", CASE, Graph, help="A graph that is compiled, and invoked only if there is an `initial_state`."),
        Input("name", GRAPH, str, section="5.4", help="The name by which nodes refer to the subgraph."),
        Input("entry", GRAPHS, str, section="4", help="The node that runs first."),
        Input("nodes", GRAPHS, dict[str, NodeBody], section="4", help="Each node's directives, in running order."),
        Input(
            "edges",
            GRAPHS,
            list[Edge],
            rule=each_item(_edge_faults),
            section="5.3",
            help="Static and conditional edges.",
        ),
        Input("subgraph", GRAPHS, Graph, rule=_nameless, section="5.4", help="Declares one subgraph."),
        Input("subgraphs", GRAPHS, dict[str, Graph], section="5.4", help="Declares subgraphs by name."),
        Input("subgraph", (NODE, FAN_OUT, BRANCH), str, section="5.4", help="Runs the subgraph of this name."),
        Input("inputs", (NODE, FAN_OUT, BRANCH), dict[str, str], help="Each subgraph field's source in the parent."),
        Input(
            "outputs", (NODE, BRANCH), dict[str, str], section="5.4", help="Each parent field's source in the subgraph."
        ),
        Input("projects_in", NODE, list[str], help="Fields copied into the subgraph under the same name."),
        Input("projects_out", NODE, list[str], help="Fields merged back from the subgraph under the same name."),
    ],
    "pipeline-utilities": [
        Input("subgraph_with_idx", CASE, Graph, rule=_nameless, help="Declares a second subgraph."),
    ],
    "sessions": [
        Input("mapping", NODE, Projection, help="A subgraph node's `inputs` and `outputs`."),
    ],
    "observability": [
        Input("inner_subgraphs", CASE, dict[str, Graph], help="Another spelling of `subgraphs`."),
        Input("subgraph_call", NODE, SubgraphCall, help="A `subgraph` with its `inputs` and `outputs`."),
    ],
}
