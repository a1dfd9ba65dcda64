"""Nodes that call an embedding or a rerank provider (§5.15)."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from conformkit.suites.openarmature.areas.observers.play import caller_metadata_option
from conformkit.suites.openarmature.areas.retrieval.directives import (
    PROVIDER_BLOCKS,
    CallsEmbed,
    CallsRerank,
    RetrievalReply,
)
from conformkit.suites.openarmature.areas.wire.channels import Operation
from conformkit.suites.openarmature.areas.wire.directives import MockReply
from conformkit.suites.openarmature.player.stage import Action, Handler, NodeCall, NodeSite, Part, Repertoire, Stage


@dataclass(frozen=True, eq=False)
class _Surface:
    """`vendors` gives each one's provider and route. The `stand_in` serves a case that names no vendor."""

    name: str
    operation: Operation
    vendors: dict[str, tuple[str, str]]
    stand_in: str
    default_model: str

    def block(self, vendor: str) -> str:
        return f"{vendor}_{self.name}_provider"


_EMBEDDING = _Surface(
    "embedding",
    "embed",
    {
        "tei": ("TeiEmbeddingProvider", "/embed"),
        "jina": ("JinaEmbeddingProvider", "/v1/embeddings"),
        "openai": ("OpenAIEmbeddingProvider", "/v1/embeddings"),
        "cohere": ("CohereEmbeddingProvider", "/v2/embed"),
    },
    stand_in="openai",
    default_model="text-embedding-test",
)
_RERANK = _Surface(
    "rerank",
    "rerank",
    {
        "tei": ("TeiRerankProvider", "/rerank"),
        "jina": ("JinaRerankProvider", "/v1/rerank"),
        "cohere": ("CohereRerankProvider", "/v2/rerank"),
    },
    stand_in="cohere",
    default_model="rerank-test",
)


class RetrievalProviders(Part):
    """The providers of a case's nodes. Those of one surface share its mock, which answers only at their route."""

    reads = ("mapping", "mock_embedding", "mock_rerank", *PROVIDER_BLOCKS)

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._servers: dict[_Surface, Any] = {}
        self._providers: list[Any] = []

    async def close(self) -> None:
        for provider in self._providers:
            await provider.aclose()

    def provider(self, surface: _Surface, model: str | None) -> Any:
        from conformkit.suites.openarmature.areas.wire.transport import BASE_URL

        vendor = self._vendor(surface)
        kind, route = surface.vendors[vendor]
        settings = {"model": surface.default_model, **self.stage.setup.values.get(surface.block(vendor), {})}
        # A hosted vendor's block may leave out its URL to test the default. TEI has no default.
        if vendor == "tei" or surface.block(vendor) not in self.stage.setup:
            settings.setdefault("base_url", BASE_URL)
        settings |= {"model": model or settings["model"], **caller_metadata_option(self.stage)}
        try:
            server = self._server(surface, urlsplit(settings.get("base_url", "")).path.rstrip("/") + route)
            self._providers.append(getattr(self.api.retrieval, kind)(**settings, transport=server))
        except ValueError as error:
            self.stage.refuse(f"`{surface.block(vendor)}` cannot be constructed: {error}.")
        return self._providers[-1]

    def _vendor(self, surface: _Surface) -> str:
        declared = [vendor for vendor in surface.vendors if surface.block(vendor) in self.stage.setup]
        vendor = self.stage.setup.get("mapping", str) or next(iter(declared), surface.stand_in)
        if vendor not in surface.vendors:
            self.stage.refuse(f"The mapping `{vendor}` has no {surface.name} provider.")
        for unused in (each for each in declared if each != vendor):
            self.stage.refuse(f"`{surface.block(unused)}` has no effect, since the mapping under test is `{vendor}`.")
        return vendor

    def _server(self, surface: _Surface, path: str) -> Any:
        from conformkit.suites.openarmature.areas.wire.transport import MockServer

        if surface not in self._servers:
            replies = self.stage.setup.get(f"mock_{surface.name}", list[RetrievalReply]) or []
            self._servers[surface] = MockServer(self.stage, surface.operation, list(map(_on_wire, replies)), path=path)
        return self._servers[surface]


def _on_wire(reply: RetrievalReply) -> MockReply:
    return reply.raises.reply(reply.status) if reply.raises else MockReply(reply.status, body=reply.body)


def _calls_embed(written: CallsEmbed, site: NodeSite) -> Action:
    provider = site.stage.part(RetrievalProviders).provider(_EMBEDDING, written.model)
    config = None if written.config is None else site.stage.api.retrieval.EmbeddingRuntimeConfig(**written.config)

    async def act(call: NodeCall) -> None:
        texts = [_rendered_text(site)] if written.input is None else written.input
        _store(await provider.embed(texts, config=config), written.stores_response_in, call)

    return act


def _calls_rerank(written: CallsRerank, site: NodeSite) -> Action:
    provider = site.stage.part(RetrievalProviders).provider(_RERANK, written.model)
    config = None if written.config is None else site.stage.api.retrieval.RerankRuntimeConfig(**written.config)

    async def act(call: NodeCall) -> None:
        query = _rendered_text(site) if written.query is None else written.query
        response = await provider.rerank(query, written.documents, top_k=written.top_k, config=config)
        _store(response, written.stores_response_in, call)

    return act


def _rendered_text(site: NodeSite) -> Any:
    if (prompt := site.stage.api.prompts.current_prompt_result()) is None:
        site.stage.refuse(f"`{site.name}` takes its text from a rendered prompt, but renders none before the call.")
    return prompt.messages[0].content


def _store(response: Any, field: str | None, call: NodeCall) -> None:
    if field is not None:
        call.write({field: call.site.stage.plain(response)})


PLAY = Repertoire(
    parts=(RetrievalProviders,), actions={"calls_embed": Handler(_calls_embed), "calls_rerank": Handler(_calls_rerank)}
)
