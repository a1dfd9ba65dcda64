"""Turning the course of one `complete()` call into its typed events (graph-engine §6)."""

from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any, TypeAlias

from conformkit.armature._calls import Stopwatch, call_fields, failure_fields, request_fields
from conformkit.armature._http import ProviderError
from conformkit.armature.context import CallSite
from conformkit.armature.llm.config import RuntimeConfig
from conformkit.armature.llm.events import (
    LlmCompletionEvent,
    LlmFailedEvent,
    LlmRetryAttemptEvent,
    LlmTokenEvent,
    RetryReason,
)
from conformkit.armature.llm.mappings.openai_stream import Delta
from conformkit.armature.llm.messages import Message
from conformkit.armature.llm.request import Request
from conformkit.armature.llm.response import Response
from conformkit.armature.llm.structured import StructuredOutputInvalid

Outcome: TypeAlias = Response | ProviderError

_RESPONSE_SIDE = ("finish_reason", "usage", "response_id", "response_model")


class CallReport:
    """The events of one call. Without a site nobody listens, and none is built.

    A request of None stands for arguments that could not be read, of which nothing is reported.
    """

    def __init__(self, site: CallSite | None, provider: str, model: str, populate_caller_metadata: bool) -> None:
        self._site = site
        self._fields: dict[str, Any] = (call_fields(site, populate_caller_metadata) if site else {}) | {
            "provider": provider,
            "model": model,
        }
        self._stopwatch = Stopwatch()
        self._chunks = count()
        self._attempts = count()

    def token(self, delta: Delta) -> None:
        """A piece of a stream arrived."""
        if self._site:
            piece: dict[str, Any] = {"chunk_index": next(self._chunks), "delta_kind": delta.kind, "delta": delta.text}
            self._site.dispatch(LlmTokenEvent(**self._fields, **piece))

    def attempt(self, request: Request | None, outcome: Outcome, reason: RetryReason | None, latency_ms: float) -> None:
        """An attempt ended."""
        if self._site:
            fields = self._fields | _request_side(request) | _outcome_side(outcome)
            fields |= {"llm_attempt_index": next(self._attempts), "retry_reason": reason, "latency_ms": latency_ms}
            self._site.dispatch(LlmRetryAttemptEvent(**fields))

    def end(self, request: Request | None, outcome: Outcome) -> None:
        """The call ended. `request` is what the caller asked, whatever the retries made of it."""
        if self._site:
            kind = LlmCompletionEvent if isinstance(outcome, Response) else LlmFailedEvent
            fields = self._fields | _request_side(request) | _outcome_side(outcome)
            self._site.dispatch(kind(**fields, latency_ms=self._stopwatch.elapsed_ms()))


def message_records(messages: Sequence[Message]) -> list[dict[str, Any]]:
    """Messages as observers get them: plain copies, without inline image bytes (observability §5.5.5)."""
    records = [message.model_dump(exclude_none=True) for message in messages]
    for record in records:
        if isinstance(record["content"], list):
            record["content"] = [redact_inline_image(block) for block in record["content"]]
    return records


def redact_inline_image(block: Mapping[str, Any]) -> Mapping[str, Any]:
    """The block with its size in place of its bytes, if it is an inline image."""
    match block:
        case {"source": {"type": "inline", "base64_data": data}}:
            return {**block, "source": {"type": "inline_redacted", "byte_count": len(data)}}
    return block


def _request_side(request: Request | None) -> dict[str, Any]:
    config = request.config if request else RuntimeConfig()
    fields = request_fields(config.declared(), config.extras)
    budget = fields["active_prompt"] and fields["active_prompt"].token_budget
    return fields | {"input_messages": message_records(request.messages if request else ()), "token_budget": budget}


def _outcome_side(outcome: Outcome) -> dict[str, Any]:
    if isinstance(outcome, Response):
        calls = [call.model_copy(deep=True) for call in outcome.message.tool_calls or ()]
        return _response_side(outcome, outcome.message.text or None) | {"output_tool_calls": calls or None}
    if isinstance(outcome, StructuredOutputInvalid):
        return failure_fields(outcome) | _response_side(outcome, outcome.output_content)
    return failure_fields(outcome)


def _response_side(source: Response | StructuredOutputInvalid, content: str | None) -> dict[str, Any]:
    return {"output_content": content} | {name: getattr(source, name) for name in _RESPONSE_SIDE}
