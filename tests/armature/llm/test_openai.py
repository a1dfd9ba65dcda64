"""The OpenAI-compatible mapping, where the public fixtures are silent."""

import pytest
from pydantic import BaseModel

from conformkit.armature.llm import (
    Capabilities,
    OpenAIProvider,
    ProviderError,
    ProviderInvalidRequest,
    ProviderInvalidResponse,
    ProviderModelNotLoaded,
    ProviderRateLimit,
    RuntimeConfig,
    StructuredOutputInvalid,
)
from tests.armature.llm.replies import HI, PERSON, WEATHER, answered, chunk, completion, function_call

IMAGE = {"type": "image", "source": {"type": "url", "url": "https://example.com/a.png"}}


class Person(BaseModel):
    name: str
    friends: list["Person"] = []


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"messages": []}, "messages is empty"),
        ({"messages": "Hi"}, r"at /messages\)"),
        ({"messages": [{"role": "user", "contnet": "Hi"}]}, "at /messages/0/user/contnet"),
        ({"messages": [{"role": "assistant", "content": "Hi"}, *HI]}, "first message must be system or user"),
        (
            {"tools": [{**WEATHER.model_dump(), "parameters": {"type": "array"}}]},
            "tool 'weather' must have `type: object`",
        ),
        ({"response_schema": {"type": "object", "required": 1}}, "response_schema is not a valid JSON Schema"),
        ({"response_schema": {"type": "object", "$ref": "http://127.0.0.1/s.json"}}, "is not fetched"),
        ({"response_schema": dict}, "must be a JSON Schema or a Pydantic model"),
        ({"tool_choice": "any"}, "at /tool_choice"),
        ({"config": {"temperature": float("nan")}}, "cannot be written as JSON"),
        ({"config": {"extras": {"when": object()}}}, "cannot be written as JSON"),
        ({"config": {"seed": 1, "extras": {"seed": True}}}, r"extras\['seed'\] conflicts"),
        ({"config": {"extras": {"tool_choice": "auto"}}}, r"extras\['tool_choice'\] conflicts"),
    ],
)
async def test_a_bad_request_is_refused_unsent_with_its_place(arguments, complaint):
    provider, sent = answered(OpenAIProvider)
    with pytest.raises(ProviderInvalidRequest, match=complaint):
        await provider.complete(**{"messages": HI} | arguments)
    assert sent == []


async def test_undeclared_config_reaches_the_wire_untouched():
    provider, sent = answered(OpenAIProvider, completion())
    await provider.complete(HI, config=RuntimeConfig(top_k=40, top_p=1.0, extras={"top_p": 1, "user": None}))
    assert sent[0] == {
        "model": "m",
        "messages": [{"role": "user", "content": "Hi"}],
        "top_k": 40,
        "top_p": 1,
        "user": None,
    }


@pytest.mark.parametrize(
    ("reply", "complaint"),
    [
        ({"choices": []}, r"\$\.choices"),
        ("text", "Expected `object`"),
        (completion(content=7), r"\$\.choices\[0\]\.message\.content"),
        (completion(""), "neither content nor tool calls"),
        (completion(None, "tool_calls"), "holds none"),
        (completion(None, "tool_calls", [function_call(name="other")]), "names none of the call's tools"),
        (completion(None, "tool_calls", [function_call(arguments='{"city"')]), "not a JSON object"),
        (completion(None, "tool_calls", [function_call(arguments='{"city": 1}')]), r"at /city"),
        (completion(None, "tool_calls", [function_call(call_id=None)]), "lacks its id"),
        (completion(None, "tool_calls", [function_call(), function_call()]), "repeats tool call ids"),
    ],
)
async def test_a_malformed_reply_is_refused_with_its_place(reply, complaint):
    provider, _ = answered(OpenAIProvider, reply)
    with pytest.raises(ProviderInvalidResponse, match=complaint):
        await provider.complete(HI, [WEATHER])


@pytest.mark.parametrize("finish_reason", ["length", "content_filter"])
async def test_a_reply_that_was_cut_off_may_be_empty(finish_reason):
    provider, _ = answered(OpenAIProvider, completion(None, finish_reason))
    response = await provider.complete(HI)
    assert (response.message.content, response.finish_reason) == ("", finish_reason)


@pytest.mark.parametrize(
    ("status", "message", "category"),
    [
        (400, "This model does not support image inputs", "provider_unsupported_content_block"),
        (400, "Unsupported parameter: top_k", "provider_invalid_request"),
        (404, "Not Found", "provider_unavailable"),
        (408, "Timeout", "provider_unavailable"),
        (422, "Unprocessable", "provider_invalid_request"),
        (503, "Loading model", "provider_model_not_loaded"),
        (503, "The model is overloaded", "provider_unavailable"),
    ],
)
async def test_the_body_refines_the_category(status, message, category):
    provider, _ = answered(OpenAIProvider, (status, {"error": {"message": message}}))
    with pytest.raises(ProviderError) as raised:
        await provider.complete(HI)
    assert raised.value.category == category


