"""Lowering the nodes and the middleware that suspend (§6.5, §6.7)."""

from conformkit.suites.openarmature.areas.suspension.directives import ConditionalSuspend, Descriptor, MarkingMiddleware
from conformkit.suites.openarmature.lowering.draft import NodeSite, Rule, Rules
from conformkit.suites.openarmature.lowering.graphs import item_or_index, nested_operations
from conformkit.suites.openarmature.plan.graphs import Middleware, Script
from conformkit.suites.openarmature.plan.operations import If, Mark, Next, Operation, Suspend
from conformkit.suites.openarmature.plan.values import Test
from conformkit.suites.openarmature.scenario import NodeBody


def _suspend(written: Descriptor, site: NodeSite) -> list[Operation]:
    site.draft.record("suspension")
    return [Suspend(written.signal_id, written.metadata, written.mark_node_completed)]


def _conditional_suspend(written: ConditionalSuspend, site: NodeSite) -> list[Operation]:
    others = (*written.on_other_indices, *(site.args.get("on_other_indices", NodeBody) or ()))
    test = Test(item_or_index(site), [written.suspend_on_item_index])
    return [If(test, _suspend(written.descriptor, site)), *nested_operations(others, site)]


def _wrap_with_middleware(written: list[MarkingMiddleware], site: NodeSite) -> list[Middleware]:
    site.draft.record("middleware_log")
    return [_marking(each, site) for each in written]


def _marking(written: MarkingMiddleware, site: NodeSite) -> Middleware:
    before, after = ([] if text is None else [Mark(text)] for text in (written.pre_log, written.post_log))
    descriptor = written.pre_next_calls_suspend_with_descriptor
    return Script([*before, *(_suspend(descriptor, site) if descriptor else ()), Next(), *after])


def _suspends_afterwards(written: Descriptor, site: NodeSite) -> list[Middleware]:
    return [Script([Next(), *_suspend(written, site)])]


RULES = Rules(
    actions={
        "suspend_with_descriptor": Rule(_suspend),
        "conditional_suspend": Rule(_conditional_suspend, reads=("on_other_indices",)),
    },
    wrappers={
        "wrap_with_middleware": Rule(_wrap_with_middleware),
        "middleware_suspends_afterwards": Rule(_suspends_afterwards),
    },
)
