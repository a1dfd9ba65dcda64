"""What any working model does, however small, when the provider speaks to its server correctly."""

import math
import os
from typing import Literal

import pytest
from pydantic import BaseModel, Field

from conformkit.armature.llm import (
    AnthropicProvider,
    LlmTokenEvent,
    ProviderAuthentication,
    StructuredOutputInvalid,
    Tool,
    ToolMessage,
    UserMessage,
)
from conformkit.armature.retrieval import EmbeddingRuntimeConfig
from tests.armature.llm.replies import events_of

ROOM = {"max_tokens": 2048 if "LIVE_URL" in os.environ else 96}  # A reasoning model thinks within this limit.
CAPITAL = [UserMessage(content="What is the capital of France? Answer in one sentence.")]
WEATHER = Tool(
    name="weather",
    description="The weather in a city.",
    parameters={
        "type": "object",
        "properties": {"city": {"type": "string"}},
        "required": ["city"],
        "additionalProperties": False,
    },
)
ANN = [UserMessage(content="Ann is 31 and lives in Oslo. Describe her as JSON.")]
CLOCK = Tool(name="clock", description="The time now.", parameters={"type": "object", "properties": {}})
both_modes = pytest.mark.parametrize("stream", [False, True], ids=["atomic", "streamed"])


class Home(BaseModel):
    city: Literal["Oslo", "Paris"]


class Person(BaseModel):
    name: str
    age: int = Field(ge=0)
    home: Home = Field(description="Where the person lives.")


async def test_the_model_is_ready(provider):
    await provider.ready()


async def test_a_completion(provider):
    response = await provider.complete(CAPITAL, config=ROOM)
    assert ("Paris" in response.message.text, response.finish_reason) == (True, "stop")
    assert response.usage.completion_tokens > 0


async def test_a_stream_gives_its_answer_in_tokens(provider):
    events, _ = await events_of(lambda: provider.complete(CAPITAL, config=ROOM, stream=True))
    tokens = [event.delta for event in events if isinstance(event, LlmTokenEvent) and event.delta_kind == "content"]
    assert "Paris" in "".join(tokens) == events[-1].output_content
    assert events[-1].usage.completion_tokens > 0


@both_modes
async def test_an_answer_that_runs_out_of_tokens(provider, stream):
    response = await provider.complete(CAPITAL, config={"max_tokens": 2}, stream=stream)
    assert response.finish_reason == "length"


@both_modes
async def test_a_tool_is_called_and_its_result_is_used(provider, stream):
    messages = [UserMessage(content="What is the weather in Oslo?")]
    asked = (await provider.complete(messages, [WEATHER], ROOM, tool_choice="required", stream=stream)).message
    assert (asked.tool_calls[0].name, asked.tool_calls[0].arguments) == ("weather", {"city": "Oslo"})
    messages += [asked, *(ToolMessage(tool_call_id=call.id, content="Heavy snow.") for call in asked.tool_calls)]
    answer = await provider.complete(messages, [WEATHER], ROOM, stream=stream)
    assert "snow" in answer.message.text.lower()


@both_modes
async def test_a_tool_without_parameters(provider, stream):
    messages = [UserMessage(content="What time is it?")]
    response = await provider.complete(messages, [CLOCK], ROOM, tool_choice="required", stream=stream)
    assert response.message.tool_calls[0].name == "clock"


@both_modes
async def test_structured_output(provider, stream):
    if isinstance(provider, AnthropicProvider) and "LIVE_URL" not in os.environ:
        pytest.skip("llama.cpp does not read `output_config`")
    response = await provider.complete(ANN, config=ROOM, response_schema=Person, stream=stream)
    assert response.parsed == Person(name="Ann", age=31, home=Home(city="Oslo"))


@pytest.mark.skipif("LIVE_URL" in os.environ, reason="needs a server that is known to ignore a schema")
async def test_a_server_that_ignores_the_schema_is_diagnosed(chat_server, caplog):
    async with AnthropicProvider(**chat_server, timeout=300) as provider:
        with pytest.raises(StructuredOutputInvalid):
            await provider.complete(CAPITAL, config=ROOM, response_schema=Person)
    assert "constrained it to a schema" in caplog.text


async def test_a_wrong_key(provider, chat_server):
    if not chat_server["api_key"]:
        pytest.skip("the server takes no key")
    async with type(provider)(**chat_server | {"api_key": "not-the-right-key"}) as stranger:
        with pytest.raises(ProviderAuthentication):
            await stranger.complete(CAPITAL, config=ROOM)


@pytest.mark.parametrize("encoding", ["float", "base64"])
async def test_embeddings_keep_their_order_across_chunks(embedder, encoding):
    texts = ["The cat sleeps on the sofa.", "Процентные ставки выросли.", "The kitten naps on the couch."]
    response = await embedder.embed(texts, config=EmbeddingRuntimeConfig(encoding_format=encoding))
    cat, rates, kitten = response.vectors
    assert math.dist(cat, kitten) < math.dist(cat, rates)
    assert len(response.raw) == 2
