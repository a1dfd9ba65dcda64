"""Claims on how a harness classifies, runs and answers turns."""

from conformkit.suites.openarmature.assertions.harness import did_not_block, invoke_call, subscribed
from conformkit.suites.openarmature.assertions.outcomes import error
from conformkit.suites.openarmature.assertions.sessions import loads, operations, records
from conformkit.suites.openarmature.judge import raised
from conformkit.suites.openarmature.judge.claims import Claim
from conformkit.suites.openarmature.judge.query import Query, it, together
from conformkit.suites.openarmature.judge.sources import channel, first, given_steps, last, steps

_paths = steps.each(it["turn"]["dispatch_path"]).named("paths")
_calls = channel("invoke_calls")
_supplied_ids = given_steps.each(it["session_id"].otherwise(it["payload"]["session_id"]).otherwise(None))
_resume = last.then(invoke_call)
_shape, _payload = last["outbound"]["shape"], last["outbound"]["payload"]

_suspended_and_subscribed = first["outcome"].equals("suspended") & first.then(subscribed)
_resumed_the_first = _resume["resume_invocation"].equals(first["invocation_id"])
_completed = _resume["outcome"].equals("completed")


def _classified(category: str, bucket: str) -> Query:
    return error.then(raised.category).equals(category) & last["turn"]["error_bucket"].equals(bucket)


def _answers(outcome: str, shape: str) -> Query:
    return last.then(invoke_call)["outcome"].equals(outcome) & _shape.equals(shape)


CLAIMS: dict[str, Claim] = {
    "harness_classified_as_new_session_path": _paths.equals(["3.1"]),
    "harness_auto_generated_session_id": _supplied_ids.equals([None]) & _calls.only()["session_id"].matches(".+"),
    "engine_received_session_id": loads.only()["session_id"].equals(_calls.only()["session_id"]),
    "harness_classified_first_as_new_second_as_existing": _paths.equals(["3.1", "3.2"]),
    "harness_threaded_caller_session_id_verbatim": _calls.nonempty().each("session_id").equals(_supplied_ids),
    "engine_loaded_prior_session_state_on_second_invoke": (
        steps[1]["node_runs"][0]["state"].equals(records(first, "save")[-1]["state"])
    ),
    "first_invoke_suspended_and_signal_subscribed": _suspended_and_subscribed,
    "second_invoke_classified_as_signal_resume": _paths[1].equals("3.3"),
    "resume_threaded_signal_payload_into_engine": _resume["signal_payload"].equals(given_steps[-1]["signal_payload"]),
    "harness_did_not_block_between_suspend_and_signal": first.then(did_not_block),
    "completed_outcome_surfaced_as_completion_response_shape": _answers("completed", "completion_response"),
    "outbound_shape_distinct_from_error_or_suspended": ~together("error_response", "suspended_acknowledgment").contains(
        _shape
    ),
    "errored_outcome_categorized_into_retryable_transient_bucket": last["turn"]["error_bucket"].equals(
        "retryable_transient"
    ),
    "outbound_shape_is_error_response": _shape.equals("error_response"),
    "outbound_includes_category_and_bucket": _payload["category"].equals(error.then(raised.category))
    & _payload["bucket"].equals(last["turn"]["error_bucket"]),
    "suspended_outcome_registered_subscription": _suspended_and_subscribed,
    "suspended_outcome_distinct_outbound_shape": _answers("suspended", "suspended_acknowledgment"),
    "harness_did_not_block_on_suspended_turn": first.then(did_not_block),
    "suspend_registered_subscription": _suspended_and_subscribed,
    "signal_arrival_correlated_to_paused_invocation": _resumed_the_first,
    "resume_invocation_completed_the_graph": _completed,
    "end_to_end_signal_roundtrip_succeeded": _suspended_and_subscribed & _resumed_the_first & _completed,
    "session_load_failed_classified_as_terminating": _classified("session_load_failed", "session_terminating"),
    "harness_did_not_auto_retry": steps.all(it["invoke_calls"].count().equals(1)),
    "outbound_marked_intervention_required": _payload["intervention_required"],
    "provider_unavailable_classified_as_retryable_transient": _classified(
        "provider_unavailable", "retryable_transient"
    ),
    "outbound_marked_retry_safe": _payload["retry_safe"],
    "provider_invalid_request_classified_as_user_correctable": _classified(
        "provider_invalid_request", "user_correctable"
    ),
    "outbound_includes_diagnostic_message": _payload["diagnostic_message"].contains(error.then(raised.message)),
    "outbound_marks_user_action_required": _payload["user_action_required"],
    "stateless_harness_classified_via_path_3_0": _paths.all(it.equals("3.0")),
    "stateless_harness_did_not_resolve_session_id": _calls.none(it.is_set("session_id")),
    "engine_did_not_invoke_session_store": operations.count().equals(0),
    "session_store_completely_untouched": operations.count().equals(0) & last["stored_sessions"].equals({}),
}
