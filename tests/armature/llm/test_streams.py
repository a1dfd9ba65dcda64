"""Anthropic's and Gemini's streams, and what holds for the streams of all three wires."""

import asyncio

import pytest

from conformkit.armature.llm import (
    AnthropicProvider,
    Capabilities,
    GeminiProvider,
    LlmFailedEvent,
    LlmTokenEvent,
    OpenAIProvider,
    ProviderError,
    ProviderInvalidRequest,
    ProviderInvalidResponse,
    ProviderUnavailable,
    TextBlock,
    ThinkingBlock,
)
from conformkit.armature.versions import follow
from tests.armature.llm.replies import (
    HI,
    LIMIT,
    PERSON,
    WEATHER,
    answered,
    anthropic_block,
    anthropic_events,
    chunk,
    events_of,
    gemini_candidate,
    gemini_chunk,
    talking,
)
from tests.armature.loopback import DROP, STALL, event_stream

TEXT = "a\u2028b é 🦉"
TOOL_USE = {"type": "tool_use", "id": "t", "name": "weather", "input": {}}


def text_block(index, *pieces):
    return anthropic_block(index, {"type": "text", "text": ""}, *({"type": "text_delta", "text": p} for p in pieces))


def input_block(index, start, *pieces):
    return anthropic_block(index, start, *({"type": "input_json_delta", "partial_json": p} for p in pieces))


def saying(provider_class, *pieces):
    """The events of a whole stream of text."""
    if provider_class is AnthropicProvider:
        return anthropic_events(*text_block(0, *pieces))
    if provider_class is GeminiProvider:
        return [*(gemini_chunk({"text": piece}) for piece in pieces[:-1]), gemini_candidate({"text": pieces[-1]})]
    return [*(chunk(content=piece) for piece in pieces), chunk("stop")]


async def streamed(provider_class, events, tools=None, schema=None, **options):
    """The response or the error, and each token's kind and text."""
    provider, _ = answered(provider_class, events, **options)
    outcome = []

    async def call():
        try:
            outcome.append(await provider.complete(HI, tools, LIMIT, schema, stream=True))
        except ProviderError as error:
            outcome.append(error)

    heard, _ = await events_of(call)
    tokens = [event for event in heard if isinstance(event, LlmTokenEvent)]
    assert [token.chunk_index for token in tokens] == list(range(len(tokens)))
    assert isinstance(heard[-1], LlmFailedEvent) == isinstance(outcome[0], ProviderError)
    return outcome[0], [(token.delta_kind, token.delta) for token in tokens]


both = pytest.mark.parametrize("provider_class", [AnthropicProvider, GeminiProvider])
all_three = pytest.mark.parametrize("provider_class", [OpenAIProvider, AnthropicProvider, GeminiProvider])


@both
async def test_a_stream_split_at_any_byte_is_read_whole_over_one_connection(provider_class):
    newline = "\r\n" if provider_class is GeminiProvider else "\n"
    whole = event_stream(*saying(provider_class, TEXT[:3], TEXT[3:]), newline=newline)
    splits = [[whole[:cut], whole[cut:]] for cut in range(1, len(whole))]
    async with talking(*splits, provider_class=provider_class) as (provider, server):
        answers = {(await provider.complete(HI, config=LIMIT, stream=True)).message.content for _ in splits}
    assert answers == {TEXT}
    assert len(server.connections) == 1


@both
async def test_a_connection_dropped_at_any_byte_is_unavailable_until_the_answer_is_whole(provider_class):
    whole = event_stream(*saying(provider_class, "Hel", "lo"))
    needed = whole.rindex(b"\n\n") + 2
    async with talking(*([whole[:cut], DROP] for cut in range(needed + 1)), provider_class=provider_class) as (
        model,
        _,
    ):
        for _ in range(needed):
            with pytest.raises(ProviderUnavailable):
                await model.complete(HI, config=LIMIT, stream=True)
        assert (await model.complete(HI, config=LIMIT, stream=True)).message.content == "Hello"


