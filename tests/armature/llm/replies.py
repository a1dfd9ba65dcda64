"""Replies as each vendor writes them, providers that get them, and what observers then hear."""

import json
from contextlib import asynccontextmanager, suppress

import httpx2

from conformkit.armature.graph import END, GraphBuilder, State
from conformkit.armature.llm import OpenAIProvider, ProviderError, Tool, UserMessage
from tests.armature.loopback import serving

HI = [UserMessage(content="Hi")]
LIMIT = {"max_tokens": 9}
WEATHER = Tool(
    name="weather",
    description="The weather in a city.",
    parameters={"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]},
)
PERSON = {
    "type": "object",
    "properties": {"name": {"type": "string"}, "age": {"type": "integer"}},
    "required": ["name", "age"],
    "additionalProperties": False,
}


def completion(content="Hello", finish_reason="stop", calls=None, **rest):
    message = {"role": "assistant", "content": content} | ({"tool_calls": calls} if calls else {})
    return {"id": "c1", "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}], **rest}


def function_call(name="weather", arguments='{"city": "Oslo"}', call_id="call_1"):
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}


def chunk(finish_reason=None, **delta):
    return {"id": "c1", "choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}


def anthropic_message(*content, stop_reason="end_turn"):
    usage = {"input_tokens": 3, "output_tokens": 2}
    entries = list(content) or [{"type": "text", "text": "Hello"}]
    return {"id": "m1", "type": "message", "content": entries, "stop_reason": stop_reason, "usage": usage}


def anthropic_events(*block_events, stop_reason="end_turn", **delta):
    message = {"id": "m1", "content": [], "usage": {"input_tokens": 3, "output_tokens": 1}}
    usage = {"input_tokens": None, "output_tokens": 2}
    return [
        {"type": "message_start", "message": message},
        *block_events,
        {"type": "message_delta", "delta": {"stop_reason": stop_reason, **delta}, "usage": usage},
        {"type": "message_stop"},
    ]


def anthropic_block(index, start, *deltas):
    return [
        {"type": "content_block_start", "index": index, "content_block": start},
        *({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas),
        {"type": "content_block_stop", "index": index},
    ]


def gemini_chunk(*parts):
    return {"candidates": [{"content": {"role": "model", "parts": list(parts)}}]}


def gemini_candidate(*parts, finish_reason="STOP"):
    content = {"role": "model", "parts": list(parts) or [{"text": "Hello"}]}
    return {"candidates": [{"content": content, "finishReason": finish_reason}]}


def answered(provider_class, *replies, **options):
    """A provider, and the list that its request bodies go to. A reply is a body, a list of chunks or (status, body)."""
    pending, sent = list(replies), []

    def answer(request):
        sent.append(json.loads(request.content or "null"))
        match pending.pop(0):
            case list(chunks):
                text = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks)
                return httpx2.Response(200, text=text, headers={"Content-Type": "text/event-stream"})
            case (status, body):
                return httpx2.Response(status, text=json.dumps(body))
            case body:
                return httpx2.Response(200, text=json.dumps(body))

    transport = httpx2.MockTransport(answer)
    return provider_class(model="m", base_url="http://127.0.0.1", transport=transport, **options), sent


@asynccontextmanager
async def talking(*scripts, provider_class=OpenAIProvider, **options):
    async with serving(*scripts) as server, provider_class(model="m", base_url=server.url, **options) as provider:
        yield provider, server


class Empty(State):
    pass


async def events_of(work, on_event=lambda event: None):
    """The events that are not the node's own, from a graph whose one node, `ask`, awaits `work()`."""
    events = []

    async def ask(state):
        with suppress(ProviderError):
            await work()
        return {}

    async def observe(event):
        events.append(event)
        on_event(event)

    graph = GraphBuilder(Empty).add_node("ask", ask).add_edge("ask", END).set_entry("ask").compile()
    await graph.invoke(Empty(), observers=[observe])
    await graph.drain()
    return [event for event in events if hasattr(event, "call_id")], graph
