"""Claims on node events, on the lineage that they carry, and on drains (§5.9; graph-engine §6)."""

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.areas.graphs.checks import error
from conformkit.suites.openarmature.areas.observers.checks.assertions import node_events
from conformkit.suites.openarmature.judge import raised
from conformkit.suites.openarmature.judge.claims import restates
from conformkit.suites.openarmature.judge.lists import Each, Unordered
from conformkit.suites.openarmature.judge.query import Query, it, together
from conformkit.suites.openarmature.judge.records import ByName, Read, Record, Written
from conformkit.suites.openarmature.judge.relations import CONTAINS
from conformkit.suites.openarmature.judge.rulebook import CANONICAL, Checks, Claims, Families
from conformkit.suites.openarmature.judge.sources import first, given_nodes, last, scoped, step, steps
from conformkit.suites.openarmature.judge.view import View

_SCHEDULING_SLACK_SECONDS = 0.1


def _limited_drains(view: View, _: Json) -> Json:
    """Each drain that was given a timeout: how long it took, and the timeout."""
    draining = (each for each in given_nodes(view) if "invoke_drain_events_for" in each["directives"])
    by_node = {each["node"]: each["directives"]["invoke_drain_events_for"] for each in draining}
    drains = []
    for index, record in enumerate(view.observation.steps):
        if view.scope in (None, index):
            drains.append((record.get("drain"), view.scenario.steps[index].args.get("drain", {})))
            for node, drained in record.get("node_drains", {}).items():
                drains.append((drained["summary"], by_node.get(node, {})))
    limited = ((summary, written.get("timeout_seconds")) for summary, written in drains)
    return [{**(summary or {}), "timeout": timeout} for summary, timeout in limited if timeout is not None]


_in_time = it["elapsed_seconds"].at_most(it["timeout"].map(lambda s: s + _SCHEDULING_SLACK_SECONDS, name="with_slack"))

node_drains = it["node_drains"].values()


def _all_delivered(step: Json) -> bool:
    """Whether each declared observer received as many node events as the invocation gave."""
    given = sum(event["type"] == "NodeEvent" for event in step["events"])
    received = {len(events) for events in step["observer_events"].values()}
    return received == {given} and given >= 2 * len(step["node_runs"])


all_delivered = it.map(_all_delivered)


def _watched(view: View, _: Json) -> Json:
    about_events = bool(view.focus) and all("phase" in item for item in view.focus)
    return view.focus if about_events or view.focus == [] else node_events(view)


watched = Query("watched", _watched)
"""The events that the block of claims is about: an observer's or a snapshot's, or else the invocation's."""

inner = watched.where(it["namespace"].count().at_least(2)).named("inner")
PLACE = together(it["namespace"], it["fan_out_index"].otherwise(None), it["branch_name"].otherwise(None))


def of_node(name: str) -> Query:
    return watched.where(node_name=name).named(f"of_node({name!r})")


def seen(events: Query, field: str) -> Read:
    """The set of values that a field takes."""
    return Read(events.nonempty().each(field).distinct(), Unordered())


def _phases_where_suspended(events: list[Json]) -> list[list[str]]:
    def place(event: Json) -> Json:
        return event["namespace"], event.get("fan_out_index"), event.get("branch_name"), event["step"]

    places = [place(event) for event in events if event["phase"] == "suspended"]
    return [[event["phase"] for event in events if place(event) == each] for each in places]


_suspending = watched.map(_phases_where_suspended)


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


_outermost = watched.where(it["namespace"].count().equals(1))
# Only the case's own nodes are eligible, since a misspelt name would have no events either.
_silent_nodes = given_nodes.each("node").without(watched.nonempty().each("node_name"))
_by_chain = together(it["fan_out_index_chain"], it["branch_name_chain"], it["attempt_index"], it["phase"])


def _branchless(events: list[dict[str, object]]) -> list[object]:
    """The nodes none of whose events has a branch name."""
    in_a_branch = [event["node_name"] for event in events if event.get("branch_name") is not None]
    return [event["node_name"] for event in events if event["node_name"] not in in_a_branch]


