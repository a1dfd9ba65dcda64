"""The Anthropic and Gemini mappings, where the public fixtures are silent."""

import pytest

from conformkit.armature.llm import (
    AnthropicProvider,
    Capabilities,
    GeminiProvider,
    OpenAIProvider,
    ProviderAuthentication,
    ProviderInvalidModel,
    ProviderInvalidRequest,
    ProviderInvalidResponse,
)
from conformkit.armature.versions import follow
from tests.armature.llm.replies import (
    HI,
    LIMIT,
    PERSON,
    WEATHER,
    answered,
    anthropic_message,
    completion,
    gemini_candidate,
)

ANN = '{"age":3,"name":"Ann"}'
REASONED = {
    "role": "assistant",
    "content": [
        {"type": "thinking", "text": "Anthropic's", "signature": "a"},
        {"type": "redacted_thinking", "data": "r"},
        {"type": "thinking", "text": "Gemini's"},
        {"type": "text", "text": "Answer", "signature": "g"},
    ],
}
both = pytest.mark.parametrize("provider_class", [AnthropicProvider, GeminiProvider])


@both
async def test_a_reply_without_content_is_invalid(provider_class):
    provider, _ = answered(provider_class, {"id": "x"})
    with pytest.raises(ProviderInvalidResponse):
        await provider.complete(HI, config=LIMIT)


@both
async def test_an_unknown_model_is_not_ready(provider_class):
    provider, _ = answered(provider_class, {"id": "m"}, (404, {"error": {"message": "model: m"}}))
    await provider.ready()
    with pytest.raises(ProviderInvalidModel):
        await provider.ready()


async def test_anthropic_gets_back_only_its_own_reasoning():
    provider, sent = answered(AnthropicProvider, anthropic_message())
    await provider.complete([*HI, REASONED, *HI], config=LIMIT)
    assert sent[0]["messages"][1]["content"] == [
        {"type": "thinking", "thinking": "Anthropic's", "signature": "a"},
        {"type": "redacted_thinking", "data": "r"},
        {"type": "text", "text": "Answer"},
    ]


async def test_gemini_gets_back_only_its_own_reasoning():
    provider, sent = answered(GeminiProvider, gemini_candidate())
    await provider.complete([*HI, REASONED, *HI])
    assert sent[0]["contents"][1]["parts"] == [
        {"text": "Gemini's", "thought": True},
        {"text": "Answer", "thoughtSignature": "g"},
    ]


async def test_anthropic_joins_system_messages_and_runs_of_tool_results():
    provider, sent = answered(AnthropicProvider, anthropic_message())
    calls = {"role": "assistant", "tool_calls": [{"id": name, "name": "weather", "arguments": {}} for name in "ab"]}
    results = [{"role": "tool", "tool_call_id": name, "content": "Snow"} for name in "ab"]
    systems = [{"role": "system", "content": text} for text in ("One", "Two")]
    await provider.complete([*systems, *HI, calls, *results], config=LIMIT)
    assert sent[0]["system"] == "One\n\nTwo"
    assert [entry["tool_use_id"] for entry in sent[0]["messages"][2]["content"]] == ["a", "b"]


async def test_anthropic_hides_the_tool_that_stands_in_for_a_schema():
    use = {"type": "tool_use", "id": "t", "name": "structured_output", "input": {"name": "Ann", "age": 3}}
    reply = anthropic_message(use, stop_reason="tool_use")
    provider, _ = answered(AnthropicProvider, reply, capabilities=Capabilities(structured_output=False))
    response = await provider.complete(HI, config=LIMIT, response_schema=PERSON)
    assert (response.finish_reason, response.message.content, response.message.tool_calls) == ("stop", ANN, None)


async def test_anthropic_asks_in_words_when_the_caller_has_tools():
    reply = anthropic_message({"type": "text", "text": ANN})
    provider, sent = answered(AnthropicProvider, reply, capabilities=Capabilities(structured_output=False))
    response = await provider.complete(HI, [WEATHER], LIMIT, PERSON)
    assert sent[0].keys() == {"model", "max_tokens", "system", "messages", "tools"}
    assert response.parsed == {"name": "Ann", "age": 3}


async def test_gemini_calls_without_ids_can_still_be_answered():
    parts = [{"functionCall": {"name": "weather", "args": {"city": city}}} for city in ("Oslo", "Rome")]
    provider, sent = answered(GeminiProvider, gemini_candidate(*parts), gemini_candidate())
    asked = (await provider.complete(HI, [WEATHER])).message
    results = [{"role": "tool", "tool_call_id": call.id, "content": "Snow"} for call in asked.tool_calls]
    await provider.complete([*HI, asked, *results], [WEATHER])
    assert [part["functionResponse"]["id"] for part in sent[1]["contents"][2]["parts"]] == ["call_0", "call_1"]


async def test_a_prompt_that_gemini_blocks_is_filtered_content():
    provider, _ = answered(GeminiProvider, {"promptFeedback": {"blockReason": "OTHER"}})
    assert (await provider.complete(HI)).finish_reason == "content_filter"


