"""Assertions and claims on saved checkpoints, resumes and migrations (§5.6; pipeline-utilities §10)."""

from collections import Counter
from itertools import pairwise

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.areas.checkpoints.channels import CHANNELS
from conformkit.suites.openarmature.areas.checkpoints.directives import InstanceState
from conformkit.suites.openarmature.areas.graphs.checks import error, final_state, raised_error
from conformkit.suites.openarmature.areas.middleware.checks import isolations
from conformkit.suites.openarmature.areas.observers.checks.assertions import node_events
from conformkit.suites.openarmature.judge import raised
from conformkit.suites.openarmature.judge.assertion import Assertion
from conformkit.suites.openarmature.judge.claims import restates
from conformkit.suites.openarmature.judge.lists import Each, Every, Ordered, Unordered
from conformkit.suites.openarmature.judge.query import Query, it, together
from conformkit.suites.openarmature.judge.records import (
    BOOLEAN,
    INTEGER,
    ONCE_EXACT,
    TEXT,
    Aligned,
    ByName,
    Read,
    Record,
    Written,
    any_form,
)
from conformkit.suites.openarmature.judge.relations import LACKS, ONE_OF
from conformkit.suites.openarmature.judge.rulebook import Checks, Claims, Families
from conformkit.suites.openarmature.judge.sources import channel, first, given, given_directives, last, step, steps
from conformkit.suites.openarmature.judge.states import STATE
from conformkit.suites.openarmature.judge.values import UUID4, VALUE
from conformkit.suites.openarmature.scenario import CASE, EXPECTED, INVOCATION, RESUME

saves = channel("checkpoint_saves")
migrations = channel("state_migrations")
node_runs = channel("node_runs")


def _by_node(progress: list[Json]) -> Json:
    """The fan-outs in flight that no instance encloses, or null if there is none (pipeline-utilities §10.2)."""
    return {each["fan_out_node_name"]: each for each in progress if not each.get("enclosing_fan_out_lineage")} or None


def _has_completed_fan_out(record: Json) -> bool:
    completed = {(*each["namespace"], each["node_name"]) for each in record["completed_positions"]}
    fan_outs = [(*each["namespace"], each["fan_out_node_name"]) for each in record["fan_out_progress"]]
    if not fan_outs:
        raise LookupError("the record names no fan-out")
    return not completed.isdisjoint(fan_outs)


_POSITIONS = Ordered(
    Record(
        {
            "namespace": Ordered(TEXT),
            "node_name": TEXT,
            "step": INTEGER,
            "attempt_index": INTEGER,
            "fan_out_index": Written(int | None),
        }
    )
)
_INSTANCE = Record(
    {
        "state": Written(InstanceState),
        "state_one_of": Read(it["state"], Written(list[InstanceState], ONE_OF)),
        "result": ONCE_EXACT,
        "result_present": Read(it.is_set("result"), BOOLEAN),
        "result_is_error": BOOLEAN,
        "completed_inner_positions": _POSITIONS,
    }
)
_FAN_OUT = Record({"instance_count": INTEGER, "instances": Ordered(_INSTANCE)})
_RECORD = Record(
    {
        "invocation_id": TEXT,
        "correlation_id": TEXT,
        "state": STATE,
        "completed_positions": _POSITIONS,
        "after_node": Read(it["completed_positions"][-1]["node_name"], TEXT),
        "parent_states": Ordered(STATE),
        "parent_states_present": Read(it["parent_states"].count().at_least(1), BOOLEAN),
        "parent_states_outermost_first": Read(
            it["parent_states"][0].keys().sorted().equals(given("state")["fields"].keys().sorted()), BOOLEAN
        ),
        "fan_out_progress": Read(it["fan_out_progress"].map(_by_node), any_form(Written(None), ByName(_FAN_OUT))),
        "fan_out_node_in_completed_positions": Read(it.map(_has_completed_fan_out), BOOLEAN),
        "last_saved_at": VALUE,
        "schema_version": TEXT,
    }
)

_executed = node_runs.where(attempt_index=0).each("node")
_known = together(
    first["node_runs"].each("node"), given("seeded_record")["completed_positions"].each("node_name").otherwise([])
)
_instances_run = node_runs.where(it.is_set("fan_out_index")).each("fan_out_index").distinct()
_item_count = node_events.where(it.is_set("fan_out_config"))[0]["fan_out_config"]["item_count"]
_instances = _item_count.map(lambda count: list(range(count)), name="indices")
_edge = it.map(lambda call: f"{call['from_version']}->{call['to_version']}", name="edge")


