"""Lowering graphs: state, edges, the subgraphs in scope, and the directives of each node in order (§8.3)."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import Any

from conformkit.suites.openarmature.areas.graphs import directives as written
from conformkit.suites.openarmature.fixture.problems import did_you_mean
from conformkit.suites.openarmature.lowering.draft import Args, Draft, GraphSite, NodeSite, Rule, refuse
from conformkit.suites.openarmature.plan.graphs import (
    Edge,
    FieldType,
    FunctionNode,
    Graph,
    Middleware,
    Node,
    Reducer,
    Script,
    State,
    StateField,
)
from conformkit.suites.openarmature.plan.operations import Keep, Next, Operation
from conformkit.suites.openarmature.plan.values import Choice, Expression, Fail, Failure, Kept, Place, Test, Value
from conformkit.suites.openarmature.scenario import Directive, NodeBody

MAX_SUBGRAPH_USES = 10_000

_DECLARED_ALONE = ("subgraph", "subgraph_with_idx")
_DECLARED_BY_NAME = ("subgraphs", "inner_subgraphs")
READS = ("graph", "state", "entry", "nodes", "edges", *_DECLARED_ALONE, *_DECLARED_BY_NAME)

_TYPE_NAMES: dict[str, Any] = {
    **{name: name for name in ("string", "int", "float", "bool", "list", "dict")},
    "str": "string",
    "ChatMessage": "chat_message",
}


def outermost_site(draft: Draft) -> GraphSite:
    """The case's own graph."""
    args = Args(draft.scenario.setup | draft.scenario.setup.get("graph", {}))
    return GraphSite(draft, args, args.require("state", written.StateSchema))


def subgraph_site(name: str, user: NodeSite) -> GraphSite:
    """The subgraph of that name, by its innermost declaration (proposal 0123)."""
    around, declared = user.graph.outward(), dict[str, Any]()
    for site in reversed(around):
        declared |= _declared_subgraphs(site)
    if name not in declared:
        refuse(f"`{user.name}` runs the subgraph `{name}`, which is not declared.{did_you_mean(name, declared)}")
    if any(site.name == name for site in around):
        refuse(f"The subgraph `{name}` contains itself.")
    if next(user.draft.shared(_subgraph_uses)) > MAX_SUBGRAPH_USES:
        refuse(f"The case uses subgraphs in more than {MAX_SUBGRAPH_USES:,} places.")
    args = Args(declared[name])
    if (schema := args.get("state", written.StateSchema)) is None:
        refuse(f"The subgraph `{name}` declares no `state`.")
    return GraphSite(user.draft, args, schema, name, user)


def graph_of(site: GraphSite) -> Graph:
    """The graph that is written at the site."""
    bodies = site.args.require("nodes", dict[str, NodeBody])
    nodes = [_node(body, site_of(site, name, body)) for name, body in bodies.items()]
    edges = [_edge(edge, site) for edge in site.args.get("edges", list[written.Edge]) or ()]
    return finished(Graph(site.name, _state(site.schema), site.args.get("entry", str), nodes, edges), site)


def finished(graph: Graph, site: GraphSite) -> Graph:
    """The graph, with what each area adds to it."""
    site.draft.record("state", "invocation_id", "correlation_id", "execution_order", "node_runs", "events")
    for amend in site.draft.rules.graphs:
        amend(graph, site)
    return graph


def site_of(graph: GraphSite, name: str, directives: Iterable[Directive]) -> NodeSite:
    return NodeSite(graph, name, Args({each.name: each.value for each in directives}))


def operations_of(directives: Sequence[Directive], site: NodeSite) -> list[Operation]:
    """What the directives do, in document order (§8.3)."""
    actions = site.rules.actions
    return [op for each in directives if each.name in actions for op in actions[each.name](each.value, site)]


def nested_operations(body: NodeBody, site: NodeSite, reads: Iterable[str] = ()) -> list[Operation]:
    """The operations of a body that stands inside a directive, where it can have no middleware."""
    own = site_of(site.graph, site.name, body)
    refuse_unread(own, site.rules.actions, reads=reads)
    return operations_of(body, own)


def middleware_of(site: NodeSite) -> list[Middleware]:
    wrappers = site.rules.wrappers
    named = ((name, value) for name, value in site.args.values.items() if name in wrappers)
    return [each for name, value in named for each in wrappers[name](value, site)]


