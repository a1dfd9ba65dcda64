"""Claims on the typed events of LLM, embedding, rerank and tool calls, and on token events (graph-engine §6)."""

import json

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.areas.graphs.checks import error
from conformkit.suites.openarmature.areas.node_calls.checks import llm_replies, llm_reply
from conformkit.suites.openarmature.areas.observers.channels import Event
from conformkit.suites.openarmature.areas.observers.checks.assertions import collected, events
from conformkit.suites.openarmature.judge import raised
from conformkit.suites.openarmature.judge.claims import restates
from conformkit.suites.openarmature.judge.query import Query, it, together
from conformkit.suites.openarmature.judge.rulebook import Checks, Claims, Families
from conformkit.suites.openarmature.judge.sources import channel, given, given_directives, step
from conformkit.suites.openarmature.judge.spans import llm_spans
from conformkit.suites.openarmature.judge.values import NULL_MATCHES_MISSING


def of_type(kind: str) -> Query:
    """The events of one family, in the order of their delivery."""
    return events.where(type=kind).named(kind)


def exactly(count: int, kind: str) -> Query:
    """Whether the family has just so many events."""
    return of_type(kind).count().equals(count)


_may_be_missing = Query("may_be_missing", lambda view, _: NULL_MATCHES_MISSING.stands_in(view.scenario.spec_version))


def is_null(record: Query, field: str | Query) -> Query:
    """Whether an event's field is null. From v0.120.0 it may be missing instead (§8.4)."""
    return (_may_be_missing & ~record.is_set(field)) | record[field].equals(None)


_OUTCOME = r"(LlmCompletion|LlmFailed|(Embedding|Rerank|ToolCall)(Failed)?)Event"

outcomes = events.where(it["type"].matches(_OUTCOME)).named("outcomes")
"""The events that say how a call ended. Each call has one."""

completions = of_type("LlmCompletionEvent")
completion = completions.only().named("completion")


_RESPONSE_SIDE = ["output_content", "finish_reason", "usage", "response_id", "response_model"]
_TOOL_CALL_FIELDS = [
    *("invocation_id", "correlation_id", "node_name", "namespace", "attempt_index", "fan_out_index", "branch_name"),
    *("call_id", "tool_name", "tool_call_id", "arguments", "result", "latency_ms"),
]
_NULLABLE = together(
    "correlation_id", "fan_out_index", "branch_name", "tool_call_id", "arguments", "result", "latency_ms"
)


def _reported(reply: Json) -> dict[str, Json]:
    """The usage figures of a stand-in reply, under the names that its event gives them."""
    if "meta" in reply:
        return dict(reply["meta"]["billed_units"])
    return {"input_tokens": reply["usage"]["prompt_tokens"]} if "data" in reply else dict(reply["usage"])


def _declared(config: Json) -> Json:
    return {name: value for name, value in config.items() if name != "extras"}


def _failure_category(failure: Event) -> object:
    return failure.get("error_category", "node_exception")


def _only_outcome(kind: str) -> Query:
    return outcomes.each("type").equals([kind])


def _ids_distinct(of: Query) -> Query:
    return of.count().at_least(2) & of.each("call_id").all_distinct()


def _each_has(field: str, due: Query) -> Query:
    return completions.each(field).sorted().equals(due.sorted())


_event = outcomes.only().named("event")
_failure = outcomes.where(it["type"].matches(r"\w+FailedEvent")).only().named("failure")
_embedded, _reranked, _tool_ran = (of_type(f"{kind}Event").only() for kind in ("Embedding", "Rerank", "ToolCall"))
_is_filled_or_null = _tool_ran.is_set(it) | (_NULLABLE.contains(it) & is_null(_tool_ran, it))
_type_name = it["name"].otherwise(it["type"])  # An event of an unlisted type is an `OtherEvent`, with its name.
_has_call_id = it["call_id"].matches(".+")

_calls = together(*(given_directives(f"calls_{kind}") for kind in ("llm", "embed", "rerank")))
_call = _calls.flatten().only().named("call")
_reply = llm_replies.otherwise(given("mock_embedding")).otherwise(given("mock_rerank")).only()["body"]
_as_supplied = _event["request_params"].equals(_call["config"].map(_declared))
_run = channel("node_runs").only()

