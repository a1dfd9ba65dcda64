"""The typed events of embedding and rerank calls (graph-engine §6). Each call has exactly one."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from conformkit.armature._calls import ProviderCallEvent
from conformkit.armature.retrieval.responses import EmbeddingUsage, RerankUsage, ScoredDocument


@dataclass(frozen=True, kw_only=True)
class _Failure:
    error_category: str
    error_message: str
    error_type: str | None = None


@dataclass(frozen=True, kw_only=True)
class _EmbeddingCall(ProviderCallEvent):
    input_strings: Sequence[str]


@dataclass(frozen=True, kw_only=True)
class EmbeddingEvent(_EmbeddingCall):
    """An `embed()` call returned. `response_model` is None unless the provider named one."""

    input_count: int
    dimensions: int
    output_vectors: Sequence[Sequence[float]] = field(repr=False)
    usage: EmbeddingUsage | None = None
    response_id: str | None = None
    response_model: str | None = None


@dataclass(frozen=True, kw_only=True)
class EmbeddingFailedEvent(_EmbeddingCall, _Failure):
    """An `embed()` call raised, before its request was sent or after."""


@dataclass(frozen=True, kw_only=True)
class _RerankCall(ProviderCallEvent):
    query: str
    documents: Sequence[str]
    document_count: int
    top_k: int | None = None


@dataclass(frozen=True, kw_only=True)
class RerankEvent(_RerankCall):
    """A `rerank()` call returned. `response_model` is None unless the provider named one."""

    result_count: int
    output_results: Sequence[ScoredDocument]
    usage: RerankUsage | None = None
    response_id: str | None = None
    response_model: str | None = None


@dataclass(frozen=True, kw_only=True)
class RerankFailedEvent(_RerankCall, _Failure):
    """A `rerank()` call raised, before its request was sent or after."""
