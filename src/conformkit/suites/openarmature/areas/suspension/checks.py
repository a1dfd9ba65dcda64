"""Assertions and claims on suspending and resuming, and on the spans of a suspended invocation (§5.6, §5.8)."""

from conformkit.runner.driver import Json
from conformkit.runner.versions import Dated
from conformkit.suites.openarmature.areas.graphs.checks import error, state_when
from conformkit.suites.openarmature.areas.observers.checks.assertions import DESCRIPTOR, node_events
from conformkit.suites.openarmature.areas.observers.checks.node_events import watched
from conformkit.suites.openarmature.areas.sessions.checks import records
from conformkit.suites.openarmature.areas.suspension.channels import CHANNELS
from conformkit.suites.openarmature.judge import raised
from conformkit.suites.openarmature.judge.assertion import Assertion
from conformkit.suites.openarmature.judge.claims import restates
from conformkit.suites.openarmature.judge.lists import Ordered
from conformkit.suites.openarmature.judge.query import Query, it
from conformkit.suites.openarmature.judge.records import BOOLEAN, TEXT, Read, Record
from conformkit.suites.openarmature.judge.rulebook import Checks, Claims
from conformkit.suites.openarmature.judge.sources import (
    channel,
    first,
    given,
    given_directives,
    given_steps,
    last,
    step,
    steps,
)
from conformkit.suites.openarmature.judge.spans import attribute, invocation_spans, spans
from conformkit.suites.openarmature.judge.states import STATE
from conformkit.suites.openarmature.judge.view import same
from conformkit.suites.openarmature.scenario import EXPECTED


def _outermost_node(suspension: Json) -> Json:
    """Suspension §8.1 to §8.3: the node that holds a subgraph, a fan-out or a branch suspends with it."""
    if suspension["node_name"] != suspension["namespace"][-1]:
        raise ValueError("the outcome's `namespace` does not end with its `node_name`")
    return suspension["namespace"][0]


suspending_node = it["suspension"].map(_outermost_node).named("suspending_node")


def record_types(of: Query) -> Query:
    """The kinds of record that the checkpointer's backend holds for one step's invocation."""
    return of["backend_records"].where(invocation_id=of["invocation_id"]).each("record_type")


def _current_type(types: list[str]) -> str:
    """A pause supersedes the checkpoints of the nodes before it."""
    return "suspended" if "suspended" in types else types[0]


_CHECKPOINTER = Record(
    {
        "paused_invocation_record_exists": Read(it.contains("suspended"), BOOLEAN),
        "record_type": Read(it.map(_current_type), TEXT),
    },
    dates={"paused_invocation_record_exists": Dated(until="0.120.0", replacement="`record_type: suspended`")},
)


def _overlaid(state: Json, payload: Json) -> Json:
    return state | payload


def _with_reducers(payload: Json, fields: Json) -> list[str]:
    return [name for name in payload if fields[name].get("reducer", "last_write_wins") != "last_write_wins"]


def _successor(edges: list[Json], node: str) -> Json:
    return {edge["from"]: edge["to"] for edge in edges}[node]


def _has_directive(directives: list[Json], name: str) -> bool:
    return any(each["name"] == name for each in directives)


def _lane(event: Json) -> Json:
    return event.get("fan_out_index"), event.get("branch_name")


def _later_siblings(events: list[Json], asker: Json) -> list[Json]:
    """The events of the instances or branches that began after the asker's. An earlier one may have been done."""
    inner = [event for event in events if len(event["namespace"]) > 1]
    lanes = list(dict.fromkeys(map(_lane, inner)))
    return [event for event in inner if _lane(event) in lanes[lanes.index(_lane(asker)) + 1 :]]


def _is_atomic(step: Json) -> bool:
    """For a store whose saves fail. An engine need not save the session when it suspends (suspension §8.6)."""
    if not any(each["operation"] == "save" for each in step["session_operations"]):
        return bool(step["outcome"] == "suspended")
    is_paused = any(each["record_type"] == "suspended" for each in step["backend_records"])
    category = step["error"]["chain"][0]["category"] if "error" in step else None
    return category == "suspension_persistence_failed" and not is_paused


def _raises(category: str) -> Query:
    return error.then(raised.category).equals(category)


def _suspends_through(directive: str) -> Query:
    """The invocation is suspended at a node of that kind, and an inner node was the one to ask."""
    holder = given("nodes")[first.then(suspending_node)]
    return holder.map(_has_directive, directive) & _asker["namespace"].count().at_least(2)


def _annotated_with(field: str) -> Query:
    return _asker.is_set(field) & first["suspension"]["descriptor"]["metadata"][field].equals(_asker[field])


def _markers(key: str) -> Query:
    return given_directives("wrap_with_middleware").flatten().where(it.is_set(key)).each(key)


_asker = node_events.where(phase="suspended")[0].named("asker")
_paused = state_when("suspended", first)
_payload = given_steps[-1]["signal_payload"]
_resumed_run = last["node_runs"][0]
_payload_is_overlaid = _resumed_run["state"].equals(_paused.map(_overlaid, _payload))
_unsupported = _raises("suspension_in_unsupported_context")
_log = channel("middleware_log")
_completed = it["phase"].equals("completed") & ~it.is_set("error")


