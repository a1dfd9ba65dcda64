import asyncio
import base64
import json
import struct

import httpx2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conformkit.armature.retrieval import (
    EmbeddingProvider,
    EmbeddingResponse,
    EmbeddingRuntimeConfig,
    ProviderError,
    ProviderInvalidRequest,
    ProviderInvalidResponse,
)
from tests.armature.retrieval.servers import (
    EMBEDDERS,
    Canned,
    cohere_embedder,
    indexed,
    jina_embedder,
    openai_embedder,
    tei_embedder,
)

QUERY = EmbeddingRuntimeConfig(input_type="query", dimensions=1)


@pytest.mark.parametrize(
    ("vendor", "path", "body"),
    [
        ("tei", "/embed", {"inputs": ["a"], "dimensions": 1}),
        ("openai", "/v1/embeddings", {"model": "bound", "input": ["a"], "dimensions": 1}),
        (
            "jina",
            "/v1/embeddings",
            {"model": "bound", "input": ["a"], "dimensions": 1, "task": "retrieval.query", "truncate": False},
        ),
        (
            "cohere",
            "/v2/embed",
            {
                "model": "bound",
                "texts": ["a"],
                "output_dimension": 1,
                "input_type": "search_query",
                "embedding_types": ["float"],
                "truncate": "NONE",
            },
        ),
    ],
)
async def test_each_vendor_gets_its_own_request(vendor, path, body):
    make, _, reply = EMBEDDERS[vendor]
    server = Canned(reply([[0.5]]))
    provider = make(transport=server, api_key="secret-key")
    response = await provider.embed(["a"], config=QUERY)
    assert isinstance(provider, EmbeddingProvider)
    assert (server.requests[0].url.path, server.bodies) == (path, [body])
    assert server.requests[0].headers["Authorization"] == "Bearer secret-key"
    assert response == EmbeddingResponse(vectors=[[0.5]], dimensions=1, model="bound", raw=reply([[0.5]]))
    assert "secret-key" not in repr(provider)


@pytest.mark.parametrize("vendor", EMBEDDERS)
@settings(max_examples=15)
@given(count=st.integers(1, 12), size=st.integers(1, 5))
def test_chunking_never_changes_the_vectors(vendor, count, size):
    make, field, reply = EMBEDDERS[vendor]
    sizes = []

    def answer(request):
        texts = json.loads(request.content)[field]
        sizes.append(len(texts))
        return httpx2.Response(200, json=reply([[float(text)] for text in texts]))

    provider = make(transport=httpx2.MockTransport(answer), chunk_size=size)
    response = asyncio.run(provider.embed([str(number) for number in range(count)]))
    assert response.vectors == [[number] for number in range(count)]
    assert sizes == [min(size, count - start) for start in range(0, count, size)]


@pytest.mark.parametrize(
    ("vendor", "sizes"), [("tei", [32, 1]), ("cohere", [96, 1]), ("openai", [2048, 1]), ("jina", [3000])]
)
async def test_the_default_cap_is_the_vendors(vendor, sizes):
    make, field, reply = EMBEDDERS[vendor]
    server = Canned(*(reply([[1.0]] * size) for size in sizes))
    await make(transport=server).embed(["a"] * sum(sizes))
    assert [len(body[field]) for body in server.bodies] == sizes


@pytest.mark.parametrize(("second", "total"), [(4, 7), (0, 3), ("4", None), (-4, None), (True, None), (None, None)])
async def test_usage_is_summed_only_when_every_chunk_reports_it(second, total):
    replies = [
        indexed([[1]], id="", usage={"prompt_tokens": 3}),
        indexed([[2]], id="b", usage={"prompt_tokens": second}),
    ]
    response = await openai_embedder(transport=Canned(*replies), chunk_size=1).embed(["a", "b"])
    assert (response.usage and response.usage.input_tokens) == total
    assert (response.response_id, response.raw) == (None, replies)


async def test_vectors_follow_their_index_and_may_be_base64():
    packed = base64.b64encode(struct.pack("<2f", 0.5, -2)).decode()
    reply = {"data": [{"index": 1, "embedding": packed}, {"index": 0, "embedding": [1, 2]}]}
    response = await openai_embedder(transport=Canned(reply)).embed(["a", "b"])
    assert (response.vectors, response.raw) == ([[1, 2], [0.5, -2]], reply)


