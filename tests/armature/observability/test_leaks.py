"""A marker in each input, reply, secret and error reaches exactly the exports that the settings allow."""

import asyncio
import base64
import json
import logging
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal
from uuid import uuid4

import httpx2
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from langfuse import Langfuse
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import InMemoryLogRecordExporter, SimpleLogRecordProcessor
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from conformkit.armature import llm, retrieval
from conformkit.armature.errors import ArmatureError
from conformkit.armature.graph import GraphBuilder
from conformkit.armature.observability.langfuse import LangfuseObserver
from conformkit.armature.observability.langfuse.sdk import LangfuseSDKAdapter
from conformkit.armature.observability.otel import install_log_bridge
from conformkit.armature.pipeline import RetryConfig, deterministic_backoff
from tests.armature.observability.collector import receiving
from tests.armature.observability.otel.tracing import Traced, Work, finish

# The markers that no setting allows anywhere are `key`, `password`, `langfusekey`, `image` and `keptimage`.
REQUESTS = {"prompt", "extra", "text", "query", "document", "argument"}
REPLIES = {"reply", "result"}
CALL_ERRORS = {"refusal", "toolerror"}


def mark(name):
    """Built at run time, since a stack trace quotes source lines. It is also valid base64."""
    return f"Zq{name}qZ" * 4


def marks_in(exported):
    return set(re.findall(r"Zq([a-z]+)qZ", str(exported)))


def image(name):
    return llm.ImageBlock(source=llm.ImageSourceInline(base64_data=mark(name)), media_type="image/png")


def mask(*, data):
    """Masks an address only when it is whole, as real masks do."""
    return json.loads(re.sub(r"\w+@example\.com", "[address]", json.dumps(data)))


def address():
    return f"{mark('address')}{'x' * 200}@example.com"


class Private(Work):
    note: str = ""
    history: list[llm.UserMessage] = []


@dataclass(frozen=True)
class Run:
    """What happens in one invocation, and how both observers are set."""

    vendor: Literal["OpenAI", "Anthropic", "Gemini"] = "OpenAI"
    outcome: Literal["answers", "refuses", "breaks the schema"] = "answers"
    status: Literal[400, 401, 429, 500] = 400
    body: Literal["json", "text"] = "json"
    password_in_url: bool = False
    retried: bool = False
    node_fails: bool = False
    detached: bool = False
    span_payloads: bool = False
    genai: bool = False
    langfuse_payloads: bool = False
    langfuse_state: Literal["none", "raw", "hook"] = "none"
    masked: bool = False
    cap: Literal[256, 65_536] = 65_536


def server(run, answer):
    """Answers, or refuses and quotes the credentials and the whole request."""

    def handle(request):
        if run.outcome != "refuses":
            return httpx2.Response(200, json=answer)
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        sent = [*request.headers.values(), base64.b64decode(token).decode() if scheme == "Basic" else ""]
        credentials = " ".join(filter(marks_in, sent))
        words = f"{mark('refusal')} {credentials} {request.content.decode()}"
        if run.body == "text":
            return httpx2.Response(run.status, text=words)
        return httpx2.Response(run.status, json={"error": {"message": words}})

    url = f"http://user:{mark('password')}@127.0.0.1" if run.password_in_url else "http://127.0.0.1"
    return {"model": "m", "api_key": mark("key"), "base_url": url, "transport": httpx2.MockTransport(handle)}


async def complete(run):
    text = mark("reply")
    answer = {
        "OpenAI": {"choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": "stop"}]},
        "Anthropic": {"role": "assistant", "content": [{"type": "text", "text": text}], "stop_reason": "end_turn"},
        "Gemini": {"candidates": [{"content": {"role": "model", "parts": [{"text": text}]}, "finishReason": "STOP"}]},
    }[run.vendor]
    async with getattr(llm, f"{run.vendor}Provider")(**server(run, answer)) as provider:
        await provider.complete(
            [llm.UserMessage(content=[image("image"), llm.TextBlock(text=f"{mark('prompt')} {address()}")])],
            config=llm.RuntimeConfig(max_tokens=9, extras={"user": mark("extra")}),
            response_schema={"type": "object"} if run.outcome == "breaks the schema" else None,
            retry=RetryConfig(max_attempts=2, backoff=deterministic_backoff(0)) if run.retried else None,
        )


async def embed(run):
    answer = {"data": [{"index": 0, "embedding": [0.5]}]}
    async with retrieval.OpenAIEmbeddingProvider(**server(run, answer)) as provider:
        await provider.embed([mark("text")])


async def rerank(run):
    answer = {"results": [{"index": 0, "relevance_score": 0.5}]}
    async with retrieval.CohereRerankProvider(**server(run, answer)) as provider:
        await provider.rerank(mark("query"), [mark("document")])


def use_tools():
    with llm.with_tool_call("look", {"at": mark("argument"), "for": address()}) as scope:
        scope.set_result([mark("result"), image("keptimage")])
    with suppress(OSError), llm.with_tool_call("break"):
        raise OSError(f"{mark('toolerror')} {address()}")


