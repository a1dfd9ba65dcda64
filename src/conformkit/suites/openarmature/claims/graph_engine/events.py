"""Claims on which node events there are, and on the lineage that they carry (graph-engine §6)."""

from conformkit.suites.openarmature.assertions.outcomes import error
from conformkit.suites.openarmature.claims.canonical.events import inner, of_node, seen, watched
from conformkit.suites.openarmature.judge import raised
from conformkit.suites.openarmature.judge.lists import Each
from conformkit.suites.openarmature.judge.query import it, together
from conformkit.suites.openarmature.judge.records import ByName, Read, Record, Written
from conformkit.suites.openarmature.judge.relations import CONTAINS
from conformkit.suites.openarmature.judge.sources import given_nodes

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


CLAIMS = {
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

FAMILIES = {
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