_fan_out = given_directives("fan_out").only()
_results = final_state[_fan_out["target_field"]]
_null_slots = isolations.nonempty().map(lambda caught: [None] * len(caught), name="null_slots")
_saved = first["saved_record"]
_saved_instances = _saved["fan_out_progress"].only()["instances"]
_started = node_events.where(phase="started")
_new_invocation_id = last["invocation_id"].differs_from(first["invocation_id"])
_same_correlation_id = last["correlation_id"].equals(first["correlation_id"])
_correlation_ids = steps.each(it["checkpoint_saves"].nonempty().each("correlation_id")).flatten()


def _interleaved_as_written(written: list[str], run: list[str]) -> list[str]:
    """Each state of a record goes through the one chain, but in no fixed turn (pipeline-utilities §10.12.2)."""
    chain = list(dict.fromkeys(run))

    def follows_the_chain(edges: list[str]) -> bool:
        starts = (Counter(edges[:length]) for length in range(1, len(edges) + 1))
        return all(done[earlier] >= done[later] for done in starts for earlier, later in pairwise(chain))

    is_alike = Counter(written) == Counter(run) and follows_the_chain(written) and follows_the_chain(run)
    return written if is_alike else run


def _leaves(progress: list[Json], *states: str) -> list[list[int]]:
    """The outer and the inner index of each seeded inner instance that is in one of these states."""
    return [
        [*(outer["fan_out_index"] for outer in entry["enclosing_fan_out_lineage"]), index]
        for entry in progress
        for index, instance in enumerate(entry["instances"])
        if entry.get("enclosing_fan_out_lineage") and instance["state"] in states
    ]


def _grid(progress: list[Json]) -> list[list[int]]:
    outer, inner = (range(entry["instance_count"]) for entry in progress)
    return [[row, column] for row in outer for column in inner]


def _each_within(items: list[Json], others: list[Json]) -> bool:
    return bool(items) and all(item in others for item in items)


_seeded = given("seeded_record")["fan_out_progress"]
_ran = _started.each("fan_out_index_chain").where(it.count().equals(2)).sorted().named("inner_instances_run")
_unfinished = _seeded.map(_leaves, "in_flight", "not_started")
_every_leaf_ran = _ran.equals(_seeded.map(_grid))


def _runs_of(instance: str) -> Query:
    return node_runs.where(fan_out_index=int(instance)).named(f"runs_of({instance})")


ASSERTIONS = {
    "pipeline-utilities": [
        Assertion(
            "first_run_expected_error",
            (CASE, INVOCATION),
            error,
            raised_error(step),
            reads_error=True,
            step=0,
            section="5.6",
            help="The error that ends the run before the resume.",
        ),
        Assertion(
            "expected_chain_ambiguity_error",
            (CASE, RESUME),
            error.then(raised.category),
            TEXT,
            reads_error=True,
            help="The migrations are refused with this category, when they are registered or when they are needed.",
        ),
        Assertion("checkpoint_saves", EXPECTED, saves, Ordered(_RECORD), help="Every saved record, in order."),
        Assertion(
            "listed_checkpoints",
            EXPECTED,
            step["backend_records"].where(record_type="checkpoint").each("invocation_id"),
            Unordered(TEXT),
            help="The invocations that the checkpointer lists afterwards.",
        ),
        Assertion("every_save_assertions", CASE, saves, Every(_RECORD), help="What each saved record holds."),
        Assertion(
            "saved_record_assertions",
            (CASE, INVOCATION, EXPECTED),
            step["saved_record"],
            _RECORD,
            step=0,
            section="5.8",
            help="The record that the first run left.",
        ),
        Assertion(
            "latest_record_assertions", EXPECTED, step["saved_record"], _RECORD, help="The record that this run left."
        ),
        Assertion(
            "nodes_executed_during_resume",
            EXPECTED,
            _executed,
            Ordered(TEXT),
            help="The nodes whose bodies ran, at any depth, in order. Retries count once.",
        ),
        Assertion(
            "nodes_skipped_during_resume",
            EXPECTED,
            _known.flatten().distinct().without(node_runs.each("node")),
            Unordered(TEXT),
            help="The nodes that ran before the resume, and not in it.",
        ),
        Assertion(
            "instances_executed_during_resume",
            (RESUME, EXPECTED),
            _instances_run,
            Unordered(INTEGER),
            section="5.8",
            help="The fan-out instances in which a node ran.",
        ),
        Assertion(
            "instances_skipped_during_resume",
            (RESUME, EXPECTED),
            _instances.without(_instances_run),
            Unordered(INTEGER),
            section="5.8",
            help="The fan-out instances in which no node ran.",
        ),
        Assertion(
            "successful_attempt_index_during_resume",
            EXPECTED,
            node_events.where(it.is_set("post_state"))[-1]["attempt_index"],
            INTEGER,
            help="The index of the last attempt that succeeded.",
        ),
        Assertion(
            "migrations_run",
            EXPECTED,
            migrations.each(_edge),
            Aligned(_interleaved_as_written, Ordered(TEXT)),
            section="5.6",
            lifted="0.120.0",
            help="Each call, as `v1->v2`. The chains of a record's several states may interleave.",
        ),
    ],
}


