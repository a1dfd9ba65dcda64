"""Claims on fan-outs and parallel branches (pipeline-utilities §9, §11)."""

from collections import Counter

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.areas.graphs.checks import final_state
from conformkit.suites.openarmature.areas.observers.checks.assertions import events, node_events
from conformkit.suites.openarmature.areas.observers.checks.node_events import inner, of_node, seen
from conformkit.suites.openarmature.judge.assertion import Assertion
from conformkit.suites.openarmature.judge.claims import restates
from conformkit.suites.openarmature.judge.lists import Ordered
from conformkit.suites.openarmature.judge.query import it
from conformkit.suites.openarmature.judge.records import TEXT
from conformkit.suites.openarmature.judge.rulebook import Checks, Claims, Families
from conformkit.suites.openarmature.judge.sources import channel, given_directives
from conformkit.suites.openarmature.scenario import EXPECTED

_in_instances = inner.where(it["namespace"].count().at_least(3)).named("in_instances")
_fan_out_branch = inner.where(it.is_set("fan_out_config"))[0]["branch_name"]
_plain = inner.where(it["branch_name"].differs_from(_fan_out_branch)).named("plain")
_branches = given_directives("parallel_branches").only()["branches"]
_ran = channel("node_runs").nonempty().each("branch_name")
_prior = node_events[0]["pre_state"]


def _guarded(branches: Json) -> Json:
    return next(name for name, branch in branches.items() if "when" in branch)


def _untouched(state: Json, prior: Json, body: Json) -> bool:
    return all(state[field] == prior[field] for directive in body for field in directive["value"])


def _leaves(value: Json) -> list[Json]:
    return [leaf for item in value for leaf in _leaves(item)] if isinstance(value, list) else [value]


_finished = node_events.where(~it.is_set("error"), phase="completed").each(it["branch_name"].otherwise(None))
_conditional = _branches.map(_guarded)


CLAIMS: Claims = {
    "inner_events_have_fan_out_index": inner.all(it.is_set("fan_out_index")),
    "inner_events_attempt_indices_seen": seen(inner, "attempt_index"),
    "fan_out_indices_seen": seen(inner, "fan_out_index"),
    "inner_event_pair_count_per_instance": inner.each("fan_out_index").map(Counter).values().agreed(),
    "most_instances_at_once": channel("node_runs").each("in_flight").map(max),
    "branch_started_event_order": inner.where(phase="started").each("branch_name").distinct(),
    "fan_out_inner_events_carry_both_branch_name_and_fan_out_index": (
        _in_instances.all(it.is_set("branch_name") & it.is_set("fan_out_index"))
    ),
    "fan_out_inner_branch_name_seen": _in_instances.each("branch_name").agreed(),
    "fan_out_inner_fan_out_indices_seen": seen(_in_instances, "fan_out_index"),
    "plain_inner_events_carry_branch_name_but_no_fan_out_index": (
        _plain.all(it.is_set("branch_name") & ~it.is_set("fan_out_index"))
    ),
    "plain_inner_branch_name_seen": _plain.each("branch_name").agreed(),
    "callable_branches_run_without_subgraph": (
        _ran.sorted().equals(_branches.keys().sorted()) & channel("node_runs").none(it.is_set("graph"))
    ),
    "contributions_merge_via_parent_reducer": restates("final_state"),
    "when_false_branch_skipped": _ran.lacks(_conditional),
    "skipped_branch_no_contribution": final_state.map(_untouched, _prior, _branches[_conditional]["call"]),
    "skipped_branch_emits_no_event": events.none(it["branch_name"].otherwise(None).equals(_conditional)),
    "when_true_branch_dispatches": _ran.contains(_conditional),
    "sibling_branch_completed": _branches.keys().where(_branches[it].lacks("middleware")).all(_finished.contains(it)),
}


FAMILIES: Families = {
    r"(\w+)_inner_attempt_indices_seen": lambda branch: seen(inner.where(branch_name=branch), "attempt_index"),
    r"(\w+)_flattened": lambda field: final_state[field].map(_leaves),
    r"(\w+)_instances_in_order": lambda node: of_node(node).where(phase="started").nonempty().each("fan_out_index"),
}


ASSERTIONS = {
    "pipeline-utilities": [
        Assertion("cleanups", EXPECTED, channel("middleware_log"), Ordered(TEXT), help="The markers of `cleans_up`."),
    ],
}


CHECKS = Checks(assertions=ASSERTIONS, claims={"pipeline-utilities": CLAIMS}, families={"pipeline-utilities": FAMILIES})
