"""Requests that a vendor would refuse if the spec's wire were sent blindly, and replies that real servers give."""

import json

import pytest
from pydantic import BaseModel, ConfigDict, Field

from conformkit.armature.llm import (
    AnthropicProvider,
    Capabilities,
    GeminiProvider,
    OpenAIProvider,
    ProviderError,
    ProviderInvalidRequest,
    ProviderInvalidResponse,
    StructuredOutputInvalid,
    Tool,
)
from conformkit.armature.versions import follow
from tests.armature.llm.replies import (
    HI,
    LIMIT,
    PERSON,
    WEATHER,
    answered,
    anthropic_message,
    chunk,
    completion,
    function_call,
    gemini_candidate,
    talking,
)
from tests.armature.loopback import event_stream, reply, serving

CLOCK = Tool(name="clock", description="The time.", parameters={"type": "object", "properties": {}})
PLAIN_REPLIES = {
    OpenAIProvider: completion(),
    AnthropicProvider: anthropic_message(),
    GeminiProvider: gemini_candidate(),
}
all_three = pytest.mark.parametrize("provider_class", PLAIN_REPLIES)


class Counted(BaseModel):
    count: int = Field(ge=0, description="How many.")


class Tree(BaseModel):
    children: list["Tree"] = []


class Scores(BaseModel):
    by_name: dict[str, int] = {}


def saying(text):
    return anthropic_message({"type": "text", "text": text})


@pytest.mark.parametrize("schema", [Counted, Counted.model_json_schema()], ids=["a model", "a dict"])
async def test_anthropic_gets_a_schema_that_it_takes_and_the_answer_is_held_to_the_original(schema):
    provider, sent = answered(AnthropicProvider, saying('{"count": -1}'))
    with pytest.raises(StructuredOutputInvalid, match="#/count: -1 is less than the minimum") as raised:
        await provider.complete(HI, config=LIMIT, response_schema=schema)
    wire = sent[0]["output_config"]["format"]["schema"]
    assert wire["additionalProperties"] is False
    assert wire["properties"]["count"] == {
        "type": "integer",
        "title": "Count",
        "description": 'How many.\n\nJSON Schema: {"minimum":0}',
    }
    assert raised.value.response_schema == Counted.model_json_schema()


@pytest.mark.parametrize("model", [Tree, Scores])
async def test_a_schema_that_anthropic_cannot_express_is_asked_for_in_words(model):
    provider, sent = answered(AnthropicProvider, saying("{}"))
    assert (await provider.complete(HI, config=LIMIT, response_schema=model)).parsed == model()
    assert "output_config" not in sent[0]
    assert model.__name__ in sent[0]["system"]


@pytest.mark.parametrize(("option", "is_verbatim"), [({}, True), ({"adapt_schemas": True}, False)])
async def test_a_named_spec_version_sends_schemas_as_the_spec_says_unless_told_to_adapt(option, is_verbatim):
    with follow("0.121.0"):
        anthropic, to_anthropic = answered(AnthropicProvider, *[saying('{"count": 1}')] * 2, **option)
        gemini, to_gemini = answered(GeminiProvider, gemini_candidate(), **option)
    await anthropic.complete(HI, config=LIMIT, response_schema=Counted.model_json_schema())
    await anthropic.complete(HI, config=LIMIT, response_schema=Counted)
    await gemini.complete(HI, [CLOCK])
    schemas = [body["output_config"]["format"]["schema"] for body in to_anthropic]
    assert [schema == Counted.model_json_schema() for schema in schemas] == [is_verbatim, False]
    assert ("parameters" in to_gemini[0]["tools"][0]["functionDeclarations"][0]) is is_verbatim


