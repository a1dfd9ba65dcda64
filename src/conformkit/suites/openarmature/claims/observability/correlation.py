"""Claims on what spans and log records say of their invocation (observability §5.1, §5.6, §7)."""

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.assertions.telemetry import log_records
from conformkit.suites.openarmature.claims.observability._spans import hides, shows
from conformkit.suites.openarmature.judge.query import it, together
from conformkit.suites.openarmature.judge.sources import given, given_directives, setup, steps
from conformkit.suites.openarmature.judge.spans import INVOCATION_SPAN, attribute, invocation_spans, is_detached, spans
from conformkit.suites.openarmature.judge.values import UUID4
from conformkit.suites.openarmature.judge.view import same

_CORRELATION_ID = attribute("openarmature.correlation_id")
_NAME, _VERSION = "openarmature.implementation.name", "openarmature.implementation.version"


def _carries_metadata(span: Json, metadata: dict[str, Json]) -> bool:
    user = {key: value for key, value in span["attributes"].items() if key.startswith("openarmature.user.")}
    return bool(metadata) and same(user, {f"openarmature.user.{key}": value for key, value in metadata.items()})


def _logger_of(message: str, nodes: dict[str, Json]) -> str:
    """The node of the outermost graph that logs this message."""
    logs = ((name, each["value"]) for name, body in nodes.items() for each in body if each["name"] == "emits_log")
    (name,) = (name for name, log in logs if log["message"] == message)
    return name


_ids_by_step = steps.each(it["spans"].each(_CORRELATION_ID)).named("ids_by_step")
_inner_spans = spans.where(it["name"].differs_from(INVOCATION_SPAN)).named("inner_spans")
_attributed, _unattributed = shows(_NAME, _VERSION), hides(_NAME, _VERSION)

_node_logs = log_records.where(given_directives("emits_log").each("message").contains(it["body"])).named("node_logs")
_own_trace_id = invocation_spans.where(~is_detached).only()["trace_id"]
_span_places = spans.each(together(it["trace_id"], it["span_id"], it["name"]))

CLAIMS = {
    "correlation_id_uniform_across_tree": spans.each(_CORRELATION_ID).agreed(),
    "correlation_id_is_uuidv4": spans.all(_CORRELATION_ID.matches(UUID4)),
    "all_correlation_ids_uuidv4": _ids_by_step.all(it.all(it.matches(UUID4))),
    "each_invocation_correlation_id_uniform": _ids_by_step.all(it.all_same()),
    "correlation_ids_differ_across_invocations": _ids_by_step.each(it.nonempty().distinct()).flatten().all_distinct(),
    "caller_metadata_cross_cutting": spans.all(it.map(_carries_metadata, given("caller_metadata"))),
    # The implementation's identity
    "implementation_name_non_empty": invocation_spans.all(attribute(_NAME).matches(".+")),
    "implementation_version_non_empty": invocation_spans.all(attribute(_VERSION).matches(".+")),
    "implementation_name_matches_canonical_value": (
        invocation_spans.all(attribute(_NAME).equals(setup["parameters"]["implementation_name"]))
    ),
    "attributes_on_invocation_span_only": invocation_spans.all(_attributed) & _inner_spans.all(_unattributed),
    "attributes_absent_on_inner_spans": _inner_spans.all(_unattributed),
    "attribution_attrs_on_parent_invocation_span": invocation_spans.where(~is_detached).all(_attributed),
    "attribution_attrs_on_detached_child_invocation_span": invocation_spans.where(is_detached).all(_attributed),
    "attribution_attrs_absent_on_inner_spans_both_traces": _inner_spans.all(_unattributed),
    "always_emit_invariant_applies_to_every_invocation_span": invocation_spans.all(_attributed),
    # Logs
    "all_logs_same_trace_id": log_records.all(it["trace_id"].equals(_own_trace_id)),
    "all_logs_carry_correlation_id": log_records.each(_CORRELATION_ID).agreed(),
    "log_span_ids_match_active_span_at_emission": _node_logs.all(
        _span_places.contains(together(it["trace_id"], it["span_id"], it["body"].map(_logger_of, given("nodes"))))
    ),
    "log_trace_ids_differ_when_detached": (
        _node_logs.any(is_detached) & _node_logs.any(it["trace_id"].equals(_own_trace_id))
    ),
}
