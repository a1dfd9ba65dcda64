"""Claims on the spans of LLM calls, tools, embeddings and reranks (observability §5.5)."""

from conformkit.suites.openarmature.areas.node_calls.checks import llm_reply
from conformkit.suites.openarmature.areas.observers.checks.assertions import events
from conformkit.suites.openarmature.areas.observers.checks.typed_events import is_null
from conformkit.suites.openarmature.judge.query import Query, it, together
from conformkit.suites.openarmature.judge.rulebook import Checks, Claims
from conformkit.suites.openarmature.judge.sources import given, given_directives
from conformkit.suites.openarmature.judge.spans import (
    EMBEDDING_SPAN,
    RERANK_SPAN,
    TOOL_SPAN,
    attribute,
    exception_recorded,
    has,
    llm_spans,
    spans,
)

llm_event = events.where(it["type"].matches("Llm(Completion|Failed)Event")).only().named("llm_event")


def shows(*keys: str) -> Query:
    """Whether the span at hand has each of these attributes."""
    return together(*map(has, keys)).all(it)


def hides(*keys: str) -> Query:
    """Whether the span at hand has none of these attributes."""
    return together(*map(has, keys)).none(it)


_is_error = it["status"].equals("ERROR")
_llm = llm_spans.only().named("llm")
_embedding = spans.where(name=EMBEDDING_SPAN).only().named("embedding")
_rerank = spans.where(name=RERANK_SPAN).only().named("rerank")
_tool = spans.where(name=TOOL_SPAN).only().named("tool")

_INPUT_TOKENS, _OUTPUT_TOKENS = "gen_ai.usage.input_tokens", "gen_ai.usage.output_tokens"
_COUNTERS = ("prompt_tokens", "completion_tokens", "total_tokens")
_PROMPT, _COMPLETION, _TOTAL = (f"openarmature.llm.usage.{counter}" for counter in _COUNTERS)
_CACHE_READ, _CACHE_CREATION = (f"openarmature.llm.cache_{kind}.input_tokens" for kind in ("read", "creation"))
_CONTENT, _FINISH_REASON = "openarmature.llm.output.content", "openarmature.llm.finish_reason"
_TOOL_CALLS = "openarmature.llm.output.tool_calls"
_COUNT, _NAMES, _IDS = (f"{_TOOL_CALLS}.{projection}" for projection in ("count", "names", "ids"))
_TOOL_PAYLOAD = ("openarmature.tool.call.arguments", "openarmature.tool.call.result")
_TOOL_IDENTITY = ("openarmature.tool.name", "openarmature.tool.call.id")
_SEARCH_UNITS = "openarmature.rerank.search_units"
_GENAI_CORE = ("gen_ai.system", "gen_ai.request.model", "gen_ai.response.model", "gen_ai.response.id")


def _of_llm(key: str) -> Query:
    return attribute(key, _llm)


def _one_span_for(event_type: str, name: str) -> Query:
    return spans.where(name=name).count().equals(events.where(type=event_type).nonempty().count())


_usage = llm_event["usage"]
_requested = llm_reply["choices"][0]["message"]["tool_calls"].nonempty()
_billed = given("mock_rerank").only()["body"]["meta"]["billed_units"]
_streamed = given("mock_llm_stream").only().each("choices").flatten().each(it["delta"]["content"].otherwise(""))

_identity_as_requested = (
    _of_llm(_IDS).equals(_requested.each("id"))
    & _of_llm(_NAMES).equals(_requested.each(it["function"]["name"]))
    & _of_llm(_COUNT).equals(_requested.count())
)
_usage_as_replied = together(*map(_of_llm, (_PROMPT, _COMPLETION, _TOTAL))).equals(
    together(*(llm_reply["usage"][counter] for counter in _COUNTERS))
)
_response_as_replied = _usage_as_replied & _of_llm(_FINISH_REASON).equals(llm_reply["choices"][0]["finish_reason"])
_shows_tool_payload = together(*(attribute(key, _tool).json() for key in _TOOL_PAYLOAD)).equals(
    given_directives("calls_tool").only().then(together(it["arguments"], it["mock_tool"]["returns"]))
)
_no_input_usage = _llm.then(hides(_INPUT_TOKENS, _PROMPT))
_no_usage = _llm.then(hides(_INPUT_TOKENS, _OUTPUT_TOKENS, _PROMPT, _COMPLETION, _TOTAL))
_null_counters = together(*_COUNTERS).all(is_null(_usage, it))