async def test_a_bad_gemini_key_is_an_authentication_failure():
    provider, _ = answered(GeminiProvider, (400, {"error": {"message": "API key not valid."}}))
    with pytest.raises(ProviderAuthentication):
        await provider.complete(HI)


async def test_gemini_extras_go_where_gemini_reads_them():
    provider, sent = answered(GeminiProvider, gemini_candidate())
    calling = {"functionCallingConfig": {"mode": "VALIDATED"}}
    await provider.complete(HI, config={"extras": {"topK": 3, "toolConfig": calling}})
    assert (sent[0]["generationConfig"], sent[0]["toolConfig"]) == ({"topK": 3}, calling)


async def test_every_signature_goes_back_to_gemini_on_the_part_that_it_came_on():
    parts = [
        {"text": "", "thought": True, "thoughtSignature": "a"},
        {"text": "One"},
        {"text": "Two", "thoughtSignature": "b"},
        {"text": "", "thoughtSignature": "c"},
    ]
    reply = gemini_candidate(*parts, {"text": ""}, {"thoughtSignature": "d"})
    provider, sent = answered(GeminiProvider, reply, gemini_candidate())
    await provider.complete([*HI, (await provider.complete(HI)).message, *HI])
    assert sent[1]["contents"][1]["parts"] == [*parts, {"text": "", "thoughtSignature": "d"}]


async def test_before_version_0_121_a_signed_thought_is_not_geminis():
    with follow("0.120.2"):
        provider, sent = answered(GeminiProvider, gemini_candidate())
    await provider.complete([*HI, REASONED | {"content": REASONED["content"][::3]}, *HI])
    assert sent[0]["contents"][1]["parts"] == [{"text": "Answer", "thoughtSignature": "g"}]


async def test_anthropic_gets_back_an_empty_signed_thought_and_not_an_empty_signed_text():
    thought = {"type": "thinking", "thinking": "", "signature": "a"}
    reply = anthropic_message(thought, {"type": "text", "text": ""}, {"type": "memo"})
    provider, sent = answered(AnthropicProvider, reply, anthropic_message())
    blocks = (await provider.complete(HI, config=LIMIT)).message.content
    turn = {"role": "assistant", "content": [*blocks, {"type": "text", "text": "", "signature": "g"}]}
    await provider.complete([*HI, turn, *HI], config=LIMIT)
    assert sent[1]["messages"][1]["content"] == [thought]


@both
@pytest.mark.parametrize("block", [{"type": "text", "text": ""}, {"type": "thinking", "text": "", "signature": ""}])
async def test_an_empty_block_without_a_signature_is_refused(provider_class, block):
    provider, _ = answered(provider_class)
    with pytest.raises(ProviderInvalidRequest, match="has no text"):
        await provider.complete([*HI, {"role": "assistant", "content": [block]}, *HI], config=LIMIT)


@pytest.mark.parametrize(
    ("provider_class", "reply", "foreign"),
    [
        (OpenAIProvider, completion(), {"type": "thinking", "text": "Hm"}),
        (AnthropicProvider, anthropic_message(), {"type": "text", "text": "", "signature": "g"}),
        (GeminiProvider, gemini_candidate(), {"type": "redacted_thinking", "data": "r"}),
    ],
)
async def test_a_message_that_stripping_leaves_empty_is_refused_by_name_and_warned_of_by_default(
    provider_class, reply, foreign, recwarn
):
    async def call(provider):
        await provider.complete([*HI, {"role": "assistant", "content": [foreign]}, *HI], config=LIMIT)

    with follow("0.121.0"), pytest.raises(ProviderInvalidRequest, match=r"messages\[1\] holds only"):
        await call(answered(provider_class)[0])
    with follow("0.120.2"):
        await call(answered(provider_class, reply)[0])
    assert not [each for each in recwarn if each.category is FutureWarning]
    with pytest.warns(FutureWarning, match=r"messages\[1\] holds only"):
        await call(answered(provider_class, reply)[0])


@pytest.mark.parametrize(
    ("provider_class", "reply", "cause"),
    [
        (AnthropicProvider, anthropic_message() | {"content": []}, "end_turn"),
        (AnthropicProvider, anthropic_message({"type": "memo"}), "end_turn.*memo"),
        (GeminiProvider, {"candidates": [{"finishReason": "STOP"}]}, "STOP, 0 parts"),
    ],
)
@pytest.mark.parametrize("schema", [None, PERSON])
async def test_a_turn_that_ends_normally_with_nothing_is_invalid_and_says_how_it_ended(
    provider_class, reply, cause, schema
):
    provider, _ = answered(provider_class, reply)
    with pytest.raises(ProviderInvalidResponse, match=cause):
        await provider.complete(HI, config=LIMIT, response_schema=schema)


@pytest.mark.parametrize(
    ("theirs", "ours"), [("SAFETY", "content_filter"), ("MAX_TOKENS", "length"), ("OTHER", "error")]
)
async def test_a_gemini_candidate_that_was_cut_short_may_be_empty(theirs, ours):
    provider, _ = answered(GeminiProvider, {"candidates": [{"content": {"role": "model"}, "finishReason": theirs}]})
    response = await provider.complete(HI)
    assert (response.message.content, response.finish_reason) == ("", ours)
