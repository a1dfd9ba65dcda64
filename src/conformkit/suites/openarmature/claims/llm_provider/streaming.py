"""Claims on streamed calls (llm-provider §6, §8.1.6), and on usage counters that are malformed (§7)."""

import json

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.assertions.llm import error_category, last_reply, no_token_events, response
from conformkit.suites.openarmature.assertions.wire import wire_bodies, wire_requests
from conformkit.suites.openarmature.judge.claims import restates
from conformkit.suites.openarmature.judge.query import Query, it, together
from conformkit.suites.openarmature.judge.sources import given
from conformkit.suites.openarmature.judge.view import same

_COUNTERS = ("prompt_tokens", "completion_tokens", "total_tokens")


def _is_count(value: Json) -> bool:
    return type(value) is int and value >= 0


def _reported(usage: Json) -> list[Json]:
    return [usage[name] if _is_count(usage[name]) else None for name in _COUNTERS]


def _joined(deltas: list[Json], *fields: str) -> str:
    return "".join(delta.get(field) or "" for delta in deltas for field in fields)


def _streamed_arguments(deltas: list[Json]) -> list[Json]:
    texts: dict[int, str] = {}
    for piece in (piece for delta in deltas for piece in delta.get("tool_calls", ())):
        texts[piece["index"]] = texts.get(piece["index"], "") + piece["function"].get("arguments", "")
    return [json.loads(text) for text in texts.values()]


def _text_of(content: Json, kind: str) -> str:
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
    return ~sent.map(_is_count) & response["raw"]["usage"][counter].equals(sent)


chunks = last_reply["stream_body"].where(it.differs_from("[DONE]"))
choices = chunks.each("choices").flatten()
deltas = choices.each("delta")
sent_usage = chunks[-1]["usage"]
content = response["message"]["content"]
content_is_joined = content.map(_text_of, "text").equals(deltas.map(_joined, "content"))
usage_is_reported = together(*(response["usage"][name].otherwise(None) for name in _COUNTERS)).equals(
    sent_usage.map(_reported)
)
finish_is_streamed = response["finish_reason"].equals(choices[-1]["finish_reason"])
nothing_sent = wire_requests.count().equals(0)
invalid_request = error_category.equals("provider_invalid_request")

CLAIMS = {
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
    "atomic_call_unaffected_by_streaming_rejection": content.map(_text_of, "text").equals(
        last_reply["body"]["choices"][0]["message"]["content"]
    ),
    "raw_usage_prompt_tokens_verbatim_malformed": _kept_malformed("prompt_tokens"),
    "raw_usage_input_tokens_verbatim_malformed": _kept_malformed("input_tokens"),
    "raw_usage_all_counters_verbatim_malformed": together(*map(_kept_malformed, _COUNTERS)).all(it),
    "terminal_chunk_usage_preserved_verbatim_on_raw": response["raw"].map(_holds_usage, sent_usage),
    "malformed_terminal_counter_nulled_on_normalized_usage": sent_usage.map(_reported).contains(None)
    & usage_is_reported,
}
