"""Cohere's v2 API (retrieval-provider §8.4)."""

from collections.abc import Sequence
from functools import partial
from typing import Unpack

import msgspec

from conformkit.armature._http import read_as, reported_count, reported_text, with_extras
from conformkit.armature.retrieval import wire
from conformkit.armature.retrieval.client import ClientOptions
from conformkit.armature.retrieval.config import EmbeddingRuntimeConfig, RerankRuntimeConfig
from conformkit.armature.retrieval.embedding import EmbeddingClient
from conformkit.armature.retrieval.rerank import RerankClient

ORIGIN = "https://api.cohere.com"
MAX_INPUTS = 96
INPUT_TYPES = {
    "query": "search_query",
    "document": "search_document",
    "classification": "classification",
    "clustering": "clustering",
}


class _Embeddings(msgspec.Struct):
    floats: list[list[float]] = msgspec.field(name="float")


class _EmbedReply(msgspec.Struct):
    embeddings: _Embeddings


def embed_request(model: str, texts: Sequence[str], config: EmbeddingRuntimeConfig) -> wire.Body:
    """The wire demands an input type, so a call without one embeds documents."""
    body = wire.fields(
        model=model,
        input_type=wire.wire_input_type("document" if config.input_type is None else config.input_type, INPUT_TYPES),
        texts=list(texts),
        embedding_types=["float"],
        truncate="NONE",
        output_dimension=config.dimensions,
    )
    return with_extras(body, config.extras, additive={"embedding_types"})


def embed_reply(reply: object) -> wire.Embedded:
    """The float vectors. Any other precision that the caller asked for stays on `raw`."""
    return wire.Embedded(
        read_as(_EmbedReply, reply).embeddings.floats,
        model=reported_text(reply, "model"),
        response_id=reported_text(reply, "id"),
        input_tokens=_billed(reply, "input_tokens"),
    )


def rerank_request(
    model: str, query: str, documents: Sequence[str], top_k: int | None, config: RerankRuntimeConfig
) -> wire.Body:
    """The wire has no `return_documents`, and no way to refuse truncation."""
    return with_extras(wire.fields(model=model, query=query, documents=list(documents), top_n=top_k), config.extras)


def rerank_reply(reply: object) -> wire.Ranked:
    """Cohere sends no model, echo or token count. A server that copies its route may, and §6 keeps what is sent."""
    return wire.Ranked(
        wire.scored_results(reply),
        model=reported_text(reply, "model"),
        response_id=reported_text(reply, "id"),
        usage=wire.rerank_usage(
            search_units=_billed(reply, "search_units"), input_tokens=_billed(reply, "input_tokens")
        ),
    )


def _billed(reply: object, unit: str) -> int | None:
    return reported_count(reply, "meta", "billed_units", unit)


class CohereEmbeddingProvider(EmbeddingClient):
    """A Cohere embedding model."""

    system = "cohere"

    def __init__(
        self, *, model: str, base_url: str = ORIGIN, chunk_size: int = MAX_INPUTS, **options: Unpack[ClientOptions]
    ) -> None:
        mapping = wire.EmbeddingMapping("/v2/embed", partial(embed_request, model), embed_reply)
        super().__init__(mapping, base_url, model, chunk_size, **options)


class CohereRerankProvider(RerankClient):
    """A Cohere reranker. A call is one request unless `chunk_size` is set."""

    system = "cohere"

    def __init__(
        self, *, model: str, base_url: str = ORIGIN, chunk_size: int | None = None, **options: Unpack[ClientOptions]
    ) -> None:
        mapping = wire.RerankMapping("/v2/rerank", partial(rerank_request, model), rerank_reply)
        super().__init__(mapping, base_url, model, chunk_size, **options)
