"""Playing calls on an LLM provider, bare or from a node, and the tools that a node runs."""

import copy
import re
from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from typing import Any

import msgspec

from conformkit.suites.openarmature.areas.graphs.directives import StateSchema
from conformkit.suites.openarmature.areas.llm import directives as written
from conformkit.suites.openarmature.areas.llm.directives import LLM_CALL, Call, MockProvider
from conformkit.suites.openarmature.areas.observers.play import caller_metadata_option
from conformkit.suites.openarmature.areas.wire.directives import MockReply
from conformkit.suites.openarmature.player import invoking
from conformkit.suites.openarmature.player.graphs import middleware_of
from conformkit.suites.openarmature.player.stage import (
    Action,
    Args,
    GraphSite,
    Handler,
    NodeCall,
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
        filler = msgspec.convert(fields.pop(filler_key), written.Filler)
        fields[text_key] = filler.char * (filler.bytes // (len(filler.char.encode()) or 1))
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
    return next((body["model"] for body in bodies if isinstance(body, dict) and type(body.get("model")) is str), None)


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


class NodeProviders(Part):
    """The providers of a case's nodes. They share one mock for atomic calls and one for streamed calls."""

    reads = ("mock_llm", "mock_llm_stream", "provider")

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        streams = stage.setup.get("mock_llm_stream", list[list[written.Chunk] | written.WireAttempts]) or []
        self._atomic = self._server(stage.setup.get("mock_llm", list[MockReply]) or [])
        self._streamed = self._server(list(_stream_replies(streams))) if streams else self._atomic
        self._providers: list[Any] = []

    async def before_step(self) -> None:
        self.stage.record["llm_responses"] = []

    async def close(self) -> None:
        for provider in self._providers:
            await provider.aclose()

    async def complete(self, call: written.CallsLlm) -> Any:
        arguments = arguments_of(call, self.stage)
        if call.messages is None:
            arguments["messages"] = self._default_messages(call)
        response = await self._provider(call).complete(**arguments)
        self.stage.note("llm_responses", response)
        return response

    def _default_messages(self, call: written.CallsLlm) -> list[Any]:
        if call.response is not None:
            return [self.api.llm.UserMessage(content="Answer.")]
        if (prompt := self.api.prompts.current_prompt_result()) is None:
            self.stage.refuse("`calls_llm` needs `messages`, or a prompt that the node has rendered before it.")
        return list(prompt.messages)

    def _provider(self, call: written.CallsLlm) -> Any:
        from conformkit.suites.openarmature.areas.wire.transport import BASE_URL

        settings = self.stage.setup.get("provider", written.ProviderSettings) or written.ProviderSettings()
        mock = self._streamed if call.stream else self._atomic
        provider = self.api.llm.OpenAIProvider(
            model=call.model,
            base_url=BASE_URL,
            transport=mock if call.response is None else self._server([_answer(call.response)]),
            genai_system=settings.genai_system,
            **caller_metadata_option(self.stage),
        )
        self._providers.append(provider)
        return provider

    def _server(self, replies: list[MockReply]) -> Any:
        from conformkit.suites.openarmature.areas.wire.transport import MockServer

        return MockServer(self.stage, "llm", replies)


def _answer(text: str) -> MockReply:
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
    return MockReply(body={"choices": [choice]})


def _stream_replies(calls: list[list[written.Chunk] | written.WireAttempts]) -> Iterator[MockReply]:
    for call in calls:
        yield from map(_stream_reply, [call] if isinstance(call, list) else call.wire_attempts)


def _stream_reply(chunks: list[written.Chunk]) -> MockReply:
    """A failure before the first chunk is the status. After it, it is an event and then a broken connection."""
    events: list[Any] = []
    for chunk in chunks:
        if chunk.error:
            body = {"error": {"code": chunk.error.status, "message": "The mock stream fails."}}
            broken = MockReply(stream_body=[*events, body], connection_failure=True)
            return broken if events else MockReply(chunk.error.status, body=body)
        events.append(msgspec.to_builtins(chunk))
    return MockReply(stream_body=[*events, "[DONE]"])


def _calls_llm(call: written.CallsLlm, site: NodeSite) -> Action:
    providers = site.stage.part(NodeProviders)

    async def act(node: NodeCall) -> None:
        content = (await providers.complete(call)).message.content
        if call.stores_response_in:
            blocks = content if isinstance(content, list) else ()
            text = "".join(block.text for block in blocks if block.type == "text") if blocks else content
            node.write({call.stores_response_in: text or ""})

    return act


def _calls_llm_from_wrapper(call: written.CallsLlmFromWrapper, site: NodeSite) -> list[Any]:
    providers = site.stage.part(NodeProviders)

    async def wrapper(state: Any, next_: Callable[[Any], Awaitable[Any]]) -> Any:
        if call.phase == "pre":
            await providers.complete(call)
        update = await next_(state)
        if call.phase == "post":
            await providers.complete(call)
        return update

    return [wrapper]


def _calls_tool(call: written.CallsTool, site: NodeSite) -> Action:
    options: dict[str, Any] = {"tool_call_id": call.tool_call_id, **caller_metadata_option(site.stage)}

    async def act(node: NodeCall) -> None:
        result = copy.deepcopy(call.mock_tool.returns)
        with site.stage.api.llm.with_tool_call(call.tool_name, call.arguments, **options) as scope:
            if failure := call.mock_tool.raises:
                raise type(failure.error_type, (Exception,), {})(failure.message)
            scope.set_result(result)
        if call.stores_result_in:
            node.write({call.stores_result_in: result})

    return act


PLAY = Repertoire(
    parts=(NodeProviders,),
    steps={
        LLM_CALL: StepHandler(
            _call, reads=("mapping", "mock_provider", "operation", "retry_middleware", *Call.__struct_fields__)
        )
    },
    actions={"calls_llm": Handler(_calls_llm), "calls_tool": Handler(_calls_tool)},
    wrappers={"calls_llm_from_wrapper": Handler(_calls_llm_from_wrapper)},
)
