"""Building a Plan's graphs with the implementation's builder."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from typing import Any

from conformkit.suites.openarmature.plan.graphs import END, FunctionNode, Graph, Middleware
from conformkit.suites.openarmature.plan.operations import Operation
from conformkit.suites.openarmature.plan.values import Expression
from conformkit.suites.openarmature.player.expressions import evaluate
from conformkit.suites.openarmature.player.probes import Probes
from conformkit.suites.openarmature.player.stage import Call, Site, Stage
from conformkit.suites.openarmature.player.states import state_class


def compile_graph(graph: Graph, stage: Stage, path: tuple[str, ...] = ()) -> Any:
    """The implementation's compiled graph. Raises what its builder raises."""
    site = Site(stage, graph, path)
    builder = stage.api.graph.GraphBuilder(state_class(graph.state, stage.api), name=graph.name)
    for part in stage.parts:
        part.configure(builder, site)
    for each in chain_of(graph.middleware, site):
        builder.add_middleware(each)
    for node in graph.nodes:
        place = site.at(node.name)
        chain = [*(each for part in stage.parts for each in part.around(node)), *chain_of(node.middleware, place)]
        if not isinstance(node, FunctionNode):
            chain += stage.part(Probes).dispatching(place)
        stage.repertoire.nodes[type(node)](node, place, builder, chain)
    for edge in graph.edges:
        if isinstance(edge.to, str):
            builder.add_edge(edge.source, _target(edge.to, stage))
        else:
            builder.add_conditional_edge(edge.source, partial(_route, edge.to, site.at(edge.source)))
    if graph.entry is not None:
        builder.set_entry(graph.entry)
    compiled = builder.compile()
    for part in stage.parts:
        part.attach(compiled, site)
    return compiled


def compile_subgraph(graph: Graph, user: Site) -> Any:
    return compile_graph(graph, user.stage, (*user.path, user.name))


def chain_of(middleware: Iterable[Middleware], site: Site) -> list[Any]:
    return [made for each in middleware for made in site.stage.repertoire.middleware[type(each)](each, site)]


def body_of(
    operations: list[Operation], site: Site, *, at_once: bool = False
) -> Callable[[Any], Awaitable[dict[str, Any]]]:
    """A node function that runs the operations. Unless `at_once`, it first lets other tasks run, as I/O would."""
    probes = site.stage.part(Probes)

    async def body(state: Any) -> dict[str, Any]:
        call = Call(site, state)
        async with probes.running(call):
            if not at_once:
                await asyncio.sleep(0)
            with call.exits:
                await call.run(operations)
        return call.update

    return body


def given(record: object, *names: str) -> dict[str, Any]:
    """Those fields of a part of the Plan that are not null, so that the implementation's defaults apply to the rest."""
    return {name: value for name in names if (value := getattr(record, name)) is not None}


def _route(to: Expression, site: Site, state: Any) -> Any:
    return _target(evaluate(to, state, site), site.stage)


def _target(name: object, stage: Stage) -> Any:
    return stage.api.graph.END if name == END else name