_propagates = error.then(raised.raised_from).equals(_failure["node_name"]) & error.then(raised.category).equals(
    _failure.map(_failure_category)
)
_order = events.where(node_name=completion["node_name"]).each(it["phase"].otherwise(it["type"]))
_after_started = _order.map(list.index, "LlmCompletionEvent").at_least(_order.map(list.index, "started"))
_before_completed = _order.map(list.index, "LlmCompletionEvent").at_most(_order.map(list.index, "completed"))

_filtering = given("typed_observers").where(it.is_set("filter_event_type")).only()
_filtered = collected[_filtering["name"]]
_snapshot = _filtered.only()["caller_invocation_metadata"]
_instances = given("initial_state")[given_directives("fan_out").only()["items_field"]].count()
_messages = completion["input_messages"]
_turn = together(it["role"], it["content"])
_requested_tools = completion["output_tool_calls"].each("id")


def _deltas(stream: Json) -> list[Json]:
    """What the mock sends for one call, on the attempt that is not retried."""
    chunks = stream["wire_attempts"][-1] if isinstance(stream, dict) else stream
    return [choice["delta"] for chunk in chunks for choice in chunk.get("choices", ())]


def _tool_calls(deltas: list[Json]) -> list[Json]:
    """The calls that an atomic reply would have held."""
    pieces = [piece for delta in deltas for piece in delta.get("tool_calls", ())]
    return [
        {
            "id": first["id"],
            "name": first["function"]["name"],
            "arguments": json.loads(
                "".join(p["function"]["arguments"] for p in pieces if p["index"] == first["index"])
            ),
        }
        for first in pieces
        if "id" in first
    ]


def _by_call(tokens: list[Event]) -> list[list[Event]]:
    call_ids = dict.fromkeys(token["call_id"] for token in tokens)
    return [[token for token in tokens if token["call_id"] == call_id] for call_id in call_ids]


def _counts_from_zero(indices: list[int]) -> bool:
    return indices == list(range(len(indices)))


def _sent(field: str) -> Query:
    """The pieces of text that the mock's chunks have under a key of their deltas."""
    return _streamed.where(it[field].matches("(?s).+")).each(field)


def _said(kind: str) -> Query:
    """The pieces of text that the token events of one kind have."""
    return _tokens.where(delta_kind=kind).each("delta")


def _joined(pieces: Query) -> Query:
    return pieces.nonempty().map("".join, name="joined")


def _blocks(kind: str) -> Query:
    return _content.where(type=kind).each("text")


def _ends_with_one(kind: str) -> Query:
    """Whether the stream has one terminal event of this type, and no token event after it."""
    types = events.each("type").where(it.matches("Llm(Token|Completion|Failed)Event"))
    return exactly(1, kind) & types[-1].equals(kind)


def _share_call_id(node: str) -> Query:
    call_id = completions.where(node_name=node).only()["call_id"]
    return _tokens.where(node_name=node).each("call_id").all(it.equals(call_id))


_streamed = given("mock_llm_stream").only().map(_deltas).named("streamed")
_tokens = of_type("LlmTokenEvent")
_call_ids = _tokens.each("call_id")
_kinds = _tokens.each("delta_kind")
_in_sequence = it.nonempty().each("chunk_index").map(_counts_from_zero)
_match_completion = _call_ids.all(it.equals(completion["call_id"]))
_completed_ids = completions.each("call_id").where(it.matches(".+"))
_reasoned = _said("reasoning").nonempty()
_one_for_each_content_chunk = _tokens.each("delta").nonempty().equals(_sent("content"))
_reasoning_first = _kinds.map(" ".join, name="spelled").matches("(reasoning )+content( content)*")

_content = channel("llm_responses").only()["message"]["content"]
_text = _joined(_blocks("text")).otherwise(_content)
_reasoning = together(_sent("reasoning_content"), _sent("reasoning")).flatten()
_assembled_calls = completion["output_tool_calls"].each(together(it["id"], it["name"], it["arguments"]))
_calls_as_if_atomic = _assembled_calls.equals(_streamed.map(_tool_calls).each(it.values()))