@both
async def test_cancelling_a_stream_gives_up_its_connection(provider_class):
    start = event_stream(*saying(provider_class, "Hel", "lo"))[:150]
    async with talking([start, STALL], provider_class=provider_class) as (provider, server):
        call = asyncio.create_task(provider.complete(HI, config=LIMIT, stream=True))
        await server.asked.wait()
        call.cancel()
        with pytest.raises(asyncio.CancelledError):
            await call


@all_three
async def test_a_token_reaches_observers_before_the_rest_of_the_stream_is_sent(provider_class):
    heard = asyncio.Event()
    whole = event_stream(*saying(provider_class, "Hel", "lo"))
    cut = whole.index(b"\n\n", whole.index(b"Hel")) + 2
    async with talking([whole[:cut], heard, whole[cut:]], provider_class=provider_class, timeout=20) as (provider, _):
        events, _ = await events_of(
            lambda: provider.complete(HI, config=LIMIT, stream=True), lambda e: hasattr(e, "delta") and heard.set()
        )
    assert events[-1].output_content == "Hello"


@all_three
async def test_an_empty_delta_is_no_token_and_half_a_character_waits_for_its_other_half(provider_class):
    response, tokens = await streamed(provider_class, saying(provider_class, "", "Hi \ud83e", "", "\udd89", "!"))
    assert tokens == [("content", "Hi "), ("content", "🦉"), ("content", "!")]
    assert response.message.content == "Hi 🦉!"


@all_three
async def test_half_a_character_that_stays_alone_is_still_passed_on(provider_class):
    response, tokens = await streamed(provider_class, saying(provider_class, "Hi \ud83e"))
    assert "".join(text for _, text in tokens) == response.message.content == "Hi \ud83e"


@all_three
async def test_a_stream_that_closes_before_its_last_event_is_unavailable_and_its_tokens_stand(provider_class):
    error, tokens = await streamed(provider_class, saying(provider_class, "Hel", "lo")[:-1])
    assert (error.category, tokens[0]) == ("provider_unavailable", ("content", "Hel"))


@both
async def test_an_earlier_spec_version_refuses_to_stream(provider_class):
    with follow("0.120.2"):
        provider, sent = answered(provider_class)
    with pytest.raises(ProviderInvalidRequest, match="does not support streaming"):
        await provider.complete(HI, config=LIMIT, stream=True)
    assert sent == []


@pytest.mark.parametrize(
    ("provider_class", "error", "category"),
    [
        (AnthropicProvider, {"type": "rate_limit_error"}, "provider_rate_limit"),
        (AnthropicProvider, {"type": "overloaded_error"}, "provider_unavailable"),
        (AnthropicProvider, {"type": "invalid_request_error"}, "provider_invalid_request"),
        (AnthropicProvider, {"type": "billing_error"}, "provider_authentication"),
        (AnthropicProvider, {"type": "not_found_error"}, "provider_invalid_model"),
        (AnthropicProvider, {"type": "newly_invented_error"}, "provider_unavailable"),
        (GeminiProvider, {"code": 429, "status": "RESOURCE_EXHAUSTED"}, "provider_rate_limit"),
        (GeminiProvider, {"code": 400, "status": "FAILED_PRECONDITION"}, "provider_invalid_request"),
        (GeminiProvider, {"code": 403, "status": "RESOURCE_EXHAUSTED"}, "provider_authentication"),
        (GeminiProvider, {"code": 409, "status": "RESOURCE_EXHAUSTED"}, "provider_rate_limit"),
        (GeminiProvider, {"status": "UNAUTHENTICATED"}, "provider_authentication"),
        (GeminiProvider, {"code": 409, "status": "ABORTED"}, "provider_unavailable"),
    ],
)
async def test_an_error_event_ends_the_call_whatever_follows_it(provider_class, error, category):
    events = saying(provider_class, "Hel", "lo")
    after_first = next(index for index, event in enumerate(events) if "Hel" in str(event)) + 1
    events.insert(after_first, {"type": "error", "error": {**error, "message": "About the model"}})
    raised, tokens = await streamed(provider_class, events)
    assert (raised.category, str(raised), tokens) == (category, "About the model", [("content", "Hel")])


