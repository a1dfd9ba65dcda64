"""Lowering fan-outs and parallel branches."""

from typing import Any

from msgspec.structs import replace

from conformkit.suites.openarmature.areas.concurrency.directives import (
    Cleanup,
    FieldValue,
    Number,
    ParallelBranches,
    When,
)
from conformkit.suites.openarmature.lowering.draft import Args, NodeSite, Rule, Rules, refuse
from conformkit.suites.openarmature.lowering.graphs import (
    graph_of,
    kept_item,
    middleware_of,
    nested_operations,
    operations_of,
    refuse_unread,
    subgraph_site,
)
from conformkit.suites.openarmature.plan.graphs import (
    MAX_INSTANCES,
    Branch,
    BranchesNode,
    FanOutNode,
    Middleware,
    Node,
    Script,
)
from conformkit.suites.openarmature.plan.operations import Mark, Next, Operation, SetMetadata, Sleep
from conformkit.suites.openarmature.plan.values import Chunks, Expression, Member
from conformkit.suites.openarmature.scenario import Directive, NodeBody

_PASSED_ON = (
    *("items_field", "item_field", "collect_field", "target_field", "inputs", "extra_outputs"),
    *("error_policy", "errors_field", "on_empty", "count_field"),
)
_FAN_OUT_READS = (*_PASSED_ON, "subgraph", "inner_subgraph", "count", "concurrency", "concurrent_mode")
_BRANCH_READS = ("subgraph", "call", "when", "inputs", "outputs")


def _fan_out(directives: dict[str, Any], node: NodeSite) -> Node:
    site = NodeSite(node.graph, node.name, Args(directives))
    refuse_unread(site, site.rules.wrappers, site.rules.actions, reads=_FAN_OUT_READS)
    inner = subgraph_site(directives["subgraph" if "subgraph" in directives else "inner_subgraph"], site)
    fan_out = FanOutNode(name=site.name, graph=graph_of(inner), **site.args.among(*_PASSED_ON))
    fan_out.instance_middleware = _around_each(replace(site, sees=inner.schema))
    fan_out.count = _number("count", site)
    if isinstance(fan_out.count, int) and fan_out.count > MAX_INSTANCES:
        refuse(f"`{site.name}` asks for {fan_out.count:,} instances; the limit is {MAX_INSTANCES:,}.")
    if directives.get("concurrent_mode") == "serial":
        fan_out.concurrency = 1
    elif "concurrency" in directives:
        fan_out.concurrency = "unbounded" if directives["concurrency"] is None else _number("concurrency", site)
    return fan_out


def _number(name: str, site: NodeSite) -> int | Expression | None:
    number: Any = site.args.get(name, Number)
    if number is None or isinstance(number, int):
        return number
    field = site.field(number.field)
    return field if isinstance(number, FieldValue) else Chunks(field, number.chunk_size)


def _parallel_branches(written: ParallelBranches, node: NodeSite) -> Node:
    declared = written.branches
    if isinstance(declared, list):
        declared = {name: {"subgraph": name} for name in declared}
    branches = [_branch(NodeSite(node.graph, name, Args(args)), node) for name, args in declared.items()]
    policy, errors_field = written.error_policy, written.errors_field
    return BranchesNode(name=node.name, branches=branches, error_policy=policy, errors_field=errors_field)


def _branch(site: NodeSite, node: NodeSite) -> Branch:
    refuse_unread(site, site.rules.wrappers, site.rules.actions, reads=_BRANCH_READS)
    branch = Branch(site.name, **site.args.among("inputs", "outputs"))
    if when := site.args.get("when", When):
        branch.when = site.field(when.field)
    if (body := site.args.get("call", NodeBody)) is not None:
        branch.body = nested_operations(body, site)
    if (name := site.args.get("subgraph", str)) is not None:
        inner = subgraph_site(name, replace(site, name=node.name))
        branch.graph, site = graph_of(inner), replace(site, sees=inner.schema)
    branch.middleware = _around_each(site)
    return branch


def _around_each(site: NodeSite) -> list[Middleware]:
    """The middleware of an instance or a branch. A node directive written on one runs as it begins."""
    first = operations_of([Directive(*each) for each in site.args.values.items()], site)
    return [*middleware_of(site), *([Script([*first, Next()])] if first else [])]


def _augment_from_outer_item(sources: dict[str, str], site: NodeSite) -> list[Operation]:
    if not any("item_field" in each.used_with for each in site.graph.outward()):
        refuse(f"`{site.name}` needs a fan-out around it whose items have {sorted(sources.values())}.")
    return [SetMetadata({key: Member(kept_item(site), name) for key, name in sources.items()})]


def _cleans_up(cleanup: Cleanup, site: NodeSite) -> list[Operation]:
    site.draft.record("middleware_log")
    return [Sleep(cleanup.wait_ms, on_cancel=[Sleep(cleanup.cleanup_ms), Mark(cleanup.marker)])]


RULES = Rules(
    actions={"augment_metadata_from_outer_item": Rule(_augment_from_outer_item), "cleans_up": Rule(_cleans_up)},
    composites={"fan_out": Rule(_fan_out), "parallel_branches": Rule(_parallel_branches)},
)
