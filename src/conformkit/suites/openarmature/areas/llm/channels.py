"""What calls to an LLM provider returned, and what they did to their arguments."""

from typing import Any, TypedDict

from conformkit.suites.openarmature.observation import Channel


class Arguments(TypedDict):
    """The caller's own `messages` and `config` objects."""

    messages: list[Any]
    config: dict[str, Any] | None


class ArgumentsAround(TypedDict):
    before: Arguments
    after: Arguments


CHANNELS = [
    Channel("llm_responses", list[dict[str, Any]], "Each Response that `complete()` returned (llm-provider §6)."),
    Channel("llm_arguments", ArgumentsAround, "A bare call's arguments, before it and after it."),
    Channel("llm_backoffs", list[int], "The attempt index of each time that a call's `retry` asked for its backoff."),
    Channel("refused_at_construction", bool, "The error came from building a message, not from the call."),
]
