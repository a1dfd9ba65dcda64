"""The step that makes one bare call on an LLM provider."""

from collections.abc import Awaitable, Callable
from typing import Any

import msgspec

from conformkit.drivers.openarmature import invoking, tables
from conformkit.drivers.openarmature.completions import arguments_of
from conformkit.drivers.openarmature.graphs import middleware_of
from conformkit.drivers.openarmature.sites import GraphSite, NodeSite
from conformkit.drivers.openarmature.stage import Args, Part, Stage
from conformkit.drivers.openarmature.states import state_class
from conformkit.suites.openarmature.inputs.llm import LLM_CALL, Call, MockProvider
from conformkit.suites.openarmature.inputs.state import StateSchema

_MAPPINGS = {
    "openai": ("OpenAIProvider", "test-model"),
    "anthropic": ("AnthropicProvider", "claude-test"),
    "gemini": ("GeminiProvider", "gemini-test"),
    "streaming_unsupported_stub": ("OpenAIProvider", "test-model"),
}
_NODE = "call"


class BareProvider(Part):
    """The provider that a case's calls share."""

    def __init__(self, stage: Stage) -> None:
        from conformkit.drivers.openarmature.mocks.transport import BASE_URL, MockServer

        super().__init__(stage)
        mock = stage.setup.get("mock_provider", MockProvider) or MockProvider()
        mapping = stage.setup.get("mapping", str) or "openai"
        if mapping not in _MAPPINGS:
            stage.refuse(f"`{mapping}` is no mapping of an LLM provider.")
        kind, model = _MAPPINGS[mapping]
        server = MockServer(stage, "llm", mock.responses)
        if health := mock.health_endpoint:
            server.routes[health.path] = MockServer(stage, "llm", [health] * len(stage.scenario.steps))
        self.provider = getattr(self.api.llm, kind)(
            model=_named_model(mock) or model,
            base_url=BASE_URL,
            api_key="test-api-key",
            transport=server,
            **self._limits(mock, mapping),
        )

    async def close(self) -> None:
        await self.provider.aclose()

    def _limits(self, mock: MockProvider, mapping: str) -> dict[str, Any]:
        given = mock.capabilities
        able = {
            "images": given.supports_image_input,
            "streaming": mapping != "streaming_unsupported_stub",
            "structured_output": given.supports_native_response_format and given.supports_native_structured_output,
        }
        return {} if all(able.values()) else {"capabilities": self.api.llm.Capabilities(**able)}


def _named_model(mock: MockProvider) -> str | None:
    bodies = (body for reply in mock.responses for body in reply.stream_body or [reply.body])
    return next((body["model"] for body in bodies if isinstance(body, dict) and type(body.get("model")) is str), None)


@tables.step(LLM_CALL, reads=("mapping", "mock_provider", "operation", "retry_middleware", *Call.__struct_fields__))
async def _call(stage: Stage) -> None:
    provider = stage.part(BareProvider).provider
    stage.record |= {"events": [], "llm_responses": []}
    if stage.args.get("operation", str) == "ready":
        await _in_one_node(stage, provider.ready)
        return
    try:
        arguments = arguments_of(msgspec.convert(stage.args.values, Call), stage)
    except (TypeError, ValueError) as error:
        stage.note_error(error)
        stage.record["refused_at_construction"] = True
        return

    async def complete() -> None:
        stage.note("llm_responses", await provider.complete(**arguments))

    owned = {name: arguments.get(name) for name in ("messages", "config")}
    before = stage.plain(owned)
    await _in_one_node(stage, complete)
    stage.record["llm_arguments"] = {"before": before, "after": stage.plain(owned)}


async def _in_one_node(stage: Stage, work: Callable[[], Awaitable[None]]) -> None:
    """A call has events and spans only within an invocation (proposal 0127 §4.9)."""

    async def node(_: Any) -> dict[str, Any]:
        await work()
        return {}

    if "middleware" in stage.setup:
        stage.refuse("`middleware` wraps the nodes of a graph. Around a bare call, write `retry_middleware`.")
    schema = StateSchema({})
    site = GraphSite(stage, Args({}), schema, state_class(schema, stage.api))
    builder = stage.api.graph.GraphBuilder(site.state_class)
    builder.add_node(_NODE, node, middleware=middleware_of(NodeSite(site, _NODE, stage.args)))
    builder.add_edge(_NODE, stage.api.graph.END)
    builder.set_entry(_NODE)
    stage.graph = builder.compile()
    for part in list(stage.parts.values()):
        part.attach(stage.graph, site)
    await invoking.invoke(stage)