CLAIMS: Claims = {
    # One event for each call
    "exactly_one_llm_completion_event": exactly(1, "LlmCompletionEvent"),
    "exactly_one_llm_completion_event_observed": exactly(1, "LlmCompletionEvent"),
    "no_typed_event_on_failure": exactly(0, "LlmCompletionEvent"),
    "zero_llm_completion_events_on_failed_call": exactly(0, "LlmCompletionEvent"),
    "zero_llm_completion_events_per_failed_call": exactly(0, "LlmCompletionEvent"),
    "exactly_one_llm_failed_event_observed": exactly(1, "LlmFailedEvent"),
    "exactly_one_llm_failed_event_per_failed_call": exactly(1, "LlmFailedEvent"),
    "exactly_one_embedding_event_observed": exactly(1, "EmbeddingEvent"),
    "zero_embedding_events_on_failed_call": exactly(0, "EmbeddingEvent"),
    "exactly_one_embedding_failed_event_observed": exactly(1, "EmbeddingFailedEvent"),
    "success_emits_one_event_zero_failures": _only_outcome("EmbeddingEvent"),
    "failure_emits_one_event_zero_successes": _only_outcome("EmbeddingFailedEvent"),
    "exactly_one_rerank_event": exactly(1, "RerankEvent"),
    "exactly_one_rerank_event_observed": exactly(1, "RerankEvent"),
    "zero_rerank_success_events": exactly(0, "RerankEvent"),
    "zero_rerank_success_events_observed": exactly(0, "RerankEvent"),
    "exactly_one_rerank_failed_event": exactly(1, "RerankFailedEvent"),
    "exactly_one_rerank_failed_event_observed": exactly(1, "RerankFailedEvent"),
    "zero_rerank_failed_events": exactly(0, "RerankFailedEvent"),
    "exactly_one_tool_call_event_observed": exactly(1, "ToolCallEvent"),
    "zero_tool_call_events_on_failure": exactly(0, "ToolCallEvent"),
    "exactly_one_tool_call_failed_event_observed": exactly(1, "ToolCallFailedEvent"),
    "zero_tool_call_failed_events_on_success": exactly(0, "ToolCallFailedEvent"),
    "success_one_tool_call_event_zero_failed": _only_outcome("ToolCallEvent"),
    "failure_one_tool_call_failed_event_zero_success": _only_outcome("ToolCallFailedEvent"),
    # Delivery
    "type_discrimination_filter_works": _filtered.each("type").common().equals(_filtering["filter_event_type"]),
    "type_filtered_count_independent_of_sentinel_emission": _filtered.count().equals(_calls.flatten().count()),
    "typed_event_arrives_after_node_started": _after_started,
    "typed_event_arrives_before_node_completed": _before_completed,
    "typed_event_arrives_within_calling_node_span": _after_started & _before_completed,
    # Where the call was made
    "identity_scoping_fields_populated": together(
        _event["invocation_id"], _event["node_name"], _event["namespace"][-1], _event["attempt_index"]
    ).equals(together(step["invocation_id"], _run["node"], _run["node"], _run["attempt_index"])),
    "per_instance_fan_out_index_populated": _each_has("fan_out_index", _instances.map(range).map(list)),
    "sibling_instances_have_distinct_fan_out_index": completions.each("fan_out_index").all_distinct(),
    "fan_out_index_null_outside_fan_out": completions.all(is_null(it, "fan_out_index")),
    "per_branch_branch_name_populated": _each_has(
        "branch_name", given_directives("parallel_branches").only()["branches"]
    ),
    "sibling_branches_have_distinct_branch_name": completions.each("branch_name").all_distinct(),
    "branch_name_null_outside_parallel_branches": completions.all(is_null(it, "branch_name")),
    "opt_in_disabled_yields_null_caller_metadata": is_null(_filtered.only(), "caller_invocation_metadata"),
    "opt_in_enabled_yields_snapshot_caller_metadata": _snapshot.equals(given("caller_metadata")),
    "snapshot_is_immutable_mapping": channel("metadata_snapshots").none(it["mutable"]),
    # Call ids
    "all_call_ids_present": outcomes.all(it.is_set("call_id")),
    "all_call_ids_non_null": outcomes.all(it.is_set("call_id")),
    "all_call_ids_are_non_empty_strings": outcomes.all(_has_call_id),
    "completion_event_call_id_present_and_non_empty": completion.then(_has_call_id),
    "failed_event_call_id_present_and_non_empty": _failure.then(_has_call_id),
    "completion_and_failed_event_call_ids_distinct": completion["call_id"].differs_from(_failure["call_id"]),
    "call_ids_pairwise_distinct": _ids_distinct(outcomes),
    "call_ids_distinct_across_embedding_events": _ids_distinct(of_type("EmbeddingEvent")),
    "call_ids_distinct_across_rerank_events": _ids_distinct(of_type("RerankEvent")),
    # The request's side
    "input_messages_populated_unconditionally": _messages.count().equals(_call["messages"].count()),
    "input_messages_shape_matches_llm_provider_section_3": _messages.each(_turn).equals(_call["messages"].each(_turn)),
    "input_strings_match_input_list_verbatim": _embedded["input_strings"].equals(_call["input"]),
    "input_count_matches_input_list_length": _embedded["input_count"].equals(_call["input"].count()),
    "query_carried_verbatim": _reranked["query"].equals(_call["query"]),
    "documents_carried_verbatim": _reranked["documents"].equals(_call["documents"]),
    "document_count_matches_input": _reranked["document_count"].equals(_call["documents"].count()),
    "top_k_matches_caller_supplied_value": _reranked["top_k"].equals(_call["top_k"]),
    "top_k_null_when_caller_passed_none": is_null(_reranked, "top_k"),
    "request_params_carries_only_caller_supplied_keys": _as_supplied,
    "request_params_populated_with_caller_supplied_fields": _as_supplied,
    "absence_distinct_from_zero_value": _as_supplied,
    "request_params_empty_when_caller_supplied_none": _event["request_params"].equals({}),
    "request_extras_is_native_mapping_not_json_string": _event["request_extras"].equals(_call["config"]["extras"]),
    "active_prompt_snapshot_matches_prompt_management_section_12_identity_attrs": restates(
        "contains_event.fields.active_prompt.*"
    ),
    "active_prompt_null_parallels_prompt_attr_absence_on_span": is_null(_event, "active_prompt")
    & llm_spans.only()["attributes"].keys().none(it.matches(r"openarmature\.prompt\..*")),
    "active_prompt_and_group_both_populated_inside_group_context": _event.is_set("active_prompt")
    & _event.is_set("active_prompt_group"),
    # The response's side
    "event_typed_fields_match_provider_response": together(
        _event["response_id"], _event["response_model"], _event["usage"].without_nulls()
    ).equals(together(_reply["id"], _reply["model"], _reply.map(_reported))),
    "response_model_distinct_from_request_model": _event["response_model"].equals(_reply["model"])
    & _event["model"].differs_from(_event["response_model"]),
    "response_model_null_when_absent_from_response": is_null(_event, "response_model"),
    "output_content_null_when_tool_calls_present_with_empty_content": is_null(completion, "output_content")
    & completion.is_set("output_tool_calls"),
    "dimensions_matches_inner_vector_length": _embedded["dimensions"].equals(_reply["data"][0]["embedding"].count()),
    "result_count_matches_response": _reranked["result_count"].equals(_reply["results"].count()),
    # Failures
    "exception_propagates_alongside_typed_event": _propagates,
    "exception_propagates_out_of_complete": _propagates,
    "exception_propagates_out_of_rerank_call": _propagates,
    "failure_surfaces_via_exception_path": error.then(raised.category).matches(r"provider_\w+"),
    "error_category_matches_raised_exception_category": _failure["error_category"].equals(error.then(raised.category)),
    "finish_reason_is_stop_not_truncation": _failure["finish_reason"].equals("stop"),
    "response_side_surface_null_for_non_structured_output_failure": together(*_RESPONSE_SIDE).all(
        is_null(_failure, it)
    ),
    # Tools
    "tool_call_event_carries_full_field_set": together(*_TOOL_CALL_FIELDS).all(_is_filled_or_null),
    "latency_ms_present": _event["latency_ms"].at_least(0),
    "no_error_category_field_on_tool_failure_event": of_type("ToolCallFailedEvent").only().lacks("error_category"),
    "standalone_tool_call_id_is_null": is_null(_tool_ran, "tool_call_id"),
    "tool_call_id_matches_requesting_llm_output_tool_calls_id": _requested_tools.contains(_tool_ran["tool_call_id"]),
    # Token events
    "n_content_chunks_emit_n_token_events": _tokens.count().equals(_sent("content").count()),
    "chunk_index_monotonic_from_zero": _tokens.then(_in_sequence),
    "ordered_deltas_concatenate_to_assembled_content": _joined(_said("content")).equals(completion["output_content"]),
    "exactly_one_terminal_llm_completion_event": _ends_with_one("LlmCompletionEvent"),
    "zero_token_events_on_non_streamed_call": exactly(0, "LlmTokenEvent"),
    "atomic_path_unchanged_by_streaming_capability": completion["output_content"].equals(
        llm_reply["choices"][0]["message"]["content"]
    ),
    # Tool calls
    "tool_call_argument_deltas_emit_no_token_events": _one_for_each_content_chunk,
    "no_tool_call_kind_token_events": _kinds.all(it.matches("content|reasoning")),
    "only_content_kind_token_events_emitted": _kinds.all(it.equals("content")),
    "terminal_output_tool_calls_reassembled_complete_and_parsed": _calls_as_if_atomic,
    "reassembled_tool_calls_identical_to_non_streamed": _calls_as_if_atomic,
    # A failure in the middle
    "partial_token_events_fire_before_failure": _one_for_each_content_chunk & _ends_with_one("LlmFailedEvent"),
    "exactly_one_terminal_llm_failed_event": _ends_with_one("LlmFailedEvent"),
    "zero_llm_completion_events_on_failed_stream": exactly(0, "LlmCompletionEvent"),
    "no_llm_token_failed_event_variant_exists": events.none(_type_name.equals("LlmTokenFailedEvent")),
    # Call ids
    "all_token_events_share_one_call_id": _call_ids.all_same(),
    "all_token_event_call_ids_match_terminal_completion_event": _match_completion,
    "token_event_call_id_matches_terminal_completion_event": _match_completion,
    "token_events_group_by_call_id_into_two_streams": _call_ids.distinct().count().equals(2),
    "two_call_ids_distinct_and_non_null": _completed_ids.distinct().count().equals(2),
    "chunk_index_restarts_at_zero_per_call": _tokens.map(_by_call).all(_in_sequence),
    # A retry within the call
    "all_token_events_node_level_attempt_index_zero": _tokens.all(it["attempt_index"].equals(0)),
    "wire_retry_does_not_advance_node_level_attempt_index": channel("wire_requests").count().at_least(2)
    & together(_tokens, completions).flatten().all(it["attempt_index"].equals(0)),
    "no_per_attempt_typed_event_for_caught_transient": exactly(0, "LlmFailedEvent"),
    "assembled_response_reflects_successful_attempt_only": _text.equals(_joined(_sent("content"))),
    # Reasoning
    "reasoning_content_field_recognized_as_reasoning_kind": _reasoned.equals(_sent("reasoning_content")),
    "reasoning_field_recognized_as_reasoning_kind": _reasoned.equals(_sent("reasoning")),
    "both_reasoning_field_names_produce_identical_token_events": _reasoned.equals(_reasoning),
    "reasoning_deltas_precede_content_deltas": _reasoning_first,
    "ordered_reasoning_then_content_chunk_indices": _reasoning_first & _tokens.then(_in_sequence),
    "reasoning_assembles_into_terminal_thinking_block": _blocks("thinking").only().equals(_joined(_reasoning)),
    "content_assembles_into_message_content": _text.equals(_joined(_sent("content"))),
}


FAMILIES: Families = {
    r"(\w+)_token_events_share_\1_completion_call_id": _share_call_id,
}


CHECKS = Checks(claims={"observability": CLAIMS}, families={"observability": FAMILIES})
