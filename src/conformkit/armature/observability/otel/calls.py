"""The spans of LLM attempts, embeddings, reranks and tool executions (observability §5.5)."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from conformkit.armature.llm import LlmAttemptCancelledEvent, LlmRetryAttemptEvent, ToolCallEvent, ToolCallFailedEvent
from conformkit.armature.observability.budget import evaluate_budget
from conformkit.armature.observability.otel.attributes import Attributes
from conformkit.armature.observability.payload import present
from conformkit.armature.retrieval import EmbeddingEvent, EmbeddingFailedEvent, RerankEvent, RerankFailedEvent

LLM_SPAN = "openarmature.llm.complete"

_DOUBLE_PARAMETERS = frozenset({"temperature", "top_p", "frequency_penalty", "presence_penalty"})


@dataclass(frozen=True, slots=True)
class Failure:
    """Why a span is an error (§4.2). A tool's failure has no category."""

    category: str | None
    error_type: str | None
    message: str


@dataclass(frozen=True, slots=True)
class CallSpan:
    """A call's span, with its attributes grouped by the flag that gates them (§5.5.4). `None` is unset."""

    name: str
    always: Attributes
    genai: Attributes = field(default_factory=dict)
    text_payloads: Mapping[str, str | None] = field(default_factory=dict)
    json_payloads: Mapping[str, object] = field(default_factory=dict)
    failure: Failure | None = None


def call_span(event: object) -> CallSpan | None:
    """Describe the event's span. Token events and an LLM call's terminal event have none."""
    describe = _SPANS.get(type(event))
    return None if describe is None else describe(event)


def _llm(event: LlmRetryAttemptEvent | LlmAttemptCancelledEvent) -> CallSpan:
    usage, tool_calls = event.usage, getattr(event, "output_tool_calls", None) or ()
    return CallSpan(
        LLM_SPAN,
        always={
            "openarmature.llm.model": event.model,
            "openarmature.llm.attempt_index": event.llm_attempt_index,
            "openarmature.llm.retry_reason": event.retry_reason,
            "openarmature.llm.structured_output.path": event.structured_output_path,
            "openarmature.llm.finish_reason": event.finish_reason,
            "openarmature.llm.usage.prompt_tokens": usage and usage.prompt_tokens,
            "openarmature.llm.usage.completion_tokens": usage and usage.completion_tokens,
            "openarmature.llm.usage.total_tokens": usage and usage.total_tokens,
            "openarmature.llm.output.tool_calls.count": len(tool_calls) or None,
            "openarmature.llm.output.tool_calls.names": [call.name for call in tool_calls] or None,
            "openarmature.llm.output.tool_calls.ids": [call.id for call in tool_calls] or None,
            **prompt_attributes(event),
            **_token_budget(event),
        },
        genai={
            **_genai(event),
            **_request_parameters(event.request_params),
            "gen_ai.usage.input_tokens": usage and usage.prompt_tokens,
            "gen_ai.usage.output_tokens": usage and usage.completion_tokens,
            "gen_ai.response.finish_reasons": event.finish_reason and [event.finish_reason],
            "openarmature.llm.cache_read.input_tokens": usage and usage.cached_tokens,
            "openarmature.llm.cache_creation.input_tokens": usage and usage.cache_creation_tokens,
        },
        text_payloads={"openarmature.llm.output.content": event.output_content or None},
        json_payloads={
            "openarmature.llm.input.messages": event.input_messages,
            "openarmature.llm.request.extras": event.request_extras or None,
            "openarmature.llm.output.tool_calls": [
                {"id": call.id, "name": call.name, "arguments": call.arguments} for call in tool_calls
            ]
            or None,
        },
        failure=_provider_failure(event),
    )


