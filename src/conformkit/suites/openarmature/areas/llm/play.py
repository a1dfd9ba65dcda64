"""Playing bare calls on an LLM provider."""

import copy
import re
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

import msgspec

from conformkit.suites.openarmature.areas.graphs.directives import StateSchema
from conformkit.suites.openarmature.areas.llm import directives as written
from conformkit.suites.openarmature.areas.llm.directives import LLM_CALL, Call, MockProvider
from conformkit.suites.openarmature.areas.wire.directives import Filler
from conformkit.suites.openarmature.player import invoking
from conformkit.suites.openarmature.player.graphs import middleware_of
from conformkit.suites.openarmature.player.stage import (
    Args,
    GraphSite,
    NodeSite,
    Part,
    Repertoire,
    Stage,
    StepHandler,
)
from conformkit.suites.openarmature.player.states import state_class


def arguments_of(call: written.Call, stage: Stage) -> dict[str, Any]:
    """Only what the call names. Raises what the implementation's types raise for a value that they refuse."""
    llm, choice = stage.api.llm, call.tool_choice
    arguments = {
        "messages": [message_of(message, stage) for message in call.messages or ()],
        "tools": call.tools and [_tool(tool.function or tool, stage) for tool in call.tools],
        "config": call.config and _config(call.config, stage),
        "response_schema": copy.deepcopy(call.response_schema),
        "tool_choice": llm.ForceTool(name=choice.name) if isinstance(choice, written.ForceTool) else choice,
        "retry": call.retry and _retry(call.retry, stage),
        "stream": call.stream or None,
    }
    return {name: value for name, value in arguments.items() if value is not None}


def message_of(message: written.Message, stage: Stage) -> Any:
    if message.content_repeat and message.content is not None:
        stage.refuse("A message has `content` or `content_repeat`, not both.")
    fields = _filled(msgspec.to_builtins(message), "content_repeat", "content")
    for block in fields["content"] if isinstance(message.content, list) else ():
        _filled(block.get("source", {}), "base64_data_synthetic", "base64_data")
    return getattr(stage.api.llm, f"{message.role.title()}Message")(**fields)


def _filled(fields: dict[str, Any], filler_key: str, text_key: str) -> dict[str, Any]:
    """Put the text that a filler stands for in its place."""
    if filler_key in fields:
        fields[text_key] = msgspec.convert(fields.pop(filler_key), Filler).text
    return fields


def _tool(tool: written.Function, stage: Stage) -> Any:
    return stage.api.llm.Tool(name=tool.name, description=tool.description, parameters=copy.deepcopy(tool.parameters))


def _config(config: written.Config, stage: Stage) -> Any:
    return stage.api.llm.RuntimeConfig(**msgspec.to_builtins(config))


def _retry(retry: written.CallRetry, stage: Stage) -> Any:
    def backoff(attempt: int) -> float:
        stage.note("llm_backoffs", attempt)
        return retry.backoff.seconds if retry.backoff else 0

    stage.record.setdefault("llm_backoffs", [])
    options: dict[str, Any] = {"max_attempts": retry.max_attempts, "backoff": backoff}
    if listed := retry.classifier:
        options["classifier"] = lambda error, _: getattr(error, "category", None) in listed.transient_categories
    if retry.per_attempt_override is None and retry.reask is None:
        return stage.api.pipeline.RetryConfig(**options)
    return stage.api.llm.LlmRetryConfig(
        **options,
        per_attempt_override=[_config(override, stage) for override in retry.per_attempt_override or ()] or None,
        reask=partial(_correction, retry.reask.template) if retry.reask else None,
    )


def _correction(template: str, error: Exception) -> str:
    return re.sub(r"{(output_content|error_message)}", lambda field: str(getattr(error, field[1])), template)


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
        from conformkit.suites.openarmature.areas.wire.transport import BASE_URL, MockServer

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
    for body in bodies:
        match body:
            case {"model": str(model)} | {"data": {"message": {"model": str(model)}}}:
                return model
    return None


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


PLAY = Repertoire(
    steps={
        LLM_CALL: StepHandler(
            _call, reads=("mapping", "mock_provider", "operation", "retry_middleware", *Call.__struct_fields__)
        )
    },
)
