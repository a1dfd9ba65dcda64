"""Our requests must fit the SDKs' types and schema transforms, and replies built from those types must be read."""

import json
from collections import Counter
from functools import partial
from typing import get_args

import anthropic
import httpx2
import jsonschema_rs
import openai
import pytest
from anthropic import types as claude
from google.genai import types as google
from openai.types import chat
from pydantic import TypeAdapter

from conformkit.armature import llm
from conformkit.armature.llm import AnthropicProvider, GeminiProvider, OpenAIProvider, Tool, ToolCall, Usage
from tests.armature.llm.replies import (
    HI,
    LIMIT,
    WEATHER,
    answered,
    anthropic_block,
    anthropic_events,
    anthropic_message,
    completion,
    gemini_candidate,
)
from tests.armature.llm.seeded_models import seeded_model
from tests.armature.loopback import event_stream, serving
from tests.guides import run_guide

IMAGE = {"type": "image", "source": {"type": "inline", "base64_data": "c2VjcmV0"}, "media_type": "image/png"}
CALL = ToolCall(id="call_1", name="weather", arguments={"city": "Oslo"})
CONVERSATION = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": [{"type": "text", "text": "Where is this?"}, IMAGE]},
    {"role": "assistant", "content": [{"type": "thinking", "text": "Hm", "signature": "c2ln"}], "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "call_1", "content": "Snow"},
]
CONFIG = LIMIT | {"stop_sequences": ["END"]}
USAGE = Usage(prompt_tokens=3, completion_tokens=2, total_tokens=5)


@pytest.fixture(scope="module")
def models():
    return [seeded_model(seed) for seed in range(100)]


async def bodies(provider_class, answer, models):
    """For each model, the body of a call that has it as its schema and as a tool's. The answer must parse."""
    provider, sent = answered(provider_class, *(answer(json.dumps(value)) for _, value in models))
    for model, value in models:
        tool = Tool(name="drawn", description="A tool.", parameters=model.model_json_schema())
        response = await provider.complete(CONVERSATION, [WEATHER, tool], CONFIG, model, "auto")
        assert response.parsed == model.model_validate(value)
    return sent


def assert_typed(params, sent):
    """Each body is of the SDK's `TypedDict`, and holds nothing that it does not declare."""
    schema = TypeAdapter(params).json_schema()
    for record in [schema, *schema["$defs"].values()]:
        if "properties" in record:
            record.setdefault("additionalProperties", False)
    validator = jsonschema_rs.validator_for(schema)
    for body in sent:
        validator.validate(body)
    assert not validator.is_valid(sent[0] | {"misspelt": 1})


def without_types_of_literals(schema):
    """Anthropic takes a `type` beside `enum` or `const`. Its SDK leaves it out."""
    return json.loads(
        json.dumps(schema),
        object_hook=lambda each: {k: v for k, v in each.items() if k != "type" or not each.keys() & {"enum", "const"}},
    )


async def test_anthropics_sdk_would_change_nothing_in_the_schemas_that_we_send(models):
    sent = await bodies(AnthropicProvider, lambda text: anthropic_message({"type": "text", "text": text}), models)
    assert_typed(claude.message_create_params.MessageCreateParamsNonStreaming, sent)
    native = [(body, value) for body, (_, value) in zip(sent, models, strict=True) if "output_config" in body]
    for body, value in native:
        schema = body["output_config"]["format"]["schema"]
        assert anthropic.transform_schema(schema) == without_types_of_literals(schema)
        jsonschema_rs.validate(schema, value)
    assert 70 < len(native) < len(sent)


async def test_openais_sdk_would_change_nothing_in_a_schema_that_we_call_strict(models):
    sent = await bodies(OpenAIProvider, completion, models)
    assert_typed(chat.completion_create_params.CompletionCreateParamsNonStreaming, sent)
    formats = [body["response_format"]["json_schema"] for body in sent]
    for given, (model, _) in zip(formats, models, strict=True):
        assert given["schema"] == model.model_json_schema()
        assert not given["strict"] or given["schema"] == openai.pydantic_function_tool(model)["function"]["parameters"]
    assert 10 < sum(given["strict"] for given in formats) < 50


async def test_googles_types_take_each_part_of_our_requests(models):
    fields = Counter()
    for body in await bodies(GeminiProvider, lambda text: gemini_candidate({"text": text}), models):
        for content in [body.pop("systemInstruction"), *body.pop("contents")]:
            google.Content.model_validate_json(json.dumps(content))
        google.GenerationConfig.model_validate(body.pop("generationConfig"))
        google.ToolConfig.model_validate(body.pop("toolConfig"))
        drawn = google.Tool.model_validate(*body.pop("tools")).function_declarations[1]
        assert body == {}
        # The type has this field for Vertex AI alone.
        assert "additional_properties" not in str(drawn.parameters and drawn.parameters.to_json_dict())
        fields.update(drawn.model_fields_set)
    assert fields["parameters"] > 0 < fields["parameters_json_schema"]


def written(record):
    """As a server writes it, with a null for each field that has no value."""
    return record.model_dump(mode="json", by_alias=True)


async def read(provider_class, reply):
    return await answered(provider_class, reply)[0].complete(HI, [WEATHER], LIMIT, stream=isinstance(reply, list))


