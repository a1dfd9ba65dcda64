"""The Anthropic and Gemini mappings, where the public fixtures are silent."""

import pytest

from conformkit.armature.llm import (
    AnthropicProvider,
    Capabilities,
    GeminiProvider,
    ProviderAuthentication,
    ProviderInvalidModel,
    ProviderInvalidRequest,
    ProviderInvalidResponse,
)
from tests.armature.llm.replies import HI, PERSON, WEATHER, answered, anthropic_message, gemini_candidate

LIMIT = {"max_tokens": 9}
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
async def test_streaming_is_refused_unsent(provider_class):
    provider, sent = answered(provider_class)
    with pytest.raises(ProviderInvalidRequest, match="does not support streaming"):
        await provider.complete(HI, config=LIMIT, stream=True)
    assert sent == []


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


async def test_gemini_keeps_a_signature_that_comes_on_an_empty_part():
    parts = [{"text": "Answer"}, {"text": "", "thoughtSignature": "g"}]
    provider, _ = answered(GeminiProvider, {"candidates": [{"content": {"parts": parts}, "finishReason": "STOP"}]})
    [block] = (await provider.complete(HI)).message.content
    assert (block.text, block.signature) == ("Answer", "g")
