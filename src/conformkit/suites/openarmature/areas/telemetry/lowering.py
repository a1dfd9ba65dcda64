"""Lowering the settings of the OpenTelemetry observer, and nodes that log or trace on their own."""

from typing import Any

from conformkit.suites.openarmature.areas.telemetry import directives as written
from conformkit.suites.openarmature.lowering.draft import CaseRule, Draft, NodeSite, Rule, Rules
from conformkit.suites.openarmature.plan.operations import EmitSpan, Log, Operation
from conformkit.suites.openarmature.plan.surroundings import Otel

_DETACHED = ("detached_subgraphs", "detached_fan_outs")
_FLAGS = ("disable_llm_spans", "disable_provider_payload", "disable_genai_semconv", "enable_metrics")
_OTHER_SETTINGS = (
    *("otel_observer", "caller_global_otel_active"),
    *("otel_payload_byte_cap", "try_payload_byte_caps", "without_meter_provider"),
)
_CAPABILITIES = ("llm-provider", "retrieval-provider", "sessions", "suspension", "observability")


def observe_with_otel(draft: Draft) -> None:
    """Only the settings that the case writes are passed, so that the implementation's defaults are put to the test."""
    setup = draft.setup
    settings: Any = setup.among(*_FLAGS)
    settings |= {name: value for name, value in setup.values.get("otel_observer", {}).items() if value is not None}
    if any(each.get("enable_metrics") for each in setup.values.get("observers", ())):
        settings["enable_metrics"] = True
    if cap := setup.values.get("otel_payload_byte_cap"):
        settings["payload_byte_cap"] = cap
    attached = settings.pop("attached", True)
    otel = Otel(settings if attached else None, **setup.among(*_DETACHED))
    otel.global_provider = setup.values.get("caller_global_otel_active", False)
    otel.trial_caps = setup.values.get("try_payload_byte_caps", [])
    otel.no_meter_provider = "without_meter_provider" in setup.values
    draft.plan.otel = otel
    channels = {
        "log_records": True,
        "spans": attached,
        "metrics": attached and not otel.no_meter_provider,
        "global_spans": otel.global_provider,
        "global_provider_claimed": attached and otel.global_provider,
        "caps_refused": otel.trial_caps,
    }
    draft.record(*(name for name, is_recorded in channels.items() if is_recorded))


def _emits_log(log: written.Log, site: NodeSite) -> list[Operation]:
    return [Log(log.level, log.message)]


def _emits_span(span: written.ExternalSpan, site: NodeSite) -> list[Operation]:
    return [EmitSpan(span.span_name)]


RULES = Rules(
    cases=(CaseRule(observe_with_otel, (*_DETACHED, *_FLAGS, *_OTHER_SETTINGS), _CAPABILITIES),),
    actions={"emits_log": Rule(_emits_log), "also_emits_via_global_tracer": Rule(_emits_span)},
)
