"""Lowering the nodes that call an embedding or a rerank provider (§5.15)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from conformkit.suites.openarmature.areas.retrieval.directives import (
    PROVIDER_BLOCKS,
    CallsEmbed,
    CallsRerank,
    RetrievalReply,
)
from conformkit.suites.openarmature.areas.wire.directives import MockReply
from conformkit.suites.openarmature.areas.wire.lowering import (
    BASE_URL,
    add_mock,
    add_provider,
    credentials_for,
    replies_of,
)
from conformkit.suites.openarmature.areas.wire.routes import ADDRESSES
from conformkit.suites.openarmature.lowering.draft import CaseRule, Draft, NodeSite, Rule, Rules, refuse
from conformkit.suites.openarmature.plan.operations import Embed, Operation, Ready, Rerank
from conformkit.suites.openarmature.plan.providers import EmbeddingProvider, RerankProvider, Route

_PROBED = "calls_ready"


@dataclass(frozen=True, eq=False)
class _Surface:
    """Embedding or reranking. The `stand_in` serves a case that names no vendor."""

    name: str
    operation: Any
    kind: type[EmbeddingProvider | RerankProvider]
    stand_in: str
    default_model: str

    def block(self, vendor: str) -> str:
        return f"{vendor}_{self.name}_provider"

    def provider(self, model: str | None, draft: Draft) -> int:
        vendor, options = self._settings(draft)
        bound, base_url, api_key = (options.pop(name, None) for name in ("model", "base_url", "api_key"))
        mock = draft.shared(self._probed_mock if _PROBED in draft.setup else self._mock)
        address = {"mock": mock, "base_url": base_url, "api_key": api_key}
        return add_provider(draft, self.kind(model=model or bound, wire=vendor, options=options, **address))

    def announce(self, texts: Sequence[str] | None, draft: Draft) -> None:
        """Tell the mock the chunks of a call that has too many texts for one request."""
        vendor, settings = self._settings(draft)
        cap = settings.get("chunk_size") or ADDRESSES[self.operation][vendor].cap
        if texts and cap and len(texts) > cap:
            [route] = draft.plan.mocks[draft.shared(self._mock)].routes
            route.batches.append([list(texts[start : start + cap]) for start in range(0, len(texts), cap)])

    def _mock(self, draft: Draft) -> int:
        """The providers of one surface share its mock, which answers only at their route."""
        vendor, settings = self._settings(draft)
        address = ADDRESSES[self.operation][vendor]
        try:
            path = urlsplit(settings.get("base_url", "")).path.rstrip("/") + address.path
        except ValueError as error:
            refuse(f"`{self.block(vendor)}` cannot be constructed: {error}.")
        replies = map(_on_wire, self._replies(draft))
        credentials = credentials_for(address, settings.get("api_key"))
        return add_mock(draft, self.operation, Route(replies_of(replies), "POST", [path], credentials))

    def _probed_mock(self, draft: Draft) -> int:
        """How `ready()` probes is the implementation's choice."""
        replies = replies_of(map(_on_wire, self._replies(draft)))
        return add_mock(draft, self.operation, Route(replies, repeats=True))

    def _model(self, draft: Draft) -> str:
        """The model of a provider that the case binds to none: the first that a reply names."""
        bodies = (reply.body for reply in self._replies(draft) if isinstance(reply.body, dict))
        return next((body["model"] for body in bodies if isinstance(body.get("model"), str)), self.default_model)

    def _replies(self, draft: Draft) -> list[RetrievalReply]:
        return draft.setup.get(f"mock_{self.name}", list[RetrievalReply]) or []

    def _settings(self, draft: Draft) -> tuple[Any, Any]:
        vendors = ADDRESSES[self.operation]
        declared = [vendor for vendor in vendors if self.block(vendor) in draft.setup]
        vendor = draft.setup.get("mapping", str) or next(iter(declared), self.stand_in)
        if vendor not in vendors:
            refuse(f"The mapping `{vendor}` has no {self.name} provider.")
        for unused in (each for each in declared if each != vendor):
            refuse(f"`{self.block(unused)}` has no effect, since the mapping under test is `{vendor}`.")
        settings = {"model": self._model(draft), **draft.setup.values.get(self.block(vendor), {})}
        # A hosted vendor's block may leave out its URL to test the default. TEI has no default.
        if vendor == "tei" or not declared:
            settings.setdefault("base_url", BASE_URL)
        return vendor, settings


_EMBEDDING = _Surface("embedding", "embed", EmbeddingProvider, stand_in="openai", default_model="text-embedding-test")
_RERANK = _Surface("rerank", "rerank", RerankProvider, stand_in="cohere", default_model="rerank-test")


def _on_wire(reply: RetrievalReply) -> MockReply:
    if reply.raises:
        return reply.raises.reply(reply.status)
    return MockReply(reply.status, body=reply.body, connection_failure=reply.connection_failure)


def _case(draft: Draft) -> None:
    """Providers and their mocks are made by the calls that use them."""
    draft.record("wire_requests")


def _calls_embed(call: CallsEmbed, site: NodeSite) -> list[Operation]:
    if _PROBED in site.draft.setup:
        return [Ready(_EMBEDDING.provider(call.model, site.draft))]
    _require_text(call.input, site)
    _EMBEDDING.announce(call.input, site.draft)
    config: Any = call.config
    return [Embed(_EMBEDDING.provider(call.model, site.draft), call.input, config, call.stores_response_in)]


def _calls_rerank(call: CallsRerank, site: NodeSite) -> list[Operation]:
    if _PROBED in site.draft.setup:
        return [Ready(_RERANK.provider(call.model, site.draft))]
    _require_text(call.query, site)
    _RERANK.announce(call.documents, site.draft)
    provider = _RERANK.provider(call.model, site.draft)
    return [Rerank(provider, call.query, call.documents, call.top_k, call.config, call.stores_response_in)]


def _require_text(text: object, site: NodeSite) -> None:
    if text is None and not site.draft.prompt_is_active:
        refuse(f"`{site.name}` takes its text from a rendered prompt, but renders none before the call.")


RULES = Rules(
    cases=(CaseRule(_case, reads=("mapping", "mock_embedding", "mock_rerank", _PROBED, *PROVIDER_BLOCKS)),),
    actions={"calls_embed": Rule(_calls_embed), "calls_rerank": Rule(_calls_rerank)},
)
