"""Assertions and claims on how a harness runs and answers a turn, and on a chat's history and listeners."""

from typing import Literal

from conformkit.runner.driver import Json
from conformkit.runner.versions import Dated
from conformkit.suites.openarmature.areas.graphs.checks import error
from conformkit.suites.openarmature.areas.harness.channels import CHANNELS
from conformkit.suites.openarmature.areas.harness.directives import SIGNAL_ARRIVAL
from conformkit.suites.openarmature.areas.observers.checks.assertions import DESCRIPTOR, node_events
from conformkit.suites.openarmature.areas.sessions.checks import loads, operations, records
from conformkit.suites.openarmature.judge import raised
from conformkit.suites.openarmature.judge.assertion import Assertion
from conformkit.suites.openarmature.judge.lists import Each, Ordered, Subsequence
from conformkit.suites.openarmature.judge.match import Matcher
from conformkit.suites.openarmature.judge.query import Query, it, together
from conformkit.suites.openarmature.judge.records import (
    BOOLEAN,
    INTEGER,
    ONCE_EXACT,
    TEXT,
    Read,
    Record,
    Written,
    any_form,
    plain,
)
from conformkit.suites.openarmature.judge.relations import CONTAINS
from conformkit.suites.openarmature.judge.rulebook import Checks, Claims
from conformkit.suites.openarmature.judge.sources import channel, first, given, given_steps, last, step, steps
from conformkit.suites.openarmature.judge.states import STATE, RecordType
from conformkit.suites.openarmature.judge.values import VALUE
from conformkit.suites.openarmature.scenario import EXPECTED

OUTCOME = Written(Literal["completed", "errored", "suspended"])
BUCKET = Written(Literal["session_terminating", "retryable_transient", "user_correctable"])

_PROMPT_SECONDS = 1
"""Time enough to subscribe to a signal, and too little to wait for one."""

# Each of these takes a step as its `it`.
invoke_call = it["invoke_calls"].only().named("invoke_call")
subscribed = it["subscriptions"].each("invocation_id").contains(it["invocation_id"]).named("subscribed")
_promptly = it["seconds_after_invoke"].otherwise(0).at_most(_PROMPT_SECONDS)
did_not_block = (it["turn_returned"] & _promptly & it["outcome"].equals("suspended")).named("did_not_block")

_supplied = given("session_id").otherwise(given("payload")["session_id"]).otherwise(None)
_INVOKE_ARGS = Record(
    {
        "session_id": VALUE,
        "session_id_present": Read(it.is_set("session_id"), BOOLEAN),
        "session_id_absent_verified": Read(~it.is_set("session_id"), BOOLEAN),
        "session_id_auto_generated": Read(it.is_set("session_id") & it["session_id"].differs_from(_supplied), BOOLEAN),
        "session_id_caller_supplied": Read(it.is_set("session_id") & it["session_id"].equals(_supplied), BOOLEAN),
        "resume_invocation": VALUE,
        "signal_payload": ONCE_EXACT,
    },
    dates={
        "session_id_present": Dated(until="0.120.0", replacement='`session_id: "<any-string>"`, or `session_id: null`'),
        "session_id_absent_verified": Dated(until="0.120.0", replacement="`invoke_args_absent_keys: [session_id]`"),
        "session_id_auto_generated": Dated(until="0.120.0", replacement='`session_id: "<any-string>"`'),
        "session_id_caller_supplied": Dated(until="0.120.0", replacement="the id under `session_id`"),
    },
)


def _boolean(name: str, of_step: Query, help: str) -> Assertion:
    return Assertion(name, EXPECTED, step.then(of_step), BOOLEAN, help=help)


def _text(content: Json) -> Json:
    return content if isinstance(content, str) else "".join(each["text"] for each in content if each["type"] == "text")


_SUBSTRING = Written(str, CONTAINS)
# The fixtures quote harness-chat §10's templates in lower case.
_in_either_case = it["content"].map(lambda text: f"{text}\n{text.lower()}", name="in_either_case")

