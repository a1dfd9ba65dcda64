"""Suspending from a node, and the middleware around one (§5.1, §6.5, §6.7)."""

from typing import Any

from msgspec import Struct

from conformkit.suites.openarmature.areas.graphs.directives import Count
from conformkit.suites.openarmature.fixture.entries import Directives, Input
from conformkit.suites.openarmature.scenario import NODE, NodeBody


class Descriptor(Struct, frozen=True):
    signal_id: str
    metadata: Any = None
    mark_node_completed: bool = True


class ConditionalSuspend(Struct, frozen=True):
    suspend_on_item_index: Count
    descriptor: Descriptor
    on_other_indices: NodeBody = ()


class MarkingMiddleware(Struct, frozen=True):
    name: str
    pre_log: str | None = None
    post_log: str | None = None
    pre_next_calls_suspend_with_descriptor: Descriptor | None = None


DIRECTIVES: Directives = {
    "suspension": [
        Input("suspend_with_descriptor", NODE, Descriptor, section="5.1", help="Suspends the invocation."),
        Input(
            "conditional_suspend",
            NODE,
            ConditionalSuspend,
            section="5.1",
            help="Suspends in the fan-out instance whose item is this index.",
        ),
        Input(
            "middleware_suspends_afterwards",
            NODE,
            Descriptor,
            help="Middleware that suspends once the node has returned.",
        ),
        Input("on_other_indices", NODE, NodeBody, help="Beside `conditional_suspend`: what the other instances do."),
        Input(
            "wrap_with_middleware",
            NODE,
            list[MarkingMiddleware],
            section="5.1",
            help="Middleware that logs a marker before and after the node, or that suspends.",
        ),
    ],
}
