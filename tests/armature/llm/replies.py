"""Replies as each vendor writes them, and providers that are answered without a socket."""

import json

import httpx2

from conformkit.armature.llm import Tool, UserMessage

HI = [UserMessage(content="Hi")]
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
