"""Text Embeddings Inference (retrieval-provider §8.1)."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Unpack

import msgspec

from conformkit.armature._http import read_as, with_extras
from conformkit.armature.retrieval import wire
from conformkit.armature.retrieval.client import ClientOptions
from conformkit.armature.retrieval.config import EmbeddingRuntimeConfig, RerankRuntimeConfig
from conformkit.armature.retrieval.embedding import EmbeddingClient
from conformkit.armature.retrieval.rerank import RerankClient

MAX_CLIENT_BATCH_SIZE = 32


class _Result(msgspec.Struct):
    index: int
    score: float
    text: wire.Echo = None


def embed_request(
    prompts: Mapping[str, str],
    prefixes: wire.Prefixes,
    refuse_truncation: bool,
    texts: Sequence[str],
    config: EmbeddingRuntimeConfig,
) -> wire.Body:
    """The server's own prompt for the input type if it has one, and otherwise the client's prefix."""
    prompt_name = None if config.input_type is None else prompts.get(config.input_type)
    prefix = prefixes.get(config.input_type) if prompt_name is None else None
    body = wire.fields(inputs=wire.prefixed(texts, prefix), prompt_name=prompt_name, dimensions=config.dimensions)
    if refuse_truncation:
        body["truncate"] = False
    return with_extras(body, config.extras, implied={"truncate": False})


def embed_reply(reply: object) -> wire.Embedded:
    """A bare array of vectors, with no model, id or usage."""
    return wire.Embedded(read_as(list[list[float]], reply))


def rerank_request(query: str, documents: Sequence[str], _top_k: int | None, config: RerankRuntimeConfig) -> wire.Body:
    """A truncated pair would get a wrong score, so the request refuses truncation outright."""
    body = wire.fields(query=query, texts=list(documents), truncate=False, return_text=config.return_documents)
    return with_extras(body, config.extras)


def rerank_reply(reply: object) -> wire.Ranked:
    """A bare array of scores, with no model, id or usage."""
    return wire.Ranked([wire.scored(entry.index, entry.score, entry.text) for entry in read_as(list[_Result], reply)])


class TeiEmbeddingProvider(EmbeddingClient):
    """A TEI server that hosts an embedding model. Set `chunk_size` to its `--max-client-batch-size`.

    `input_type_prompt_map` names the server's prompt for each input type, such as `{"document": "passage"}`.
    The prefixes serve a model that has no such prompts.

    §8.1 leaves `truncate` out of the request, and since version 1.9 TEI then cuts a long text without saying so.
    With `refuse_truncation`, such a text is a `ProviderInvalidRequest` instead.
    """

    system = "tei"

    def __init__(
        self,
        *,
        base_url: str,
        model: str,
        chunk_size: int = MAX_CLIENT_BATCH_SIZE,
        input_type_prompt_map: Mapping[str, str] | None = None,
        query_prefix: str | None = None,
        document_prefix: str | None = None,
        refuse_truncation: bool = False,
        **options: Unpack[ClientOptions],
    ) -> None:
        prefixes: wire.Prefixes = {"query": query_prefix, "document": document_prefix}
        write = partial(embed_request, dict(input_type_prompt_map or {}), prefixes, refuse_truncation)
        super().__init__(wire.EmbeddingMapping("/embed", write, embed_reply), base_url, model, chunk_size, **options)


class TeiRerankProvider(RerankClient):
    """A TEI server that hosts a cross-encoder. Set `chunk_size` to its `--max-client-batch-size`."""

    system = "tei"

    def __init__(
        self, *, base_url: str, model: str, chunk_size: int = MAX_CLIENT_BATCH_SIZE, **options: Unpack[ClientOptions]
    ) -> None:
        mapping = wire.RerankMapping("/rerank", rerank_request, rerank_reply, sends_top_k=False)
        super().__init__(mapping, base_url, model, chunk_size, **options)
