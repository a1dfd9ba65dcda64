"""Claims on chat turns, their history and their listeners."""

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.assertions.harness import did_not_block
from conformkit.suites.openarmature.assertions.observers import node_events
from conformkit.suites.openarmature.assertions.outcomes import error
from conformkit.suites.openarmature.assertions.sessions import loads, operations
from conformkit.suites.openarmature.judge import raised
from conformkit.suites.openarmature.judge.claims import Claim
from conformkit.suites.openarmature.judge.query import Query, it, together
from conformkit.suites.openarmature.judge.sources import channel, first, given_steps, last, steps

_VARIANT_FIELDS = {
    "completed": {"replies"},
    "suspended": {"pending_messages", "signal_descriptor"},
    "errored": {"error_bucket", "reply"},
}
_BLOCK_TYPES = together("text", "image", "thinking", "redacted_thinking")


def _is_one_variant(turn: Json) -> bool:
    filled = {name for names in _VARIANT_FIELDS.values() for name in names if turn.get(name) is not None}
    return filled == _VARIANT_FIELDS[turn["outcome"]]


def _after(messages: list[Json], earlier: list[Json]) -> list[Json]:
    if messages[: len(earlier)] != earlier:
        raise ValueError("the earlier messages are not kept")
    return messages[len(earlier) :]


def _content_blocks(messages: list[Json]) -> list[Json]:
    return [block for message in messages if isinstance(message.get("content"), list) for block in message["content"]]


def _bucket_is(bucket: str) -> Query:
    return last["turn"]["error_bucket"].equals(bucket)


# Each of these takes a step as its `it`.
_history = it["stored_sessions"].values().only()["state"]["messages"]
_at_entry = it["node_runs"][0]["state"]["messages"]
_added = _history.map(_after, _at_entry)
_replies_are_the_added = it["turn"]["replies"].equals(_added)

_appended_by_nodes = (
    node_events.where(phase="completed")
    .each(it["post_state"]["messages"].map(_after, it["pre_state"]["messages"]))
    .flatten()
)
_replies = last["turn"]["replies"]
_pending = last["turn"]["pending_messages"].nonempty()
_blocks = last.then(_history).map(_content_blocks)
_last_said = last.then(_history).where(role="user")[-1]["content"].each(it.without_nulls())
_sent = given_steps[-1]["user_message"]["content"].each(it.without_nulls())
_heard = last["listener_calls"].only()
_no_node_ran = channel("node_runs").count().equals(0)
_shape_invalid = error.then(raised.category).equals("chat_message_shape_invalid")

CLAIMS: dict[str, Claim] = {
    "send_returns_chat_turn_outcome": steps.all(it["turn"].map(_is_one_variant)),
    "replies_contain_only_new_messages_appended_during_turn": steps.all(_replies_are_the_added),
    "turn_2_loads_turn_1_history": steps[1].then(_at_entry).map(_after, first.then(_history)).count().equals(1),
    "session_messages_field_accumulates_via_append_reducer": (
        last.then(_at_entry).map(_after, first.then(_history)).count().at_least(1)
        & last.then(_added).equals(_replies.nonempty())
    ),
    "replies_field_contains_only_current_turn_new_messages": steps.all(_replies_are_the_added),
    "replies_list_preserves_graph_execution_order": _replies.nonempty().equals(_appended_by_nodes),
    "tool_calls_lives_on_assistant_message_not_in_content_blocks": (
        _replies.where(it.is_set("tool_calls")).all(it["role"].equals("assistant"))
        & _blocks.where(~_BLOCK_TYPES.contains(it["type"])).count().equals(0)
    ),
    "tool_role_message_has_tool_call_id_and_string_content": (
        _replies.where(role="tool").all(it["tool_call_id"].matches(".+") & it["content"].matches("(?s).*"))
    ),
    "multimodal_content_blocks_preserved_in_history": _last_said.equals(_sent),
    "content_block_types_match_llm_provider_3_1_set": _blocks.all(_BLOCK_TYPES.contains(it["type"])),
    "pending_message_extracted_from_state_messages_tail": _pending.equals(last.then(_added)),
    "chat_harness_does_not_block_on_suspended_outcome": last.then(did_not_block),
    "no_chat_specific_engine_hook_required_for_pending_message": _pending.equals(_appended_by_nodes),
    "compose_pending_state_persisted_before_suspend_node_runs": (
        last["node_runs"][-1]["state"]["messages"].map(_after, last.then(_at_entry)).equals(_pending)
    ),
    "listener_fires_exactly_once_per_resumed_turn": steps.all(
        it["listener_calls"].count().equals(it["invoke_calls"].where(it.is_set("resume_invocation")).count())
    )
    & channel("listener_calls").count().at_least(1),
    "listener_callback_carries_post_resume_chat_turn_outcome": _heard["replies"].equals(last.then(_added)),
    "next_send_call_does_not_consume_the_post_resume_reply": (
        last["next_send"].then(it["replies"].otherwise([])).differs_from(_heard["replies"])
    ),
    "error_bucket_routes_to_harness_section_7_1": _bucket_is("session_terminating"),
    "error_bucket_routes_to_harness_section_7_2": _bucket_is("retryable_transient"),
    "error_bucket_routes_to_harness_section_7_3": _bucket_is("user_correctable"),
    "reply_role_is_system": last["turn"]["reply"]["role"].equals("system"),
    "chat_harness_does_not_invoke_graph_when_session_load_fails": loads.count().at_least(1) & _no_node_ran,
    "session_state_preserved_after_transient_error": operations.all(it["operation"].equals("load")),
    "reply_content_includes_upstream_diagnostic": last["turn"]["reply"]["content"].contains(error.then(raised.message)),
    "message_validation_runs_at_send_api_boundary_before_session_load": _shape_invalid & loads.count().equals(0),
    "chat_message_shape_invalid_routes_to_user_correctable": _shape_invalid & _bucket_is("user_correctable"),
    "graph_body_not_invoked_when_message_validation_fails": _shape_invalid & _no_node_ran,
}
