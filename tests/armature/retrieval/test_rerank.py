import asyncio
import json

import httpx2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conformkit.armature.retrieval import (
    ProviderInvalidRequest,
    ProviderInvalidResponse,
    RerankProvider,
    RerankRuntimeConfig,
    RerankUsage,
    ScoredDocument,
)
from tests.armature.retrieval.servers import RERANKERS, Canned, cohere_reranker, jina_reranker, results, tei_reranker

HOSTED = {"model": "bound", "query": "q", "documents": ["a", "b"], "top_n": 1}


@pytest.mark.parametrize(
    ("vendor", "path", "body"),
    [
        ("tei", "/rerank", {"query": "q", "texts": ["a", "b"], "truncate": False, "return_text": True}),
        ("jina", "/v1/rerank", {**HOSTED, "return_documents": True, "truncation": False}),
        ("cohere", "/v2/rerank", HOSTED),
    ],
)
async def test_each_vendor_gets_its_own_request(vendor, path, body):
    make, _, reply = RERANKERS[vendor]
    server = Canned(reply([(1, 0.5)]))
    provider = make(transport=server)
    response = await provider.rerank("q", ["a", "b"], top_k=1, config=RerankRuntimeConfig(return_documents=True))
    assert isinstance(provider, RerankProvider)
    assert (server.requests[0].url.path, server.bodies) == (path, [body])
    assert response.results == [ScoredDocument(index=1, relevance_score=0.5, document=None)]
    assert (response.model, response.usage, response.raw) == ("bound", None, reply([(1, 0.5)]))


@pytest.mark.parametrize("vendor", RERANKERS)
@settings(max_examples=20)
@given(scores=st.permutations(range(9)), size=st.integers(1, 10), top_k=st.none() | st.integers(1, 10))
def test_chunking_never_changes_the_ranking(vendor, scores, size, top_k):
    make, field, reply = RERANKERS[vendor]

    def answer(request):
        body = json.loads(request.content)
        assert len(body[field]) <= size
        best = sorted(enumerate(map(int, body[field])), key=lambda pair: -pair[1])[: body.get("top_n")]
        return httpx2.Response(200, json=reply(sorted(best)))

    provider = make(transport=httpx2.MockTransport(answer), chunk_size=size)
    response = asyncio.run(provider.rerank("q", list(map(str, scores)), top_k=top_k))
    ranking = [(scores.index(score), score) for score in sorted(scores, reverse=True)]
    assert [(result.index, result.relevance_score) for result in response.results] == ranking[:top_k]


@pytest.mark.parametrize(
    ("echo", "text"),
    [("a", "a"), ("", ""), ({"text": "a"}, "a"), ({"text": 1}, None), ({"image": "x"}, None), (None, None)],
)
async def test_an_echo_gives_its_text_and_is_never_filled_in(echo, text):
    reply = {"results": [{"index": 0, "relevance_score": 1, "document": echo}]}
    response = await jina_reranker(transport=Canned(reply)).rerank("q", ["the input"])
    assert response.results[0].document == text


@pytest.mark.parametrize(
    ("billed", "usage"),
    [
        ({"search_units": 1, "input_tokens": "9"}, RerankUsage(search_units=1)),
        ({"search_units": -1, "input_tokens": 9}, RerankUsage(input_tokens=9)),
        ({"search_units": 1.5, "input_tokens": False}, None),
        ("nothing", None),
    ],
)
async def test_each_usage_figure_is_judged_on_its_own(billed, usage):
    server = Canned(results([(0, 1)], meta={"billed_units": billed}))
    assert (await cohere_reranker(transport=server).rerank("q", ["a"])).usage == usage


@pytest.mark.parametrize(
    ("reply", "complaint"),
    [
        (results([(3, 1)]), "document 3, but the request held 3"),
        (results([(-1, 1)]), "document -1"),
        (results([(0, 1), (0, 0)]), "twice"),
        (results([(0, 1), (1, 1), (2, 1)]), "at most 2"),
        (results([(True, 1)]), r"\$\.results\[0\]\.index"),
        (results([(0, float("nan"))]), "not a finite number"),
        ({"results": [{"index": 0, "relevance_score": 1, "document": ["a"]}]}, r"\$\.results\[0\]\.document"),
    ],
)
async def test_a_malformed_reply_is_refused_with_the_reason(reply, complaint):
    with pytest.raises(ProviderInvalidResponse, match=complaint):
        await cohere_reranker(transport=Canned(reply)).rerank("q", ["a", "b", "c"], top_k=2)


async def test_an_index_must_lie_within_its_own_chunk():
    server = Canned([{"index": 1, "score": 1}])
    with pytest.raises(ProviderInvalidResponse, match="document 1"):
        await tei_reranker(transport=server, chunk_size=1).rerank("q", ["a", "b"])


@pytest.mark.parametrize(
    ("query", "documents", "top_k", "extras", "complaint"),
    [
        ("", ["a"], None, {}, "query"),
        ("q", [], None, {}, "empty"),
        ("q", None, None, {}, "list of strings"),
        ("q", ["a"], 0, {}, "top_k"),
        ("q", ["a"], True, {}, "top_k"),
        ("q", ["a"], 1, {"top_n": 2}, "top_n"),
        ("q", ["a"], None, {"truncation": True}, "truncation"),
    ],
)
async def test_a_bad_call_is_refused_before_anything_is_sent(query, documents, top_k, extras, complaint):
    server = Canned()
    with pytest.raises(ProviderInvalidRequest, match=complaint):
        await jina_reranker(transport=server).rerank(
            query, documents, top_k=top_k, config=RerankRuntimeConfig(extras=extras)
        )
    assert server.requests == []
