"""The rerank protocol, and the client that fulfils it over any wire mapping (retrieval-provider §5, §6)."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol, Unpack, runtime_checkable

from conformkit.armature.retrieval import chunks, validation
from conformkit.armature.retrieval.client import Client, ClientOptions
from conformkit.armature.retrieval.config import RerankRuntimeConfig
from conformkit.armature.retrieval.events import RerankEvent, RerankFailedEvent
from conformkit.armature.retrieval.responses import RerankResponse, RerankUsage, ScoredDocument
from conformkit.armature.retrieval.wire import Ranked, RerankMapping, rerank_usage


@runtime_checkable
class RerankProvider(Protocol):
    """Scores documents against a query, with one model."""

    async def ready(self) -> None:
        """Return if the bound model can serve requests, and raise a `ProviderError` if not."""

    async def rerank(
        self,
        query: str,
        documents: Sequence[str],
        *,
        top_k: int | None = None,
        config: RerankRuntimeConfig | None = None,
    ) -> RerankResponse:
        """The `top_k` most relevant documents, or all of them, best first."""


class RerankClient(Client):
    """A `RerankProvider` over HTTP."""

    def __init__(
        self,
        mapping: RerankMapping,
        base_url: str,
        model: str,
        chunk_size: int | None,
        **options: Unpack[ClientOptions],
    ) -> None:
        super().__init__(base_url, model, chunk_size, **options)
        self._mapping = mapping

    async def rerank(
        self,
        query: str,
        documents: Sequence[str],
        *,
        top_k: int | None = None,
        config: RerankRuntimeConfig | None = None,
    ) -> RerankResponse:
        """The `top_k` most relevant documents, or all of them, best first. `index` points into `documents`.

        A call that fails raises a `ProviderError`.
        """
        config = config or RerankRuntimeConfig()
        texts = validation.texts_in(documents)
        with self._reported(
            RerankFailedEvent, config, query=query, documents=texts, document_count=len(texts), top_k=top_k
        ) as report:
            response, ranked = await self._rerank(query, documents, top_k, config)
            if report:
                report(
                    RerankEvent,
                    result_count=len(ranked.results),
                    output_results=ranked.results,
                    usage=ranked.usage,
                    response_id=ranked.response_id,
                    response_model=ranked.model,
                )
        return response

    async def _probe(self) -> None:
        await self._rerank("ready", ["ready"], None, RerankRuntimeConfig())

    async def _rerank(
        self, query: str, documents: Sequence[str], top_k: int | None, config: RerankRuntimeConfig
    ) -> tuple[RerankResponse, Ranked]:
        validation.require_query(query)
        validation.require_texts("documents", documents)
        validation.require_positive("top_k", top_k)
        batches = chunks.split(documents, self._chunk_size)
        requests = [(len(chunk), self._mapping.write(query, chunk, top_k, config)) for chunk in batches]
        replies, parts, offset = [], [], 0
        for size, body in requests:
            replies.append(await self._endpoint.post(self._mapping.path, body))
            part = self._mapping.read(replies[-1])
            validation.require_indices_in_range(part.results, size)
            validation.require_distinct_indices(part.results)
            validation.require_at_most(part.results, top_k if self._mapping.sends_top_k else None)
            parts.append(rebase(part, offset))
            offset += size
        ranked = stitch(parts, top_k)
        return respond(ranked, self.model, replies), ranked


def rebase(part: Ranked, offset: int) -> Ranked:
    """A chunk's results, with indices into the caller's whole list (§8.1)."""
    results = [result.model_copy(update={"index": offset + result.index}) for result in part.results]
    return replace(part, results=results)


def stitch(parts: Sequence[Ranked], top_k: int | None) -> Ranked:
    """The best results of all chunks. Each pair is scored on its own, so scores compare across chunks (§8.1)."""
    usages = [part.usage or RerankUsage() for part in parts]
    usage = rerank_usage(
        search_units=chunks.total([usage.search_units for usage in usages]),
        input_tokens=chunks.total([usage.input_tokens for usage in usages]),
    )
    results = best_first([result for part in parts for result in part.results])
    return replace(parts[0], results=results[:top_k], usage=usage)


def best_first(results: list[ScoredDocument]) -> list[ScoredDocument]:
    """Sorted by score, whatever order the provider used (§6). Ties keep the provider's order."""
    return sorted(results, key=lambda result: result.relevance_score, reverse=True)


def respond(ranked: Ranked, bound_model: str, replies: list[object]) -> RerankResponse:
    """The response of §6."""
    return RerankResponse(
        results=ranked.results,
        model=ranked.model or bound_model,
        usage=ranked.usage,
        response_id=ranked.response_id,
        raw=chunks.raw_of(replies),
    )
