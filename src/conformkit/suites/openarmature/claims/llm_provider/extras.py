"""Claims on extras that name a field which the mapping manages (llm-provider §6)."""

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.assertions.llm import call, error_category
from conformkit.suites.openarmature.assertions.wire import wire_bodies, wire_requests
from conformkit.suites.openarmature.judge.query import Query, it
from conformkit.suites.openarmature.judge.sources import given


def _merged(declared: list[str], extra: list[str] | str) -> list[str]:
    return list(dict.fromkeys([*declared, *([extra] if isinstance(extra, str) else extra)]))


def _is_malformed(extra: Json) -> bool:
    return not all(isinstance(item, str) for item in (extra if isinstance(extra, list) else [extra]))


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
malformed_stop = extras["stop"].map(_is_malformed)

CLAIMS = {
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
}
