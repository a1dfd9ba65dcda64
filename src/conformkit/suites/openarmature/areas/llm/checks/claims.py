"""Claims on an LLM call's extras, retries, streams and usage (llm-provider §6 to §8)."""

import json
import re
from itertools import pairwise
from operator import sub

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.areas.llm.checks.assertions import (
    SAMPLING_FIELDS,
    appended,
    call,
    error_category,
    last_reply,
    no_token_events,
    replies,
    response,
    sampling,
    unchanged,
)
from conformkit.suites.openarmature.areas.wire.checks import is_malformed, wire_bodies, wire_requests
from conformkit.suites.openarmature.judge import raised
from conformkit.suites.openarmature.judge.claims import restates
from conformkit.suites.openarmature.judge.query import Query, it, together
from conformkit.suites.openarmature.judge.rulebook import Checks, Claims
from conformkit.suites.openarmature.judge.sources import channel, given
from conformkit.suites.openarmature.judge.spans import attribute, llm_spans
from conformkit.suites.openarmature.judge.view import same


def _merged(declared: list[str], extra: list[str] | str) -> list[str]:
    return list(dict.fromkeys([*declared, *([extra] if isinstance(extra, str) else extra)]))


config = given("config")
extras = config["extras"]
sent = wire_bodies.only()
declared_stops = config["stop_sequences"]
nothing_sent = wire_requests.count().equals(0)
succeeded = call["outcome"].equals("completed")


def _rejected(key: str) -> Query:
    """To drop the extra or to forward it would be to send a request."""
    return extras.contains(key) & error_category.equals("provider_invalid_request") & nothing_sent


def _rides_untouched(key: str) -> Query:
    return sent[key].equals(extras[key])


def _merges(stops: Query, key: str) -> Query:
    return stops.equals(declared_stops.map(_merged, extras[key]))


def _collapses(stops: Query, key: str) -> Query:
    return extras[key].equals(declared_stops) & stops.equals(declared_stops) & stops.count().equals(1)


gemini_stops = sent["generationConfig"]["stopSequences"]
stops = sent["stop"].otherwise(sent["stop_sequences"].otherwise(gemini_stops))
declared_first = stops.map(lambda all, first: all[: len(first)] == first, declared_stops, name="starts_with")
stream_is_a_no_op = extras["stream"].equals(False) & succeeded & sent.lacks("stream")
only_declared_stops = sent["stop"].equals(declared_stops)
malformed_stop = extras["stop"].map(is_malformed)


_INVALID = "structured_output_invalid"
_TRANSIENT = together("provider_unavailable", "provider_rate_limit", "provider_model_not_loaded")


def _scheduled(config: Json, overrides: list[Json], attempts: int) -> list[Json]:
    """The sampling of each attempt: the base, and then each override over the base, the last carried forward."""
    merged = [config | overrides[min(index, len(overrides) - 1)] for index in range(attempts - 1)]
    return [config, *merged]


def _follows(sent: list[Json], due: list[Json]) -> bool:
    pairs = zip(sent, due, strict=True)
    return all(same(one.get(name), config.get(name)) for one, config in pairs for name in SAMPLING_FIELDS)


def _grows_by_pairs(transcripts: list[list[Json]]) -> bool:
    return len(transcripts) > 2 and all(
        later[:-2] == earlier and len(later) == len(earlier) + 2 for earlier, later in pairwise(transcripts)
    )


def _renders(correction: str, template: str, output: str) -> bool:
    """The error's message is the implementation's to word."""
    pieces = (re.escape(piece.replace("{output_content}", output)) for piece in template.split("{error_message}"))
    return re.fullmatch(".+".join(pieces), correction, re.DOTALL) is not None


def _reason_after(category: str) -> str:
    return "reask" if category == _INVALID else "transient"


def _lagged(items: list[Json]) -> list[list[Json]]:
    return [list(pair) for pair in pairwise(items)]


