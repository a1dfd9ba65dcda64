"""What observers learn of LLM calls and tool executions."""

from conformkit.armature.llm import (
    LlmFailedEvent,
    LlmRetryConfig,
    LlmTokenEvent,
    OpenAIProvider,
    ToolCallEvent,
    ToolCallFailedEvent,
    ToolCallScope,
    with_tool_call,
)
from tests.armature.llm.replies import HI, PERSON, answered, chunk, completion, events_of

INLINE = {"type": "image", "source": {"type": "inline", "base64_data": "c2VjcmV0"}, "media_type": "image/png"}


async def test_chunks_are_counted_on_through_a_retry():
    broken = [chunk(content="a"), {"error": {"message": "down"}}]
    provider, _ = answered(OpenAIProvider, broken, [chunk("stop", content="b")])
    events, _ = await events_of(lambda: provider.complete(HI, retry=LlmRetryConfig(backoff=lambda _: 0), stream=True))
    assert [(e.chunk_index, e.delta) for e in events if isinstance(e, LlmTokenEvent)] == [(0, "a"), (1, "b")]
    assert events[-1].output_content == "b"


async def test_an_attempt_shows_what_it_sent_and_the_call_what_its_last_attempt_sent():
    provider, _ = answered(OpenAIProvider, completion("{}"), completion('{"name": "Ann", "age": 3}'))
    retry = LlmRetryConfig(backoff=lambda _: 0, reask=lambda error: "Again")
    events, _ = await events_of(lambda: provider.complete(HI, response_schema=PERSON, retry=retry))
    assert [len(event.input_messages) for event in events] == [1, 3, 3]
    assert len({event.call_id for event in events}) == 1


async def test_inline_image_bytes_reach_no_event_even_from_a_malformed_request():
    provider, _ = answered(OpenAIProvider, completion())

    async def work():
        await provider.complete([{"role": "user", "content": [INLINE]}])
        await provider.complete([{"role": "system", "content": [INLINE]}])

    events, _ = await events_of(work)
    assert events[1].input_messages[0]["content"][0]["source"] == {"type": "inline_redacted", "byte_count": 8}
    assert isinstance(events[3], LlmFailedEvent)
    assert "c2VjcmV0" not in repr(events)


async def test_a_call_that_is_refused_for_another_argument_still_shows_its_messages():
    provider, _ = answered(OpenAIProvider)
    events, _ = await events_of(lambda: provider.complete(HI, config={"seed": 1}, response_schema={"type": "array"}))
    assert (len(events[-1].input_messages), events[-1].request_params) == (1, {"seed": 1})
    events, _ = await events_of(lambda: provider.complete(HI, config={"seed": "one"}))
    assert (len(events[-1].input_messages), events[-1].request_params) == (1, {})


async def test_a_tool_that_raises_is_reported_once_and_raises_on():
    caught = []

    async def work():
        try:
            with with_tool_call("weather", {"city": "Oslo"}):
                raise TimeoutError("slow")
        except TimeoutError as error:
            caught.append(error)

    [event], _ = await events_of(work)
    assert (type(event), event.error_type, event.error_message) == (ToolCallFailedEvent, "TimeoutError", "slow")
    assert len(caught) == 1


async def test_a_deferred_tool_keeps_the_identity_of_the_node_that_started_it():
    scopes, late = [], []

    async def work():
        scopes.append(ToolCallScope("weather", tool_call_id="call_1"))

    _, graph = await events_of(work, late.append)
    late.clear()
    scopes[0].set_result("Snow")
    scopes[0].complete()
    scopes[0].fail(RuntimeError("too late"))
    await graph.drain()
    assert [(type(event), event.node_name, event.result) for event in late] == [(ToolCallEvent, "ask", "Snow")]