async def test_a_reply_of_openais_types_is_read_whole_and_streamed():
    call = {"id": CALL.id, "type": "function", "function": {"name": CALL.name, "arguments": json.dumps(CALL.arguments)}}
    envelope = {"id": "r", "created": 1, "model": "m1", "usage": USAGE.model_dump(exclude_none=True)}
    choice = {"index": 0, "finish_reason": "tool_calls"}
    whole = choice | {"message": {"role": "assistant", "content": "So", "tool_calls": [call]}}
    piece = choice | {"delta": {"content": "So", "tool_calls": [call | {"index": 0}]}}
    for reply in (
        written(chat.ChatCompletion(**envelope, object="chat.completion", choices=[whole])),
        [written(chat.ChatCompletionChunk(**envelope, object="chat.completion.chunk", choices=[piece]))],
    ):
        response = await read(OpenAIProvider, reply)
        assert (response.message.content, response.message.tool_calls, response.usage) == ("So", [CALL], USAGE)
        assert (response.response_id, response.response_model) == ("r", "m1")


async def test_a_reply_of_googles_types_is_read_whole_and_streamed():
    call = google.FunctionCall(id=CALL.id, name=CALL.name, args=CALL.arguments)
    parts = [google.Part(text="So"), google.Part(executable_code={"code": "1"}), google.Part(function_call=call)]
    reply = google.GenerateContentResponse(
        candidates=[google.Candidate(content=google.ModelContent(parts), finish_reason="STOP")],
        usage_metadata={"prompt_token_count": 3, "candidates_token_count": 2, "total_token_count": 5},
    )
    for response in (await read(GeminiProvider, written(reply)), await read(GeminiProvider, [written(reply)])):
        assert (response.message.content, response.message.tool_calls, response.usage) == ("So", [CALL], USAGE)


async def test_an_anthropic_stream_adds_up_to_the_message_that_its_sdk_makes_of_it():
    thinking = [{"type": "thinking_delta", "thinking": "Hm"}, {"type": "signature_delta", "signature": "s"}]
    halves = [{"type": "input_json_delta", "partial_json": half} for half in ('{"ci', 'ty": "Oslo"}')]
    events = anthropic_events(
        *anthropic_block(0, {"type": "thinking", "thinking": "", "signature": ""}, *thinking),
        *anthropic_block(1, {"type": "text", "text": ""}, {"type": "text_delta", "text": "So"}),
        *anthropic_block(2, {"type": "tool_use", "id": CALL.id, "name": CALL.name, "input": {}}, *halves),
        stop_reason="tool_use",
    )
    events[0]["message"] |= {"type": "message", "role": "assistant", "model": "m"}
    events = [written(TypeAdapter(claude.RawMessageStreamEvent).validate_python(event)) for event in events]
    async with (
        serving(event_stream(*events)) as server,
        anthropic.AsyncAnthropic(base_url=server.url, api_key="test-key", max_retries=0) as client,
        client.messages.stream(model="m", max_tokens=9, messages=[{"role": "user", "content": "Hi"}]) as stream,
    ):
        theirs = await stream.get_final_message()
    atomic, streamed = await read(AnthropicProvider, written(theirs)), await read(AnthropicProvider, events)
    assert (streamed.message, streamed.usage) == (atomic.message, USAGE)
    assert streamed.message.tool_calls == [CALL]


async def test_no_reason_for_stopping_that_the_sdks_know_makes_a_call_raise():
    replies = [
        *(
            (AnthropicProvider, anthropic_message(stop_reason=r))
            for r in get_args(claude.StopReason)
            if r != "tool_use"
        ),
        *((GeminiProvider, gemini_candidate(finish_reason=reason.value)) for reason in google.FinishReason),
    ]
    reasons = {(await read(*reply)).finish_reason for reply in replies}
    assert reasons == {"stop", "length", "content_filter", "error"}


async def test_the_guides_examples_run_and_name_models_that_the_sdks_know(monkeypatch):
    answers = {
        "completions": completion(),
        "messages": anthropic_message({"type": "text", "text": '{"name": "Ann", "age": 31}'}),
        "gemini-4-hydrogen:generateContent": gemini_candidate(),
    }
    sent = {}

    def answer(request):
        sent[request.url.host] = json.loads(request.content)
        return httpx2.Response(200, json=answers[request.url.path.rpartition("/")[2]])

    for kind in (OpenAIProvider, AnthropicProvider, GeminiProvider):
        monkeypatch.setattr(llm, kind.__name__, partial(kind, transport=httpx2.MockTransport(answer)))
    keys = dict.fromkeys(["openai_key", "anthropic_key", "gemini_key"], "test-key")
    assert (await run_guide("docs/llm.md", **keys))["person"].age == 31
    assert_typed(chat.completion_create_params.CompletionCreateParamsNonStreaming, [sent["api.openai.com"]])
    assert_typed(claude.message_create_params.MessageCreateParamsNonStreaming, [sent["api.anthropic.com"]])
    assert sent["api.openai.com"]["model"] in get_args(openai.types.ChatModel)
    assert sent["api.anthropic.com"]["model"] in get_args(get_args(claude.Model)[0])
