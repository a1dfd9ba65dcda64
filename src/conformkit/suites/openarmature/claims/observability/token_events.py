"""Claims on the token events of a streamed call, against the mock's chunks (graph-engine §6)."""

import json

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.assertions.observers import events
from conformkit.suites.openarmature.claims.observability._typed_events import (
    completion,
    completions,
    exactly,
    of_type,
)
from conformkit.suites.openarmature.judge.query import Query, it, together
from conformkit.suites.openarmature.judge.sources import channel, given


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


def _by_call(tokens: list[Json]) -> list[list[Json]]:
    call_ids = dict.fromkeys(token["call_id"] for token in tokens)
    return [[token for token in tokens if token["call_id"] == call_id] for call_id in call_ids]


def _counts_from_zero(indices: list[Json]) -> bool:
    return indices == list(range(len(indices)))


def _sent(field: str) -> Query:
    return _streamed.where(it[field].matches("(?s).+")).each(field)


def _said(kind: str) -> Query:
    return _tokens.where(delta_kind=kind).each("delta")


def _joined(pieces: Query) -> Query:
    return pieces.nonempty().map("".join, name="joined")


def _blocks(kind: str) -> Query:
    return _content.where(type=kind).each("text")


def _ends_with_one(kind: str) -> Query:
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

CLAIMS = {
    "n_content_chunks_emit_n_token_events": _tokens.count().equals(_sent("content").count()),
    "chunk_index_monotonic_from_zero": _tokens.then(_in_sequence),
    "ordered_deltas_concatenate_to_assembled_content": _joined(_said("content")).equals(completion["output_content"]),
    "exactly_one_terminal_llm_completion_event": _ends_with_one("LlmCompletionEvent"),
    "zero_token_events_on_non_streamed_call": exactly(0, "LlmTokenEvent"),
    "atomic_path_unchanged_by_streaming_capability": completion["output_content"].equals(
        given("mock_llm").only()["body"]["choices"][0]["message"]["content"]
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
    "no_llm_token_failed_event_variant_exists": exactly(0, "LlmTokenFailedEvent"),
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

FAMILIES = {r"(\w+)_token_events_share_\1_completion_call_id": _share_call_id}
