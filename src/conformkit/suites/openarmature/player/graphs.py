"""Building a Scenario's graphs with the implementation's builder."""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import Any

from conformkit.suites.openarmature.areas.graphs.directives import Condition, Edge, StateSchema
from conformkit.suites.openarmature.fixture.problems import did_you_mean
from conformkit.suites.openarmature.player.probes import Probes
from conformkit.suites.openarmature.player.stage import Action, Args, GraphSite, Handler, NodeCall, NodeSite, Stage
from conformkit.suites.openarmature.player.states import state_class
from conformkit.suites.openarmature.scenario import Directive, Graph, NodeBody

DECLARED_ALONE = ("subgraph", "subgraph_with_idx")
DECLARED_BY_NAME = ("subgraphs", "inner_subgraphs")
READS = ("graph", "state", "entry", "nodes", "edges", *DECLARED_ALONE, *DECLARED_BY_NAME)


def build_outermost(stage: Stage) -> Any:
    args = Args({**stage.setup.values, **(stage.setup.get("graph", Graph) or {})})
    schema = args.require("state", StateSchema)
    return _build(GraphSite(stage, args, schema, state_class(schema, stage.api)))


def build_subgraph(name: str, user: NodeSite) -> Any:
    """Each use of a subgraph is built anew, so that its mocks count their own calls."""
    stage, declared = user.stage, _declared_subgraphs(user.graph)
    if name not in declared:
        stage.refuse(f"`{user.name}` runs the subgraph `{name}`, which is not declared.{did_you_mean(name, declared)}")
    if any(site.name == name for site in _enclosing(user.graph)):
        stage.refuse(f"The subgraph `{name}` contains itself.")
    args = Args(declared[name])
    if (schema := args.get("state", StateSchema)) is None:
        stage.refuse(f"The subgraph `{name}` declares no `state`.")
    path = (*user.graph.path, user.name)
    return _build(GraphSite(stage, args, schema, state_class(schema, stage.api), name, user.graph, path, user.args))


def body_of(directives: NodeBody, site: NodeSite) -> Callable[[Any], Awaitable[dict[str, Any]]]:
    """A node function that runs the directives in document order (§8.3)."""
    actions, probes = actions_of(directives, site), site.stage.part(Probes)

    async def body(state: Any) -> dict[str, Any]:
        call = NodeCall(site, state)
        async with probes.running(call):
            with call.exits:
                for action in actions:
                    await action(call)
        return call.update

    return body


def actions_of(directives: NodeBody, site: NodeSite) -> list[Action]:
    return [site.plays.actions[each.name](each.value, site) for each in directives if each.name in site.plays.actions]


def middleware_of(site: NodeSite) -> list[Any]:
    named = ((name, value) for name, value in site.args.values.items() if name in site.plays.wrappers)
    return [each for name, value in named for each in site.plays.wrappers[name](value, site)]


def site_of(graph: GraphSite, name: str, directives: Iterable[Directive]) -> NodeSite:
    return NodeSite(graph, name, Args({each.name: each.value for each in directives}))


def refuse_unplayed(site: NodeSite, *players: Mapping[str, Handler[Any]], reads: Iterable[str] = ()) -> None:
    """A directive that nothing here would play must not be skipped in silence (§8.2)."""
    handlers = {name: table[name] for table in players for name in site.args.values if name in table}
    played = {*reads, *handlers, *(name for handler in handlers.values() for name in handler.reads)}
    if unplayed := [name for name in site.args.values if name not in played]:
        site.stage.refuse(f"`{unplayed[0]}` has no effect beside the other directives of `{site.name}`.")


def _build(site: GraphSite) -> Any:
    stage = site.stage
    builder = stage.api.graph.GraphBuilder(site.state_class, name=site.name)
    for part in list(stage.parts.values()):
        part.configure(builder, site)
    for name, directives in site.args.require("nodes", dict[str, NodeBody]).items():
        _add_node(builder, directives, site_of(site, name, directives))
    for edge in site.args.get("edges", list[Edge]) or ():
        _add_edge(builder, edge, site)
    if (entry := site.args.get("entry", str)) is not None:
        builder.set_entry(entry)
    graph = builder.compile()
    for part in list(stage.parts.values()):
        part.attach(graph, site)
    return graph


def _add_node(builder: Any, directives: NodeBody, site: NodeSite) -> None:
    middleware = [
        *(each for part in list(site.stage.parts.values()) for each in part.around(site)),
        *middleware_of(site),
    ]
    match [each for each in directives if each.name in site.plays.composites]:
        case []:
            refuse_unplayed(site, site.plays.wrappers, site.plays.actions)
            builder.add_node(site.name, body_of(directives, site), middleware=middleware)
        case [kind]:
            refuse_unplayed(site, site.plays.wrappers, site.plays.composites, site.plays.actions)
            add = site.plays.composites[kind.name](kind.value, site)
            dispatching = site.stage.part(Probes).dispatching(site)
            add(builder, [*middleware, *dispatching, *_around_dispatch(directives, directives.index(kind), site)])
        case [one, other, *_]:
            site.stage.refuse(f"`{site.name}` cannot be both a `{one.name}` and a `{other.name}`.")


def _around_dispatch(directives: NodeBody, dispatch: int, site: NodeSite) -> list[Any]:
    """A composite node has no body, so middleware runs its other directives, in document order (§8.3)."""
    before, after = actions_of(directives[:dispatch], site), actions_of(directives[dispatch + 1 :], site)

    async def around(state: Any, next_: Any) -> dict[str, Any]:
        call = NodeCall(site, state)
        with call.exits:
            for action in before:
                await action(call)
            call.write(await next_(state))
            for action in after:
                await action(call)
        return call.update

    return [around] if before or after else []


def _add_edge(builder: Any, edge: Edge, graph: GraphSite) -> None:
    if edge.condition is None:
        builder.add_edge(edge.source, _target(edge.to, graph))
    else:
        builder.add_conditional_edge(edge.source, _router(edge.condition, NodeSite(graph, edge.source, Args({}))))


def _router(condition: Condition, site: NodeSite) -> Callable[[Any], Any]:
    def route(state: Any) -> Any:
        if condition.callable == "edge_raises":
            raise RuntimeError(condition.message)
        if condition.callable == "state_field_read":
            return _target(site.read(state, str(condition.field)), site.graph)
        value, wanted = site.read(state, str(condition.if_field)), condition.equals
        holds = value == wanted and isinstance(value, bool) == isinstance(wanted, bool)
        return _target(condition.then if holds else condition.otherwise, site.graph)

    return route


def _target(name: object, graph: GraphSite) -> Any:
    return graph.stage.api.graph.END if name == "END" else name


def _enclosing(site: GraphSite) -> list[GraphSite]:
    """Outermost first."""
    return [*(_enclosing(site.parent) if site.parent else ()), site]


def _declared_subgraphs(site: GraphSite) -> dict[str, Graph]:
    declared: dict[str, Graph] = {}
    for values in (each.args.values for each in _enclosing(site)):
        declared |= {values[key]["name"]: values[key] for key in DECLARED_ALONE if key in values}
        for key in DECLARED_BY_NAME:
            declared |= values.get(key, {})
    return declared
