"""The typed events of LLM calls and tool executions (graph-engine §6)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from conformkit.armature._calls import CallEvent, ProviderCallEvent
from conformkit.armature.llm.messages import ToolCall
from conformkit.armature.llm.response import FinishReason, Usage
from conformkit.armature.llm.structured import StructuredOutputPath

if TYPE_CHECKING:
    from conformkit.armature.prompts import TokenBudget

RetryReason: TypeAlias = Literal["transient", "reask"]


@dataclass(frozen=True, kw_only=True)
class _LlmEvent(ProviderCallEvent):
    """The request's side describes what was sent, by the last attempt if there were several.

    `input_messages` are plain records without inline image bytes. `structured_output_path` is None without a
    `response_schema`, and when nothing was sent. The response's side is None if none came.
    """

    input_messages: Sequence[Mapping[str, Any]] = ()
    token_budget: "TokenBudget | None" = None
    output_content: str | None = None
    finish_reason: FinishReason | None = None
    usage: Usage | None = None
    response_id: str | None = None
    response_model: str | None = None
    structured_output_path: StructuredOutputPath | None = None


@dataclass(frozen=True, kw_only=True)
class LlmCompletionEvent(_LlmEvent):
    """A `complete()` call returned."""

    output_tool_calls: Sequence[ToolCall] | None = None


@dataclass(frozen=True, kw_only=True)
class LlmFailedEvent(_LlmEvent):
    """A `complete()` call raised. Only `structured_output_invalid` has the response's side."""

    error_category: str
    error_message: str
    error_type: str | None = None


@dataclass(frozen=True, kw_only=True)
class LlmRetryAttemptEvent(_LlmEvent):
    """One attempt of a call ended, even the only one. It holds what that attempt sent (llm-provider §7.1)."""

    llm_attempt_index: int
    retry_reason: RetryReason | None = None
    output_tool_calls: Sequence[ToolCall] | None = None
    error_category: str | None = None
    error_message: str | None = None
    error_type: str | None = None


@dataclass(frozen=True, kw_only=True)
class LlmAttemptCancelledEvent(_LlmEvent):
    """A call was cancelled during this attempt. It has no outcome, and no other event ends it."""

    llm_attempt_index: int
    retry_reason: RetryReason | None = None


@dataclass(frozen=True, kw_only=True)
class LlmTokenEvent(CallEvent):
    """A streamed call produced a piece of text. `chunk_index` counts on through the call's retries."""

    provider: str
    model: str
    chunk_index: int
    delta_kind: Literal["content", "reasoning"]
    delta: str


@dataclass(frozen=True, kw_only=True)
class _ToolEvent(CallEvent):
    tool_name: str
    tool_call_id: str | None = None
    arguments: Mapping[str, Any] | None = None
    latency_ms: float | None = None


@dataclass(frozen=True, kw_only=True)
class ToolCallEvent(_ToolEvent):
    """A tool returned `result`."""

    result: Any = None


@dataclass(frozen=True, kw_only=True)
class ToolCallFailedEvent(_ToolEvent):
    """A tool raised. A tool can raise anything, so there is no category."""

    error_message: str
    error_type: str | None = None