CLAIMS: Claims = {
    # One span for each attempt
    "exactly_one_llm_span_when_retry_absent": llm_spans.count().equals(1),
    "attempt_index_defaults_to_zero": _of_llm("openarmature.llm.attempt_index").equals(0),
    "baseline_attributes_still_emit_alongside_attempt_index": _llm.then(
        shows("openarmature.llm.attempt_index", "openarmature.llm.model", _FINISH_REASON, _PROMPT, _COMPLETION, _TOTAL)
    ),
    "exactly_one_llm_complete_span_under_stream": llm_spans.count().equals(1),
    "no_per_token_child_spans": spans.none(it["parent_span_id"].equals(_llm["span_id"])),
    "span_output_is_full_assembled_content": _of_llm(_CONTENT).equals(_streamed.map("".join)),
    # Cache counters (§5.5.3.1)
    "cache_read_attribute_equals_usage_field": _of_llm(_CACHE_READ).equals(_usage["cached_tokens"]),
    "cache_creation_attribute_absent_for_openai_compatible": _llm.then(hides(_CACHE_CREATION)),
    "cache_attribute_absent_when_field_unpopulated": _llm.then(hides(_CACHE_READ, _CACHE_CREATION)),
    "absent_distinct_from_zero": ~_usage.is_set("cached_tokens") & _llm.then(hides(_CACHE_READ)),
    "cache_read_attribute_emits_zero_when_reported": _of_llm(_CACHE_READ).equals(0),
    "reported_zero_distinct_from_absent": _usage["cached_tokens"].equals(0) & _of_llm(_CACHE_READ).equals(0),
    # Counters that are null or malformed (§5.5.3)
    "input_usage_attributes_omitted_when_prompt_tokens_null": _no_input_usage,
    "span_omits_both_input_usage_attributes": _no_input_usage,
    "span_omits_both_input_usage_attributes_on_malformed_wire_counter": _no_input_usage,
    "gen_ai_input_tokens_never_sourced_from_null_counter": _llm.then(hides(_INPUT_TOKENS)),
    "output_and_total_usage_attributes_emitted_when_sound": (
        together(_of_llm(_OUTPUT_TOKENS), _of_llm(_COMPLETION)).common().equals(llm_reply["usage"]["completion_tokens"])
        & _of_llm(_TOTAL).equals(llm_reply["usage"]["total_tokens"])
    ),
    "event_usage_prompt_tokens_null_not_verbatim_wire_value": is_null(_usage, "prompt_tokens"),
    "malformed_wire_prompt_tokens_nulled_before_event_and_span": is_null(_usage, "prompt_tokens") & _no_input_usage,
    "event_usage_is_present_record_of_nulls_not_null_record": _null_counters,
    "span_omits_all_usage_attributes_when_all_counters_malformed": _no_usage,
    "all_three_malformed_wire_counters_nulled_before_event_and_span": _null_counters & _no_usage,
    # A structured output that failed validation (§5.5.7)
    "error_span_carries_output_usage_finish_reason": (
        _of_llm(_CONTENT).equals(llm_reply["choices"][0]["message"]["content"]) & _response_as_replied
    ),
    "error_status_and_exception_event_unchanged": _llm.then(_is_error & exception_recorded),
    "output_content_redacted_under_payload_disabled": _llm.then(hides(_CONTENT)),
    "finish_reason_usage_and_error_status_unchanged_under_payload_disabled": _response_as_replied
    & _llm.then(_is_error),
    # Requested tools (§5.5.10)
    "tool_call_names_and_ids_index_aligned": together(_of_llm(_IDS), _of_llm(_NAMES))
    .map(lambda columns: sorted(zip(*columns, strict=True)), name="pairs")
    .equals(_requested.each(together(it["id"], it["function"]["name"])).sorted()),
    "tool_call_arrays_in_request_order": _identity_as_requested,
    "count_equals_names_length": _of_llm(_COUNT).equals(_of_llm(_NAMES).count()),
    "tool_call_attributes_omitted_when_none_requested": _llm.then(hides(_TOOL_CALLS, _COUNT, _NAMES, _IDS)),
    "identity_projections_survive_payload_off": _identity_as_requested,
    "identity_projections_present_regardless_of_flag": _identity_as_requested,
    "gated_output_tool_calls_suppressed_when_payload_off": _llm.then(hides(_TOOL_CALLS)),
    # Executed tools (§5.5.11)
    "tool_span_name_is_openarmature_tool_call": _one_span_for("ToolCallEvent", TOOL_SPAN),
    "execute_tool_span_name_not_used": spans.none(it["name"].matches("execute_tool.*")),
    "payload_off_suppresses_tool_arguments_and_result": _tool.then(hides(*_TOOL_PAYLOAD)),
    "payload_on_populates_tool_arguments_and_result": _shows_tool_payload,
    "identity_attributes_present_with_payload_off": _tool.then(shows(*_TOOL_IDENTITY)),
    "oa_namespace_tool_attributes_emitted": _tool.then(shows(*_TOOL_IDENTITY)) & _shows_tool_payload,
    "gen_ai_tool_attributes_not_emitted_in_v1": _tool["attributes"].keys().none(it.matches(r"gen_ai\.tool\..*")),
    # Embeddings and reranks (§5.5.8, §5.5.13)
    "operation_name_attribute_not_emitted_in_v1": spans.all(hides("gen_ai.operation.name")),
    "embedding_span_name_is_openarmature_embedding_complete": _one_span_for("EmbeddingEvent", EMBEDDING_SPAN),
    "stable_genai_semconv_subset_emitted": _embedding.then(shows(*_GENAI_CORE, _INPUT_TOKENS)),
    "usage_input_tokens_attribute_omitted_when_no_usage_record": _embedding.then(hides(_INPUT_TOKENS)),
    "rerank_span_name_is_openarmature_rerank_complete": _one_span_for("RerankEvent", RERANK_SPAN),
    "core_genai_semconv_subset_emitted": _rerank.then(shows(*_GENAI_CORE)),
    "input_tokens_emitted_when_provider_reports_it": attribute(_INPUT_TOKENS, _rerank).equals(_billed["input_tokens"]),
    "input_tokens_omitted_when_provider_reports_none": _rerank.then(hides(_INPUT_TOKENS)),
    "search_units_emitted_when_provider_reports_it": attribute(_SEARCH_UNITS, _rerank).equals(_billed["search_units"]),
    "search_units_omitted_when_provider_reports_none": _rerank.then(hides(_SEARCH_UNITS)),
    "rerank_usage_attributes_omitted_when_no_usage_record": _rerank.then(hides(_INPUT_TOKENS, _SEARCH_UNITS)),
}


CHECKS = Checks(claims={"observability": CLAIMS})
