"""The Langfuse observer, and what the package's in-memory client holds as trees."""

from dataclasses import asdict, replace
from types import SimpleNamespace
from typing import Any

from openarmature.observability import langfuse as official

from conformkit.suites.openarmature.drivers.official.lacks import call_if_able, lacks

__all__ = ["InMemoryLangfuseClient", "LangfuseObserver"]

_USAGE_NAMES = {"search_units": "searchUnits"}


class InMemoryLangfuseClient:
    def __init__(self, provider: object = None) -> None:
        if provider is not None:
            lacks("in-memory Langfuse client that is bound to a tracer provider")
        self.official = official.InMemoryLangfuseClient()

    @property
    def traces(self) -> list[Any]:
        """Each under the id that the package would send to Langfuse. Its recorder keeps the invocation's id."""
        return [
            replace(trace, id=official.langfuse_trace_id(trace.id), observations=_children(trace, None))
            for trace in self.official.traces.values()
        ]


class LangfuseObserver:
    def __new__(cls, client: InMemoryLangfuseClient, **options: Any) -> Any:
        return call_if_able(official.LangfuseObserver, client.official, **options)

    @staticmethod
    def from_credentials(**_: Any) -> Any:
        lacks("way to record what a Langfuse client built from credentials sends")


def _children(trace: Any, parent_id: str | None) -> list[SimpleNamespace]:
    return [
        SimpleNamespace(**vars(each) | {"usage": _usage(each.usage), "children": _children(trace, each.id)})
        for each in trace.children_of(parent_id)
    ]


def _usage(usage: Any) -> dict[str, int] | None:
    """Under the names of observability §8. The record has a field for each count, null where none was given."""
    if usage is None:
        return None
    return {_USAGE_NAMES.get(name, name): count for name, count in asdict(usage).items() if count is not None}
