"""The keys that each mapping manages, and what real servers need or answer beyond the spec's tables."""

import pytest

from conformkit.armature.retrieval import (
    EmbeddingRuntimeConfig,
    ProviderError,
    ProviderInvalidRequest,
    RerankRuntimeConfig,
)
from tests.armature.retrieval.servers import EMBEDDERS, RERANKERS, URL, Canned, tei_embedder


async def embedding_request(vendor, config=None, **options):
    make, _, answer = EMBEDDERS[vendor]
    server = Canned(answer([[1.0]]))
    await make(transport=server, **options).embed(["a"], config=EmbeddingRuntimeConfig(**config or {}))
    return server


@pytest.mark.parametrize(
    ("vendor", "declared", "key", "value"),
    [
        ("tei", {"input_type": "query"}, "prompt_name", "asking"),
        ("tei", {"dimensions": 1}, "dimensions", 1),
        ("jina", {"input_type": "query"}, "task", "retrieval.query"),
        ("jina", {"dimensions": 1}, "dimensions", 1),
        ("openai", {"dimensions": 1}, "dimensions", 1),
        ("cohere", {"dimensions": 1}, "output_dimension", 1),
    ],
)
async def test_an_embedding_key_is_managed_only_while_the_mapping_sends_it(vendor, declared, key, value):
    options = {"input_type_prompt_map": {"query": "asking"}} if vendor == "tei" else {}
    assert (await embedding_request(vendor, {**declared, "extras": {key: value}}, **options)).bodies[0][key] == value
    assert (await embedding_request(vendor, {"extras": {key: "other"}}, **options)).bodies[0][key] == "other"
    with pytest.raises(ProviderInvalidRequest, match=key):
        await embedding_request(vendor, {**declared, "extras": {key: "other"}}, **options)


@pytest.mark.parametrize(
    ("vendor", "key"),
    [
        ("tei", "return_text"),
        ("jina", "return_documents"),
        ("jina", "top_n"),
        ("jina", "truncation"),
        ("cohere", "top_n"),
    ],
)
async def test_an_extra_cannot_overrule_a_managed_rerank_key(vendor, key):
    reranker = RERANKERS[vendor][0](transport=Canned())
    with pytest.raises(ProviderInvalidRequest, match=key):
        await reranker.rerank("q", ["a"], top_k=1, config=RerankRuntimeConfig(extras={key: 2}))


@pytest.mark.parametrize(("refuse", "flag"), [(False, {}), (True, {"truncate": False})])
async def test_tei_can_be_told_not_to_truncate(refuse, flag):
    assert (await embedding_request("tei", refuse_truncation=refuse)).bodies == [{"inputs": ["a"], **flag}]


@pytest.mark.parametrize(
    ("vendor", "base", "route"),
    [
        ("jina", "/v1", "/v1/embeddings"),
        ("jina", "/v1/embeddings", "/v1/embeddings"),
        ("openai", "/api/paas/v4/", "/api/paas/v4/embeddings"),
        ("cohere", "/v2", "/v2/embed"),
        ("tei", "/models/a?team=a", "/models/a/embed?team=a"),
    ],
)
async def test_a_base_url_may_hold_a_version_or_a_query(vendor, base, route):
    assert (await embedding_request(vendor, base_url=URL + base)).requests[0].url == URL + route


@pytest.mark.parametrize(
    ("status", "body", "category"),
    [
        (424, {"error": "Said so", "error_type": "Backend"}, "provider_unavailable"),
        (400, {"detail": {"message": "Said so", "code": "INPUT_MODEL_NOT_FOUND"}}, "provider_invalid_model"),
        (400, {"detail": "Said so", "code": "INPUT_MODEL_NOT_FOUND"}, "provider_invalid_model"),
        (498, {"message": "Said so"}, "provider_authentication"),
        (200, {"error": {"message": "Said so", "code": 429}}, "provider_rate_limit"),
    ],
)
async def test_a_vendors_own_way_to_fail_gets_its_category(status, body, category):
    with pytest.raises(ProviderError, match=r"^Said so$") as raised:
        await tei_embedder(transport=Canned((status, body))).embed(["a"])
    assert raised.value.category == category
