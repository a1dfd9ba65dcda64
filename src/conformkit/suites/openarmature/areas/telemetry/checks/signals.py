"""Assertions and claims on log records, metrics, and the ids that tie them to an invocation (observability §7, §11)."""

from typing import Any

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.areas.llm.checks.assertions import USAGE
from conformkit.suites.openarmature.areas.observers.checks.assertions import events
from conformkit.suites.openarmature.areas.telemetry.checks.span_claims import hides, llm_event, reply, shows
from conformkit.suites.openarmature.areas.telemetry.checks.spans import ABSENT_KEYS, ATTRIBUTES
from conformkit.suites.openarmature.judge.assertion import Assertion
from conformkit.suites.openarmature.judge.lists import Each, Some, Unordered
from conformkit.suites.openarmature.judge.query import Query, it, together
from conformkit.suites.openarmature.judge.records import TEXT, Read, Record, Written
from conformkit.suites.openarmature.judge.rulebook import Checks, Claims
from conformkit.suites.openarmature.judge.sources import channel, given, given_directives, setup, steps
from conformkit.suites.openarmature.judge.spans import (
    INVOCATION_SPAN,
    attribute,
    invocation_spans,
    is_detached,
    llm_spans,
    spans,
)
from conformkit.suites.openarmature.judge.values import EXACT, UUID4
from conformkit.suites.openarmature.judge.view import same
from conformkit.suites.openarmature.scenario import EXPECTED

log_records = channel("log_records")
metrics = channel("metrics").where(~(it["kind"].equals("counter") & it["value"].equals(0))).named("metrics")
"""Adding 0 to a counter is no measurement."""


def _with_trace_context(record: Json) -> Json:
    """Fixtures write a record's trace and span ids among its attributes."""
    return {**record["attributes"], "trace_id": record["trace_id"], "span_id": record["span_id"]}


_LOG_RECORD = Record(
    {
        **dict.fromkeys(("body", "level", "trace_id", "span_id"), TEXT),
        "attributes": Read(it.map(_with_trace_context), ATTRIBUTES),
        "attributes_absent": Read(it["attributes"], ABSENT_KEYS),
    }
)
_MEASUREMENT = Record({"instrument": TEXT, "value": Written(float), "dimensions": Written(dict[str, Any], EXACT)})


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


def _recorded(instrument: str) -> Query:
    """An instrument's measurements. There must be some of any instrument, or its silence would say nothing."""
    return metrics.nonempty().where(instrument=f"openarmature.gen_ai.client.{instrument}").named(instrument)


def _dimension(name: str) -> Query:
    return it["dimensions"][f"openarmature.gen_ai.{name}"]


_tokens, _durations = _recorded("token.usage"), _recorded("operation.duration")
_utilization, _exceeded = _recorded("token_budget.utilization"), _recorded("token_budget.exceeded")
_budget = metrics.nonempty().where(it["instrument"].contains(".token_budget.")).named("budget")
_token_types = _tokens.each(_dimension("token.type")).sorted()
_input_tokens, _output_tokens = (_tokens.where(_dimension("token.type").equals(kind)) for kind in ("input", "output"))
_KIND = _dimension("token_budget.kind")
_kinds = _budget.each(_KIND)

_outcomes = events.where(it["type"].matches("(LlmCompletion|LlmFailed|Embedding(Failed)?|Rerank(Failed)?)Event"))
_one_duration_per_call = _durations.count().equals(_outcomes.nonempty().count())
_duration_has_error_type = _durations.only()["dimensions"]["error.type"].equals(_outcomes.only()["error_category"])
_no_tokens, _no_input_tokens = _tokens.equals([]), _token_types.lacks("input")

_llm = llm_spans.only().named("llm")
_no_exceeded_signal = _llm.then(hides("openarmature.llm.token_budget.exceeded"))


