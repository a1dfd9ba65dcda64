"""Turning the course of one `complete()` call into its typed events (graph-engine §6)."""

from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any, TypeAlias
from uuid import uuid4

from conformkit.armature._calls import Stopwatch, call_fields, failure_fields, request_fields
from conformkit.armature._diagnostics import Diagnostic
from conformkit.armature._http import ProviderError
from conformkit.armature.context import CallSite
from conformkit.armature.llm.config import RuntimeConfig
from conformkit.armature.llm.events import (
    LlmAttemptCancelledEvent,
    LlmCompletionEvent,
    LlmFailedEvent,
    LlmRetryAttemptEvent,
    LlmTokenEvent,
    RetryReason,
)
from conformkit.armature.llm.messages import Message
from conformkit.armature.llm.request import Request
from conformkit.armature.llm.response import Response
from conformkit.armature.llm.streams import Delta
from conformkit.armature.llm.structured import StructuredOutputInvalid

Outcome: TypeAlias = Response | ProviderError

_RESPONSE_SIDE = ("finish_reason", "usage", "response_id", "response_model")


class CallReport:
    """What one call tells observers and the log. Without a site nobody listens, and no event is built."""

    def __init__(self, site: CallSite | None, provider: str, model: str, populate_caller_metadata: bool) -> None:
        self._site = site
        self._fields: dict[str, Any] = (call_fields(site, populate_caller_metadata) if site else {}) | {
            "provider": provider,
            "model": model,
        }
        self._stopwatch = Stopwatch()
        self._chunks = count()
        self._attempt_index = -1
        self._last_request: Request | None = None

    def token(self, delta: Delta) -> None:
        """A piece of a stream arrived."""
        if self._site:
            piece: dict[str, Any] = {"chunk_index": next(self._chunks), "delta_kind": delta.kind, "delta": delta.text}
            self._site.dispatch(LlmTokenEvent(**self._fields, **piece))

    def attempt(self, request: Request | None, outcome: Outcome, reason: RetryReason | None, latency_ms: float) -> None:
        """An attempt ended. A request of None stands for arguments that could not be read."""
        self._attempt_index += 1
        self._last_request = request
        if self._site:
            fields = self._fields | _request_side(request) | _outcome_side(outcome)
            fields |= {"llm_attempt_index": self._attempt_index, "retry_reason": reason, "latency_ms": latency_ms}
            self._site.dispatch(LlmRetryAttemptEvent(**fields))

    def cancelled(self, request: Request, reason: RetryReason | None, latency_ms: float) -> None:
        """An attempt was cut short. The provider may bill it all the same, so it is traced (observability §5.5)."""
        if self._site:
            fields = self._fields | _request_side(request)
            fields |= {"llm_attempt_index": self._attempt_index + 1, "retry_reason": reason, "latency_ms": latency_ms}
            self._site.dispatch(LlmAttemptCancelledEvent(**fields))

    def schema_not_honored(self) -> None:
        """The attempt that just ended got an answer that its constraint could not have made (observability §5.5.7)."""
        provider, model = self._fields["provider"], self._fields["model"]
        Diagnostic.SCHEMA_NOT_HONORED.warn(
            "%s model %r finished without a JSON object, although the request constrained it to a schema. If the "
            "server ignores that constraint, give the provider Capabilities(structured_output=False)",
            provider,
            model,
            attributes={
                "openarmature.llm.provider": provider,
                "openarmature.llm.model": model,
                "openarmature.llm.call_id": self._fields.setdefault("call_id", str(uuid4())),
                "openarmature.llm.attempt_index": self._attempt_index,
            },
        )

    def end(self, outcome: Outcome) -> None:
        """The call ended, with the outcome of its last attempt."""
        if self._site:
            kind = LlmCompletionEvent if isinstance(outcome, Response) else LlmFailedEvent
            fields = self._fields | _request_side(self._last_request) | _outcome_side(outcome)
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
    return fields | {
        "input_messages": message_records(request.messages if request else ()),
        "token_budget": budget,
        "structured_output_path": request and request.path,
    }


def _outcome_side(outcome: Outcome) -> dict[str, Any]:
    if isinstance(outcome, Response):
        calls = [call.model_copy(deep=True) for call in outcome.message.tool_calls or ()]
        return _response_side(outcome, outcome.message.text or None) | {"output_tool_calls": calls or None}
    if isinstance(outcome, StructuredOutputInvalid):
        return failure_fields(outcome) | _response_side(outcome, outcome.output_content)
    return failure_fields(outcome)


def _response_side(source: Response | StructuredOutputInvalid, content: str | None) -> dict[str, Any]:
    return {"output_content": content} | {name: getattr(source, name) for name in _RESPONSE_SIDE}
