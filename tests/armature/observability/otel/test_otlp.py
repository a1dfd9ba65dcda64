"""Spans reach a collector over OTLP/HTTP, and read back whole."""

import logging

import pytest
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.proto.trace.v1.trace_pb2 import Status
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace.export import BatchSpanProcessor

from conformkit.armature.observability.otel import OTelObserver
from tests.armature.observability.collector import receiving
from tests.armature.observability.otel.tracing import LLM, ROOT, Work, ask, nest, single
from tests.guides import run_guide


@pytest.fixture
def collector(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with receiving() as collector:
        yield collector


def attributes(message):
    return {pair.key: pair.value for pair in message.attributes}


async def test_a_collector_receives_the_tree_with_its_links_and_typed_attributes(collector):
    async def node(state):
        await ask()
        return {}

    exporter = OTLPSpanExporter(endpoint=f"{collector.url}/v1/traces")
    observer = OTelObserver(
        BatchSpanProcessor(exporter),
        resource=Resource({"service.name": "orders"}),
        detached_subgraphs={"sub"},
        disable_provider_payload=False,
    )
    graph = nest("sub", single("ask", node))
    await graph.invoke(Work(), observers=[observer], correlation_id="request-1", metadata={"canary": True})
    await graph.drain()
    observer.shutdown()

    spans = collector.spans
    assert [span.name for span in spans] == [LLM, "ask", "sub", ROOT, "sub", ROOT]
    llm, asker, detached, detached_root, dispatcher, root = spans
    parents = [asker.span_id, detached.span_id, detached_root.span_id, b"", root.span_id, b""]
    assert [span.parent_span_id for span in spans] == parents
    assert [link.trace_id for link in dispatcher.links] == [llm.trace_id] != [root.trace_id]
    assert {span.status.code for span in spans} == {Status.STATUS_CODE_OK}
    assert {attributes(span)["openarmature.correlation_id"].string_value for span in spans} == {"request-1"}
    assert {attributes(span)["openarmature.user.canary"].bool_value for span in spans} == {True}
    assert attributes(llm)["gen_ai.usage.input_tokens"].int_value == 5
    assert attributes(llm)["openarmature.llm.input.messages"].string_value == '[{"content":"hi","role":"user"}]'
    namespace = attributes(asker)["openarmature.node.namespace"].array_value.values
    assert [name.string_value for name in namespace] == ["sub", "ask"]
    assert attributes(collector.batches[0].resource)["service.name"].string_value == "orders"


async def test_the_guide_runs(collector, monkeypatch):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url)
    monkeypatch.setattr(logging.getLogger(), "handlers", [])
    logs = LoggerProvider(shutdown_on_exit=False)
    await run_guide("docs/observability.md", graph=single("a"), state=Work(), logger_provider=logs)
    assert [attributes(span)["openarmature.user.tenantId"].string_value for span in collector.spans] == ["acme"] * 2
