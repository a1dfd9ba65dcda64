"""The typed events of a case's calls."""

from conformkit.suites.openarmature.assertions.observers import events
from conformkit.suites.openarmature.judge.query import Query, it


def of_type(kind: str) -> Query:
    return events.where(type=kind).named(kind)


def exactly(count: int, kind: str) -> Query:
    return of_type(kind).count().equals(count)


_OUTCOME = r"(LlmCompletion|LlmFailed|(Embedding|Rerank|ToolCall)(Failed)?)Event"

outcomes = events.where(it["type"].matches(_OUTCOME)).named("outcomes")
"""The events that say how a call ended. Each call has one."""

completions = of_type("LlmCompletionEvent")
completion = completions.only().named("completion")