def refuse_unread(site: NodeSite, *tables: Mapping[str, Rule[Any]], reads: Iterable[str] = ()) -> None:
    """A directive that nothing here would lower must not be skipped in silence (§8.2)."""
    rules = {name: table[name] for table in tables for name in site.args.values if name in table}
    read = {*reads, *rules, *(name for rule in rules.values() for name in rule.reads)}
    if unread := [name for name in site.args.values if name not in read]:
        refuse(f"`{unread[0]}` has no effect beside the other directives of `{site.name}`.")


def item_or_index(site: NodeSite) -> Expression:
    """The item of the innermost fan-out instance around the node, or its index if the fan-out only counts."""
    instance = next((each for each in site.graph.outward() if "collect_field" in each.used_with), None)
    if instance is None or (item_field := instance.used_with.get("item_field", str)) is None:
        return Place("instance")
    return site.field(item_field) if instance is site.graph else kept_item(site)


def kept_item(site: NodeSite) -> Kept:
    """The item of the innermost fan-out over items, for a place whose state does not hold it."""
    if instance := next((each for each in site.graph.outward() if "item_field" in each.used_with), None):
        instance.item_wanted = True
    return Kept()


def _declared_subgraphs(site: GraphSite) -> dict[str, Any]:
    """Those that are declared at the site. An entry of `subgraphs` wins over a `subgraph` of the same name."""
    alone = {each["name"]: each for each in site.args.among(*_DECLARED_ALONE).values()}
    return alone | {name: body for each in site.args.among(*_DECLARED_BY_NAME).values() for name, body in each.items()}


def _subgraph_uses(_: Draft) -> Iterator[int]:
    return count(1)


def _node(body: NodeBody, site: NodeSite) -> Node:
    rules, prompted = site.rules, site.draft.prompt_is_active
    middleware = middleware_of(site)
    node: Node
    match [each for each in body if each.name in rules.composites]:
        case []:
            refuse_unread(site, rules.wrappers, rules.actions)
            node = FunctionNode(name=site.name, body=operations_of(body, site))
        case [kind]:
            refuse_unread(site, rules.wrappers, rules.composites, rules.actions)
            node = _composite(body, body.index(kind), site)
        case [one, other, *_]:
            refuse(f"`{site.name}` cannot be both a `{one.name}` and a `{other.name}`.")
    node.middleware[:0] = middleware
    site.draft.prompt_is_active = prompted
    return node


def _composite(body: NodeBody, dispatch: int, site: NodeSite) -> Node:
    """A composite node has no body, so a script runs its other directives around the dispatch."""
    site.graph.item_wanted = False
    before = operations_of(body[:dispatch], site)
    node = site.rules.composites[body[dispatch].name](body[dispatch].value, site)
    after = operations_of(body[dispatch + 1 :], site)
    if site.graph.item_wanted:
        before.insert(0, Keep(site.field(site.graph.used_with.require("item_field", str))))
    if before or after:
        node.middleware.append(Script([*before, Next(), *after]))
    return node


def _edge(edge: written.Edge, graph: GraphSite) -> Edge:
    site, condition = NodeSite(graph, edge.source, Args({})), edge.condition
    if condition is None:
        return Edge(edge.source, str(edge.to))
    if condition.callable == "edge_raises":
        return Edge(edge.source, Fail(Failure("RuntimeError", condition.message)))
    if condition.callable == "state_field_read":
        return Edge(edge.source, site.field(str(condition.field)))
    test = Test(site.field(str(condition.if_field)), [condition.equals])
    return Edge(edge.source, Choice(test, Value(condition.then), Value(condition.otherwise)))


def _state(schema: written.StateSchema) -> State:
    return State({name: _field(field) for name, field in schema.fields.items()}, schema.schema_version)


def _field(field: written.Field) -> StateField:
    reducers = [_reducer(each) for each in (field.reducer, field.alt_reducer) if each is not None]
    lowered = StateField(_type(written.parse_type(field.type)), field.default, reducers)
    # Every reducer but the last-write one folds its update item by item, so two updates merge as their sum does.
    if field.reducer not in (None, "last_write_wins"):
        lowered.combines = "merge" if field.reducer == "merge" else "concatenate"
    return lowered


def _type(declared: written.FieldType) -> FieldType:
    return FieldType(_TYPE_NAMES.get(declared.name, "any"), [_type(each) for each in declared.arguments])


def _reducer(declared: written.Reducer) -> Reducer:
    if isinstance(declared, str):
        return Reducer(declared)
    if declared.bounded_append:
        return Reducer("bounded_append", max_len=declared.bounded_append.max_len)
    if declared.dedupe_append:
        return Reducer("dedupe_append", key=declared.dedupe_append.key)
    return Reducer("merge_by_key", key=declared.merge_by_key.key if declared.merge_by_key else None)