async def test_an_image_for_a_text_model_is_refused_unsent():
    provider, sent = answered(OpenAIProvider, capabilities=Capabilities(images=False))
    with pytest.raises(ProviderError) as raised:
        await provider.complete([{"role": "user", "content": [IMAGE]}])
    assert (raised.value.category, sent) == ("provider_unsupported_content_block", [])


@pytest.mark.parametrize("marks", [{"state": "not-loaded"}, {"status": {"value": "loading"}}])
async def test_a_listed_model_that_is_not_loaded_is_not_ready(marks):
    provider, _ = answered(OpenAIProvider, {"data": [{"id": "m", **marks}]})
    with pytest.raises(ProviderModelNotLoaded):
        await provider.ready()


async def test_a_pydantic_model_gives_an_instance_even_when_it_is_recursive():
    provider, sent = answered(OpenAIProvider, completion('{"name": "Ann", "friends": [{"name": "Bo"}]}'))
    response = await provider.complete(HI, response_schema=Person)
    assert response.parsed == Person(name="Ann", friends=[Person(name="Bo")])
    assert sent[0]["response_format"]["json_schema"]["name"] == "Person"


@pytest.mark.parametrize(
    ("inner", "strict"),
    [
        (PERSON, True),
        (PERSON | {"required": ["name"]}, False),
        ({"type": "array", "items": PERSON | {"additionalProperties": True}}, False),
        ({"anyOf": [PERSON, {"type": "null"}]}, True),
        ({"oneOf": [PERSON]}, False),
        (True, False),
        ({"type": "array"}, False),
        ({"type": "array", "items": PERSON, "uniqueItems": True}, False),
        ({"type": "string", "format": "uuid"}, True),
        ({"type": "string", "format": "uri"}, False),
    ],
)
async def test_strict_mode_is_asked_for_only_when_the_whole_schema_allows_it(inner, strict):
    provider, sent = answered(OpenAIProvider, completion(None, "tool_calls", [function_call()]))
    schema = {"type": "object", "properties": {"x": inner}, "required": ["x"], "additionalProperties": False}
    await provider.complete(HI, [WEATHER], response_schema=schema)
    assert sent[0]["response_format"]["json_schema"]["strict"] is strict


@pytest.mark.parametrize(
    "output", ["", "[]", '{"name": "Ann", "age": NaN}', '{"name": "\\ud800", "age": "x"}', "[" * 9999]
)
async def test_output_that_is_no_instance_of_the_schema_is_kept_on_the_error(output):
    provider, _ = answered(OpenAIProvider, completion(output, "length"))
    with pytest.raises(StructuredOutputInvalid) as raised:
        await provider.complete(HI, response_schema=PERSON)
    assert (raised.value.output_content, raised.value.finish_reason) == (output, "length")


async def test_the_fallback_extends_the_callers_system_message():
    unconstrained = Capabilities(structured_output=False)
    provider, sent = answered(OpenAIProvider, completion('{"name": "Ann", "age": 3}'), capabilities=unconstrained)
    await provider.complete([{"role": "system", "content": "Be brief."}, *HI], response_schema=PERSON)
    system, _ = sent[0]["messages"]
    assert system["content"].startswith("Be brief.\n\n")
    assert '"required":["name","age"]' in system["content"]


async def test_interleaved_streamed_calls_equal_the_atomic_reply():
    calls = [function_call(), function_call(arguments='{"city": "Rome"}', call_id="call_2")]
    chunks = [
        chunk(tool_calls=[{"index": 0, "id": "call_1", "function": {"name": "weather", "arguments": '{"city": '}}]),
        chunk(tool_calls=[{"index": 1, "id": "call_2", "function": {"name": "weather", "arguments": '{"city": '}}]),
        chunk(tool_calls=[{"index": 0, "function": {"arguments": '"Oslo"}'}}]),
        chunk("tool_calls", tool_calls=[{"index": 1, "function": {"arguments": '"Rome"}'}}]),
    ]
    provider, _ = answered(OpenAIProvider, chunks, completion(None, "tool_calls", calls, object="chat.completion"))
    assert await provider.complete(HI, [WEATHER], stream=True) == await provider.complete(HI, [WEATHER])


async def test_an_error_within_a_stream_takes_the_category_of_its_code():
    provider, _ = answered(OpenAIProvider, [chunk(content="Hal"), {"error": {"code": 429, "message": "Slow down"}}])
    with pytest.raises(ProviderRateLimit, match="Slow down"):
        await provider.complete(HI, stream=True)


@pytest.mark.parametrize(
    ("refusal", "content", "finish_reason"),
    [("No.", "No.", "content_filter"), ("", "Hi", "length"), (None, "Hi", "length")],
)
async def test_a_refusal_is_filtered_content(refusal, content, finish_reason):
    choice = {"message": {"content": None if refusal else "Hi", "refusal": refusal}, "finish_reason": "length"}
    response = await answered(OpenAIProvider, {"choices": [choice]})[0].complete(HI)
    assert (response.message.content, response.finish_reason) == (content, finish_reason)
