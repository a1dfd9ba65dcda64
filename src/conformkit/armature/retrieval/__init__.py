"""Embedding and rerank providers for TEI, Jina, OpenAI-compatible servers and Cohere (retrieval-provider)."""

from conformkit.armature._http import (
    ProviderAuthentication,
    ProviderError,
    ProviderInvalidModel,
    ProviderInvalidRequest,
    ProviderInvalidResponse,
    ProviderModelNotLoaded,
    ProviderRateLimit,
    ProviderUnavailable,
)
from conformkit.armature.retrieval.cohere import CohereEmbeddingProvider, CohereRerankProvider
from conformkit.armature.retrieval.config import EmbeddingRuntimeConfig, RerankRuntimeConfig
from conformkit.armature.retrieval.embedding import EmbeddingProvider
from conformkit.armature.retrieval.events import EmbeddingEvent, EmbeddingFailedEvent, RerankEvent, RerankFailedEvent
from conformkit.armature.retrieval.jina import JinaEmbeddingProvider, JinaRerankProvider
from conformkit.armature.retrieval.openai import OpenAIEmbeddingProvider
from conformkit.armature.retrieval.rerank import RerankProvider
from conformkit.armature.retrieval.responses import (
    EmbeddingResponse,
    EmbeddingUsage,
    RerankResponse,
    RerankUsage,
    ScoredDocument,
)
from conformkit.armature.retrieval.tei import TeiEmbeddingProvider, TeiRerankProvider

__all__ = [
    "CohereEmbeddingProvider",
    "CohereRerankProvider",
    "EmbeddingEvent",
    "EmbeddingFailedEvent",
    "EmbeddingProvider",
    "EmbeddingResponse",
    "EmbeddingRuntimeConfig",
    "EmbeddingUsage",
    "JinaEmbeddingProvider",
    "JinaRerankProvider",
    "OpenAIEmbeddingProvider",
    "ProviderAuthentication",
    "ProviderError",
    "ProviderInvalidModel",
    "ProviderInvalidRequest",
    "ProviderInvalidResponse",
    "ProviderModelNotLoaded",
    "ProviderRateLimit",
    "ProviderUnavailable",
    "RerankEvent",
    "RerankFailedEvent",
    "RerankProvider",
    "RerankResponse",
    "RerankRuntimeConfig",
    "RerankUsage",
    "ScoredDocument",
    "TeiEmbeddingProvider",
    "TeiRerankProvider",
]