CLAIMS: Claims = {
    "save_count": saves.count(),
    "save_order_matches_completed_event_order": (
        saves.each(it["completed_positions"][-1]["step"]).equals(
            node_events.where(phase="completed").nonempty().each("step")
        )
    ),
    "invocation_id_is_uuidv4": step["saved_record"]["invocation_id"].matches(UUID4),
    "last_saved_at_monotonic_across_saves": saves.each("last_saved_at").ascending(),
    "completed_positions_step_monotonic": step["saved_record"]["completed_positions"].each("step").ascending(),
    "resumed_invocation_id_differs_from_original": _new_invocation_id,
    "first_and_resumed_invocation_ids_differ": _new_invocation_id,
    "first_run_invocation_id": first["invocation_id"],
    "resumed_run_invocation_id_is_fresh_uuidv4": last["invocation_id"].matches(UUID4) & _new_invocation_id,
    "resumed_run_invocation_id_not_caller_supplied": last["invocation_id"].differs_from(given("caller_invocation_id")),
    "first_run_correlation_id": first["correlation_id"],
    "first_run_correlation_id_is_uuidv4": first["correlation_id"].matches(UUID4),
    "saved_record_correlation_id": _saved["correlation_id"],
    "resumed_run_correlation_id": last["correlation_id"],
    "resumed_correlation_id_matches_original": _same_correlation_id,
    "resumed_run_correlation_id_matches_first": _same_correlation_id,
    "correlation_id_uniform_across_both_runs": _same_correlation_id & _correlation_ids.all_same(),
    "no_new_correlation_id_generated_on_resume": _same_correlation_id & _correlation_ids.all_same(),
    "attempt_index_reset_to_zero_on_resume": _started[0]["attempt_index"].equals(0),
    "after_node_crash_rolls_node_forward": (
        node_runs.none(it["node"].equals(given("crash_injection")["after_node"]))
        & node_runs[0]["state"].equals(_saved["state"])
    ),
    "subgraph_re_entry_uses_parent_states": _started[0]["parent_states"].equals(_saved["parent_states"].nonempty()),
    "inner_first_node_not_re_run": node_runs.none(it["node"].equals(first["node_runs"][0]["node"])),
    "single_migration_invocation": migrations.count().equals(1),
    "migration_count": migrations.count(),
    "migration_invocation_count": migrations.count(),
    "migration_order_matches_chain": restates("migrations_run"),
    "migration_registry_not_consulted": migrations.count().equals(0),
    "error_category_not": Read(error["chain"].each("category"), Each(LACKS)),
    "no_duplicate_results": _results.all_distinct(),
    "results_list_length": _results.count(),
    "no_duplicate_error_entries": (
        final_state[_fan_out["errors_field"]].count().equals(_saved_instances.where(result_is_error=True).count())
    ),
    "extra_outputs_omission_is_null_slot": final_state[_fan_out["extra_outputs"].keys().only()].equals(_null_slots),
    "absent_collect_field_yields_null_slot": _results.equals(_null_slots),
    "fan_in_does_not_raise": step["outcome"].equals("completed"),
    "degrade_slot_rolled_forward_unchanged": _results.equals(_saved_instances.each("result")),
    # Whatever was buffered, the record that the finished run leaves is that of the fan-out node itself.
    "batching_scoped_to_fan_out_internal_saves_only": step["saved_record"]["state"].equals(final_state),
    "inner_fan_out_progress_matched_per_enclosing_lineage": _ran.equals(_unfinished),
    "each_outer_instance_skips_only_its_own_completed_inner_instances": _ran.equals(_unfinished),
    "no_inner_instance_skipped_across_enclosing_instances": _unfinished.map(_each_within, _ran),
    "legacy_unlineaged_entry_not_applied_to_nested_fan_out": _every_leaf_ran,
    "all_inner_instances_re_run_in_every_outer_instance": _every_leaf_ran,
}


FAMILIES: Families = {
    r"instance_(\d+)_executes_(\w+)_on_resume": lambda index, node: _runs_of(index).each("node").contains(node),
    r"instance_(\d+)_attempt_index_on_resume": lambda index: _runs_of(index)[0]["attempt_index"],
    r"instance_(\d+)_resume_attempt_count": lambda index: _runs_of(index).each("attempt_index").distinct().count(),
}


CHECKS = Checks(
    channels=CHANNELS,
    assertions=ASSERTIONS,
    claims={"pipeline-utilities": CLAIMS},
    families={"pipeline-utilities": FAMILIES},
)