async def test_anthropic_is_asked_to_stream_in_the_body_and_extras_cannot_overrule_that():
    provider, sent = answered(AnthropicProvider, saying(AnthropicProvider, "Hi"))
    await provider.complete(HI, config=LIMIT | {"stream": True}, stream=True)
    with pytest.raises(ProviderInvalidRequest, match=r"extras\['stream'\] conflicts"):
        await provider.complete(HI, config=LIMIT | {"stream": False}, stream=True)
    assert [body["stream"] for body in sent] == [True]


async def test_anthropic_events_add_up_to_the_atomic_message():
    thinking = [{"type": "thinking_delta", "thinking": "Hm"}, {"type": "signature_delta", "signature": "s"}]
    cited = [{"type": "text_delta", "text": "So"}, {"type": "citations_delta", "citation": {"n": 1}}, {"type": "new"}]
    search = {"type": "server_tool_use", "id": "s", "name": "search", "input": {}}
    first, second = input_block(5, TOOL_USE, '{"city": "Os', 'lo"}'), input_block(6, TOOL_USE | {"id": "u"}, "", "")
    events = anthropic_events(
        *anthropic_block(0, {"type": "thinking", "thinking": ""}, *thinking),
        *anthropic_block(1, {"type": "redacted_thinking", "data": "r"}),
        {"type": "ping"},
        *anthropic_block(2, {"type": "text", "text": "", "citations": None}, *cited),
        *input_block(3, search, '{"q": '),
        *anthropic_block(4, {"type": "memo", "text": ""}, {"type": "text_delta", "text": "aside"}),
        *(event for pair in zip(second, first, strict=True) for event in pair),
        stop_reason="tool_use",
    )
    anywhere = WEATHER.model_copy(update={"parameters": {"type": "object"}})
    response, tokens = await streamed(AnthropicProvider, events, [anywhere])
    assert tokens == [("reasoning", "Hm"), ("content", "So")]
    assert response.raw["content"] == [
        {"type": "thinking", "thinking": "Hm", "signature": "s"},
        {"type": "redacted_thinking", "data": "r"},
        {"type": "text", "text": "So", "citations": [{"n": 1}]},
        search | {"input": '{"q": '},
        {"type": "memo", "text": "aside"},
        TOOL_USE | {"input": {"city": "Oslo"}},
        TOOL_USE | {"id": "u"},
    ]
    assert (response.usage.prompt_tokens, response.usage.completion_tokens, response.usage.total_tokens) == (3, 2, 5)
    assert response == await answered(AnthropicProvider, response.raw)[0].complete(HI, [anywhere], LIMIT)


async def test_anthropic_tool_input_is_kept_when_its_block_starts_without_any():
    use = input_block(0, {"type": "tool_use", "id": "t", "name": "weather"}, '{"city": "Oslo"}')
    response, _ = await streamed(AnthropicProvider, anthropic_events(*use, stop_reason="tool_use"), [WEATHER])
    assert response.message.tool_calls[0].arguments == {"city": "Oslo"}


async def test_anthropic_tool_input_that_is_not_json_is_tolerated_only_in_a_degraded_response():
    broken = input_block(0, TOOL_USE, '{"city"')
    error, _ = await streamed(AnthropicProvider, anthropic_events(*broken, stop_reason="tool_use"), [WEATHER])
    degraded, _ = await streamed(AnthropicProvider, anthropic_events(*broken, stop_reason="unheard_of"), [WEATHER])
    assert isinstance(error, ProviderInvalidResponse)
    assert (degraded.message.tool_calls[0].arguments, degraded.raw["content"][0]["input"]) == (None, '{"city"')