async def test_anthropic_extras_join_the_objects_that_the_mapping_fills_in_part():
    provider, sent = answered(AnthropicProvider, saying('{"name": "Ann", "age": 3}'))
    extras = {"output_config": {"effort": "low"}, "tool_choice": {"disable_parallel_tool_use": True}}
    await provider.complete(HI, [WEATHER], LIMIT | extras, PERSON, "auto")
    assert sent[0]["output_config"] == {"effort": "low", "format": {"type": "json_schema", "schema": PERSON}}
    assert sent[0]["tool_choice"] == {"type": "auto", "disable_parallel_tool_use": True}
    with pytest.raises(ProviderInvalidRequest, match="`format`"):
        await provider.complete(HI, config=LIMIT | {"output_config": {"format": None}}, response_schema=PERSON)


async def test_anthropic_is_not_forced_to_a_tool_while_it_thinks():
    legacy = Capabilities(structured_output=False)
    provider, sent = answered(AnthropicProvider, saying('{"count": 1}'), capabilities=legacy)
    await provider.complete(HI, config=LIMIT | {"thinking": {"type": "enabled"}}, response_schema=Counted)
    assert "tool_choice" not in sent[0]


@pytest.mark.parametrize(
    ("inner", "field"),
    [
        ({"type": "array", "items": {"type": "string", "enum": ["a"]}, "maxItems": 3}, "parameters"),
        (PERSON, "parametersJsonSchema"),
        ({"$ref": "#"}, "parametersJsonSchema"),
        ({"const": 1}, "parametersJsonSchema"),
        ({"type": ["string", "null"]}, "parametersJsonSchema"),
        ({"type": "integer", "enum": [1]}, "parametersJsonSchema"),
        ({"type": "array"}, "parametersJsonSchema"),
        ({"type": "object"}, "parametersJsonSchema"),
        (True, "parametersJsonSchema"),
    ],
)
async def test_gemini_gets_a_tools_schema_verbatim_in_the_field_that_takes_it(inner, field):
    schema = {"type": "object", "properties": {"x": inner}}
    provider, sent = answered(GeminiProvider, gemini_candidate())
    await provider.complete(HI, [Tool(name="t", description="d", parameters=schema)])
    assert sent[0]["tools"][0]["functionDeclarations"] == [{"name": "t", "description": "d", field: schema}]


async def test_gemini_extras_that_are_fields_of_the_request_go_at_its_root():
    root = {"safetySettings": [{"threshold": "OFF"}], "cached_content": "cachedContents/1"}
    provider, sent = answered(GeminiProvider, gemini_candidate())
    await provider.complete(HI, config=LIMIT | root | {"topK": 3, "generationConfig": {"candidateCount": 1}})
    assert sent[0].pop("contents")
    assert sent[0] == root | {"generationConfig": {"maxOutputTokens": 9, "topK": 3, "candidateCount": 1}}


async def test_openai_is_not_asked_for_strict_mode_on_a_described_reference():
    class Inner(BaseModel):
        model_config = ConfigDict(extra="forbid")

    class Bare(Inner):
        inner: Inner

    class Described(Inner):
        inner: Inner = Field(description="Within.")

    provider, sent = answered(OpenAIProvider, *[completion('{"inner": {}}')] * 2)
    for model in (Bare, Described):
        await provider.complete(HI, response_schema=model)
    assert [body["response_format"]["json_schema"]["strict"] for body in sent] == [True, False]


async def test_openai_can_be_given_the_limit_under_the_name_that_reasoning_models_take():
    provider, sent = answered(OpenAIProvider, completion(), max_tokens_field="max_completion_tokens")
    await provider.complete(HI, config=LIMIT)
    assert (sent[0]["max_completion_tokens"], "max_tokens" in sent[0]) == (9, False)


@all_three
@pytest.mark.parametrize("is_native", [True, False])
@pytest.mark.parametrize("preserve", [True, False])
async def test_a_schemas_properties_can_keep_their_order(provider_class, is_native, preserve):
    class Reasoned(BaseModel):
        reasoning: str
        answer: str

    capabilities = Capabilities(structured_output=is_native)
    provider, sent = answered(provider_class, (400, {}), capabilities=capabilities, preserve_key_order=preserve)
    with pytest.raises(ProviderInvalidRequest):
        await provider.complete(HI, config=LIMIT, response_schema=Reasoned)
    text = json.dumps(sent[0])
    assert (text.index("Reasoning") < text.index("Answer")) is preserve


