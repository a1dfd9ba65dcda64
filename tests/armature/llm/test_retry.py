"""Call-level retry, where the public fixtures are silent."""

import asyncio

import pytest

from conformkit.armature.llm import (
    LlmRetryConfig,
    OpenAIProvider,
    ProviderUnavailable,
    RuntimeConfig,
    StructuredOutputInvalid,
)
from conformkit.armature.pipeline import RetryConfig
from tests.armature.llm.replies import HI, PERSON, answered, completion

DOWN = (503, {"error": {"message": "down"}})


async def test_the_middlewares_config_is_heard_for_each_retry_and_not_for_the_last_failure():
    heard = []

    async def on_retry(error, index):
        heard.append((error.category, index))

    provider, sent = answered(OpenAIProvider, DOWN, DOWN, DOWN)
    with pytest.raises(ProviderUnavailable):
        await provider.complete(HI, retry=RetryConfig(max_attempts=3, backoff=lambda _: 0, on_retry=on_retry))
    assert (len(sent), heard) == (3, [("provider_unavailable", 0), ("provider_unavailable", 1)])


async def test_a_classifier_decides_what_is_retried():
    provider, sent = answered(OpenAIProvider, DOWN)
    with pytest.raises(ProviderUnavailable):
        await provider.complete(HI, retry=RetryConfig(classifier=lambda error, state: False))
    assert len(sent) == 1


async def test_each_override_lies_over_the_base_and_the_last_carries_forward():
    provider, sent = answered(OpenAIProvider, DOWN, DOWN, DOWN, completion())
    overrides = [RuntimeConfig(seed=1, extras={"a": 2}), RuntimeConfig(top_p=0.5, extras={"a": None})]
    retry = LlmRetryConfig(max_attempts=4, backoff=lambda _: 0, per_attempt_override=overrides)
    await provider.complete(HI, config=RuntimeConfig(seed=0, extras={"a": 1}), retry=retry)
    sampled = [(body["seed"], body.get("top_p"), body["a"]) for body in sent]
    assert sampled == [(0, None, 1), (1, None, 2), (0, 0.5, 1), (0, 0.5, 1)]


async def test_an_empty_answer_is_not_asked_again():
    provider, sent = answered(OpenAIProvider, completion("", "length"))
    with pytest.raises(StructuredOutputInvalid):
        await provider.complete(HI, response_schema=PERSON, retry=LlmRetryConfig(reask=pytest.fail))
    assert len(sent) == 1


async def test_cancellation_ends_the_backoff():
    waiting = asyncio.Event()
    provider, sent = answered(OpenAIProvider, DOWN)
    call = asyncio.create_task(provider.complete(HI, retry=RetryConfig(backoff=lambda _: waiting.set() or 3600)))
    await waiting.wait()
    call.cancel()
    with pytest.raises(asyncio.CancelledError):
        await call
    assert len(sent) == 1
