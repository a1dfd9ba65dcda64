"""Whatever a server sends, a call ends in a response or a provider error."""

import pytest

from conformkit.armature.llm import AnthropicProvider, GeminiProvider, OpenAIProvider, ProviderError
from tests.armature.llm.replies import (
    HI,
    WEATHER,
    answered,
    anthropic_block,
    anthropic_events,
    anthropic_message,
    chunk,
    completion,
    function_call,
    gemini_candidate,
)

STRANGERS = [None, True, -1, 1.5, "", "\ud800", [], [None], {}, {"type": []}]
USAGE = {"prompt_tokens": 1, "prompt_tokens_details": {"cached_tokens": 1}}
CITY = {"city": "Oslo"}
ANTHROPIC = anthropic_message(
    {"type": "thinking", "thinking": "Hm", "signature": "s"},
    {"type": "redacted_thinking", "data": "r"},
    {"type": "text", "text": "So"},
    {"type": "tool_use", "id": "t", "name": "weather", "input": CITY},
)
GEMINI = gemini_candidate(
    {"text": "Hm", "thought": True}, {"functionCall": {"name": "weather", "args": CITY}, "thoughtSignature": "s"}
)
EVENTS = anthropic_events(
    *anthropic_block(
        0, {"type": "text", "text": ""}, {"type": "text_delta", "text": "So"}, {"type": "citations_delta"}
    ),
    *anthropic_block(1, ANTHROPIC["content"][-1], {"type": "input_json_delta", "partial_json": ""}),
)
CHUNK = chunk("tool_calls", content="So", reasoning="Hm", tool_calls=[{"index": 0, **function_call()}])


def damaged(value):
    """Each copy of `value` in which one place is missing or holds something else."""
    yield from STRANGERS
    if isinstance(value, dict):
        for key, item in value.items():
            yield {name: other for name, other in value.items() if name != key}
            yield from (value | {key: each} for each in damaged(item))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from ([*value[:index], each, *value[index + 1 :]] for each in damaged(item))


@pytest.mark.parametrize(
    ("provider_class", "status", "sound"),
    [
        (OpenAIProvider, 200, completion("So", "tool_calls", [function_call()], usage=USAGE)),
        (OpenAIProvider, None, [CHUNK | {"usage": USAGE}]),
        (OpenAIProvider, 400, {"error": {"message": "No", "code": "no", "type": "no"}}),
        (AnthropicProvider, 200, ANTHROPIC),
        (GeminiProvider, 200, GEMINI),
        (AnthropicProvider, None, EVENTS),
        (GeminiProvider, None, [GEMINI]),
    ],
    ids=["OpenAI", "a stream", "an error", "Anthropic", "Gemini", "Anthropic's stream", "Gemini's stream"],
)
async def test_no_damage_escapes_the_error_categories(provider_class, status, sound):
    replies = [(status, body) if status else body for body in damaged(sound) if status or isinstance(body, list)]
    provider, _ = answered(provider_class, *replies)
    outcomes = set()
    for _ in replies:
        try:
            await provider.complete(HI, [WEATHER], {"max_tokens": 1}, stream=status is None)
            outcomes.add("returned")
        except ProviderError as error:
            outcomes.add(error.category)
    if status == 400:
        assert outcomes == {"provider_invalid_request"}
    else:
        assert {"returned", "provider_invalid_response"} <= outcomes
