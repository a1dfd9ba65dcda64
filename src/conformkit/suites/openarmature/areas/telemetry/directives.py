"""How the OpenTelemetry observer is configured, and nodes that log or trace on their own."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from conformkit.suites.openarmature.fixture.entries import Directives, Input
from conformkit.suites.openarmature.fixture.shapes import dated
from conformkit.suites.openarmature.scenario import CASE, NODE

ByteCap = Annotated[int, Meta(ge=256)]
"""An observer's limit on the size of one payload (observability §5.5.5)."""


class OtelSettings(Struct, frozen=True, omit_defaults=True):
    """A setting that is not written keeps the implementation's default. Without `attached` there is no observer."""

    disable_provider_payload: bool | None = None
    disable_genai_semconv: bool | None = None
    payload_byte_cap: Annotated[ByteCap | None, dated(since="0.116.0")] = None
    attached: Annotated[bool, dated(since="0.119.0")] = True


class Log(Struct, frozen=True):
    """A record that a node writes with the language's own logging."""

    message: str
    level: Literal["DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL"] = "INFO"


class ExternalSpan(Struct, frozen=True):
    """A span that a node makes as another library's instrumentation would."""

    span_name: str


DIRECTIVES: Directives = {
    "sessions": [
        Input("emits_log", NODE, Log, help="Logs a message."),
    ],
    "observability": [
        Input("detached_subgraphs", CASE, list[str], help="Subgraphs that get a trace of their own."),
        Input("detached_fan_outs", CASE, list[str], help="Fan-out nodes whose instances each get a trace."),
        Input("disable_llm_spans", CASE, bool, section="5.5", help="Leaves out the spans of LLM calls."),
        Input(
            "otel_observer", CASE, OtelSettings, since="0.115.0", section="5.5", help="The OTel observer's settings."
        ),
        Input(
            "disable_provider_payload",
            CASE,
            bool,
            until="0.115.0",
            replacement="it under `otel_observer` or `langfuse_observer`",
            help="With `false`, spans carry prompts, replies and arguments.",
        ),
        Input(
            "disable_genai_semconv",
            CASE,
            bool,
            until="0.115.0",
            replacement="it under `otel_observer`",
            help="Leaves out the `gen_ai.*` attributes.",
        ),
        Input("otel_payload_byte_cap", CASE, ByteCap, help="The OTel observer's cap on a payload, in any version."),
        Input("try_payload_byte_caps", CASE, list[int], help="Constructs an OTel observer with each of these caps."),
        Input("enable_metrics", CASE, bool, help="Has the observer record metrics."),
        Input("without_meter_provider", CASE, Literal[True], help="Gives the OTel observer nowhere to record metrics."),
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
