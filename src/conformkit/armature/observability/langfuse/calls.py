"""The observations of LLM calls, embeddings, reranks and tool executions (observability §8.4.3 to §8.4.7)."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from conformkit.armature.events import Event
from conformkit.armature.llm import LlmCompletionEvent, LlmFailedEvent, ToolCallEvent, ToolCallFailedEvent, Usage
from conformkit.armature.observability.budget import evaluate_budget
from conformkit.armature.observability.langfuse.client import LangfuseObservation
from conformkit.armature.observability.langfuse.disclosure import Disclosure
from conformkit.armature.observability.langfuse.scopes import event_metadata
from conformkit.armature.observability.payload import present
from conformkit.armature.retrieval import EmbeddingEvent, EmbeddingFailedEvent, RerankEvent, RerankFailedEvent


def call_observation(event: Event, show: Disclosure) -> LangfuseObservation | None:
    """Describe a call from its terminal event. Tokens and the attempts of a call-level retry have no observation."""
    describe = _OBSERVATIONS.get(type(event))
    if describe is None:
        return None
    observation = describe(event, show)
    return replace(observation, metadata=event_metadata(event) | present(observation.metadata))


def _generation(event: LlmCompletionEvent | LlmFailedEvent, show: Disclosure) -> LangfuseObservation:
    prompt = event.active_prompt
    generation = LangfuseObservation(
        type="generation",
        name="openarmature.llm.complete",
        model=event.model,
        model_parameters=dict(event.request_params),
        input=show.payload(event.input_messages),
        output=show.payload(event.output_content),
        usage=_tokens(event.usage) if event.usage else None,
        prompt_entity_link=prompt and (prompt.observability_entities or {}).get("langfuse_prompt"),
        metadata={
            "system": event.provider,
            "finish_reason": event.finish_reason,
            "response_model": event.response_model,
            "response_id": event.response_id,
            "request_extras": show.payload(event.request_extras or None),
            **_prompt_metadata(event),
        },
    )
    budgeted = _with_budget(generation, event)
    if isinstance(event, LlmFailedEvent):
        return _failed(budgeted, event.error_category, event.error_type, show.payload(event.error_message))
    return budgeted


def _tokens(usage: Usage) -> dict[str, int]:
    return present({"input": usage.prompt_tokens, "output": usage.completion_tokens, "total": usage.total_tokens})


def _with_budget(generation: LangfuseObservation, event: LlmCompletionEvent | LlmFailedEvent) -> LangfuseObservation:
    if (budget := event.token_budget) is None:
        return generation
    bounds = evaluate_budget(budget, event.usage)
    crossed = ", ".join(f"{bound.kind} {bound.actual} > {bound.limit}" for bound in bounds if bound.exceeded)
    declared = present({"input_max_tokens": budget.input_max_tokens, "total_max_tokens": budget.total_max_tokens})
    flags = {"token_budget": declared or None, "token_budget_exceeded": bool(crossed) if bounds else None}
    flagged = replace(generation, metadata={**generation.metadata, **flags})
    return replace(flagged, level="WARNING", status_message=f"token budget exceeded: {crossed}") if crossed else flagged


def _embedding(event: EmbeddingEvent | EmbeddingFailedEvent, show: Disclosure) -> LangfuseObservation:
    request = LangfuseObservation(
        type="embedding",
        name="openarmature.embedding.complete",
        model=event.model,
        input=show.payload(event.input_strings),
        metadata={"openarmature_input_count": len(event.input_strings), **_prompt_metadata(event)},
    )
    if isinstance(event, EmbeddingFailedEvent):
        return _failed(request, event.error_category, event.error_type, show.error_message(event.error_message))
    response = {"openarmature_dimensions": event.dimensions, "openarmature_response_id": event.response_id}
    return replace(
        request,
        model=event.response_model or event.model,
        output=show.payload(event.output_vectors),
        usage=present({"input": event.usage.input_tokens}) if event.usage else {},
        metadata={**request.metadata, **response},
    )


def _retriever(event: RerankEvent | RerankFailedEvent, show: Disclosure) -> LangfuseObservation:
    request = LangfuseObservation(
        type="retriever",
        name="openarmature.rerank.complete",
        model=event.model,
        input=show.payload({"query": event.query, "documents": event.documents}),
        metadata={
            "openarmature_query_length": len(event.query.encode(errors="replace")),
            "openarmature_document_count": event.document_count,
            "openarmature_top_k": event.top_k,
            **_prompt_metadata(event),
        },
    )
    if isinstance(event, RerankFailedEvent):
        return _failed(request, event.error_category, event.error_type, show.error_message(event.error_message))
    usage = event.usage
    response = {"openarmature_result_count": event.result_count, "openarmature_response_id": event.response_id}
    results = [
        present({"index": result.index, "relevance_score": result.relevance_score, "document": result.document})
        for result in event.output_results
    ]
    return replace(
        request,
        model=event.response_model or event.model,
        output=show.payload(results),
        usage=present({"input": usage.input_tokens, "searchUnits": usage.search_units}) if usage else {},
        metadata={**request.metadata, **response},
    )


def _tool(event: ToolCallEvent | ToolCallFailedEvent, show: Disclosure) -> LangfuseObservation:
    request = LangfuseObservation(
        type="tool",
        name="openarmature.tool.call",
        input=show.payload(event.arguments),
        metadata={"openarmature_tool_name": event.tool_name, "openarmature_tool_call_id": event.tool_call_id},
    )
    if isinstance(event, ToolCallFailedEvent):
        # A tool's failure has no category. Its message may not stand in for one (§6), and no mask reaches a status.
        status = (event.error_message or event.error_type) if show.ungated_errors else None
        return _failed(request, status, event.error_type, show.error_message(event.error_message))
    return replace(request, output=show.payload(event.result))


def _failed(
    call: LangfuseObservation, status: str | None, error_type: str | None, message: object
) -> LangfuseObservation:
    metadata = {**call.metadata, "error_type": error_type, "error_message": message}
    return replace(call, level="ERROR", status_message=status, metadata=metadata)


def _prompt_metadata(event: Any) -> dict[str, object]:
    """The identity of the active prompt, whether or not Langfuse holds that prompt (§8.4.4)."""
    prompt, group = event.active_prompt, event.active_prompt_group
    fields = ("name", "version", "label", "template_hash", "rendered_hash")
    return {
        "prompt": prompt and {name: getattr(prompt, name) for name in fields},
        "prompt_group_name": group and group.group_name,
    }


_OBSERVATIONS: Mapping[type, Callable[[Any, Disclosure], LangfuseObservation]] = {
    LlmCompletionEvent: _generation,
    LlmFailedEvent: _generation,
    EmbeddingEvent: _embedding,
    EmbeddingFailedEvent: _embedding,
    RerankEvent: _retriever,
    RerankFailedEvent: _retriever,
    ToolCallEvent: _tool,
    ToolCallFailedEvent: _tool,
}