@pytest.mark.parametrize(
    "places",
    [
        [{"index": 0, "id": "a"}, {"index": 0}, {"index": 0, "id": "b"}, {"index": 0}],
        [{"index": 0, "id": "a"}, {"index": 0, "id": "a"}, {"index": 0, "id": "b"}, {"index": 0, "id": "b"}],
        [{"id": "a"}, {}, {"id": "b"}, {"id": ""}],
        [{"index": 0, "id": "a"}, {"index": 0, "id": "fresh"}, {"index": 1}, {"index": 1, "id": "b"}],
    ],
    ids=["both at index 0", "ids repeated", "no index", "ids that change or come late"],
)
async def test_streamed_calls_are_told_apart_however_a_server_numbers_them(places):
    functions = [{"name": "weather", "arguments": '{"city": '}, {"arguments": '"Oslo"}'}] * 2
    functions[-1] = {"arguments": '"Rome"}'}
    chunks = [chunk(tool_calls=[{**place, "function": each}]) for place, each in zip(places, functions, strict=True)]
    response = await answered(OpenAIProvider, [*chunks, chunk("tool_calls")])[0].complete(HI, [WEATHER], stream=True)
    assert [(call.id, call.arguments["city"]) for call in response.message.tool_calls] == [("a", "Oslo"), ("b", "Rome")]


@pytest.mark.parametrize(
    "written", [{}, {"arguments": ""}, {"arguments": None}, {"arguments": "null"}, {"arguments": {}}]
)
async def test_a_call_without_arguments_has_empty_ones(written):
    call = {"id": "a", "function": {"name": "clock", **written}}
    use = {"type": "tool_use", "id": "a", "name": "clock"}
    replies = [
        (OpenAIProvider, completion(None, "tool_calls", [call])),
        (OpenAIProvider, [chunk("tool_calls", tool_calls=[call])]),
        (AnthropicProvider, anthropic_message(use, stop_reason="tool_use")),
        (GeminiProvider, gemini_candidate({"functionCall": {"name": "clock"}})),
    ]
    for provider_class, body in replies:
        response = await answered(provider_class, body)[0].complete(HI, [CLOCK], LIMIT, stream=isinstance(body, list))
        assert response.message.tool_calls[0].arguments == {}


async def test_content_as_typed_parts_gives_its_text():
    parts = [{"type": "thinking", "thinking": [{"text": "Hm"}]}, *({"type": "text", "text": t} for t in ("Hel", "lo"))]
    provider, _ = answered(OpenAIProvider, completion(parts), [chunk(content=parts[:2]), chunk("stop", content="lo")])
    assert [(await provider.complete(HI, stream=stream)).message.content for stream in (False, True)] == ["Hello"] * 2


async def test_a_character_split_within_streamed_arguments_is_one():
    halves = [{"name": "weather", "arguments": '{"city": "\ud83e'}, {"arguments": '\udd89"}'}]
    chunks = [chunk("tool_calls", tool_calls=[{"id": "a", "function": half}]) for half in halves]
    response = await answered(OpenAIProvider, chunks)[0].complete(HI, [WEATHER], stream=True)
    assert response.message.tool_calls[0].arguments == {"city": "🦉"}


async def test_a_call_of_a_tool_when_none_was_offered_is_invalid():
    with pytest.raises(ProviderInvalidResponse, match="names none of the call's tools"):
        await answered(OpenAIProvider, completion(None, "tool_calls", [function_call()]))[0].complete(HI)


@pytest.mark.parametrize("finish_reason", ["tool_calls", "stop"])
async def test_nothing_is_parsed_beside_tool_calls(finish_reason):
    provider, _ = answered(OpenAIProvider, completion('{"count": 1}', finish_reason, [function_call()]))
    assert (await provider.complete(HI, [WEATHER], response_schema=Counted)).parsed is None