def _branch_of_each_node(events: list[dict[str, object]]) -> dict[object, object]:
    branches: dict[object, set[object]] = {}
    for event in events:
        branches.setdefault(event["node_name"], set()).add(event["branch_name"])
    return {node: names.pop() if len(names) == 1 else sorted(names, key=str) for node, names in branches.items()}


def _each_repeats(values: list[object]) -> bool:
    return min(map(values.count, values)) > 1


CANONICAL_CLAIMS: Claims = {
    "drain_returned_within_timeout": Query("limited_drains", _limited_drains).all(_in_time),
    "workers_not_cancelled_on_per_invocation_drain_timeout": (
        scoped.where(node_drains.any(it["summary"]["timeout_reached"])).all(all_delivered)
    ),
    "inner_event_count": inner.count(),
    "inner_fan_out_indices_seen": seen(inner, "fan_out_index"),
    "inner_branch_names_seen": seen(inner, "branch_name"),
    "inner_attempt_indices_seen": seen(inner, "attempt_index"),
    "inner_event_identities_unique": inner.each(together(PLACE, it["attempt_index"], it["phase"])).all_distinct(),
    "started_followed_by_suspended_in_order": _suspending.all(it.equals(["started", "suspended"])),
    "no_completed_event_for_suspending_node": _suspending.all(it.lacks("completed")),
}


GRAPH_ENGINE_CLAIMS: Claims = {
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
    "no_events_for_node": Read(_silent_nodes, Written(str, CONTAINS)),
    "edge_resolution_failure_in_completed_event": (
        watched.where(it.is_set("error")).only()["phase"].equals("completed")
        & watched[-1]["error"].then(raised.own_category).equals(error.then(raised.own_category))
    ),
    "outermost_events_have_no_branch_name": Read(
        _outermost.map(_branchless), Record({"nodes": Read(it, Each(CONTAINS))}, required=("nodes",))
    ),
    "inner_events_carry_correct_branch_name": Read(inner.map(_branch_of_each_node), ByName()),
}


CANONICAL_FAMILIES: Families = {
    # The node must exist, since a misspelt one has no events either.
    r"(.+)_node_events_count": lambda node: given_nodes.where(node=node).nonempty().then(of_node(node).count()),
    r"(.+)_node_fan_out_index_absent": lambda node: of_node(node).none(it.is_set("fan_out_index")),
}


GRAPH_ENGINE_FAMILIES: Families = {
    r"(\w+)_(started|completed)_present": lambda node, phase: watched.any(
        it["node_name"].equals(node) & it["phase"].equals(phase)
    ),
    r"(\w+)_node_fan_out_index_chain_empty": lambda node: of_node(node).all(it["fan_out_index_chain"].equals([])),
    r"(\w+?)(?:_node)?_(fan_out_index|branch_name)_chains_seen": lambda node, of: seen(of_node(node), f"{of}_chain"),
    r"(\w+?)(?:_node)?_scalar_fan_out_index_equals_innermost_chain_element": lambda node: of_node(node).all(
        it["fan_out_index"].equals(it["fan_out_index_chain"][-1])
    ),
    r"(\w+?)(?:_node)?_scalar_branch_name_absent": lambda node: of_node(node).none(it.is_set("branch_name")),
    r"(\w+)_event_identities_unique_by_chain": lambda node: of_node(node).each(_by_chain).all_distinct(),
    r"(\w+)_scalar_fan_out_index_not_unique_across_outer_instances": lambda node: (
        of_node(node).where(phase="started").each("fan_out_index").map(_each_repeats)
    ),
}


CHECKS = Checks(
    claims={CANONICAL: CANONICAL_CLAIMS, "graph-engine": GRAPH_ENGINE_CLAIMS},
    families={CANONICAL: CANONICAL_FAMILIES, "graph-engine": GRAPH_ENGINE_FAMILIES},
)
