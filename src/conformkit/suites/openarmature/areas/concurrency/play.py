"""Playing fan-outs and parallel branches."""

from typing import Any

from conformkit.suites.openarmature.plan.graphs import MAX_INSTANCES, Branch, BranchesNode, FanOutNode
from conformkit.suites.openarmature.plan.values import Expression
from conformkit.suites.openarmature.player.expressions import evaluate
from conformkit.suites.openarmature.player.graphs import body_of, chain_of, compile_subgraph, given
from conformkit.suites.openarmature.player.stage import Repertoire, Site

_PASSED_ON = (
    *("items_field", "item_field", "collect_field", "target_field", "inputs", "extra_outputs"),
    *("error_policy", "errors_field", "on_empty", "count_field"),
)


def _fan_out(node: FanOutNode, site: Site, builder: Any, middleware: list[Any]) -> None:
    options = given(node, *_PASSED_ON)
    if node.count is not None:
        options["count"] = _number(node.count, site, MAX_INSTANCES)
    if node.concurrency is not None:
        options["concurrency"] = None if node.concurrency == "unbounded" else _number(node.concurrency, site)
    subgraph, around_each = compile_subgraph(node.graph, site), chain_of(node.instance_middleware, site)
    builder.add_fan_out_node(
        node.name, subgraph=subgraph, **options, instance_middleware=around_each, middleware=middleware
    )


def _number(number: int | Expression, site: Site, limit: int | None = None) -> Any:
    if isinstance(number, int):
        return number

    def resolve(state: Any) -> Any:
        value = evaluate(number, state, site)
        if limit and isinstance(value, int) and value > limit:
            site.stage.refuse(f"`{site.name}` asks for {value:,} instances; the limit is {limit:,}.")
        return value

    return resolve


def _branches(node: BranchesNode, site: Site, builder: Any, middleware: list[Any]) -> None:
    branches = {branch.name: _branch(branch, site) for branch in node.branches}
    options = given(node, "error_policy", "errors_field")
    builder.add_parallel_branches_node(node.name, branches=branches, **options, middleware=middleware)


def _branch(branch: Branch, node: Site) -> Any:
    site, options = node.at(branch.name), given(branch, "inputs", "outputs")
    if branch.graph:
        options["subgraph"] = compile_subgraph(branch.graph, node)
    if branch.body is not None:
        options["call"] = body_of(branch.body, site, at_once=True)
    if when := branch.when:
        options["when"] = lambda state: bool(evaluate(when, state, site))
    return site.stage.api.graph.BranchSpec(**options, middleware=tuple(chain_of(branch.middleware, site)))


PLAY = Repertoire(nodes={FanOutNode: _fan_out, BranchesNode: _branches})