@all_three
@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("marks", "category"),
    [
        ({"code": 429}, "provider_rate_limit"),
        ({"code": "429"}, "provider_rate_limit"),
        ({"type": "overloaded_error"}, "provider_unavailable"),
        ({}, "provider_invalid_response"),
    ],
)
async def test_an_error_that_comes_with_status_200_keeps_its_kind_and_its_words(
    provider_class, stream, marks, category
):
    failed = reply({"error": {"message": "Slow down", **marks}})
    async with talking(failed, provider_class=provider_class) as (provider, _):
        with pytest.raises(ProviderError, match=r"^Slow down$") as raised:
            await provider.complete(HI, config=LIMIT, stream=stream)
    assert raised.value.category == category


@pytest.mark.parametrize(
    ("provider_class", "error", "category"),
    [
        (GeminiProvider, "Function calling with a response mime type: 'application/json' is unsupported", "request"),
        (OpenAIProvider, "Invalid schema for function 'f': in 'image', 'oneOf' is not supported", "request"),
        (OpenAIProvider, {"code": "model_not_found"}, "model"),
    ],
)
async def test_a_400_is_not_taken_for_another_by_its_words(provider_class, error, category):
    with pytest.raises(ProviderError) as raised:
        await answered(provider_class, (400, [{"error": error}]))[0].complete(HI)
    assert raised.value.category == f"provider_invalid_{category}"


@pytest.mark.parametrize(
    ("provider_class", "base", "route"),
    [
        (OpenAIProvider, "/v1beta/openai/", "/v1beta/openai/chat/completions"),
        (OpenAIProvider, "/api/paas/v4", "/api/paas/v4/chat/completions"),
        (OpenAIProvider, "/v1?team=a", "/v1/chat/completions?team=a"),
        (OpenAIProvider, "?team=a%2Fb", "/v1/chat/completions?team=a%2Fb"),
        (OpenAIProvider, "/openai/deployments/d?api-version=1", "/openai/deployments/d/chat/completions?api-version=1"),
        (OpenAIProvider, "/inference/chat/completions", "/inference/chat/completions"),
        (OpenAIProvider, "/vllm", "/vllm/v1/chat/completions"),
        (AnthropicProvider, "/v1/gateway/anthropic", "/v1/gateway/anthropic/v1/messages"),
        (AnthropicProvider, "/v1/?team=a", "/v1/messages?team=a"),
        (GeminiProvider, "/v1beta?team=a", "/v1beta/models/m:generateContent?team=a"),
    ],
)
async def test_a_base_url_leads_where_the_vendors_sdk_would_go(provider_class, base, route):
    async with (
        serving(reply(PLAIN_REPLIES[provider_class])) as server,
        provider_class(model="m", base_url=server.url + base) as provider,
    ):
        await provider.complete(HI, config=LIMIT)
    assert (server.requests[0].method, server.requests[0].path) == ("POST", route)


async def test_a_query_in_the_base_url_joins_the_routes_own():
    async with (
        serving(event_stream(gemini_candidate())) as server,
        GeminiProvider(model="m", base_url=f"{server.url}?team=a") as provider,
    ):
        await provider.complete(HI, stream=True)
    assert server.requests[0].path.endswith(":streamGenerateContent?team=a&alt=sse")


@pytest.mark.parametrize("listed", ["models/m", "m:latest"])
async def test_a_model_that_is_listed_under_its_full_name_is_ready(listed):
    provider, sent = answered(OpenAIProvider, {"data": [{"id": listed}]})
    await provider.ready()
    assert len(sent) == 1


async def test_a_server_of_anthropics_wire_that_only_lists_its_models_is_ready():
    provider, sent = answered(AnthropicProvider, (404, {"error": "File Not Found"}), {"data": [{"id": "m"}]})
    await provider.ready()
    assert len(sent) == 2


async def test_text_goes_as_utf_8_and_a_lone_surrogate_as_its_escape():
    text = "Привет \\\ud800"
    async with talking(reply(completion())) as (provider, server):
        await provider.complete([{"role": "user", "content": text}])
    assert "Привет".encode() in server.requests[0].content
    assert server.requests[0].body["messages"][0]["content"] == text