def _embedding(event: EmbeddingEvent | EmbeddingFailedEvent) -> CallSpan:
    result = event if isinstance(event, EmbeddingEvent) else None
    return CallSpan(
        "openarmature.embedding.complete",
        always={
            "openarmature.embedding.input_count": len(event.input_strings),
            "openarmature.embedding.input_type": event.request_params.get("input_type"),
            "openarmature.embedding.dimensions": result and result.dimensions,
            **prompt_attributes(event),
        },
        genai={**_genai(event), "gen_ai.usage.input_tokens": result and result.usage and result.usage.input_tokens},
        json_payloads={
            "openarmature.embedding.input.strings": event.input_strings,
            "openarmature.embedding.request.extras": event.request_extras or None,
        },
        failure=_provider_failure(event),
    )


def _rerank(event: RerankEvent | RerankFailedEvent) -> CallSpan:
    result = event if isinstance(event, RerankEvent) else None
    usage = result.usage if result else None
    return CallSpan(
        "openarmature.rerank.complete",
        always={
            "openarmature.rerank.query_length": len(event.query.encode(errors="replace")),
            "openarmature.rerank.document_count": event.document_count,
            "openarmature.rerank.top_k": event.top_k,
            "openarmature.rerank.result_count": result and result.result_count,
            "openarmature.rerank.search_units": usage and usage.search_units,
            **prompt_attributes(event),
        },
        genai={**_genai(event), "gen_ai.usage.input_tokens": usage and usage.input_tokens},
        text_payloads={"openarmature.rerank.query": event.query},
        json_payloads={
            "openarmature.rerank.documents": event.documents,
            "openarmature.rerank.results": result and result.output_results,
        },
        failure=_provider_failure(event),
    )


def _tool(event: ToolCallEvent | ToolCallFailedEvent) -> CallSpan:
    failure = Failure(None, event.error_type, event.error_message) if isinstance(event, ToolCallFailedEvent) else None
    return CallSpan(
        "openarmature.tool.call",
        always={
            "openarmature.tool.name": event.tool_name,
            "openarmature.tool.call.id": event.tool_call_id,
            "error.type": failure and failure.error_type,
        },
        json_payloads={
            "openarmature.tool.call.arguments": event.arguments,
            "openarmature.tool.call.result": event.result if isinstance(event, ToolCallEvent) else None,
        },
        failure=failure,
    )


def prompt_attributes(event: Any) -> Attributes:
    """The identity of the prompt that was active at the call (prompt-management §12)."""
    prompt, group = event.active_prompt, event.active_prompt_group
    fields = ("name", "version", "label", "template_hash", "rendered_hash") if prompt else ()
    identity = {f"openarmature.prompt.{name}": getattr(prompt, name) for name in fields}
    return present(identity | {"openarmature.prompt.group_name": group and group.group_name})


def _token_budget(event: LlmRetryAttemptEvent | LlmAttemptCancelledEvent) -> Attributes:
    budget, bounds = event.token_budget, evaluate_budget(event.token_budget, event.usage)
    return {
        "openarmature.prompt.token_budget.input_max_tokens": budget and budget.input_max_tokens,
        "openarmature.prompt.token_budget.total_max_tokens": budget and budget.total_max_tokens,
        "openarmature.llm.token_budget.exceeded": any(bound.exceeded for bound in bounds) if bounds else None,
    }


def _request_parameters(parameters: Mapping[str, Any]) -> Attributes:
    return {
        f"gen_ai.request.{name}": float(value) if name in _DOUBLE_PARAMETERS else value
        for name, value in parameters.items()
    }


def _genai(event: Any) -> Attributes:
    return {
        "gen_ai.system": event.provider,
        "gen_ai.request.model": event.model,
        "gen_ai.response.model": getattr(event, "response_model", None),
        "gen_ai.response.id": getattr(event, "response_id", None),
    }


def _provider_failure(event: Any) -> Failure | None:
    category = getattr(event, "error_category", None)
    return None if category is None else Failure(category, event.error_type, event.error_message)


_SPANS: Mapping[type, Callable[[Any], CallSpan]] = {
    LlmRetryAttemptEvent: _llm,
    LlmAttemptCancelledEvent: _llm,
    EmbeddingEvent: _embedding,
    EmbeddingFailedEvent: _embedding,
    RerankEvent: _rerank,
    RerankFailedEvent: _rerank,
    ToolCallEvent: _tool,
    ToolCallFailedEvent: _tool,
}
