"""Log records carry the span and the invocation that they were written in."""

import logging

import pytest
from opentelemetry.logs import SeverityNumber
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import BatchLogRecordProcessor, InMemoryLogRecordExporter, SimpleLogRecordProcessor

from conformkit.armature.llm import StructuredOutputInvalid
from conformkit.armature.observability.otel import install_log_bridge
from conformkit.armature.prompts import (
    InMemoryPromptBackend,
    PromptManager,
    TextPrompt,
    TokenBudget,
    with_active_prompt,
)
from tests.armature.observability.otel.tracing import CLOSED_SCHEMA, Traced, ask, fan_out, single

log = logging.getLogger("application")


@pytest.fixture
def records():
    exporter, provider = InMemoryLogRecordExporter(), LoggerProvider(shutdown_on_exit=False)
    provider.add_log_record_processor(SimpleLogRecordProcessor(exporter))
    bridge = install_log_bridge(provider)
    assert install_log_bridge(provider) is bridge
    yield lambda: [each.log_record for each in exporter.get_finished_logs()]
    logging.getLogger().removeHandler(bridge)


async def test_a_nodes_first_line_is_logged_in_its_own_span(records):
    async def node(state):
        log.warning("item %d", state.item, extra={"shard": 7})
        return {}

    traced = Traced(detached_fan_outs={"each"})
    await traced.run(fan_out("each", single("a", node)), correlation_id="request-1", metadata={"tenant": "acme"})
    assert {record.body: (record.trace_id, record.span_id) for record in records()} == {
        f"item {span.attributes['openarmature.node.fan_out_index']}": (span.context.trace_id, span.context.span_id)
        for span in traced.named("a")
    }
    assert records()[0].attributes == {
        "openarmature.correlation_id": "request-1",
        "openarmature.user.tenant": "acme",
        "shard": 7,
    }


async def test_a_record_after_the_invocation_carries_nothing_of_it(records):
    await Traced().run(single("a"), metadata={"tenant": "acme"})
    log.error("later", exc_info=ValueError("boom"))
    (record,) = records()
    assert (record.trace_id, record.severity_number, record.event_name) == (0, SeverityNumber.ERROR, None)
    assert record.attributes["exception.message"] == "boom"
    assert not [key for key in record.attributes if key.startswith("openarmature")]


@pytest.mark.parametrize("processor", [SimpleLogRecordProcessor, BatchLogRecordProcessor])
def test_what_an_exporter_logs_is_left_out_and_the_same_loggers_other_records_are_not(processor, caplog):
    http = logging.getLogger("urllib3.connectionpool")

    class Chatty(InMemoryLogRecordExporter):
        def export(self, batch):
            http.debug("POST /v1/logs")
            return super().export(batch)

    caplog.set_level(logging.DEBUG)
    exporter, provider = Chatty(), LoggerProvider(shutdown_on_exit=False)
    provider.add_log_record_processor(processor(exporter))
    bridge = install_log_bridge(provider)
    http.debug("GET /catalog")
    provider.force_flush()
    provider.shutdown()
    logging.getLogger().removeHandler(bridge)
    assert [each.log_record.body for each in exporter.get_finished_logs()] == ["GET /catalog"]


def test_the_sdks_own_records_are_left_out_but_not_langfuses_warnings(records, caplog):
    caplog.set_level(logging.DEBUG, "langfuse")
    logging.getLogger("opentelemetry.exporter").error("cannot export")
    logging.getLogger("langfuse").debug("a whole span")
    logging.getLogger("langfuse").warning("a value was dropped")
    assert [record.body for record in records()] == ["a value was dropped"]


async def test_a_schema_that_was_not_honored_is_one_correlated_record_however_many_observe(records):
    async def node(state):
        with pytest.raises(StructuredOutputInvalid):
            await ask(response_schema=CLOSED_SCHEMA)
        return {}

    graph = single("a", node)
    graph.attach_observer(Traced().observer)
    await Traced().run(graph, correlation_id="request-1")
    (record,) = records()
    assert record.event_name == "openarmature.structured_output.schema_not_honored"
    assert record.attributes["openarmature.correlation_id"] == "request-1"
    assert record.attributes["openarmature.llm.attempt_index"] == 0


async def test_a_call_over_its_prompts_budget_is_a_warning(records):
    greet = TextPrompt(name="greet", template="hi", token_budget=TokenBudget(input_max_tokens=4, total_max_tokens=6))
    prompt = await PromptManager(InMemoryPromptBackend([greet])).get("greet")

    async def node(state):
        with with_active_prompt(prompt):
            await ask()
        return {}

    traced = Traced()
    await traced.run(single("a", node), correlation_id="request-1")
    (record,) = records()
    assert record.body == "prompt 'greet' exceeded its input token budget: 5 > 4"
    assert record.event_name == "openarmature.token_budget.exceeded"
    assert "otel.event.name" not in record.attributes
    assert (record.severity_number, record.span_id) == (SeverityNumber.WARN, traced.one("a").context.span_id)
    assert record.attributes["openarmature.prompt.name"] == "greet"
    assert record.attributes["openarmature.correlation_id"] == "request-1"
