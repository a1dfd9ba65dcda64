"""The spans and measurements of provider and tool calls."""

import asyncio
import gc
import weakref
from contextlib import suppress

import httpx2
import pytest
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader
from opentelemetry.trace import StatusCode, get_current_span

from conformkit.armature.graph import NodeException
from conformkit.armature.llm import OpenAIProvider, RuntimeConfig, ToolCallScope, UserMessage, with_tool_call
from conformkit.armature.pipeline import RetryConfig, deterministic_backoff
from conformkit.armature.versions import follow
from tests.armature.observability.otel.tracing import CLOSED_SCHEMA, LLM, Traced, ask, fan_out, single

TOOL = "openarmature.tool.call"


def asking(*statuses, **options):
    async def node(state):
        await ask(*statuses, **options)
        return {}

    return single("a", node)


async def test_each_attempt_is_a_span_within_its_node():
    traced = Traced()
    await traced.run(asking(503, retry=RetryConfig(backoff=deterministic_backoff(0))))
    first, second = traced.named(LLM)
    assert (first.status.description, second.status.status_code) == ("provider_unavailable", StatusCode.OK)
    assert first.parent == second.parent == traced.one("a").context
    assert first.start_time < first.end_time < second.end_time <= traced.one("a").end_time


async def test_an_attempt_that_is_cancelled_has_a_span_without_a_status():
    async def never_answer(request):
        await asyncio.Event().wait()

    async def node(state):
        provider = OpenAIProvider(base_url="http://127.0.0.1", model="m", transport=httpx2.MockTransport(never_answer))
        with suppress(TimeoutError):
            await asyncio.wait_for(provider.complete([UserMessage(content="Hi")]), 0.01)
        return {}

    traced = Traced()
    await traced.run(single("a", node))
    span = traced.one(LLM)
    assert (span.status.status_code, span.attributes["openarmature.outcome"]) == (StatusCode.UNSET, "cancelled")
    assert (span.parent, span.attributes["openarmature.llm.attempt_index"]) == (traced.one("a").context, 0)


@pytest.mark.parametrize(
    ("options", "path"),
    [
        ({"response_schema": CLOSED_SCHEMA}, "native"),
        ({"response_schema": {"type": "object"}}, "native_unenforced"),
        ({"response_schema": {"type": "array"}}, None),
        ({}, None),
    ],
    ids=["strict", "not strict", "never sent", "no schema"],
)
async def test_the_structured_output_path_is_shown_only_for_a_schema_that_was_sent(options, path):
    traced = Traced(disable_genai_semconv=True)
    with suppress(NodeException):
        await traced.run(asking(**options))
    assert traced.one(LLM).attributes.get("openarmature.llm.structured_output.path") == path


async def test_a_whole_number_temperature_is_still_a_double():
    traced = Traced()
    await traced.run(asking(config=RuntimeConfig(temperature=1, max_tokens=8)))
    attributes = traced.one(LLM).attributes
    assert [type(attributes[f"gen_ai.request.{name}"]) for name in ("temperature", "max_tokens")] == [float, int]


async def test_metrics_count_every_attempt_even_without_spans():
    reader = InMemoryMetricReader()
    traced = Traced(disable_llm_spans=True, enable_metrics=True, meter_provider=MeterProvider([reader]))
    await traced.run(asking(503, 503, retry=RetryConfig(backoff=deterministic_backoff(0))))
    (scope,) = reader.get_metrics_data().resource_metrics[0].scope_metrics
    points = {metric.unit: metric.data.data_points for metric in scope.metrics}
    assert {p.attributes.get("error.type"): p.count for p in points["s"]} == {"provider_unavailable": 2, None: 1}
    assert {p.attributes["openarmature.gen_ai.token.type"]: p.sum for p in points["{token}"]} == {
        "input": 5,
        "output": 1,
    }
    assert points["s"][0].explicit_bounds[-3:] == (20.48, 40.96, 81.92)
    assert traced.named(LLM) == []


async def test_a_failed_tool_has_an_error_type_and_a_capped_payload():
    async def node(state):
        with suppress(KeyError), with_tool_call("lookup", {"key": "é" * 500}):
            raise KeyError("missing")
        return {}

    traced = Traced(disable_provider_payload=False, payload_byte_cap=256)
    await traced.run(single("a", node))
    span = traced.one(TOOL)
    assert span.status.status_code is StatusCode.ERROR
    assert span.attributes["error.type"] == span.events[0].attributes["exception.type"] == "KeyError"
    assert span.attributes[f"{TOOL}.arguments"].endswith("é…[truncated, 1010 bytes total]")
    assert not {f"{TOOL}.result", "openarmature.error.category"} & span.attributes.keys()


async def defer_a_tool(traced):
    scopes = []

    async def node(state):
        scopes.append(ToolCallScope("export"))
        return {}

    graph = single("a", node)
    await traced.run(graph, correlation_id="request-1")
    scopes[0].complete()
    await graph.drain()
    return traced.one(TOOL)


async def test_a_tool_that_outlives_its_invocation_stays_beneath_its_node():
    traced = Traced()
    assert traced.path(await defer_a_tool(traced)) == f"/a/{TOOL}"


async def test_before_proposal_0124_it_begins_a_trace_and_keeps_the_correlation_id():
    with follow("0.117.0"):
        traced = Traced()
    tool = await defer_a_tool(traced)
    assert (tool.parent, tool.attributes["openarmature.correlation_id"]) == (None, "request-1")


async def test_an_ended_span_is_not_kept_once_no_call_can_need_it():
    spans = []

    async def node(state):
        spans.append(weakref.ref(get_current_span()))
        return {}

    traced = Traced()
    await traced.run(single("a", node))
    gc.collect()
    assert spans[0]() is None


@pytest.mark.parametrize("delivered", [False, True], ids=["queued", "delivered"])
@pytest.mark.parametrize("before", [False, True], ids=["after", "before"])
@pytest.mark.parametrize("around", ["instance", "node"])
async def test_a_call_from_middleware_belongs_to_its_instance_however_far_delivery_is(around, before, delivered):
    async def call():
        await ask()
        if delivered:
            await graph.drain_events_for("run")

    async def middleware(state, next_call):
        if before:
            await call()
        update = await next_call(state)
        if not before:
            await call()
        return update

    if around == "instance":
        graph = fan_out("each", single("a"), instance_middleware=[middleware])
    else:
        graph = fan_out("each", single("a", middleware=[middleware]))
    traced = Traced()
    await traced.run(graph, invocation_id="run")
    instances = [span for span in traced.spans if "openarmature.fan_out.parent_node_name" in span.attributes]
    assert len(instances) == 2
    assert {span.parent.span_id for span in traced.named(LLM)} == {span.context.span_id for span in instances}
