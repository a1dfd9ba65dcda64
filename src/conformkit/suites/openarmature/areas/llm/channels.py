"""What calls to an LLM provider returned, and what they did to their arguments."""

from typing import Any, NotRequired, Required, TypedDict

from conformkit.suites.openarmature.observation import Channel


class ReportedMessage(TypedDict, total=False):
    """A message (llm-provider §3). Its `content` is a text, or a list of blocks."""

    role: Required[str]
    content: str | list[dict[str, Any]] | None
    tool_calls: list[dict[str, Any]] | None
    tool_call_id: str | None


class Usage(TypedDict, total=False):
    """The tokens of a call (llm-provider §6)."""

    prompt_tokens: int | None
    completion_tokens: int | None
    total_tokens: int | None
    cached_tokens: int | None
    cache_creation_tokens: int | None


class Response(TypedDict, total=False):
    """What `complete()` returned (llm-provider §6). `raw` is the reply's body."""

    message: Required[ReportedMessage]
    finish_reason: str | None
    usage: Usage | None
    raw: Any
    parsed: Any
    response_id: str | None
    response_model: str | None


class Arguments(TypedDict):
    """The caller's own objects."""

    messages: list[Any]
    config: dict[str, Any] | None
    tools: NotRequired[list[dict[str, Any]] | None]
    tool_choice: NotRequired[str | dict[str, Any] | None]
    response_schema: NotRequired[dict[str, Any] | None]


class ArgumentsAround(TypedDict):
    """The same objects, as they were before the call and after it."""

    before: Arguments
    after: Arguments


CHANNELS = [
    Channel("llm_responses", list[dict[str, Any]], "Each Response that `complete()` returned.", exact=list[Response]),
    Channel("llm_arguments", ArgumentsAround, "A watched call's arguments, before it and after it."),
    Channel("llm_backoffs", list[int], "The attempt index of each time that a call's `retry` asked for its backoff."),
    Channel("llm_reasks", list[str], "Each correction that a call's `reask` was asked to build."),
    Channel("refused_at_construction", bool, "The error came from building a message, not from the call."),
]