def graph_of(run):
    async def node(state):
        use_tools()
        errors = await asyncio.gather(complete(run), embed(run), rerank(run), return_exceptions=True)
        assert [isinstance(error, ArmatureError) for error in errors] == [
            run.outcome != "answers",
            *[run.outcome == "refuses"] * 2,
        ]
        if run.node_fails:
            raise ExceptionGroup(mark("nodeerror"), [*filter(None, errors), ValueError()])
        return {}

    inner = finish(GraphBuilder(Private).add_node("node", node), "node")
    return finish(GraphBuilder(Private).add_subgraph_node("outer", inner), "outer")


@pytest.fixture(scope="module")
def langfuse():
    """Real SDK clients, without and with a mask, and the exporter that stands in for their server."""
    exporter = InMemorySpanExporter()
    with receiving() as collector:
        account = {"secret_key": mark("langfusekey"), "base_url": collector.url, "span_exporter": exporter}
        clients = {
            bool(each): Langfuse(public_key=f"pk-{uuid4()}", **account, tracer_provider=TracerProvider(), mask=each)
            for each in (None, mask)
        }
        yield clients, exporter
        for client in clients.values():
            client.shutdown()


@pytest.fixture(scope="module")
def logs():
    """Every record of every library, down to `DEBUG`."""
    exporter, provider, root = InMemoryLogRecordExporter(), LoggerProvider(shutdown_on_exit=False), logging.getLogger()
    provider.add_log_record_processor(SimpleLogRecordProcessor(exporter))
    bridge, level = install_log_bridge(provider), root.level
    root.setLevel(logging.DEBUG)
    yield exporter
    root.setLevel(level)
    root.removeHandler(bridge)


async def exports_of(run, langfuse, logs):
    """The markers in each kind of export."""
    (clients, sent), reader = langfuse, InMemoryMetricReader()
    sent.clear()
    logs.clear()
    both = {"payload_byte_cap": run.cap, "detached_subgraphs": ["outer"] * run.detached}
    traced = Traced(
        **both,
        disable_provider_payload=not run.span_payloads,
        disable_genai_semconv=not run.genai,
        enable_metrics=True,
        meter_provider=MeterProvider([reader], shutdown_on_exit=False),
    )
    observer = LangfuseObserver(
        LangfuseSDKAdapter(clients[run.masked]),
        **both,
        disable_provider_payload=not run.langfuse_payloads,
        disable_state_payload=run.langfuse_state != "raw",
        trace_input_from_state=(lambda state: state) if run.langfuse_state == "hook" else None,
    )
    graph = graph_of(run)
    state = Private(note=f"{mark('state')} {address()}", history=[llm.UserMessage(content=[image("keptimage")])])
    try:
        await graph.run(state, [traced.observer, observer], metadata={"userId": f"{mark('user')}@example.com"})
    except ArmatureError as error:
        if not isinstance(error.__cause__, ExceptionGroup):
            raise
    await graph.drain()
    observer.force_flush()
    return {
        "spans": marks_in([(span.name, dict(span.attributes), span.status.description) for span in traced.spans]),
        "exceptions": marks_in([dict(event.attributes) for span in traced.spans for event in span.events]),
        "logs": marks_in([each.to_json() for each in logs.get_finished_logs()]),
        "metrics": marks_in(reader.get_metrics_data().to_json()),
        "langfuse": marks_in([span.to_json() for span in sent.get_finished_spans()]),
    }


def allowed(run):
    """The most that each export may hold. An exception's text is always on its span (observability §5.5.4)."""
    payloads = REQUESTS | REPLIES | {"address"}
    langfuse = {"user"}
    if run.langfuse_payloads:
        langfuse |= payloads | CALL_ERRORS
    if run.langfuse_state != "none":
        langfuse |= {"state", "address"}
    quoted = {"answers": set(), "refuses": REQUESTS - {"argument"}, "breaks the schema": {"reply"}}[run.outcome]
    return {
        "spans": {"user"} | (payloads if run.span_payloads else set()),
        "exceptions": CALL_ERRORS | {"nodeerror", "address"} | quoted,
        "logs": {"user"},
        "metrics": set(),
        "langfuse": langfuse - ({"user", "address"} if run.masked else set()),
    }


@settings(max_examples=80)
@given(run=st.builds(Run, **dict.fromkeys(Run.__annotations__, ...)))
@example(run=Run(outcome="refuses", node_fails=True, password_in_url=True))
@example(run=Run(outcome="refuses", langfuse_payloads=True, langfuse_state="raw", masked=True, cap=256))
def test_no_marker_goes_where_the_settings_forbid(langfuse, logs, run):
    found, most = asyncio.run(exports_of(run, langfuse, logs)), allowed(run)
    assert {export: marks - most[export] for export, marks in found.items() if marks - most[export]} == {}


async def test_every_marker_but_the_secrets_is_found_where_it_is_allowed(langfuse, logs):
    everything = {"span_payloads": True, "langfuse_payloads": True, "langfuse_state": "raw", "node_fails": True}
    answered = await exports_of(Run(**everything), langfuse, logs)
    assert answered["spans"] == REQUESTS | REPLIES | {"user", "address"}
    assert answered["langfuse"] == answered["spans"] | {"state", "toolerror"}
    assert answered["logs"] == {"user"}
    refused = await exports_of(Run(outcome="refuses", **everything), langfuse, logs)
    assert refused["exceptions"] == allowed(Run(outcome="refuses"))["exceptions"]
    assert "refusal" in refused["langfuse"]
