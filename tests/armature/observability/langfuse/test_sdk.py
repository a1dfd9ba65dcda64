"""Traces go through the real Langfuse SDK to a receiver on loopback, and read back whole."""

import asyncio
import base64
import json
import os
import random
import re
import sys
from collections import Counter
from contextlib import nullcontext
from types import SimpleNamespace
from uuid import UUID, uuid4

import pytest
from langfuse import Langfuse, MaskOtelSpansResult, OtelSpanPatch
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from opentelemetry.sdk.trace.sampling import ParentBasedTraceIdRatio, TraceIdRatioBased

from conformkit.armature.context import set_invocation_metadata
from conformkit.armature.llm import RuntimeConfig, ToolCallScope, with_tool_call
from conformkit.armature.observability.langfuse import (
    LangfuseCredentials,
    LangfuseObserver,
    LangfuseProviderIsolationUnavailable,
)
from conformkit.armature.observability.langfuse.sdk import LangfuseSDKAdapter
from conformkit.armature.prompts import with_active_prompt
from conformkit.armature.versions import follow
from tests.armature.observability.collector import receiving
from tests.armature.observability.langfuse.recording import ask, doing, observe, rendered
from tests.armature.observability.otel.tracing import Work, single
from tests.armature.retrieval.servers import Canned, cohere_reranker, indexed, openai_embedder, results
from tests.guides import run_guide

GENERATION = "openarmature.llm.complete"


