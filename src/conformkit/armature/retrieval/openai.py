"""OpenAI's embeddings route, and the servers that copy it (retrieval-provider §8.3)."""

from collections.abc import Sequence
from functools import partial
from typing import Unpack

from conformkit.armature._http import reported_count, reported_text, under_api_root, with_extras
from conformkit.armature.retrieval import wire
from conformkit.armature.retrieval.client import ClientOptions
from conformkit.armature.retrieval.config import EmbeddingRuntimeConfig
from conformkit.armature.retrieval.embedding import EmbeddingClient

ORIGIN = "https://api.openai.com"
MAX_INPUTS = 2048


def embed_request(
    model: str, prefixes: wire.Prefixes, texts: Sequence[str], config: EmbeddingRuntimeConfig
) -> wire.Body:
    """The wire has no field for the input type, so only a bound prefix can express it."""
    inputs = wire.prefixed(texts, prefixes.get(config.input_type))
    return with_extras(wire.fields(model=model, input=inputs, dimensions=config.dimensions), config.extras)


def embed_reply(reply: object) -> wire.Embedded:
    """Indexed vectors, each an array or base64, whatever the request asked for."""
    return wire.Embedded(
        wire.vectors_in_input_order(reply),
        model=reported_text(reply, "model"),
        response_id=reported_text(reply, "id"),
        input_tokens=reported_count(reply, "usage", "prompt_tokens"),
    )


class OpenAIEmbeddingProvider(EmbeddingClient):
    """An embedding model at OpenAI, or at a compatible server such as vLLM. A `/v1` on `base_url` is optional.

    OpenAI also caps a request at 300,000 tokens, so long texts need a smaller `chunk_size`: 585 for 512 tokens each.
    The prefixes serve an asymmetric model, such as E5 with `"query: "` and `"passage: "`.
    """

    system = "openai"
    _router = staticmethod(under_api_root)

    def __init__(
        self,
        *,
        model: str,
        base_url: str = ORIGIN,
        chunk_size: int = MAX_INPUTS,
        query_prefix: str | None = None,
        document_prefix: str | None = None,
        **options: Unpack[ClientOptions],
    ) -> None:
        prefixes: wire.Prefixes = {"query": query_prefix, "document": document_prefix}
        mapping = wire.EmbeddingMapping("/v1/embeddings", partial(embed_request, model, prefixes), embed_reply)
        super().__init__(mapping, base_url, model, chunk_size, **options)
