"""The embedding protocol, and the client that fulfils it over any wire mapping (retrieval-provider §3, §4)."""

from collections.abc import Sequence
from typing import Protocol, Unpack, runtime_checkable

from conformkit.armature.retrieval import chunks, validation
from conformkit.armature.retrieval.client import Client, ClientOptions
from conformkit.armature.retrieval.config import EmbeddingRuntimeConfig
from conformkit.armature.retrieval.events import EmbeddingEvent, EmbeddingFailedEvent
from conformkit.armature.retrieval.responses import EmbeddingResponse, EmbeddingUsage
from conformkit.armature.retrieval.wire import Embedded, EmbeddingMapping


@runtime_checkable
class EmbeddingProvider(Protocol):
    """Turns strings into vectors, with one model."""

    async def ready(self) -> None:
        """Return if the bound model can serve requests, and raise a `ProviderError` if not."""

    async def embed(self, input: Sequence[str], *, config: EmbeddingRuntimeConfig | None = None) -> EmbeddingResponse:
        """One vector for each string, in order."""


class EmbeddingClient(Client):
    """An `EmbeddingProvider` over HTTP."""

    def __init__(
        self,
        mapping: EmbeddingMapping,
        base_url: str,
        model: str,
        chunk_size: int | None,
        **options: Unpack[ClientOptions],
    ) -> None:
        super().__init__(base_url, model, chunk_size, **options)
        self._mapping = mapping

    async def embed(self, input: Sequence[str], *, config: EmbeddingRuntimeConfig | None = None) -> EmbeddingResponse:
        """One vector for each string, in order. A list over the provider's cap is sent in chunks, one after another.

        A call that fails raises a `ProviderError`.
        """
        config = config or EmbeddingRuntimeConfig()
        with self._reported(EmbeddingFailedEvent, config, input_strings=validation.texts_in(input)) as report:
            response, embedded = await self._embed(input, config)
            if report:
                report(
                    EmbeddingEvent,
                    input_count=len(embedded.vectors),
                    dimensions=response.dimensions,
                    output_vectors=embedded.vectors,
                    usage=response.usage,
                    response_id=response.response_id,
                    response_model=embedded.model,
                )
        return response

    async def _probe(self) -> None:
        await self._embed(["ready"], EmbeddingRuntimeConfig())

    async def _embed(self, texts: Sequence[str], config: EmbeddingRuntimeConfig) -> tuple[EmbeddingResponse, Embedded]:
        validation.require_texts("input", texts)
        validation.require_positive("dimensions", config.dimensions)
        requests = [(len(chunk), self._mapping.write(chunk, config)) for chunk in chunks.split(texts, self._chunk_size)]
        replies, parts = [], []
        for size, body in requests:
            replies.append(await self._endpoint.post(self._mapping.path, body))
            parts.append(self._mapping.read(replies[-1]))
            validation.require_one_vector_each(parts[-1].vectors, size)
        embedded = stitch(parts)
        return respond(embedded, self.model, replies), embedded


def stitch(parts: Sequence[Embedded]) -> Embedded:
    """The chunks' vectors in order, with the first chunk's identity and the summed usage (§8)."""
    vectors = [vector for part in parts for vector in part.vectors]
    validation.require_equal_dimensions(vectors)
    return Embedded(vectors, parts[0].model, parts[0].response_id, chunks.total([part.input_tokens for part in parts]))


def respond(embedded: Embedded, bound_model: str, replies: list[object]) -> EmbeddingResponse:
    """The response of §4. Usage that was not reported is None, never zero."""
    return EmbeddingResponse(
        vectors=embedded.vectors,
        dimensions=len(embedded.vectors[0]),
        model=embedded.model or bound_model,
        usage=None if embedded.input_tokens is None else EmbeddingUsage(input_tokens=embedded.input_tokens),
        response_id=embedded.response_id,
        raw=chunks.raw_of(replies),
    )