_MESSAGE = Record(
    {
        "role": TEXT,
        **plain("content", "tool_calls", "tool_call_id"),
        "content_includes": Read(it["content"].map(_text), Each(_SUBSTRING)),
        "content_matches_template": Read(_in_either_case, _SUBSTRING),
    },
    dates={"content_matches_template": Dated(until="0.120.0", replacement="`content_includes`")},
    unset_if_empty=("tool_calls",),
)
_MESSAGES = Ordered(_MESSAGE)
_HISTORY: dict[str, Matcher] = {
    "messages_count": Read(it["messages"].count(), INTEGER),
    "messages_history_contains": Read(it["messages"], Subsequence(_MESSAGE)),
}
_RETIRED_HISTORY = dict.fromkeys(_HISTORY, Dated(until="0.120.0", replacement="the `messages` list"))
_FIELDS: dict[str, tuple[Matcher, str]] = {
    "replies": (_MESSAGES, "The messages that the completed turn added."),
    "pending_messages": (_MESSAGES, "The messages that the turn added before it suspended."),
    "signal_descriptor": (DESCRIPTOR, "The signal that the suspended turn waits for."),
    "reply": (_MESSAGE, "What the errored turn tells the user."),
}
_CALLBACK = Record(
    {
        "listener": TEXT,
        "outcome": OUTCOME,
        "error_bucket": BUCKET,
        "error_category": TEXT,
        **{name: matcher for name, (matcher, _) in _FIELDS.items()},
    },
    required=("listener", "outcome"),
)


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
_suspended_tail = node_events.where(phase="suspended")[-1]["pre_state"]["messages"].map(_after, last.then(_at_entry))
_blocks = last.then(_history).map(_content_blocks)
_last_said = last.then(_history).where(role="user")[-1]["content"].each(it.without_nulls())
_sent = given_steps[-1]["user_message"]["content"].each(it.without_nulls())
_heard = last["listener_calls"].only()
_no_node_ran = channel("node_runs").count().equals(0)
_shape_invalid = error.then(raised.category).equals("chat_message_shape_invalid")


ASSERTIONS = {
    "harness": [
        Assertion(
            "dispatch_path",
            EXPECTED,
            step["turn"]["dispatch_path"],
            Written(Literal["3.0", "3.1", "3.2", "3.3"]),
            section="5.8",
            lifted="0.120.0",
            help="The section of the harness spec whose path the turn took.",
        ),
        Assertion(
            "invocation_id",
            EXPECTED,
            step["invocation_id"],
            TEXT,
            since="0.120.0",
            help="The id of the turn's invocation.",
        ),
        Assertion("invoke_args", EXPECTED, step.then(invoke_call), _INVOKE_ARGS, help="How the engine was invoked."),
        Assertion("invoke_outcome", EXPECTED, step["outcome"], OUTCOME, reads_error=True, help="How the turn ended."),
        Assertion(
            "error_category",
            EXPECTED,
            step["turn"]["error_category"],
            TEXT,
            reads_error=True,
            section="5.8",
            lifted="0.120.0",
            help="The category that the harness gave the turn's error.",
        ),
        Assertion(
            "error_bucket",
            EXPECTED,
            step["turn"]["error_bucket"],
            BUCKET,
            reads_error=True,
            section="5.8",
            lifted="0.120.0",
            help="The bucket that the harness put the turn's error in.",
        ),
        Assertion("outbound_shape", EXPECTED, step["outbound"]["shape"], TEXT, help="The kind of answer sent back."),
        Assertion("outbound_payload_includes", EXPECTED, step["outbound"]["payload"], help="Fields of the answer."),
        Assertion(
            "resolved_to_invocation_id",
            EXPECTED,
            step.then(invoke_call)["resume_invocation"],
            help="The invocation that the signal resumed.",
        ),
        _boolean(
            "signal_correlation_resolved",
            it["invoke_calls"].each(it.is_set("resume_invocation")).contains(True),
            "The signal resumed an invocation.",
        ),
        _boolean("signal_subscription_registered", subscribed, "The paused invocation was subscribed to its signal."),
        _boolean("harness_signal_subscription_registered", subscribed, "As `signal_subscription_registered`."),
        _boolean(
            "descriptor_read_from_outcome",
            it["subscriptions"].only()["descriptor"].equals(invoke_call["descriptor"]),
            "The subscription has the descriptor that the engine returned.",
        ),
        _boolean("harness_did_not_block", did_not_block, "The harness returned while the invocation was suspended."),
        _boolean("harness_auto_retried", it["invoke_calls"].count().at_least(2), "The engine was invoked again."),
    ],
    "harness-chat": [
        *(
            Assertion(name, EXPECTED, step["turn"][name], matcher, help=help)
            for name, (matcher, help) in _FIELDS.items()
        ),
        Assertion(
            "final_state",
            EXPECTED,
            step["stored_sessions"][given("session_id")]["state"],
            any_form(*(Record(_HISTORY, required=(name,), dates=_RETIRED_HISTORY) for name in _HISTORY), STATE),
            help="The session's whole state after the turn.",
        ),
        Assertion(
            "expected_listener_callback",
            SIGNAL_ARRIVAL,
            step["listener_calls"].only(),
            _CALLBACK,
            reads_error=True,
            help="The one call of a listener that the signal leads to.",
        ),
    ],
}


STATE_RULES = (RecordType(r"list[\[<]ChatMessage[\]>]", _MESSAGES),)


HARNESS_CLAIMS: Claims = {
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


HARNESS_CHAT_CLAIMS: Claims = {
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
    "pending_message_extracted_from_state_messages_tail": _pending.equals(_suspended_tail),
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


CHECKS = Checks(
    channels=CHANNELS,
    assertions=ASSERTIONS,
    claims={"harness": HARNESS_CLAIMS, "harness-chat": HARNESS_CHAT_CLAIMS},
    state_rules=STATE_RULES,
)
