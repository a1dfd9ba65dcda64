"""Token, duration and budget measurements of provider calls (observability §11)."""

from typing import Any

from opentelemetry.metrics import Meter

from conformkit.armature.llm import LlmCompletionEvent, LlmFailedEvent, LlmRetryAttemptEvent
from conformkit.armature.observability.budget import evaluate_budget
from conformkit.armature.observability.otel.attributes import Attributes
from conformkit.armature.observability.payload import present
from conformkit.armature.retrieval import EmbeddingEvent, EmbeddingFailedEvent, RerankEvent, RerankFailedEvent

_TOKEN_BUCKETS = [4**power for power in range(14)]
_SECOND_BUCKETS = [0.01 * 2**power for power in range(14)]
_UTILIZATION_BUCKETS = [0.1, 0.25, 0.5, 0.75, 0.9, 1.0, 1.1, 1.25, 1.5, 2.0, 4.0]

_CHAT = ("chat", {"input": "prompt_tokens", "output": "completion_tokens"})
_EMBEDDINGS = ("embeddings", {"input": "input_tokens"})
_RERANK = ("rerank", {"input": "input_tokens"})

# Each event that stands for one attempt: its operation, and the usage counter behind each token type.
_ATTEMPTS: dict[type, tuple[str, dict[str, str]]] = {
    LlmRetryAttemptEvent: _CHAT,
    EmbeddingEvent: _EMBEDDINGS,
    EmbeddingFailedEvent: _EMBEDDINGS,
    RerankEvent: _RERANK,
    RerankFailedEvent: _RERANK,
}


class Instruments:
    """The four instruments of §11.2."""

    def __init__(self, meter: Meter) -> None:
        self._tokens = meter.create_histogram(
            "openarmature.gen_ai.client.token.usage",
            unit="{token}",
            description="Tokens that a provider call used",
            explicit_bucket_boundaries_advisory=_TOKEN_BUCKETS,
        )
        self._duration = meter.create_histogram(
            "openarmature.gen_ai.client.operation.duration",
            unit="s",
            description="Duration of one attempt of a provider call",
            explicit_bucket_boundaries_advisory=_SECOND_BUCKETS,
        )
        self._utilization = meter.create_histogram(
            "openarmature.gen_ai.client.token_budget.utilization",
            unit="1",
            description="Tokens used, as a share of the prompt's budget",
            explicit_bucket_boundaries_advisory=_UTILIZATION_BUCKETS,
        )
        self._exceeded = meter.create_counter(
            "openarmature.gen_ai.client.token_budget.exceeded",
            unit="{call}",
            description="Calls that used more tokens than their prompt's budget",
        )

    def measure(self, event: object) -> None:
        if type(event) in _ATTEMPTS:
            self._measure_attempt(event, *_ATTEMPTS[type(event)])
        elif isinstance(event, LlmCompletionEvent | LlmFailedEvent):
            self._measure_budget(event)

    def _measure_attempt(self, event: Any, operation: str, counters: dict[str, str]) -> None:
        dimensions, usage = _dimensions(event, operation), getattr(event, "usage", None)
        for token_type, counter in counters.items():
            if usage is not None and (tokens := getattr(usage, counter)) is not None:
                self._tokens.record(tokens, dimensions | {"openarmature.gen_ai.token.type": token_type})
        if event.latency_ms is not None:
            error = present({"error.type": getattr(event, "error_category", None)})
            self._duration.record(event.latency_ms / 1000, dimensions | error)

    def _measure_budget(self, event: LlmCompletionEvent | LlmFailedEvent) -> None:
        for bound in evaluate_budget(event.token_budget, event.usage):
            dimensions = _dimensions(event, "chat") | {"openarmature.gen_ai.token_budget.kind": bound.kind}
            if bound.limit:  # a budget of zero has no ratio
                self._utilization.record(bound.actual / bound.limit, dimensions)
            if bound.exceeded:
                self._exceeded.add(1, dimensions)


def _dimensions(event: Any, operation: str) -> Attributes:
    return {
        "openarmature.gen_ai.operation": operation,
        "gen_ai.request.model": event.model,
        "gen_ai.system": event.provider,
    }
