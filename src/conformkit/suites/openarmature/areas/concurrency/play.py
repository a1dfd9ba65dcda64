"""Playing fan-outs and parallel branches, and finding the item of the fan-out around a node."""

from collections.abc import Iterable, Mapping
from contextvars import ContextVar
from typing import Any

import msgspec

from conformkit.suites.openarmature.areas.concurrency.directives import FieldValue, Number, ParallelBranches, When
from conformkit.suites.openarmature.player.graphs import (
    body_of,
    build_subgraph,
    middleware_of,
    refuse_unplayed,
    site_of,
)
from conformkit.suites.openarmature.player.probes import lineage
from conformkit.suites.openarmature.player.stage import (
    Action,
    AddNode,
    Args,
    Handler,
    NodeCall,
    NodeSite,
    Part,
    Repertoire,
)
from conformkit.suites.openarmature.scenario import CAPABILITIES, NodeBody

MAX_INSTANCES = 100_000

_PASSED_ON = (
    *("items_field", "item_field", "collect_field", "target_field", "inputs", "extra_outputs"),
    *("error_policy", "errors_field", "on_empty", "count_field"),
)
_FAN_OUT_READS = (*_PASSED_ON, "subgraph", "inner_subgraph", "count", "concurrency", "concurrent_mode")
_BRANCH_READS = ("subgraph", "call", "when", "inputs", "outputs")


def _fan_out(directives: dict[str, Any], node: NodeSite) -> AddNode:
    site = NodeSite(node.graph, node.name, Args(directives))
    refuse_unplayed(site, site.plays.wrappers, site.plays.actions, reads=_FAN_OUT_READS)
    name = directives["subgraph" if "subgraph" in directives else "inner_subgraph"]
    options = {key: directives[key] for key in _PASSED_ON if key in directives}
    options |= {key: _number(directives[key], site) for key in ("count", "concurrency") if key in directives}
    if "count" in options:
        options["count"] = _bounded(options["count"], site)
    if directives.get("concurrent_mode") == "serial":
        options["concurrency"] = 1
    options |= {"subgraph": build_subgraph(name, site), "instance_middleware": _around_each(site)}
    return lambda builder, middleware: builder.add_fan_out_node(site.name, **options, middleware=middleware)


def _parallel_branches(written: ParallelBranches, node: NodeSite) -> AddNode:
    declared = written.branches
    if isinstance(declared, list):
        declared = {name: {"subgraph": name} for name in declared}
    branches = {name: _branch(NodeSite(node.graph, name, Args(args)), node) for name, args in declared.items()}
    return lambda builder, middleware: builder.add_parallel_branches_node(
        node.name,
        branches=branches,
        error_policy=written.error_policy,
        errors_field=written.errors_field,
        middleware=middleware,
    )


def _branch(site: NodeSite, node: NodeSite) -> Any:
    refuse_unplayed(site, site.plays.wrappers, site.plays.actions, reads=_BRANCH_READS)
    options = {key: site.args.values[key] for key in ("inputs", "outputs") if key in site.args}
    if (name := site.args.get("subgraph", str)) is not None:
        options["subgraph"] = build_subgraph(name, NodeSite(node.graph, node.name, site.args))
    if (body := site.args.get("call", NodeBody)) is not None:
        function = site_of(site.graph, site.name, body)
        refuse_unplayed(function, site.plays.actions)
        options["call"] = body_of(body, function)
    if when := site.args.get("when", When):
        options["when"] = lambda state: bool(site.read(state, when.field))
    return site.stage.api.graph.BranchSpec(**options, middleware=tuple(_around_each(site)))


def _around_each(site: NodeSite) -> list[Any]:
    """The middleware of an instance or a branch. A node directive written on one runs as it begins."""
    actions = [
        site.plays.actions[name](value, site) for name, value in site.args.values.items() if name in site.plays.actions
    ]

    async def begin(state: Any, next_: Any) -> Any:
        for action in actions:
            await action(NodeCall(site, state))
        return await next_(state)

    return [*middleware_of(site), *([begin] if actions else [])]


def _number(written: Any, site: NodeSite) -> Any:
    if not isinstance(written, dict):
        return written
    number: Any = msgspec.convert(written, Number)
    if isinstance(number, FieldValue):
        return lambda state: site.read(state, number.field)
    return lambda state: max(1, len(site.read(state, number.field)) // number.chunk_size)


def _bounded(count: Any, site: NodeSite) -> Any:
    if callable(count):
        return lambda state: _bounded(count(state), site)
    if isinstance(count, int) and count > MAX_INSTANCES:
        site.stage.refuse(f"`{site.name}` asks for {count:,} instances; the limit is {MAX_INSTANCES:,}.")
    return count


_ITEM: ContextVar[object] = ContextVar("outer_item", default=None)


class OuterItem(Part):
    capabilities = CAPABILITIES

    def around(self, site: NodeSite) -> Iterable[Any]:
        item_field = site.graph.used_by.get("item_field", str)
        if item_field is None or site.plays.composites.keys().isdisjoint(site.args.values):
            return ()

        async def offer_item(state: Any, next_: Any) -> Any:
            _ITEM.set(site.read(state, item_field))
            return await next_(state)

        return (offer_item,)


def item_or_index(call: NodeCall) -> object:
    """The item of the innermost fan-out instance around the call, or its index if the fan-out only counts."""
    graph = call.site.graph
    while graph.parent and "collect_field" not in graph.used_by:
        graph = graph.parent
    if (item_field := graph.used_by.get("item_field", str)) is None:
        return lineage(graph.stage)[0]
    return call.read(item_field) if graph is call.site.graph else _ITEM.get()


def _augment(sources: dict[str, str], site: NodeSite) -> Action:
    async def act(call: NodeCall) -> None:
        item = _ITEM.get()
        if not isinstance(item, Mapping) or not item.keys() >= set(sources.values()):
            site.stage.refuse(f"`{site.name}` needs a fan-out around it whose items have {sorted(sources.values())}.")
        site.stage.api.context.set_invocation_metadata(**{key: item[name] for key, name in sources.items()})

    return act


PLAY = Repertoire(
    parts=(OuterItem,),
    actions={"augment_metadata_from_outer_item": Handler(_augment)},
    composites={"fan_out": Handler(_fan_out), "parallel_branches": Handler(_parallel_branches)},
)
