"""Claims on the observations of LLM calls, embeddings, reranks and tools (observability §8.4.3 to §8.4.7)."""

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.areas.langfuse.checks.traces import (
    calls,
    generations,
    level,
)
from conformkit.suites.openarmature.areas.node_calls.checks import llm_replies
from conformkit.suites.openarmature.areas.observers.channels import Event
from conformkit.suites.openarmature.areas.observers.checks.typed_events import outcomes
from conformkit.suites.openarmature.areas.telemetry.checks.payloads import is_whole_payload
from conformkit.suites.openarmature.judge.claims import restates
from conformkit.suites.openarmature.judge.query import Query, together
from conformkit.suites.openarmature.judge.raised import category
from conformkit.suites.openarmature.judge.rulebook import Checks, Claims
from conformkit.suites.openarmature.judge.sources import given, given_directives, step


def payloads_of(event: Event) -> dict[str, Json]:
    """What the observation of the event's call shows when payloads are on, by where it shows that."""
    if event["type"].startswith("Llm"):
        shown = {"input": "input_messages", "output": "output_content", "metadata.request_extras": "request_extras"}
        return {path: event.get(field) for path, field in shown.items()}
    if event["type"].startswith("Embedding"):
        return {"input": event["input_strings"], "output": event.get("output_vectors")}
    if event["type"].startswith("Rerank"):
        return {
            "input": {"query": event["query"], "documents": event["documents"]},
            "output": event.get("output_results"),
        }
    return {"input": event.get("arguments"), "output": event.get("result")}


def _shows(field: str) -> Query:
    """Whether the one call's observation has this payload, as the call's event has it."""
    return _call.is_set(field) & _call[field].map(is_whole_payload, _event.map(payloads_of)[field])


_event = outcomes.only().named("event")
_call = calls.only().named("call")
_generation = generations.only().named("generation")
_metadata, _usage = _call["metadata"], _call["usage"]

_is_error = _call.then(level).equals("ERROR")
_shows_category = _call["statusMessage"].equals(step["error"].then(category))
_payload_is_on = (
    given("langfuse_observer")["disable_provider_payload"]
    .otherwise(given("disable_provider_payload"))
    .otherwise(True)
    .equals(False)
)
_shows_payloads = _payload_is_on & _shows("input") & _shows("output")
_shows_response = together(_usage["input"], _usage["output"], _metadata["finish_reason"]).equals(
    together(_event["usage"]["prompt_tokens"], _event["usage"]["completion_tokens"], _event["finish_reason"])
)
_withholds_message = _is_error & ~_payload_is_on & _metadata.lacks("error_message")
_has_error_type = _metadata["error_type"].matches(".+")
_tool = given_directives("calls_tool").only()
_replies = given("mock_embedding").otherwise(given("mock_rerank")).otherwise(llm_replies)
_mock_raises = _tool["mock_tool"].otherwise(_replies.only())["raises"]
_budget = given("prompt_backend")["prompts"][given_directives("renders_prompt").only()]["token_budget"]


def _is(kind: str) -> Query:
    return _call["type"].equals(kind)


CLAIMS: Claims = {
    # Types
    "observation_type_is_embedding_not_generation": _is("embedding"),
    "renders_as_embedding_observation_not_generation": _is("embedding"),
    "observation_type_is_retriever_not_generation": _is("retriever"),
    "renders_as_retriever_observation_not_generation": _is("retriever"),
    "renders_as_dedicated_tool_observation_not_generation": _is("tool"),
    "tool_name_and_call_id_in_metadata": together(
        _metadata["openarmature_tool_name"], _metadata["openarmature_tool_call_id"]
    ).equals(together(_tool["tool_name"], _tool["tool_call_id"])),
    # Payloads
    "input_and_output_suppressed_under_default_privacy_posture": ~_call.is_set("input") & ~_call.is_set("output"),
    "input_and_output_populated_when_payload_flag_disabled": _shows_payloads,
    "input_output_populated_with_payload_on": _shows_payloads,
    "request_side_input_populated_when_payload_flag_disabled": _payload_is_on & _shows("input"),
    "output_redacted_under_payload_disabled": ~_payload_is_on & ~_call.is_set("output"),
    # Usage
    "usage_details_input_omitted_when_no_usage_record": _usage.lacks("input"),
    "usage_details_empty_when_no_usage_record": _usage.equals({}),
    "generation_usage_input_omitted_when_prompt_tokens_null": _generation["usage"].lacks("input"),
    "generation_usage_output_and_total_present_when_sound": _usage.is_set("output") & _usage.is_set("total"),
    # Streaming
    "exactly_one_generation_observation_under_stream": generations.count().equals(1),
    "no_per_token_child_observations": _generation["children"].equals([]) & calls.count().equals(1),
    "generation_output_is_full_assembled_content": restates("langfuse_trace.observations.**.output"),
    # Failures
    "failed_tool_renders_error_level": _is("tool") & _is_error,
    "embedding_failure_renders_error_level": _is("embedding") & _is_error,
    "rerank_failure_renders_error_level": _is("retriever") & _is_error,
    "failed_generation_renders_error_level_and_category": _is("generation") & _is_error & _shows_category,
    "error_category_is_status_message": _shows_category,
    "error_category_still_from_status": restates("langfuse_trace.observations.**.statusMessage"),
    "error_level_and_category_unchanged": _is_error & _shows_category,
    "error_level_and_status_message_unchanged_by_payload_flag": _is_error & _shows_category,
    "error_type_and_message_in_metadata": _has_error_type & _metadata["error_message"].matches("(?s).+"),
    "error_type_asserted_literally_from_raises": _metadata["error_type"].equals(_mock_raises["error_type"]),
    "error_message_asserted_literally_from_raises": _metadata["error_message"].equals(_mock_raises["message"]),
    "failure_observation_carries_no_output": _is_error & ~_call.is_set("output"),
    "no_output_even_with_payload_flag_off": _payload_is_on & ~_call.is_set("output"),
    "failed_generation_carries_output_usage_finish_reason": _is_error & _shows("output") & _shows_response,
    "usage_finish_reason_and_error_level_unchanged_under_payload_disabled": _is_error & _shows_response,
    # A failure's message is a payload, and its type and its category are not (proposal 0118)
    "error_message_gated_by_provider_payload_flag": _withholds_message,
    "error_message_withheld_with_output_under_payload_disabled": _withholds_message & ~_call.is_set("output"),
    "error_category_retained_when_message_omitted": _withholds_message & _shows_category,
    "error_type_in_metadata": _has_error_type,
    "error_type_retained_under_default_posture": ~_payload_is_on
    & _metadata["error_type"].equals(_mock_raises["error_type"]),
    "tool_failure_message_not_smuggled_into_status_message": _is("tool")
    & _is_error
    & (~_call.is_set("statusMessage") | _call["statusMessage"].lacks(_mock_raises["message"])),
    # Token budgets
    "exceeded_flag_survives_error_precedence_on_failed_generation": _is_error
    & _metadata["token_budget_exceeded"].equals(True),
    "declared_bounds_present_on_failed_generation": _is_error & _metadata["token_budget"].equals(_budget),
    "exceeded_flag_present_and_false_under_budget": _metadata["token_budget_exceeded"].equals(False),
    "no_warning_level_under_budget": _generation.then(level).differs_from("WARNING"),
}


CHECKS = Checks(claims={"observability": CLAIMS})
