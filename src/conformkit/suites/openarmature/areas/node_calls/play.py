"""Playing the nodes and wrappers that call an LLM, and the nodes that run a tool."""

import copy
from collections.abc import Awaitable, Callable, Iterator
from typing import Any

import msgspec

from conformkit.suites.openarmature.areas.llm.play import arguments_of
from conformkit.suites.openarmature.areas.node_calls.directives import (
    CallsLlm,
    CallsLlmFromWrapper,
    CallsTool,
    Chunk,
    LlmReply,
    MockLlm,
    ProviderSettings,
    WireAttempts,
)
from conformkit.suites.openarmature.areas.observers.play import caller_metadata_option
from conformkit.suites.openarmature.areas.wire.directives import MockReply
from conformkit.suites.openarmature.player.stage import Action, Handler, NodeCall, NodeSite, Part, Repertoire, Stage


class NodeProviders(Part):
    """The providers of a case's nodes. They share one mock for atomic calls and one for streamed calls."""

    reads = ("mock_llm", "mock_llm_stream", "provider")

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        streams = stage.setup.get("mock_llm_stream", list[list[Chunk] | WireAttempts]) or []
        written = stage.setup.get("mock_llm", list[LlmReply] | MockLlm) or []
        self._mock = MockLlm(written) if isinstance(written, list) else written
        replies = [each.raises.reply(each.status) if each.raises else each for each in self._mock.responses]
        self._atomic = self._server(replies)
        self._streamed = self._server(list(_stream_replies(streams))) if streams else self._atomic
        self._providers: list[Any] = []

    async def before_step(self) -> None:
        self.stage.record["llm_responses"] = []

    async def close(self) -> None:
        for provider in self._providers:
            await provider.aclose()

    async def complete(self, call: CallsLlm) -> Any:
        """Make the call on a provider of its own, and record the response."""
        arguments = arguments_of(call, self.stage)
        if call.messages is None:
            arguments["messages"] = self._default_messages(call)
        response = await self._provider(call).complete(**arguments)
        self.stage.note("llm_responses", response)
        return response

    def _default_messages(self, call: CallsLlm) -> list[Any]:
        if call.response is not None:
            return [self.api.llm.UserMessage(content="Answer.")]
        if (prompt := self.api.prompts.current_prompt_result()) is None:
            self.stage.refuse("`calls_llm` needs `messages`, or a prompt that the node has rendered before it.")
        return list(prompt.messages)

    def _provider(self, call: CallsLlm) -> Any:
        from conformkit.suites.openarmature.areas.wire.transport import BASE_URL

        settings = self.stage.setup.get("provider", ProviderSettings) or ProviderSettings()
        mock = self._streamed if call.stream else self._atomic
        provider = self.api.llm.OpenAIProvider(
            model=call.model,
            base_url=BASE_URL,
            transport=mock if call.response is None else self._server([_answer(call.response)]),
            genai_system=settings.genai_system,
            **self._limits(),
            **caller_metadata_option(self.stage),
        )
        self._providers.append(provider)
        return provider

    def _limits(self) -> dict[str, object]:
        if self._mock.capabilities.supports_native_response_format:
            return {}
        return {"capabilities": self.api.llm.Capabilities(structured_output=False)}

    def _server(self, replies: list[MockReply]) -> Any:
        from conformkit.suites.openarmature.areas.wire.transport import MockServer

        return MockServer(self.stage, "llm", replies)


def _answer(text: str) -> MockReply:
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
    return MockReply(body={"choices": [choice]})


def _stream_replies(calls: list[list[Chunk] | WireAttempts]) -> Iterator[MockReply]:
    for call in calls:
        yield from map(_stream_reply, [call] if isinstance(call, list) else call.wire_attempts)


def _stream_reply(chunks: list[Chunk]) -> MockReply:
    """A failure before the first chunk is the status. After it, it is an event and then a broken connection."""
    events: list[Any] = []
    for chunk in chunks:
        if chunk.error:
            body = {"error": {"code": chunk.error.status, "message": "The mock stream fails."}}
            broken = MockReply(stream_body=[*events, body], connection_failure=True)
            return broken if events else MockReply(chunk.error.status, body=body)
        events.append(msgspec.to_builtins(chunk))
    return MockReply(stream_body=[*events, "[DONE]"])


def _calls_llm(call: CallsLlm, site: NodeSite) -> Action:
    providers = site.stage.part(NodeProviders)

    async def act(node: NodeCall) -> None:
        content = (await providers.complete(call)).message.content
        if call.stores_response_in:
            blocks = content if isinstance(content, list) else ()
            text = "".join(block.text for block in blocks if block.type == "text") if blocks else content
            node.write({call.stores_response_in: text or ""})

    return act


def _calls_llm_from_wrapper(call: CallsLlmFromWrapper, site: NodeSite) -> list[Any]:
    stage, providers = site.stage, site.stage.part(NodeProviders)

    async def side_call() -> None:
        await providers.complete(call)
        if call.await_event_delivery:
            graph: Any = stage.graph
            await graph.drain_events_for(stage.api.context.current_invocation_id(), timeout=None)

    async def wrapper(state: Any, next_: Callable[[Any], Awaitable[Any]]) -> Any:
        if call.phase == "pre":
            await side_call()
        update = await next_(state)
        if call.phase == "post":
            await side_call()
        return update

    return [wrapper]


def _calls_tool(call: CallsTool, site: NodeSite) -> Action:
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
    actions={"calls_llm": Handler(_calls_llm), "calls_tool": Handler(_calls_tool)},
    wrappers={"calls_llm_from_wrapper": Handler(_calls_llm_from_wrapper)},
)