retry = given("retry")
attempts = wire_requests.nonempty().count()
failure = attribute("openarmature.error.category")
reason = attribute("openarmature.llm.retry_reason")
returned = response["message"]["role"].equals("assistant")
exhausted = attempts.equals(retry["max_attempts"])
stopped_early = attempts.equals(1) & retry["max_attempts"].at_least(2)
transcripts = wire_bodies.each(appended)
samplings = wire_bodies.each(sampling)
follows_schedule = samplings.map(_follows, given("config").map(_scheduled, retry["per_attempt_override"], attempts))
first_output = replies[0]["body"]["choices"][0]["message"]["content"]
retries = llm_spans.map(_lagged)
"""Each attempt after the first as `it[1]`, with the one before it as `it[0]`."""

transient_retry = llm_spans.each(reason.otherwise(None)).map(list.index, "transient")


_COUNTERS = ("prompt_tokens", "completion_tokens", "total_tokens")


def is_count(value: Json) -> bool:
    return type(value) is int and value >= 0


def _reported(usage: Json) -> list[Json]:
    return [usage[name] if is_count(usage[name]) else None for name in _COUNTERS]


def _joined(deltas: list[Json], *fields: str) -> str:
    return "".join(delta.get(field) or "" for delta in deltas for field in fields)


def _streamed_arguments(deltas: list[Json]) -> list[Json]:
    texts: dict[int, str] = {}
    for piece in (piece for delta in deltas for piece in delta.get("tool_calls", ())):
        texts[piece["index"]] = texts.get(piece["index"], "") + piece["function"].get("arguments", "")
    return [json.loads(text) for text in texts.values()]


def text_of(content: Json, kind: str) -> str:
    blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
    return "".join(block["text"] for block in blocks if block["type"] == kind)


def _holds_usage(raw: Json, usage: Json) -> bool:
    """How a stream's `raw` is laid out is the implementation's own, so the block may be anywhere in it."""
    if same(raw, usage):
        return True
    children = raw.values() if isinstance(raw, dict) else raw if isinstance(raw, list) else ()
    return any(_holds_usage(child, usage) for child in children)


def _kept_malformed(counter: str) -> Query:
    sent = last_reply["body"]["usage"][counter]
    return ~sent.map(is_count) & response["raw"]["usage"][counter].equals(sent)


chunks = last_reply["stream_body"].where(it.differs_from("[DONE]"))
choices = chunks.each("choices").flatten()
deltas = choices.each("delta")
sent_usage = chunks[-1]["usage"]
content = response["message"]["content"]
content_is_joined = content.map(text_of, "text").equals(deltas.map(_joined, "content"))
usage_is_reported = together(*(response["usage"][name].otherwise(None) for name in _COUNTERS)).equals(
    sent_usage.map(_reported)
)
finish_is_streamed = response["finish_reason"].equals(choices[-1]["finish_reason"])
invalid_request = error_category.equals("provider_invalid_request")


