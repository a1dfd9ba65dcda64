"""Fan-out and parallel-branches nodes."""

from typing import Any

import msgspec

from conformkit.drivers.openarmature import tables
from conformkit.drivers.openarmature.graphs import body_of, build_subgraph, middleware_of, refuse_unplayed, site_of
from conformkit.drivers.openarmature.sites import NodeCall, NodeSite
from conformkit.drivers.openarmature.stage import Args
from conformkit.suites.openarmature.inputs.concurrency import FieldValue, Number, ParallelBranches, When
from conformkit.suites.openarmature.scenario import NodeBody

MAX_INSTANCES = 100_000

_PASSED_ON = (
    *("items_field", "item_field", "collect_field", "target_field", "inputs", "extra_outputs"),
    *("error_policy", "errors_field", "on_empty", "count_field"),
)
_FAN_OUT_READS = (*_PASSED_ON, "subgraph", "inner_subgraph", "count", "concurrency", "concurrent_mode")
_BRANCH_READS = ("subgraph", "call", "when", "inputs", "outputs")


@tables.composite("fan_out")
def _fan_out(directives: dict[str, Any], node: NodeSite) -> tables.AddNode:
    site = NodeSite(node.graph, node.name, Args(directives))
    refuse_unplayed(site, tables.wrapper, tables.action, reads=_FAN_OUT_READS)
    name = directives["subgraph" if "subgraph" in directives else "inner_subgraph"]
    options = {key: directives[key] for key in _PASSED_ON if key in directives}
    options |= {key: _number(directives[key], site) for key in ("count", "concurrency") if key in directives}
    if "count" in options:
        options["count"] = _bounded(options["count"], site)
    if directives.get("concurrent_mode") == "serial":
        options["concurrency"] = 1
    options |= {"subgraph": build_subgraph(name, site), "instance_middleware": _around_each(site)}
    return lambda builder, middleware: builder.add_fan_out_node(site.name, **options, middleware=middleware)


@tables.composite("parallel_branches")
def _parallel_branches(written: ParallelBranches, node: NodeSite) -> tables.AddNode:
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
    refuse_unplayed(site, tables.wrapper, tables.action, reads=_BRANCH_READS)
    options = {key: site.args.values[key] for key in ("inputs", "outputs") if key in site.args}
    if (name := site.args.get("subgraph", str)) is not None:
        options["subgraph"] = build_subgraph(name, NodeSite(node.graph, node.name, site.args))
    if (body := site.args.get("call", NodeBody)) is not None:
        function = site_of(site.graph, site.name, body)
        refuse_unplayed(function, tables.action)
        options["call"] = body_of(body, function)
    if when := site.args.get("when", When):
        options["when"] = lambda state: bool(site.read(state, when.field))
    return site.stage.api.graph.BranchSpec(**options, middleware=tuple(_around_each(site)))


def _around_each(site: NodeSite) -> list[Any]:
    """The middleware of an instance or a branch. A node directive written on one runs as it begins."""
    actions = [tables.action[name](value, site) for name, value in site.args.values.items() if name in tables.action]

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
