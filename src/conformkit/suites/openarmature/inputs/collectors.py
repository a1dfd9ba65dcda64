"""Collectors of typed events (§5.5)."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal

from msgspec import UNSET, Struct, UnsetType

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.directives import Input
from conformkit.suites.openarmature.scenario import CASE

EventType = Literal[
    "NodeEvent",
    "LlmCompletionEvent",
    "LlmFailedEvent",
    "LlmTokenEvent",
    "LlmTokenFailedEvent",
    "EmbeddingEvent",
    "EmbeddingFailedEvent",
    "RerankEvent",
    "RerankFailedEvent",
    "ToolCallEvent",
    "ToolCallFailedEvent",
]


class Collector(Struct, frozen=True):
    """Every collector keeps its events in arrival order, so `retains_arrival_order` can only say so."""

    name: str
    kind: Literal["typed_event_collector"]
    filter_event_type: EventType | None = None
    include_caller_metadata: bool | UnsetType = UNSET
    retains_arrival_order: Literal[True] = True


def repeated_names(observers: Json) -> Iterator[str]:
    uses = Counter(observer["name"] for observer in observers)
    return (f"{count} observers are named `{name}`." for name, count in uses.items() if count > 1)


DIRECTIVES = {
    "retrieval-provider": [
        Input(
            "typed_observers",
            CASE,
            list[Collector],
            rule=repeated_names,
            section="5.5",
            help="Observers that keep the typed events they receive, for `expected.observers`.",
        ),
    ]
}
