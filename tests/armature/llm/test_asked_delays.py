"""A retry that is left to its defaults does as the server asks, within a call and as middleware."""

import asyncio
from contextlib import suppress

import httpx2
import pytest

from conformkit.armature.graph import END, GraphBuilder, NodeException
from conformkit.armature.llm import GeminiProvider, ProviderError
from conformkit.armature.pipeline import RetryConfig, RetryMiddleware
from tests.armature.llm.replies import HI, Empty

RETRY_INFO = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "20.5s"}


def graph_of(node, *middleware):
    builder = GraphBuilder(Empty).add_node("ask", node, middleware=middleware)
    return builder.add_edge("ask", END).set_entry("ask").compile()


@pytest.fixture(params=["within the call", "around the node", "around a graph"])
def waits(request, monkeypatch):
    """The waits between the attempts at a server that always fails in one way."""
    slept = []

    async def sleep(seconds):
        slept.append(seconds)

    async def run(status, headers, error=None, **settings):
        transport = httpx2.MockTransport(lambda _: httpx2.Response(status, headers=headers, json={"error": error}))
        provider = GeminiProvider(model="m", base_url="http://127.0.0.1", transport=transport)
        retry = RetryConfig(max_attempts=2, **settings)

        async def ask(state):
            await provider.complete(HI, retry=retry if request.param == "within the call" else None)

        node = graph_of(ask).invoke if request.param == "around a graph" else ask
        monkeypatch.setattr(asyncio, "sleep", sleep)
        with suppress(ProviderError, NodeException):
            await (
                ask(None)
                if request.param == "within the call"
                else graph_of(node, RetryMiddleware(retry)).invoke(Empty())
            )
        return [seconds for seconds in slept if seconds]

    return run


@pytest.mark.parametrize(
    ("status", "headers", "error", "asked"),
    [
        (429, {"Retry-After": "20"}, None, 20),
        (503, {"Retry-After": "20"}, None, 20),
        (429, {"Retry-After": "3", "retry-after-ms": "1500"}, None, 1.5),
        (429, {"Retry-After": "3", "retry-after-ms": "soon"}, None, 3),
        (429, {}, {"details": [{"@type": "QuotaFailure"}, RETRY_INFO]}, 20.5),
        (429, {"Retry-After": "86400"}, None, 60),
        (429, {"x-should-retry": "true"}, None, 0),
    ],
)
async def test_the_default_backoff_adds_its_jitter_to_the_asked_delay_up_to_a_cap(waits, status, headers, error, asked):
    [wait] = await waits(status, headers, error)
    assert asked < wait <= asked + 1


async def test_the_default_backoff_gives_up_when_told_to(waits):
    assert await waits(500, {"x-should-retry": "false"}) == []


async def test_another_backoff_decides_alone(waits):
    assert await waits(429, {"Retry-After": "20", "x-should-retry": "false"}, backoff=lambda _: 2) == [2]
