"""Constructing a Plan's providers, each on the transport of its mock."""

from functools import partial
from typing import Any

import msgspec

from conformkit.suites.openarmature.plan import Plan
from conformkit.suites.openarmature.plan.providers import LlmProvider, Provider
from conformkit.suites.openarmature.player.graphs import given
from conformkit.suites.openarmature.player.stage import Part, Repertoire, Stage

_VENDORS = {
    "openai": "OpenAI",
    "anthropic": "Anthropic",
    "gemini": "Gemini",
    "tei": "Tei",
    "jina": "Jina",
    "cohere": "Cohere",
}


class Providers(Part):
    """`made` has the implementation's object for each of the Plan's providers."""

    @staticmethod
    def is_wanted(plan: Plan) -> bool:
        return bool(plan.providers)

    async def start(self) -> None:
        from conformkit.suites.openarmature.areas.wire.transport import MockTransport

        transports = [MockTransport(mock, partial(self.stage.note, "wire_requests")) for mock in self.plan.mocks]
        self.made = [self._make(each, transports[each.mock]) for each in self.plan.providers]

    def _make(self, provider: Provider, transport: object) -> Any:
        vendor, surface = _VENDORS[provider.wire], str(provider.__struct_config__.tag)
        settings = given(provider, "model", "base_url", "api_key") | caller_metadata_option(self.stage)
        if isinstance(provider, LlmProvider):
            if provider.limits:
                settings["capabilities"] = self.api.llm.Capabilities(**msgspec.structs.asdict(provider.limits))
            kind, options = getattr(self.api.llm, f"{vendor}Provider"), given(provider, "genai_system")
        else:
            kind, options = getattr(self.api.retrieval, f"{vendor}{surface.title()}Provider"), dict(provider.options)
        try:
            made = kind(**settings, **options, transport=transport)
        except ValueError as error:
            self.stage.refuse(f"`{provider.wire}_{surface}_provider` cannot be constructed: {error}.")
        self.stage.cleanup.push_async_callback(made.aclose)
        return made


def caller_metadata_option(stage: Stage) -> dict[str, bool]:
    """The opt-in's mechanism is left to each language (graph-engine §6).

    Here it is a setting of what emits the event.
    """
    wishes = {collector.caller_metadata for collector in stage.plan.collectors}
    if True in wishes and len(wishes) > 1:
        stage.api.unsupported("way to give caller metadata to only some observers")
    return {"populate_caller_metadata": True in wishes} if wishes - {None} else {}


PLAY = Repertoire(parts=(Providers,))
