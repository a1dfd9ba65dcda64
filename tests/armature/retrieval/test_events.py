from contextlib import suppress

from conformkit.armature._calls import ProviderCallEvent
from conformkit.armature.graph import END, GraphBuilder, State
from conformkit.armature.retrieval import (
    EmbeddingEvent,
    EmbeddingFailedEvent,
    EmbeddingRuntimeConfig,
    ProviderError,
    RerankEvent,
    RerankFailedEvent,
    RerankRuntimeConfig,
)
from tests.armature.retrieval.servers import Canned, cohere_reranker, indexed, openai_embedder, results


async def events_of(work, **invocation):
    """The provider events of a node that does `work`."""
    seen = []

    async def node(state):
        with suppress(ProviderError):
            await work()
        return {}

    async def observer(event):
        seen.append(event)

    graph = GraphBuilder(State).add_node("work", node).add_edge("work", END).set_entry("work").compile()
    await graph.invoke(State(), observers=[observer], **invocation)
    await graph.drain()
    return [event for event in seen if isinstance(event, ProviderCallEvent)]


async def test_a_chunked_call_has_one_event_that_later_changes_do_not_reach():
    provider = openai_embedder(transport=Canned(indexed([[1]]), indexed([[2]])), chunk_size=1, query_prefix="q: ")

    async def work():
        texts = ["a", "b"]
        response = await provider.embed(texts, config=EmbeddingRuntimeConfig(input_type="query", user="u"))
        texts.clear()
        response.vectors[0].clear()

    [event] = await events_of(work)
    assert type(event) is EmbeddingEvent
    assert (event.input_strings, event.output_vectors, event.input_count) == (["a", "b"], [[1], [2]], 2)
    assert (event.request_params, event.request_extras) == ({"input_type": "query"}, {"user": "u"})
    assert (event.node_name, event.provider, event.model, event.response_model) == ("work", "openai", "bound", None)


async def test_a_refusal_before_sending_is_reported_too():
    [event] = await events_of(lambda: openai_embedder(transport=Canned()).embed([]))
    assert (type(event), event.error_category) == (EmbeddingFailedEvent, "provider_invalid_request")


async def test_a_failure_carries_the_servers_words_without_the_key():
    refusal = {"error": {"type": "bad_key", "message": "secret-key is revoked"}}
    provider = cohere_reranker(transport=Canned((401, refusal)), api_key="secret-key")
    [event] = await events_of(lambda: provider.rerank("q", ["a"], top_k=3))
    assert (type(event), event.top_k, event.document_count) == (RerankFailedEvent, 3, 1)
    assert (event.error_type, event.error_message) == ("bad_key", "[redacted] is revoked")


async def test_request_params_hold_a_default_only_when_the_caller_wrote_it():
    provider = cohere_reranker(transport=Canned(results([(0, 1)]), results([(0, 1)])))

    async def work():
        await provider.rerank("q", ["a"], config=RerankRuntimeConfig())
        await provider.rerank("q", ["a"], config=RerankRuntimeConfig(return_documents=False))

    first, second = await events_of(work)
    assert (type(first), first.request_params, second.request_params) == (RerankEvent, {}, {"return_documents": False})
    assert first.call_id != second.call_id


async def test_caller_metadata_is_opt_in_and_ready_is_not_a_call():
    async def work():
        for opted_in in (False, True):
            provider = openai_embedder(transport=Canned(*[indexed([[1]])] * 2), populate_caller_metadata=opted_in)
            await provider.ready()
            await provider.embed(["a"])

    events = await events_of(work, metadata={"tenant": "t"})
    assert [event.caller_invocation_metadata for event in events] == [None, {"tenant": "t"}]
