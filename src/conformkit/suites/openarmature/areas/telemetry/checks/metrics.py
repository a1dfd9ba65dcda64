"""The assertion and the claims on metrics (observability §11)."""

from typing import Any

from conformkit.suites.openarmature.areas.node_calls.checks import llm_reply
from conformkit.suites.openarmature.areas.observers.checks.assertions import events
from conformkit.suites.openarmature.areas.telemetry.checks.call_claims import hides, llm_event
from conformkit.suites.openarmature.judge.assertion import Assertion
from conformkit.suites.openarmature.judge.lists import Unordered
from conformkit.suites.openarmature.judge.query import Query, it
from conformkit.suites.openarmature.judge.records import TEXT, Record, Written
from conformkit.suites.openarmature.judge.rulebook import Checks, Claims
from conformkit.suites.openarmature.judge.sources import channel, given
from conformkit.suites.openarmature.judge.spans import (
    llm_spans,
)
from conformkit.suites.openarmature.judge.values import EXACT
from conformkit.suites.openarmature.scenario import EXPECTED

metrics = channel("metrics").where(~(it["kind"].equals("counter") & it["value"].equals(0))).named("metrics")
"""Adding 0 to a counter is no measurement."""


_MEASUREMENT = Record({"instrument": TEXT, "value": Written(float), "dimensions": Written(dict[str, Any], EXACT)})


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
    "observability": [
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
        _input_tokens.only()["value"].equals(llm_reply["usage"]["prompt_tokens"])
        & _output_tokens.only()["value"].equals(llm_reply["usage"]["completion_tokens"])
    ),
    "output_token_usage_observation_recorded_when_completion_sound": (
        _output_tokens.only()["value"].equals(llm_reply["usage"]["completion_tokens"])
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
