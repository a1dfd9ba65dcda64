"""Claims on checkpoints, resumes and migrations (pipeline-utilities §10)."""

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.assertions.checkpoints import migrations, node_runs, saves
from conformkit.suites.openarmature.assertions.middleware import isolations
from conformkit.suites.openarmature.assertions.observers import node_events
from conformkit.suites.openarmature.assertions.outcomes import error, final_state
from conformkit.suites.openarmature.judge.claims import restates
from conformkit.suites.openarmature.judge.lists import Each
from conformkit.suites.openarmature.judge.query import Query, it
from conformkit.suites.openarmature.judge.records import Read
from conformkit.suites.openarmature.judge.relations import LACKS
from conformkit.suites.openarmature.judge.sources import first, given, given_directives, last, step, steps
from conformkit.suites.openarmature.judge.values import UUID4

_fan_out = given_directives("fan_out").only()
_results = final_state[_fan_out["target_field"]]
_null_slots = isolations.nonempty().map(lambda caught: [None] * len(caught), name="null_slots")
_saved = first["saved_record"]
_saved_instances = _saved["fan_out_progress"].only()["instances"]
_started = node_events.where(phase="started")
_new_invocation_id = last["invocation_id"].differs_from(first["invocation_id"])
_same_correlation_id = last["correlation_id"].equals(first["correlation_id"])
_correlation_ids = steps.each(it["checkpoint_saves"].nonempty().each("correlation_id")).flatten()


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


CLAIMS = {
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
    "after_node_crash_rolls_node_forward": node_runs.none(it["node"].equals(given("crash_injection")["after_node"])),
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

FAMILIES = {
    r"instance_(\d+)_executes_(\w+)_on_resume": lambda index, node: _runs_of(index).each("node").contains(node),
    r"instance_(\d+)_attempt_index_on_resume": lambda index: _runs_of(index)[0]["attempt_index"],
    r"instance_(\d+)_resume_attempt_count": lambda index: _runs_of(index).each("attempt_index").distinct().count(),
}
