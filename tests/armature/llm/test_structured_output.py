"""What a caller and an observer learn of an answer that does not fit its schema."""

import json
import re

import pytest
from pydantic import BaseModel, field_validator

from conformkit.armature.llm import (
    AnthropicProvider,
    Capabilities,
    GeminiProvider,
    LlmRetryConfig,
    OpenAIProvider,
    StructuredOutputInvalid,
)
from tests.armature.llm.replies import (
    HI,
    LIMIT,
    PERSON,
    WEATHER,
    answered,
    anthropic_message,
    completion,
    events_of,
    gemini_candidate,
)

ANN = '{"name": "Ann", "age": 3}'
NUMBER, TEXT, NULL = {"type": "number"}, {"type": "string"}, {"type": "null"}
SITE = {"type": "object", "properties": {"lat": NUMBER}, "required": ["lat", "name"]}
LEGACY = {"capabilities": Capabilities(structured_output=False)}


async def complaint_about(value, schema):
    provider, _ = answered(OpenAIProvider, completion(json.dumps(value)))
    with pytest.raises(StructuredOutputInvalid) as raised:
        await provider.complete(HI, response_schema=schema)
    return raised.value.error_message


@pytest.mark.parametrize(
    ("schema", "value", "places"),
    [
        (SITE, {"lat": "x"}, ["/lat", "/name"]),
        ({"items": SITE}, [{}, {"lat": 1, "name": 1}, 1], ["/0/lat", "/0/name", "/2"]),
        ({"anyOf": [{"$ref": "#/$defs/site"}, NULL]}, {"lat": "x", "name": 1}, ["/lat"]),
        ({"anyOf": [{"$ref": "#/$defs/site"}, NULL]}, "x", [""]),
        ({"oneOf": [SITE, {"type": "object", "required": ["id"]}, TEXT]}, {"lat": 1}, ["/id", "/name"]),
        ({"anyOf": [{"allOf": [TEXT]}, SITE]}, {"lat": 1}, ["", "/name"]),
        ({"anyOf": [{"anyOf": [SITE, NULL]}, TEXT]}, {"lat": 1}, ["/name"]),
        ({"allOf": [{"$ref": "#/$defs/site"}, {"required": ["id"]}]}, "x", [""]),
        ({"oneOf": [{}, {}, SITE]}, {}, [""]),
        ({"not": NUMBER}, 1, [""]),
        ({"contains": SITE}, [{}, {}], [""]),
        ({"if": SITE, "else": {"required": ["id"]}}, {}, ["/id"]),
        ({"additionalProperties": False}, {"a": 1, "b": 2}, ["/a", "/b"]),
        ({"unevaluatedProperties": False}, {"a": 1, "b": 2}, ["/a", "/b"]),
        ({"propertyNames": {"maxLength": 1}}, {"a": 1, "bb": 2}, ["/bb"]),
        ({"dependentRequired": {"a": ["b", "c"]}}, {"a": 1}, ["/b", "/c"]),
        ({"prefixItems": [{}], "items": False}, [1, 1, 1], ["/1", "/2"]),
        ({"prefixItems": [{}], "unevaluatedItems": TEXT}, [1, 1, "a", {"b": 2}], ["/1", "/3"]),
        ({"minItems": 3, "uniqueItems": True}, [1, 1], ["", ""]),
        (
            {"additionalProperties": TEXT},
            {"first name": 1, "a/b~": 2, "é%": 3, "007": 4, "7": 5, "": 6},
            ["/", "/%C3%A9%25", "/007", "/7", "/a~1b~0", "/first%20name"],
        ),
    ],
)
async def test_every_violation_is_reported_at_its_own_place(schema, value, places):
    whole = {"type": "object", "properties": {"x": schema}, "$defs": {"site": SITE}}
    assert sorted(re.findall(r"#/x(\S*): ", await complaint_about({"x": value}, whole))) == places


async def test_a_violation_names_its_constraint_and_the_types_that_would_do():
    schema = {"type": "object", "properties": {"a": {"anyOf": [SITE, NULL]}, "b": NUMBER}, "required": ["c"]}
    complaint = await complaint_about({"a": 1, "b": "x"}, schema)
    assert '#/a: 1 is not of type "object" or "null" (anyOf)' in complaint
    assert '#/b: "x" is not of type "number" (type)' in complaint
    assert "#/c: is missing (required)" in complaint
    assert '#: [] is not of type "object"' in await complaint_about([], schema)


async def test_a_schema_of_an_earlier_draft_is_read_as_that_draft():
    pair = {"items": [{}], "additionalItems": False}
    schema = {"$schema": "http://json-schema.org/draft-07/schema#", "type": "object", "properties": {"x": pair}}
    assert "#/x/1: is not allowed" in await complaint_about({"x": [1, 2]}, schema)


