"""Jina AI (retrieval-provider §8.2)."""

from collections.abc import Sequence
from functools import partial
from typing import Unpack

from conformkit.armature._http import reported_count, reported_text, under_api_root, with_extras
from conformkit.armature.retrieval import wire
from conformkit.armature.retrieval.client import ClientOptions
from conformkit.armature.retrieval.config import EmbeddingRuntimeConfig, RerankRuntimeConfig
from conformkit.armature.retrieval.embedding import EmbeddingClient
from conformkit.armature.retrieval.rerank import RerankClient

ORIGIN = "https://api.jina.ai"
TASKS = {"query": "retrieval.query", "document": "retrieval.passage"}


def embed_request(model: str, texts: Sequence[str], config: EmbeddingRuntimeConfig) -> wire.Body:
    """Without an input type `task` is unmanaged, so extras can name one that only some models have."""
    task = None if config.input_type is None else wire.wire_input_type(config.input_type, TASKS)
    body = wire.fields(model=model, input=list(texts), task=task, dimensions=config.dimensions, truncate=False)
    return with_extras(body, config.extras)


def embed_reply(reply: object) -> wire.Embedded:
    """Indexed vectors, metered in total tokens."""
    return wire.Embedded(
        wire.vectors_in_input_order(reply),
        model=reported_text(reply, "model"),
        response_id=reported_text(reply, "id"),
        input_tokens=reported_count(reply, "usage", "total_tokens"),
    )


def rerank_request(
    model: str, query: str, documents: Sequence[str], top_k: int | None, config: RerankRuntimeConfig
) -> wire.Body:
    """`return_documents` is always sent, because Jina's default is true and the spec's is false."""
    body = wire.fields(
        model=model,
        query=query,
        documents=list(documents),
        top_n=top_k,
        return_documents=config.return_documents,
        truncation=False,
    )
    return with_extras(body, config.extras)


def rerank_reply(reply: object) -> wire.Ranked:
    """Scores metered in tokens, not in search units."""
    return wire.Ranked(
        wire.scored_results(reply),
        model=reported_text(reply, "model"),
        response_id=reported_text(reply, "id"),
        usage=wire.rerank_usage(input_tokens=reported_count(reply, "usage", "total_tokens")),
    )


class JinaEmbeddingProvider(EmbeddingClient):
    """A Jina embedding model. Jina batches on its side, so a call is one request unless `chunk_size` is set."""

    system = "jina"
    _router = staticmethod(under_api_root)

    def __init__(
        self, *, model: str, base_url: str = ORIGIN, chunk_size: int | None = None, **options: Unpack[ClientOptions]
    ) -> None:
        mapping = wire.EmbeddingMapping("/v1/embeddings", partial(embed_request, model), embed_reply)
        super().__init__(mapping, base_url, model, chunk_size, **options)


class JinaRerankProvider(RerankClient):
    """A Jina reranker. A call is one request unless `chunk_size` is set."""

    system = "jina"
    _router = staticmethod(under_api_root)

    def __init__(
        self, *, model: str, base_url: str = ORIGIN, chunk_size: int | None = None, **options: Unpack[ClientOptions]
    ) -> None:
        mapping = wire.RerankMapping("/v1/rerank", partial(rerank_request, model), rerank_reply)
        super().__init__(mapping, base_url, model, chunk_size, **options)
