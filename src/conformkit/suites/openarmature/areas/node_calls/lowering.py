"""Lowering the nodes and wrappers that call an LLM, and the nodes that run a tool."""

from collections.abc import Iterator
from typing import Any

import msgspec

from conformkit.suites.openarmature.areas.llm.lowering import API_KEY, completion_of, completions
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
from conformkit.suites.openarmature.areas.wire.directives import MockReply
from conformkit.suites.openarmature.areas.wire.lowering import BASE_URL, add_mock, add_provider
from conformkit.suites.openarmature.lowering.draft import CaseRule, Draft, NodeSite, Rule, Rules, refuse
from conformkit.suites.openarmature.plan.graphs import Middleware, Script
from conformkit.suites.openarmature.plan.operations import DrainEvents, Next, Operation, RunTool
from conformkit.suites.openarmature.plan.providers import Limits, LlmProvider
from conformkit.suites.openarmature.plan.values import Fail, Failure, Value


def _case(draft: Draft) -> None:
    draft.record("llm_responses", "wire_requests")


def _written_mock(draft: Draft) -> MockLlm:
    written = draft.setup.get("mock_llm", list[LlmReply] | MockLlm) or []
    return MockLlm(written) if isinstance(written, list) else written


def _atomic_mock(draft: Draft) -> int:
    """The mock that the nodes' calls share."""
    replies = [
        each.raises.reply(each.status) if each.raises else each for each in draft.shared(_written_mock).responses
    ]
    return add_mock(draft, "llm", completions(replies))


def _streaming_mock(draft: Draft) -> int:
    """The mock that their streamed calls share."""
    streams = draft.setup.get("mock_llm_stream", list[list[Chunk] | WireAttempts])
    return (
        add_mock(draft, "llm", completions(list(_stream_replies(streams)))) if streams else draft.shared(_atomic_mock)
    )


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


def _answering_mock(text: str, draft: Draft) -> int:
    """A mock of the call's own, which answers every request with the text."""
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
    route = completions([MockReply(body={"choices": [choice]})])
    route.repeats = True
    return add_mock(draft, "llm", route)


def _provider(call: CallsLlm, draft: Draft) -> int:
    if call.response is None:
        mock = draft.shared(_streaming_mock if call.stream else _atomic_mock)
    else:
        mock = _answering_mock(call.response, draft)
    provider = LlmProvider(mock=mock, model=call.model, base_url=BASE_URL, api_key=API_KEY, wire="openai")
    if (settings := draft.setup.get("provider", ProviderSettings)) and settings.genai_system != provider.wire:
        provider.genai_system = settings.genai_system
    if not draft.shared(_written_mock).capabilities.supports_native_response_format:
        provider.limits = Limits(images=True, streaming=True, structured_output=False)
    return add_provider(draft, provider)


def _calls_llm(call: CallsLlm, site: NodeSite) -> list[Operation]:
    lowered = completion_of(call, _provider(call, site.draft), site.draft)
    lowered.into = call.stores_response_in or None
    if call.messages is None and call.response is not None:
        lowered.messages = [{"role": "user", "content": "Answer."}]
    elif call.messages is None and not site.draft.prompt_is_active:
        refuse("`calls_llm` needs `messages`, or a prompt that the node has rendered before it.")
    return [lowered]


def _calls_llm_from_wrapper(call: CallsLlmFromWrapper, site: NodeSite) -> list[Middleware]:
    side_call = [*_calls_llm(call, site), *([DrainEvents()] if call.await_event_delivery else [])]
    return [Script([*side_call, Next()] if call.phase == "pre" else [Next(), *side_call])]


def _calls_tool(call: CallsTool, site: NodeSite) -> list[Operation]:
    raises = call.mock_tool.raises
    result = Fail(Failure(raises.error_type, raises.message)) if raises else Value(call.mock_tool.returns)
    return [RunTool(call.tool_name, result, call.tool_call_id, call.arguments, call.stores_result_in or None)]


RULES = Rules(
    cases=(CaseRule(_case, reads=("mock_llm", "mock_llm_stream", "provider")),),
    actions={"calls_llm": Rule(_calls_llm), "calls_tool": Rule(_calls_tool)},
    wrappers={"calls_llm_from_wrapper": Rule(_calls_llm_from_wrapper)},
)
