"""The same conversation, sent by our mapping and by the vendor's own SDK, must reach the server alike."""

import json
import os

import pytest

from conformkit.armature.llm import AnthropicProvider, GeminiProvider, OpenAIProvider
from tests.armature.llm.replies import WEATHER, anthropic_message, completion, gemini_candidate
from tests.armature.loopback import reply, serving

KEY = "test-key-0123456789"
SYSTEM, QUESTION, RESULT, ARGUMENTS = "Be brief.", "Weather in Oslo?", "Snow", {"city": "Oslo"}
OPENING = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": QUESTION}]
TOOL_TURNS = [
    {"role": "assistant", "tool_calls": [{"id": "call_1", "name": "weather", "arguments": ARGUMENTS}]},
    {"role": "tool", "tool_call_id": "call_1", "content": RESULT},
]


async def ours(provider_class, url, with_tools):
    async with provider_class(model="m", base_url=url, api_key=KEY) as provider:
        await provider.complete(
            OPENING + TOOL_TURNS if with_tools else OPENING,
            [WEATHER] if with_tools else None,
            {"max_tokens": 64, "stop_sequences": ["END"]},
            tool_choice={"type": "tool", "name": "weather"} if with_tools else None,
        )


async def openai_sdk(url, with_tools):
    import openai

    function = {"name": "weather", "arguments": json.dumps(ARGUMENTS, separators=(",", ":"))}
    turns = [
        {
            "role": "assistant",
            "content": None,
            "tool_calls": [{"id": "call_1", "type": "function", "function": function}],
        },
        {"role": "tool", "tool_call_id": "call_1", "content": RESULT},
    ]
    tools = {
        "tools": [{"type": "function", "function": WEATHER.model_dump()}],
        "tool_choice": {"type": "function", "function": {"name": "weather"}},
    }
    async with openai.AsyncOpenAI(base_url=f"{url}/v1", api_key=KEY, max_retries=0) as client:
        await client.chat.completions.create(
            model="m",
            messages=OPENING + turns if with_tools else OPENING,
            max_tokens=64,
            stop=["END"],
            **(tools if with_tools else {}),
        )


async def anthropic_sdk(url, with_tools):
    import anthropic

    turns = [
        {"role": "assistant", "content": [{"type": "tool_use", "id": "call_1", "name": "weather", "input": ARGUMENTS}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "call_1", "content": RESULT}]},
    ]
    tools = {
        "tools": [{"name": "weather", "description": WEATHER.description, "input_schema": WEATHER.parameters}],
        "tool_choice": {"type": "tool", "name": "weather"},
    }
    async with anthropic.AsyncAnthropic(base_url=url, api_key=KEY, max_retries=0) as client:
        await client.messages.create(
            model="m",
            system=SYSTEM,
            messages=OPENING[1:] + turns if with_tools else OPENING[1:],
            max_tokens=64,
            stop_sequences=["END"],
            **(tools if with_tools else {}),
        )


async def google_sdk(url, with_tools):
    from google import genai
    from google.genai import types

    call = types.FunctionCall(id="call_1", name="weather", args=ARGUMENTS)
    result = types.FunctionResponse(id="call_1", name="weather", response={"result": RESULT})
    turns = [
        types.UserContent(QUESTION),
        types.ModelContent(types.Part(function_call=call)),
        types.UserContent(types.Part(function_response=result)),
    ]
    calling = types.FunctionCallingConfig(mode="ANY", allowed_function_names=["weather"])
    tools = {
        "tools": [types.Tool(function_declarations=[types.FunctionDeclaration(**WEATHER.model_dump())])],
        "tool_config": types.ToolConfig(function_calling_config=calling),
    }
    config = types.GenerateContentConfig(
        system_instruction=SYSTEM, max_output_tokens=64, stop_sequences=["END"], **(tools if with_tools else {})
    )
    async with genai.Client(vertexai=False, api_key=KEY, http_options={"base_url": url}).aio as client:
        await client.models.generate_content(model="m", contents=turns if with_tools else turns[:1], config=config)


@pytest.fixture(autouse=True)
def _without_the_developers_own_settings(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("OPENAI_", "ANTHROPIC_", "GOOGLE_", "GEMINI_"))]:
        monkeypatch.delenv(name)


@pytest.fixture(params=[False, True], ids=["basic", "tool calling"])
def sent_by(request):
    async def both(provider_class, sdk, answer):
        async with serving(reply(answer), reply(answer)) as server:
            await ours(provider_class, server.url, request.param)
            await sdk(server.url, request.param)
        mine, theirs = server.requests
        assert (mine.method, mine.headers["content-type"]) == (theirs.method, theirs.headers["content-type"])
        return mine, theirs

    return both


async def test_openai_requests_are_the_sdks(sent_by):
    mine, theirs = await sent_by(OpenAIProvider, openai_sdk, completion())
    assert (mine.path, mine.body) == (theirs.path, theirs.body)
    assert mine.headers["authorization"] == theirs.headers["authorization"] == f"Bearer {KEY}"


async def test_anthropic_requests_are_the_sdks_but_for_the_api_version(sent_by):
    mine, theirs = await sent_by(AnthropicProvider, anthropic_sdk, anthropic_message())
    assert (mine.path, mine.body) == (theirs.path, theirs.body)
    assert (mine.headers["x-api-key"], theirs.headers["authorization"]) == (KEY, f"Bearer {KEY}")
    assert mine.headers["anthropic-version"] == "2023-06-01" < theirs.headers["anthropic-version"]


async def test_gemini_requests_are_the_sdks_but_for_what_the_spec_fixes(sent_by):
    mine, theirs = await sent_by(GeminiProvider, google_sdk, gemini_candidate())
    assert (mine.path, theirs.path) == ("/v1beta/models/m:generateContent", "/v1/models/m:generateContent")
    assert mine.headers["x-goog-api-key"] == theirs.headers["x-goog-api-key"] == KEY
    body = json.loads(theirs.content.replace(b'"OBJECT"', b'"object"').replace(b'"STRING"', b'"string"'))
    assert body["systemInstruction"].pop("role") == "user"
    assert mine.body == body
