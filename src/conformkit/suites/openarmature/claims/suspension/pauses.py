"""Claims on suspending and resuming, alone and inside subgraphs, fan-outs, branches and middleware."""

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.assertions.observers import node_events
from conformkit.suites.openarmature.assertions.outcomes import error, state_when
from conformkit.suites.openarmature.assertions.sessions import records
from conformkit.suites.openarmature.assertions.suspension import record_types, suspending_node
from conformkit.suites.openarmature.claims.canonical.events import watched
from conformkit.suites.openarmature.judge import raised
from conformkit.suites.openarmature.judge.claims import Claim, restates
from conformkit.suites.openarmature.judge.query import Query, it
from conformkit.suites.openarmature.judge.sources import (
    channel,
    first,
    given,
    given_directives,
    given_steps,
    last,
    steps,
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

CLAIMS: dict[str, Claim] = {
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
}
