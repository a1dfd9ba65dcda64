"""What a completion returns (llm-provider §6)."""

from typing import Any, Generic, Literal, TypeAlias

from pydantic import Field, NonNegativeInt
from typing_extensions import TypeVar

from conformkit.armature._records import Record
from conformkit.armature.llm.messages import AssistantMessage

FinishReason: TypeAlias = Literal["stop", "length", "tool_calls", "content_filter", "error"]
Parsed = TypeVar("Parsed", default=Any, covariant=True)


class Usage(Record):
    """Token counts. A counter is None when the provider left it out or sent something that is not a count."""

    prompt_tokens: NonNegativeInt | None = None
    completion_tokens: NonNegativeInt | None = None
    total_tokens: NonNegativeInt | None = None
    cached_tokens: NonNegativeInt | None = None
    cache_creation_tokens: NonNegativeInt | None = None


class Response(Record, Generic[Parsed]):
    """One completion.

    `raw` is the provider's reply, verbatim. `parsed` is the structured answer when the call had a `response_schema`:
    a dict for a JSON Schema, an instance for a Pydantic model. It is None when the model called tools instead.
    """

    message: AssistantMessage
    finish_reason: FinishReason
    usage: Usage
    raw: dict[str, Any] = Field(repr=False)
    parsed: Parsed = None  # type: ignore[assignment]
    response_id: str | None = None
    response_model: str | None = None