async def test_a_pydantic_validator_reports_in_the_same_form():
    class Named(BaseModel):
        name: str

        @field_validator("name")
        @classmethod
        def _refuse(cls, name):
            raise ValueError("is taken")

    assert "#/name: Value error, is taken" in await complaint_about({"name": "Ann"}, Named)


@pytest.mark.parametrize(
    ("provider_class", "options", "arguments", "path"),
    [
        (OpenAIProvider, {}, {}, "native"),
        (OpenAIProvider, {}, {"response_schema": {"type": "object"}}, "native_unenforced"),
        (OpenAIProvider, LEGACY, {}, "prompt_augmentation"),
        (OpenAIProvider, {}, {"response_schema": None}, None),
        (AnthropicProvider, {}, {}, "native"),
        (AnthropicProvider, LEGACY, {}, "tool_coercion"),
        (AnthropicProvider, LEGACY, {"tools": [WEATHER]}, "prompt_augmentation"),
        (GeminiProvider, {}, {}, "native"),
        (GeminiProvider, LEGACY, {}, "prompt_augmentation"),
        (OpenAIProvider, LEGACY, {"config": {"model": "another"}}, None),
    ],
)
async def test_events_give_the_path_and_the_messages_that_were_sent(provider_class, options, arguments, path):
    provider, _ = answered(provider_class, (400, {"error": {"message": "No"}}), **options)
    events, _ = await events_of(
        lambda: provider.complete(HI, **{"config": LIMIT, "response_schema": PERSON} | arguments)
    )
    roles = ["system", "user"] if path == "prompt_augmentation" else ["user"]
    assert [(e.structured_output_path, [m["role"] for m in e.input_messages]) for e in events] == [(path, roles)] * 2


def diagnostics(caplog):
    name = "openarmature.structured_output.schema_not_honored"
    return [vars(record) for record in caplog.records if vars(record).get("otel.event.name") == name]


def answering(provider_class, text):
    if provider_class is OpenAIProvider:
        return completion(text)
    if provider_class is GeminiProvider:
        return gemini_candidate({"text": text})
    return anthropic_message({"type": "text", "text": text})


@pytest.mark.parametrize(
    ("provider_class", "stop_field"),
    [(OpenAIProvider, "stop"), (AnthropicProvider, "stop_sequences"), (GeminiProvider, "stopSequences")],
)
async def test_prose_from_a_constrained_model_is_diagnosed_unless_a_stop_sequence_may_have_cut_it(
    provider_class, stop_field, caplog
):
    configs = [{}, {"stop_sequences": []}, {"extras": {stop_field: []}}]
    excused = [{"stop_sequences": ["}"]}, {"extras": {stop_field: ["}"]}}]
    counts = []
    for config in configs + excused:
        provider, _ = answered(provider_class, answering(provider_class, "Sure!"))
        with pytest.raises(StructuredOutputInvalid):
            await provider.complete(HI, config=LIMIT | config, response_schema=PERSON)
        counts.append(len(diagnostics(caplog)))
    assert counts == [1, 2, 3, 3, 3]


@pytest.mark.parametrize(
    ("reply", "schema", "options"),
    [
        (completion("{}"), PERSON, {}),
        (completion("{", "length"), PERSON, {}),
        ({"choices": [{"message": {"refusal": "No."}, "finish_reason": "stop"}]}, PERSON, {}),
        (completion("Sure!"), {"type": "object"}, {}),
        (completion("Sure!"), PERSON, LEGACY),
    ],
    ids=["an object", "cut short", "refused", "unenforced", "asked in words"],
)
async def test_a_failure_that_a_healthy_server_can_give_is_not_diagnosed(reply, schema, options, caplog):
    provider, _ = answered(OpenAIProvider, reply, **options)
    with pytest.raises(StructuredOutputInvalid):
        await provider.complete(HI, response_schema=schema)
    assert diagnostics(caplog) == []


async def test_each_attempt_is_diagnosed_even_when_a_reask_recovers(caplog):
    provider, _ = answered(OpenAIProvider, completion("Sure!"), completion("[]"), completion(ANN))
    retry = LlmRetryConfig(backoff=lambda _: 0, reask=lambda error: "Again")
    events, _ = await events_of(lambda: provider.complete(HI, response_schema=PERSON, retry=retry))
    names = [f"openarmature.llm.{name}" for name in ("provider", "model", "call_id", "attempt_index")]
    assert [[record[name] for name in ["levelname", *names]] for record in diagnostics(caplog)] == [
        ["WARNING", "openai", "m", events[-1].call_id, index] for index in (0, 1)
    ]