ASSERTIONS = {
    "sessions": [
        Assertion(
            "log_records",
            EXPECTED,
            log_records,
            Each(Some(_LOG_RECORD)),
            help="Records that were logged, among any others.",
        ),
    ],
    "observability": [
        Assertion(
            "response_usage",
            EXPECTED,
            channel("llm_responses").only()["usage"],
            USAGE,
            help="The usage record of the one response that `calls_llm` got.",
        ),
        Assertion(
            "metrics",
            EXPECTED,
            metrics,
            Unordered(_MEASUREMENT),
            section="5.8",
            help="Every measurement, in any order.",
        ),
    ],
}


CLAIMS: Claims = {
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
    "no_measurements_recorded_when_metrics_off": metrics.equals([]),
    "one_duration_observation_per_call": _one_duration_per_call,
    "duration_recorded_for_rerank": _one_duration_per_call,
    "duration_recorded_when_usage_absent": _one_duration_per_call,
    "rerank_operation_dimension_is_rerank": metrics.all(_dimension("operation").equals("rerank")),
    "errored_call_records_duration_with_error_type": _duration_has_error_type,
    "errored_embedding_records_duration_with_error_type": _duration_has_error_type,
    "errored_rerank_records_duration_with_error_type": _duration_has_error_type,
    "duration_records_error_type_on_failure": _duration_has_error_type,
    # Token usage
    "two_token_usage_observations_input_and_output": _token_types.equals(["input", "output"]),
    "embedding_records_input_token_only": _token_types.equals(["input"]),
    "no_output_token_observation_for_embedding": _token_types.lacks("output"),
    "rerank_records_input_token_when_reported": (
        _input_tokens.only()["value"].equals(
            given("mock_rerank").only()["body"]["meta"]["billed_units"]["input_tokens"]
        )
    ),
    "token_usage_recorded_on_structured_output_failure": (
        _input_tokens.only()["value"].equals(reply["usage"]["prompt_tokens"])
        & _output_tokens.only()["value"].equals(reply["usage"]["completion_tokens"])
    ),
    "output_token_usage_observation_recorded_when_completion_sound": (
        _output_tokens.only()["value"].equals(reply["usage"]["completion_tokens"])
    ),
    "no_token_usage_observation_on_failure": _no_tokens,
    "no_token_usage_observation_when_search_units_only": _no_tokens,
    "no_token_usage_observation_when_usage_absent": _no_tokens,
    "no_input_token_usage_observation": _no_input_tokens,
    "no_input_token_usage_observation_when_prompt_tokens_null": _no_input_tokens,
    # Token budgets
    "no_token_budget_exceeded_observation_when_under_budget": _exceeded.equals([]),
    "utilization_records_under_budget": _utilization.all(it["value"].at_most(1)),
    "no_token_budget_instrument_observations_when_no_budget": _budget.equals([]),
    "no_token_budget_instrument_observations_without_usage": _budget.equals([]),
    "no_token_budget_instrument_observation_for_unevaluable_input_bound": _kinds.lacks("input"),
    "no_input_kind_budget_observation_when_prompt_tokens_null": _kinds.lacks("input"),
    "input_bound_not_evaluated_when_prompt_tokens_null": _kinds.lacks("input"),
    "total_bound_evaluated_when_total_tokens_sound": _utilization.each(_KIND).contains("total"),
    "token_budget_null_on_completion_event": ~llm_event.is_set("token_budget"),
    "token_budget_populated_but_not_evaluated_without_usage": (
        llm_event.is_set("token_budget") & _budget.equals([]) & _no_exceeded_signal
    ),
    "exceeded_span_signal_absent_not_false": _no_exceeded_signal,
    "exceeded_span_signal_absent_not_false_when_only_bound_unevaluable": _no_exceeded_signal,
    "null_prompt_tokens_reaches_no_span_histogram_or_budget_surface": (
        _llm.then(hides("gen_ai.usage.input_tokens", "openarmature.llm.usage.prompt_tokens"))
        & _no_input_tokens
        & _kinds.lacks("input")
        & _no_exceeded_signal
    ),
}


CHECKS = Checks(assertions=ASSERTIONS, claims={"observability": CLAIMS})