@pytest.mark.parametrize(
    ("replies", "complaint"),
    [
        ([indexed([[1]])], "1 vectors for 2 inputs"),
        ([indexed([[1], [1]]), indexed([[1, 2]])], "vector 2 has 2 dimensions"),
        ([{"data": [{"index": 0, "embedding": [1]}] * 2}], "each once"),
        ([indexed([[1], [True]])], r"\$\.data\[1\]\.embedding\[0\]"),
        ([indexed([[1], None])], r"\$\.data\[1\]\.embedding"),
        ([indexed([[1], "AAAAPwAA"])], "whole float32"),
        ([indexed([[1], "AAAA Pw=="])], "not base64"),
        ([indexed([[1], "é"])], "not base64"),
        ([None], "Expected `object`"),
    ],
)
async def test_a_malformed_reply_is_refused_with_the_reason(replies, complaint):
    with pytest.raises(ProviderInvalidResponse, match=complaint):
        await openai_embedder(transport=Canned(*replies), chunk_size=2).embed(["a", "b", "c"])


@pytest.mark.parametrize(
    ("make", "texts", "config", "complaint"),
    [
        (tei_embedder, [], {}, "empty"),
        (tei_embedder, "abc", {}, "list of strings, not str"),
        (tei_embedder, ["a", None], {}, r"input\[1\]"),
        (tei_embedder, ["a"], {"dimensions": 0}, "positive"),
        (tei_embedder, ["a"], {"truncate": True}, "truncate"),
        (jina_embedder, ["a"], {"input_type": "clustering"}, "one of query, document"),
        (jina_embedder, ["a"], {"input_type": "query", "task": "text-matching"}, "task"),
        (cohere_embedder, ["a"], {"input_type": ""}, "one of"),
        (openai_embedder, ["a"], {"model": "other"}, "model"),
        (openai_embedder, ["a"], {"user": object()}, "JSON"),
    ],
)
async def test_a_bad_call_is_refused_before_anything_is_sent(make, texts, config, complaint):
    server = Canned()
    with pytest.raises(ProviderInvalidRequest, match=complaint):
        await make(transport=server).embed(texts, config=EmbeddingRuntimeConfig(**config))
    assert server.requests == []


@pytest.mark.parametrize(
    ("input_type", "body"),
    [("query", {"inputs": ["a"], "prompt_name": "q"}), ("document", {"inputs": ["d: a"]}), (None, {"inputs": ["a"]})],
)
async def test_tei_prefers_the_servers_prompt_to_a_prefix(input_type, body):
    server = Canned([[1.0]])
    provider = tei_embedder(
        transport=server, input_type_prompt_map={"query": "q"}, query_prefix="q: ", document_prefix="d: "
    )
    await provider.embed(["a"], config=EmbeddingRuntimeConfig(input_type=input_type))
    assert server.bodies == [body]


@pytest.mark.parametrize(
    ("status", "on_a_call", "on_ready"),
    [
        (400, "provider_invalid_request", "provider_invalid_request"),
        (401, "provider_authentication", "provider_authentication"),
        (404, "provider_invalid_model", "provider_invalid_model"),
        (413, "provider_invalid_request", "provider_invalid_request"),
        (429, "provider_rate_limit", "provider_rate_limit"),
        (503, "provider_unavailable", "provider_model_not_loaded"),
    ],
)
async def test_the_status_decides_the_category_and_only_ready_tells_a_loading_model(status, on_a_call, on_ready):
    provider = tei_embedder(transport=Canned(*[(status, {"error": "the model is loading"})] * 2))
    with pytest.raises(ProviderError) as called:
        await provider.embed(["a"])
    with pytest.raises(ProviderError) as probed:
        await provider.ready()
    assert (called.value.category, probed.value.category) == (on_a_call, on_ready)


def test_a_chunk_size_below_one_is_refused():
    with pytest.raises(ValueError, match="chunk_size"):
        tei_embedder(chunk_size=0)