def _carries_descriptor(span: Json, descriptor: Json) -> bool:
    due = {"signal_id": descriptor["signal_id"]}
    due |= {f"metadata.{key}": value for key, value in descriptor.get("metadata", {}).items()}
    return all(same(span["attributes"].get(f"openarmature.suspension.{key}"), value) for key, value in due.items())


_is_suspended = attribute("openarmature.outcome").equals("suspended")
_node_span = spans.where(name=step["suspension"]["node_name"]).only()


ASSERTIONS = {
    "suspension": [
        Assertion("suspended_state", EXPECTED, state_when("suspended"), STATE, section="5.8", help="The paused state."),
        Assertion(
            "descriptor",
            EXPECTED,
            step["suspension"]["descriptor"],
            DESCRIPTOR,
            section="5.8",
            help="The signal that the invocation waits for.",
        ),
        Assertion(
            "suspending_node",
            EXPECTED,
            step.then(suspending_node),
            TEXT,
            section="5.8",
            help="The node of the outermost graph that suspended, by itself or through what it holds.",
        ),
        Assertion(
            "checkpointer_assertions",
            EXPECTED,
            record_types(step),
            _CHECKPOINTER,
            section="5.6",
            help="What the checkpointer's backend holds of the invocation.",
        ),
        Assertion(
            "failed_save_fails_the_suspension",
            EXPECTED,
            step.map(_is_atomic),
            BOOLEAN,
            reads_error=True,
            help="If the engine tried to save the session, it raised and left no pause. Otherwise it suspended.",
        ),
        Assertion(
            "middleware_log_captured",
            EXPECTED,
            channel("middleware_log"),
            Ordered(TEXT),
            section="5.8",
            lifted="0.120.0",
            help="Every marker that `wrap_with_middleware` logged.",
        ),
    ],
}


CLAIMS: Claims = {
    "suspend_returns_suspended_outcome": first["outcome"].equals("suspended"),
    "resume_merges_signal_payload": _payload_is_overlaid,
    "resume_continues_after_suspending_node": (
        _resumed_run["node"].equals(given("edges").map(_successor, first.then(suspending_node)))
    ),
    "signal_payload_overwrites_field_directly": _payload_is_overlaid,
    "reducer_not_consulted_on_signal_merge": (
        _payload.map(_with_reducers, given("state")["fields"]).all(_resumed_run["state"][it].equals(_payload[it]))
    ),
    "invalid_payload_blocks_resume": last["outcome"].equals("errored") & last["node_runs"].count().equals(0),
    "error_category_is_resume_payload_invalid": _raises("suspension_resume_payload_invalid"),
    "resume_against_non_suspended_raises_record_invalid": (
        steps.none(it["outcome"].equals("suspended")) & _raises("suspension_record_invalid")
    ),
    "subgraph_suspend_propagates_to_outer": _suspends_through("subgraph"),
    "resume_re_enters_at_inner_post": _resumed_run["node"].equals("inner_post"),
    "after_subgraph_runs_post_resume": (
        first["execution_order"].lacks("after_subgraph") & last["execution_order"].contains("after_subgraph")
    ),
    "single_instance_suspend_suspends_whole_fan_out": _suspends_through("fan_out"),
    "single_branch_suspend_suspends_whole_parallel_branches": _suspends_through("parallel_branches"),
    "siblings_cancelled_under_fail_fast": node_events.map(_later_siblings, _asker).where(_completed).count().equals(0),
    "descriptor_carries_fan_out_index": _annotated_with("fan_out_index"),
    "descriptor_carries_branch_name": _annotated_with("branch_name"),
    "collect_mode_suspend_rejected_at_runtime": _unsupported,
    "collect_mode_parallel_branches_suspend_rejected_at_runtime": _unsupported,
    "suspended_event_carries_descriptor": (
        watched.where(phase="suspended").all(it["descriptor"].equals(last["suspension"]["descriptor"]))
    ),
    "session_saves_at_suspend_time": records(first, "save")[-1]["state"].equals(_paused),
    "resume_sees_session_state_consistent_with_paused_record": (
        _resumed_run["state"].equals(first["stored_sessions"].values().only()["state"].map(_overlaid, _payload))
    ),
    "paused_record_persists_via_checkpointer_backend": record_types(first).contains("suspended"),
    "record_type_distinguishes_suspended_from_checkpointed": restates("record_type", "suspended"),
    "middleware_pre_next_block_runs_on_suspending_node": _markers("pre_log").all(_log.contains(it)),
    "middleware_post_next_block_skipped_on_suspending_node": _markers("post_log").none(_log.contains(it)),
    "middleware_suspend_raises_unsupported_context": _unsupported,
    "wrapped_node_does_not_execute_after_middleware_suspend_attempt": channel("node_runs").count().equals(0),
    "invocation_span_carries_outcome_suspended": invocation_spans.all(_is_suspended),
    "node_span_carries_suspension_attributes": (
        _node_span.map(_carries_descriptor, given_directives("suspend_with_descriptor").only())
    ),
    "otel_status_code_is_OK_per_4_2_mapping": spans.where(_is_suspended).all(it["status"].equals("OK")),
}


CHECKS = Checks(channels=CHANNELS, assertions=ASSERTIONS, claims={"suspension": CLAIMS})
