"""What the retrieval providers make of real connections. `serving` fails any test that leaves one open."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from conformkit.armature.retrieval import ProviderError, ProviderRateLimit, ProviderUnavailable
from tests.armature.loopback import DROP, STALL, reply, serving
from tests.armature.retrieval.servers import indexed, jina_reranker, openai_embedder, tei_embedder

ECHO = "a\u2028b é 🦉"
RANKED = reply({"results": [{"index": 0, "relevance_score": 0.5, "document": ECHO}]})


@asynccontextmanager
async def talking(make, *scripts, **options):
    async with serving(*scripts) as server, make(base_url=server.url, **options) as provider:
        yield provider, server


async def test_a_reply_split_at_any_byte_is_read_whole_over_one_connection():
    splits = [[RANKED[:cut], RANKED[cut:]] for cut in range(1, len(RANKED))]
    async with talking(jina_reranker, *splits) as (provider, server):
        echoes = {(await provider.rerank("q", ["a"])).results[0].document for _ in splits}
    assert (echoes, len(server.connections)) == ({ECHO}, 1)


@pytest.mark.parametrize(
    ("script", "category"),
    [
        ([DROP], "provider_unavailable"),
        ([reply([[2.0]])[:-3], DROP], "provider_unavailable"),
        (reply(b"<html>Bad Gateway</html>", 502, Content_Type="text/html"), "provider_unavailable"),
        (reply(b"OK"), "provider_invalid_response"),
        (reply(b"\xff\xfe\xfd"), "provider_invalid_response"),
    ],
    ids=["dropped at once", "dropped in the body", "an HTML 502", "a 200 that is not JSON", "a 200 that is not text"],
)
async def test_a_chunk_that_fails_fails_the_whole_call_and_ends_it(script, category):
    async with talking(tei_embedder, reply([[1.0]]), script, chunk_size=1) as (provider, server):
        with pytest.raises(ProviderError) as raised:
            await provider.embed(["a", "b", "c"])
    assert (raised.value.category, len(server.requests)) == (category, 2)


async def test_a_stall_times_out_and_gives_up_its_connection():
    async with talking(jina_reranker, [RANKED[:-5], STALL], timeout=0.1) as (provider, server):
        with pytest.raises(ProviderUnavailable, match=r"within 0\.1 seconds"):
            await provider.rerank("q", ["a"])
        await server.all_closed()


async def test_cancelling_a_call_gives_up_its_connection_and_its_other_chunks():
    async with talking(tei_embedder, [STALL], chunk_size=1) as (provider, server):
        call = asyncio.create_task(provider.embed(["a", "b"]))
        await server.asked.wait()
        call.cancel()
        with pytest.raises(asyncio.CancelledError):
            await call
        await server.all_closed()
    assert len(server.requests) == 1


@pytest.mark.parametrize(("header", "delay"), [("0.5", 0.5), ("-100", None), ("nan", None)])
async def test_a_rate_limit_is_not_retried_and_keeps_only_a_sound_delay(header, delay):
    async with talking(jina_reranker, reply({"detail": "slow down"}, 429, Retry_After=header)) as (provider, server):
        with pytest.raises(ProviderRateLimit, match="slow down") as raised:
            await provider.rerank("q", ["a"])
    assert (raised.value.retry_after, len(server.requests)) == (delay, 1)


@pytest.mark.parametrize("suffix", ["", "/", "/v1", "/v1/"])
async def test_an_openai_base_url_may_end_in_its_version(suffix):
    async with serving(reply(indexed([[1]]))) as server, openai_embedder(base_url=server.url + suffix) as provider:
        await provider.embed(["a"])
    assert server.requests[0].path == "/v1/embeddings"