@pytest.fixture
def collector(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("LANGFUSE_", "OTEL_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with receiving() as collector:
        yield collector


@pytest.fixture
def account(collector):
    """The SDK keeps one pipeline for each public key, so each test has a key of its own."""
    account = {"public_key": f"pk-{uuid4()}", "secret_key": "sk-test", "host": collector.url}
    yield account
    Langfuse(**account, tracer_provider=TracerProvider()).shutdown()


@pytest.fixture
def application():
    """The provider that an application shares between its libraries, and what its exporter receives."""
    provider, exporter = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    return SimpleNamespace(provider=provider, spans=exporter.get_finished_spans)


async def export(work, observer, collector, **options):
    """The spans that arrive, by name."""
    await observe(doing(work), observer, **options)
    observer.force_flush()
    return {span.name: span for span in collector.spans}


def fields(span, prefix="langfuse.observation."):
    pairs = ((pair.key, getattr(pair.value, pair.value.WhichOneof("value"))) for pair in span.attributes)
    return {key.removeprefix(prefix): value for key, value in pairs if key.startswith(prefix)}


async def test_a_trace_arrives_with_its_id_its_tree_and_its_own_fields(collector, account):
    async def work():
        set_invocation_metadata(userId="ada")
        await ask()

    observer = LangfuseObserver.from_credentials(**account)
    spans = await export(work, observer, collector, invocation_id="run-1", session_id="s-1", label="nightly")

    root, node, generation = spans["nightly"], spans["node"], spans[GENERATION]
    assert {span.trace_id.hex() for span in spans.values()} == {Langfuse.create_trace_id(seed="run-1")}
    assert (generation.parent_span_id, node.parent_span_id) == (node.span_id, root.span_id)
    assert json.loads(fields(root)["output"]) == {"final_node": "node", "status": "completed"}
    assert json.loads(fields(root, "langfuse.trace.")["metadata.invocation_id"]) == "run-1"
    assert json.loads(fields(node)["metadata.namespace"]) == ["node"]
    for span in spans.values():
        grouping = [fields(span, "")[key] for key in ("langfuse.trace.name", "session.id", "user.id")]
        assert grouping == ["nightly", "s-1", "ada"]

    path, headers = collector.requests[0]
    assert path == "/api/public/otel/v1/traces"
    assert base64.b64decode(headers["Authorization"].split()[1]).decode() == f"{account['public_key']}:sk-test"


async def test_a_generation_arrives_with_its_payloads_its_usage_and_its_prompt_link(collector, account):
    async def work():
        entity = SimpleNamespace(name="greet", version=3, is_fallback=False)
        with with_active_prompt(await rendered(observability_entities={"langfuse_prompt": entity})):
            await ask(config=RuntimeConfig(temperature=0.5))

    observer = LangfuseObserver.from_credentials(**account, disable_provider_payload=False)
    generation = fields((await export(work, observer, collector))[GENERATION])

    assert [generation[key] for key in ("type", "model.name", "output")] == ["generation", "m", "Hello"]
    assert json.loads(generation["input"]) == [{"role": "user", "content": "Hi"}]
    assert json.loads(generation["model.parameters"]) == {"temperature": 0.5}
    assert json.loads(generation["usage_details"]) == {"input": 20, "output": 5, "total": 25}
    assert (generation["prompt.name"], generation["prompt.version"]) == ("greet", 3)


async def test_each_other_kind_of_call_arrives_as_its_own_type(collector, account):
    async def work():
        await openai_embedder(transport=Canned(indexed([[1.0]], usage={"prompt_tokens": 4}))).embed(["a"])
        billed = results([(0, 0.5)], meta={"billed_units": {"search_units": 1}})
        await cohere_reranker(transport=Canned(billed)).rerank("q", ["a"])
        with with_tool_call("search"):
            raise TimeoutError("too slow")

    spans = await export(work, LangfuseObserver.from_credentials(**account), collector)

    embedding, retriever, tool = (
        fields(spans[f"openarmature.{name}"]) for name in ("embedding.complete", "rerank.complete", "tool.call")
    )
    assert (embedding["type"], json.loads(embedding["usage_details"])) == ("embedding", {"input": 4})
    assert (retriever["type"], retriever["model.name"]) == ("retriever", "bound")
    assert json.loads(retriever["usage_details"]) == {"searchUnits": 1}
    assert (tool["type"], tool["level"], tool["metadata.error_type"]) == ("tool", "ERROR", '"TimeoutError"')


async def test_a_call_lasts_as_long_as_it_ran_though_it_is_reported_afterwards(collector, account):
    async def work():
        with with_tool_call("search"):
            await asyncio.sleep(0.02)

    tool = (await export(work, LangfuseObserver.from_credentials(**account), collector))["openarmature.tool.call"]
    assert tool.end_time_unix_nano - tool.start_time_unix_nano >= 15_000_000


async def test_a_tool_that_outlives_its_invocation_arrives_in_its_trace(collector, account):
    deferred = []

    async def start():
        deferred.append(ToolCallScope("approve"))

    graph, observer = doing(start), LangfuseObserver.from_credentials(**account)
    await observe(graph, observer)
    deferred[0].complete()
    await graph.drain()
    observer.force_flush()
    assert collector.spans[-1].name == "openarmature.tool.call"
    assert collector.spans[-1].parent_span_id == collector.spans[0].span_id
    assert len({span.trace_id for span in collector.spans}) == 1


async def test_credentials_leave_the_global_provider_alone(collector, account):
    before = trace.get_tracer_provider()
    assert GENERATION in await export(ask, LangfuseObserver.from_credentials(**account), collector)
    assert trace.get_tracer_provider() is before


async def test_credentials_stay_isolated_when_the_application_already_uses_their_key(collector, account, application):
    Langfuse(**account, tracer_provider=application.provider)
    observer = LangfuseObserver.from_credentials(**account, disable_provider_payload=False)
    assert fields((await export(ask, observer, collector))[GENERATION])["output"] == "Hello"
    assert application.spans() == ()


async def test_a_second_pipeline_masks_as_the_applications_does(collector, account, application):
    def strip(*, params):
        patch = OtelSpanPatch(delete_attributes=("langfuse.observation.output",))
        return MaskOtelSpansResult(span_patches=dict.fromkeys(params.spans, patch))

    Langfuse(**account, tracer_provider=application.provider, mask_otel_spans=strip)
    observer = LangfuseObserver.from_credentials(**account, disable_provider_payload=False)
    assert fields((await export(ask, observer, collector))[GENERATION]).keys() & {"input", "output"} == {"input"}


def test_under_a_named_version_a_key_that_the_application_uses_refuses_payloads(account, application):
    Langfuse(**account, tracer_provider=application.provider)
    with follow("0.118.2"), pytest.raises(LangfuseProviderIsolationUnavailable):
        LangfuseObserver.from_credentials(**account, disable_provider_payload=False)


def test_a_key_whose_first_client_had_tracing_off_is_on_the_global_provider(account):
    Langfuse(**account, tracing_enabled=False)
    with follow("0.118.2"), pytest.raises(LangfuseProviderIsolationUnavailable):
        LangfuseObserver.from_credentials(**account, disable_provider_payload=False)


@pytest.mark.parametrize("named", [False, True])
async def test_observers_with_the_same_credentials_share_one_isolated_pipeline(collector, account, named):
    with follow("0.118.2") if named else nullcontext():
        first, second = (LangfuseObserver.from_credentials(**account, disable_provider_payload=False) for _ in "12")
    assert second.client.tracer_provider is first.client.tracer_provider
    assert fields((await export(ask, second, collector))[GENERATION])["output"] == "Hello"
    assert len(collector.spans) == 3


async def test_connect_keeps_to_the_provider_that_it_is_given(collector, account, application):
    LangfuseObserver.from_credentials(**account)
    client = LangfuseSDKAdapter.connect(LangfuseCredentials(**account), application.provider)
    assert GENERATION in await export(ask, LangfuseObserver(client), collector)
    assert GENERATION in [span.name for span in application.spans()]


def by_environment(account, rate, monkeypatch):
    monkeypatch.setenv("LANGFUSE_SAMPLE_RATE", str(rate))
    return LangfuseObserver.from_credentials(**account)


def by_client(account, rate, _):
    return LangfuseObserver(LangfuseSDKAdapter(Langfuse(**account, sample_rate=rate, tracer_provider=TracerProvider())))


def by_provider(account, rate, _, sampler=TraceIdRatioBased):
    return LangfuseObserver(LangfuseSDKAdapter(Langfuse(**account, tracer_provider=TracerProvider(sampler(rate)))))


def by_parent_based_provider(account, rate, _):
    return by_provider(account, rate, _, ParentBasedTraceIdRatio)


@pytest.mark.parametrize("rate", [0.25, 0.75])
@pytest.mark.parametrize("sampling", [by_environment, by_client, by_provider, by_parent_based_provider])
async def test_sampling_keeps_about_the_rate_of_whole_traces(collector, account, monkeypatch, sampling, rate):
    observer, graph, seeded = sampling(account, rate, monkeypatch), single("a"), random.Random(0)
    for _ in range(200):
        await observe(graph, observer, invocation_id=str(UUID(int=seeded.getrandbits(128), version=4)))
    observer.force_flush()
    spans_of = Counter(span.trace_id for span in collector.spans)
    assert len(spans_of) / 200 == pytest.approx(rate, abs=0.08)
    assert set(spans_of.values()) == {2}


def without_addresses(*, data, **_):
    return json.loads(re.sub(r"\w+@example\.com", "[address]", json.dumps(data)))


def masking(account, mask, **settings):
    sdk = Langfuse(**account, tracer_provider=TracerProvider(), mask=mask)
    return LangfuseObserver(LangfuseSDKAdapter(sdk), **settings)


async def test_a_mask_covers_the_traces_metadata_and_its_user(collector, account):
    async def work():
        set_invocation_metadata(userId="ada@example.com")

    observer = masking(account, without_addresses)
    root = (await export(work, observer, collector, label="root", metadata={"owner": "bob@example.com"}))["root"]
    assert (fields(root, "user.")["id"], fields(root, "langfuse.trace.")["metadata.owner"]) == (
        "[address]",
        '"[address]"',
    )
    assert "@example" not in str(collector.spans)


@pytest.mark.parametrize(
    "mask", [lambda *, data: "hidden", lambda *, data: data["no such key"]], ids=["text", "raises"]
)
async def test_a_mask_that_gives_no_mapping_leaves_no_metadata(collector, account, mask):
    spans = await export(ask, masking(account, mask), collector, metadata={"userId": "ada@example.com"})
    assert GENERATION in spans
    assert "@example" not in str(collector.spans)


async def test_a_mask_sees_an_oversize_payload_before_it_is_cut(collector, account):
    def by_key(*, data):
        return {**data, "password": "hidden"} if isinstance(data, dict) and "password" in data else data

    async def work():
        with with_tool_call("log in", {"password": "swordfish", "text": "x" * 300}):
            pass

    observer = masking(account, by_key, disable_provider_payload=False, payload_byte_cap=256)
    shown = fields((await export(work, observer, collector))["openarmature.tool.call"])["input"]
    assert shown.startswith('{"password":"hidden"')
    assert shown.endswith("bytes total]")


async def test_a_supplied_client_keeps_its_provider_and_its_mask(collector, account, application):
    def mask(*, data, **_):
        return "hidden" if data == "Hello" else data

    sdk = Langfuse(**account, tracer_provider=application.provider, mask=mask, environment="staging")
    spans = await export(ask, LangfuseObserver(LangfuseSDKAdapter(sdk), disable_provider_payload=False), collector)

    assert fields(spans[GENERATION])["output"] == "hidden"
    assert fields(spans[GENERATION], "langfuse.")["environment"] == "staging"
    assert GENERATION in [span.name for span in application.spans()]


@pytest.mark.parametrize(("name", "value"), [("LANGFUSE_TRACING_ENABLED", "false"), ("LANGFUSE_SAMPLE_RATE", "0")])
async def test_the_sdks_switches_in_the_environment_hold(collector, account, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    assert await export(ask, LangfuseObserver.from_credentials(**account), collector) == {}


def test_a_bare_sdk_client_is_refused_with_the_remedy(account, application):
    with pytest.raises(TypeError, match="LangfuseSDKAdapter"):
        LangfuseObserver(Langfuse(**account, tracer_provider=application.provider))


def test_an_empty_host_is_refused_before_any_client_is_built():
    with pytest.raises(ValueError, match="`host`"):
        LangfuseObserver.from_credentials(
            public_key="pk", secret_key="sk", host="", client_factory=lambda *_: pytest.fail("a client was built")
        )


def test_a_missing_extra_names_the_command_that_installs_it(account, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setitem(sys.modules, "langfuse", None)
        patched.delitem(sys.modules, LangfuseSDKAdapter.__module__)
        with pytest.raises(ModuleNotFoundError, match=r"pip install 'conformkit\[langfuse\]'"):
            LangfuseObserver.from_credentials(**account)


async def test_the_code_in_the_guide_runs(collector, account):
    await run_guide("docs/langfuse.md", graph=doing(ask), state=Work(), **account)
    assert "nightly report" in [span.name for span in collector.spans]