CLAIMS: Claims = {
    "no_request_issued": nothing_sent,
    "conditionally_managed_response_format_conflict_rejected_pre_send": _rejected("response_format"),
    "extras_response_format_neither_dropped_nor_forwarded": _rejected("response_format"),
    "no_schema_response_format_unmanaged_rides_untouched": _rides_untouched("response_format"),
    "extras_response_format_on_wire_when_unmanaged": _rides_untouched("response_format"),
    "conditionally_managed_stream_options_conflict_rejected_pre_send": _rejected("stream_options"),
    "stream_options_neither_dropped_nor_forwarded": _rejected("stream_options"),
    "non_streaming_stream_options_unmanaged_rides_untouched": _rides_untouched("stream_options"),
    "managed_structural_model_conflict_rejected_pre_send": _rejected("model"),
    "bound_model_not_silently_overridden": _rejected("model"),
    "extras_model_neither_dropped_nor_forwarded": _rejected("model"),
    "declared_scalar_temperature_conflict_rejected_pre_send": _rejected("temperature"),
    "declared_temperature_not_silently_overridden": _rejected("temperature"),
    "extras_temperature_neither_dropped_nor_forwarded": _rejected("temperature"),
    "matching_extras_temperature_no_op": succeeded & _rides_untouched("temperature"),
    "wire_temperature_is_declared_value_once": sent["temperature"].equals(config["temperature"]),
    "streaming_call_conflicting_stream_rejected_pre_send": given("stream") & _rejected("stream"),
    "stream_neither_dropped_nor_forwarded": _rejected("stream"),
    "unary_call_conflicting_stream_rejected_pre_send": ~given("stream").otherwise(False) & _rejected("stream"),
    "stream_always_managed_on_unary_side": ~given("stream").otherwise(False) & _rejected("stream"),
    "atomic_mapping_extras_stream_conflict_rejected_pre_send": _rejected("stream"),
    "extras_stream_not_smuggled_to_wire": _rejected("stream"),
    "matching_extras_stream_no_op": stream_is_a_no_op,
    "matching_extras_stream_false_no_op": stream_is_a_no_op,
    "wire_carries_no_stream_key": sent.lacks("stream"),
    "wire_stop_is_merged_union": _merges(sent["stop"], "stop"),
    "wire_stop_sequences_is_merged_union": _merges(sent["stop_sequences"], "stop_sequences"),
    "wire_stopSequences_merged_under_generationConfig": _merges(gemini_stops, "stopSequences"),
    "declared_stop_first_in_merge_order": declared_first,
    "declared_first_in_merge_order": declared_first,
    "matching_stop_collapses_to_single_element": _collapses(sent["stop"], "stop"),
    "matching_stop_sequences_collapses_to_single_element": _collapses(sent["stop_sequences"], "stop_sequences"),
    "matching_stopSequences_collapses_to_single_element": _collapses(gemini_stops, "stopSequences"),
    "scalar_string_extras_stop_coerced_to_list": extras["stop"].matches(".+") & _merges(sent["stop"], "stop"),
    "malformed_extras_stop_treated_as_absent": malformed_stop & only_declared_stops,
    "malformed_list_not_salvaged": malformed_stop & extras["stop"].none(sent["stop"].contains(it)),
    "wire_stop_is_declared_value_only": only_declared_stops,
    "no_error_raised_on_malformed_extras": malformed_stop & succeeded,
    "n_attempts_emit_n_llm_spans": llm_spans.count().equals(attempts),
    "attempt_index_attribute_distinct_per_span": llm_spans.each(
        attribute("openarmature.llm.attempt_index")
    ).all_distinct(),
    "every_attempt_span_carries_error_category": llm_spans.all(failure.otherwise("").matches(".+")),
    "call_returns_successful_response_after_transient_retry": _TRANSIENT.contains(llm_spans[-2].then(failure))
    & returned,
    "exhaustion_propagates_final_error": (
        exhausted & call["error"].then(raised.message).contains(last_reply["body"]["error"]["message"])
    ),
    "non_transient_exits_retry_loop_on_first_occurrence": _TRANSIENT.lacks(error_category) & stopped_early,
    "exactly_one_attempt_span_for_non_transient": llm_spans.count().equals(1) & _TRANSIENT.lacks(error_category),
    "no_backoff_sleep_invoked": channel("llm_backoffs").count().equals(0),
    "exactly_one_attempt_issued": attempts.equals(1),
    "second_mock_response_never_consumed": replies.count().at_least(2) & wire_requests.none(it["reply"].equals(1)),
    "base_attempt_uses_caller_config": together(samplings[0]).map(_follows, together(given("config"))),
    "per_attempt_override_applies_to_retries_only": attempts.at_least(2) & follows_schedule,
    "caller_config_unmutated": unchanged("config"),
    "caller_messages_unmutated": unchanged("messages"),
    "structured_output_invalid_not_retried_without_reask": error_category.equals(_INVALID) & stopped_early,
    "reask_makes_structured_output_invalid_retryable": llm_spans[0].then(failure).equals(_INVALID)
    & attempts.at_least(2),
    "reask_exhausts_max_attempts_budget": exhausted & llm_spans.all(failure.equals(_INVALID)),
    "final_structured_output_invalid_propagates": error_category.equals(_INVALID)
    & call["error"].then(raised.exposed)["usage"]["total_tokens"].equals(last_reply["body"]["usage"]["total_tokens"]),
    "appended_assistant_message_is_exactly_model_output": transcripts[1][0].equals(
        first_output.map(lambda output: {"role": "assistant", "content": output}, name="as_message")
    ),
    "appended_user_correction_is_exactly_builder_output": transcripts[1][1]["role"].equals("user")
    & transcripts[1][1]["content"].map(_renders, retry["reask"]["template"], first_output),
    "reask_transcript_accumulates_across_retries": transcripts.map(_grows_by_pairs),
    "override_and_reask_compose_on_reask_retries": follows_schedule & transcripts.map(_grows_by_pairs),
    "transient_retry_carries_accumulated_reask_transcript": (
        transcripts[transient_retry].nonempty().equals(transcripts[transient_retry.map(sub, 1)])
    ),
    "retry_reason_discriminates_reask_vs_transient_in_one_loop": (
        retries.all(it[1].then(reason).equals(it[0].then(failure).map(_reason_after)))
        & retries.each(it[1].then(reason)).distinct().count().equals(2)
    ),
    "streamed_request_sends_stream_true_and_include_usage": wire_bodies.all(
        it["stream"].equals(True) & it["stream_options"]["include_usage"].equals(True)
    ),
    "assembled_content_is_ordered_concatenation_of_deltas": content_is_joined,
    "content_delta_assembles_into_text_block": content[-1]["type"].equals("text") & content_is_joined,
    "reasoning_delta_assembles_into_thinking_block": (
        content.where(type="thinking").only()["text"].equals(deltas.map(_joined, "reasoning_content", "reasoning"))
    ),
    "streamed_tool_call_arguments_reassemble_and_parse": (
        response["message"]["tool_calls"].nonempty().each("arguments").equals(deltas.map(_streamed_arguments))
    ),
    "usage_and_finish_reason_sourced_from_terminal_chunks": usage_is_reported & finish_is_streamed,
    "finish_reason_tool_calls_sourced_from_terminal_content_chunk": (
        response["finish_reason"].equals("tool_calls") & finish_is_streamed
    ),
    "assembled_response_equals_non_streamed_equivalent": restates("expected.response"),
    "reassembled_tool_calls_equal_non_streamed_equivalent": restates("expected.response.message.tool_calls"),
    "streamed_reasoning_response_shape_identical_to_non_streamed": restates("expected.response.message.content"),
    "stream_unsupported_mapping_rejects_pre_send": given("stream") & invalid_request & nothing_sent,
    "rejection_category_is_provider_invalid_request": invalid_request,
    "no_silent_atomic_fallback": given("stream") & nothing_sent,
    "no_token_events_on_rejected_stream": no_token_events,
    "atomic_call_unaffected_by_streaming_rejection": content.map(text_of, "text").equals(
        last_reply["body"]["choices"][0]["message"]["content"]
    ),
    "raw_usage_prompt_tokens_verbatim_malformed": _kept_malformed("prompt_tokens"),
    "raw_usage_input_tokens_verbatim_malformed": _kept_malformed("input_tokens"),
    "raw_usage_all_counters_verbatim_malformed": together(*map(_kept_malformed, _COUNTERS)).all(it),
    "terminal_chunk_usage_preserved_verbatim_on_raw": response["raw"].map(_holds_usage, sent_usage),
    "malformed_terminal_counter_nulled_on_normalized_usage": sent_usage.map(_reported).contains(None)
    & usage_is_reported,
}


CHECKS = Checks(claims={"llm-provider": CLAIMS})