async def test_anthropic_streams_the_tool_that_stands_in_for_a_schema_without_tokens():
    use = input_block(0, TOOL_USE | {"name": "structured_output"}, '{"name": "Ann",', '"age": 3}')
    events, legacy = anthropic_events(*use, stop_reason="tool_use"), Capabilities(structured_output=False)
    response, tokens = await streamed(AnthropicProvider, events, schema=PERSON, capabilities=legacy)
    assert (response.parsed, tokens) == ({"name": "Ann", "age": 3}, [])


async def test_a_streamed_anthropic_refusal_is_empty_and_keeps_its_details():
    events = anthropic_events(stop_reason="refusal", stop_details={"category": "x"})
    response, _ = await streamed(AnthropicProvider, [*events, {"type": "error", "error": {"type": "api_error"}}])
    assert (response.message.content, response.finish_reason) == ("", "content_filter")
    assert response.raw["stop_details"] == {"category": "x"}


async def test_gemini_streams_from_its_own_route():
    async with talking(event_stream(gemini_candidate()), provider_class=GeminiProvider) as (provider, server):
        await provider.complete(HI, stream=True)
    assert server.requests[0].path == "/v1beta/models/m:streamGenerateContent?alt=sse"


async def test_gemini_joins_only_neighbouring_unsigned_text_of_one_kind():
    parts = [
        {"text": "Let ", "thought": True},
        {"text": "me", "thought": True},
        {"text": " see", "thought": True, "thoughtSignature": "a"},
        {"text": "It ", "thought": False},
        {"text": "is"},
        {"executableCode": {"code": "1"}},
        {"text": " so"},
        {"text": ".", "thoughtSignature": "b"},
        {"text": ""},
    ]
    last = gemini_candidate({"text": "", "thoughtSignature": "c"})
    response, tokens = await streamed(GeminiProvider, [*map(gemini_chunk, parts), last])
    assert response.message.content == [
        ThinkingBlock(text="Let me"),
        ThinkingBlock(text=" see", signature="a"),
        TextBlock(text="It is"),
        TextBlock(text=" so"),
        TextBlock(text=".", signature="b"),
        TextBlock(text="", signature="c"),
    ]
    assert [kind for kind, _ in tokens] == ["reasoning"] * 3 + ["content"] * 4
    assert parts[5] in response.raw["candidates"][0]["content"]["parts"]


async def test_gemini_usage_is_the_last_that_came_taken_whole():
    early = {"promptTokenCount": 9, "candidatesTokenCount": 1, "cachedContentTokenCount": 4}
    late = {"promptTokenCount": 8, "candidatesTokenCount": 2}
    chunks = [
        gemini_chunk({"text": "Hel"}) | {"usageMetadata": early, "responseId": "r"},
        gemini_candidate({"text": "lo"}),
        {"usageMetadata": late},
        {"candidates": [{"index": 1, "content": {"parts": [{"text": "Another"}]}}]},
    ]
    response, _ = await streamed(GeminiProvider, chunks)
    assert response.raw == gemini_candidate({"text": "Hello"}) | {"usageMetadata": late, "responseId": "r"}


async def test_a_streamed_prompt_that_gemini_blocks_is_filtered_content():
    blocked = {"promptFeedback": {"blockReason": "SAFETY"}}
    response, tokens = await streamed(GeminiProvider, [blocked])
    assert (response.message.content, response.finish_reason, response.raw, tokens) == (
        "",
        "content_filter",
        blocked,
        [],
    )


async def test_a_streamed_openai_refusal_is_content_and_filtered():
    chunks = [chunk(refusal=None), chunk(refusal="I will "), chunk(refusal="not."), chunk("stop")]
    response, tokens = await streamed(OpenAIProvider, chunks)
    assert (response.message.content, response.finish_reason) == ("I will not.", "content_filter")
    assert tokens == [("content", "I will "), ("content", "not.")]
