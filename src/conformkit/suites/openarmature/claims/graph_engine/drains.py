"""Claims on what a drain waits for, and on what it leaves alone (graph-engine §6)."""

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.claims.canonical.drains import all_delivered, node_drains
from conformkit.suites.openarmature.judge.claims import restates
from conformkit.suites.openarmature.judge.query import Query, it
from conformkit.suites.openarmature.judge.sources import first, last, step, steps

_snapshot = node_drains.only()["snapshots"].values().only().named("snapshot")
_undisturbed = ~it["timeout_reached"] & it["undelivered_count"].equals(0)


def _before_the_drain(step: Json) -> Json:
    """The node events up to the start of the node that drains."""
    events = [event for event in step["events"] if event["type"] == "NodeEvent"]
    start = next(index for index, event in enumerate(events) if event["node_name"] in step["node_drains"])
    return events[: start + 1]


def _covers(field: str) -> Query:
    """The snapshot has every event before the drain that carries this field."""
    due = step.map(_before_the_drain).where(it.is_set(field)).nonempty()
    return step.then(_snapshot).where(it.is_set(field)).equals(due)


CLAIMS = {
    "graph_state_intact_after_timeout": restates("final_state"),
    "graph_state_intact_after_per_invocation_drain_timeout": last["state"].equals(first["state"]),
    "second_invocation_drain_independent_of_first": steps[1]["drain"].then(_undisturbed) & steps[1].then(all_delivered),
    "drain_waited_for_all_events": step["drain"].then(_undisturbed) & step.then(all_delivered),
    "drain_events_for_synchronized_accumulator_read": step.then(_snapshot).equals(step.map(_before_the_drain)),
    "drain_returned_without_blocking_on_post_call_events": (
        step.then(node_drains).only()["summary"].then(_undisturbed)
        & step.then(_snapshot)[-1]["phase"].equals("started")
    ),
    "each_invocation_has_unique_invocation_id": steps.each("invocation_id").all_distinct(),
    "drain_scopes_strictly_to_supplied_invocation_id": steps.all(_snapshot.equals(it.map(_before_the_drain))),
    "drain_covered_all_fan_out_instances_via_shared_invocation_id": _covers("fan_out_index"),
    "drain_covered_all_parallel_branches_via_shared_invocation_id": _covers("branch_name"),
}
