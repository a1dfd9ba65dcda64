"""How the OpenTelemetry observer is configured, and nodes that log or trace on their own."""

from typing import Literal

from msgspec import Struct

from conformkit.suites.openarmature.fixture.entries import Directives, Input
from conformkit.suites.openarmature.scenario import CASE, NODE


class Log(Struct, frozen=True):
    message: str
    level: Literal["DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL"] = "INFO"


class ExternalSpan(Struct, frozen=True):
    span_name: str


DIRECTIVES: Directives = {
    "sessions": [
        Input("emits_log", NODE, Log, help="Logs a message."),
    ],
    "observability": [
        Input("detached_subgraphs", CASE, list[str], help="Subgraphs that get a trace of their own."),
        Input("detached_fan_outs", CASE, list[str], help="Fan-out nodes whose instances each get a trace."),
        Input("disable_llm_spans", CASE, bool, section="5.5", help="Leaves out the spans of LLM calls."),
        Input("disable_provider_payload", CASE, bool, help="With `false`, spans carry prompts, replies and arguments."),
        Input("disable_genai_semconv", CASE, bool, help="Leaves out the `gen_ai.*` attributes."),
        Input("enable_metrics", CASE, bool, help="Has the observer record metrics."),
        Input(
            "caller_global_otel_active",
            CASE,
            bool,
            section="5.5",
            help="Gives the global tracer provider an exporter, as an application's own instrumentation would.",
        ),
        Input("also_emits_via_global_tracer", NODE, ExternalSpan, help="Emits a span through the global provider."),
    ],
}
