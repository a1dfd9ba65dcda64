"""Laws on the records that an engine saves, and on the errors of migrations (pipeline-utilities §10)."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from conformkit.suites.openarmature.areas.checkpoints.channels import CheckpointRecord
from conformkit.suites.openarmature.areas.observers.checks.laws import is_one_invocation, node_events_of
from conformkit.suites.openarmature.judge.laws import StepLaw
from conformkit.suites.openarmature.judge.rulebook import Checks
from conformkit.suites.openarmature.judge.view import View, same

_VERSIONS = ("from_version", "to_version")
_MIGRATION_ERROR_FIELDS = {
    "checkpoint_state_migration_missing": (*_VERSIONS, "registered_migrations_count", "registry_description"),
    "session_state_migration_missing": (*_VERSIONS, "registered_migrations_count", "registry_description"),
    "checkpoint_state_migration_failed": _VERSIONS,
}


def _saves(step: dict[str, Any]) -> list[CheckpointRecord]:
    saves: list[CheckpointRecord] = step["checkpoint_saves"]
    return saves


def _identifies_the_run(step: dict[str, Any], view: View) -> Iterator[str]:
    ids = ("invocation_id", "correlation_id") if is_one_invocation(step) else ()
    due: dict[str, str] = {name: step[name] for name in ids if name in step}
    if version := view.scenario.setup.get("state", {}).get("schema_version"):
        due["schema_version"] = version
    for record in step["checkpoint_saves"]:
        for name in (name for name, value in due.items() if record[name] != value):
            yield f"a saved record has the `{name}` {record[name]!r}, not {due[name]!r}"


def _saves_each_merge(step: dict[str, Any], view: View) -> Iterator[str]:
    """What runs in an instance is saved as its progress, and branches are run again as a whole (§11.9)."""
    if step["outcome"] != "completed":
        return
    positions = (each for record in _saves(step) for each in record["completed_positions"])
    saved = {(each["node_name"], each["step"]) for each in positions}
    for event in (event for event in node_events_of(step) if event.get("post_state") is not None):
        is_forked = event.get("fan_out_index") is not None or event.get("branch_name") is not None
        if not is_forked and (event["node_name"], event["step"]) not in saved:
            yield f"no saved record has `{event['node_name']}`, at step {event['step']}, among its positions"


def _progress_is_whole(step: dict[str, Any], view: View) -> Iterator[str]:
    for record in _saves(step):
        keys: Counter[str] = Counter()
        for entry in record["fan_out_progress"]:
            name, instances = entry["fan_out_node_name"], entry["instances"]
            keys[repr([entry["namespace"], name, entry.get("enclosing_fan_out_lineage") or []])] += 1
            if len(instances) != entry["instance_count"]:
                yield f"the progress of `{name}` lists {len(instances)} of {entry['instance_count']} instances"
            if any(each["result_is_error"] and each["state"] != "completed" for each in instances):
                yield f"an unfinished instance of `{name}` has `result_is_error`"
        yield from (f"{count} entries of one record have the key {key}" for key, count in keys.items() if count > 1)


def _loads_the_last_save(step: dict[str, Any], view: View) -> Iterator[str]:
    """A backend may hold back the saves of a fan-out's instances, but not past its end (§10.11.4)."""
    if step["outcome"] == "completed" and _saves(step) and step["saved_record"] is not None:
        for name in ("state", "completed_positions", "parent_states", "schema_version", "correlation_id"):
            if not same(step["saved_record"][name], step["checkpoint_saves"][-1][name]):
                yield f"the `{name}` that the checkpointer loads is not the one that was saved last"


def _migration_error_says_which(step: dict[str, Any], view: View) -> Iterator[str]:
    link = step["error"]["chain"][0]
    if unset := [
        name for name in _MIGRATION_ERROR_FIELDS.get(link["category"], ()) if link["fields"].get(name) is None
    ]:
        yield f"the {link['category']} lacks {unset}"


LAWS = [
    StepLaw(
        "record-identifies-its-run",
        "pipeline-utilities §10.2",
        "Each saved record has the invocation's two ids, and the version that the outermost state declares.",
        ("checkpoint_saves",),
        _identifies_the_run,
    ),
    StepLaw(
        "each-merged-node-is-saved",
        "pipeline-utilities §10.3",
        "Each node that completes, in the graph or in a subgraph, is among the positions of a saved record.",
        ("checkpoint_saves", "events", "outcome"),
        _saves_each_merge,
    ),
    StepLaw(
        "fan-out-progress-is-whole",
        "pipeline-utilities §10.11",
        "A record has one entry for each fan-out and lineage, with every instance. Only a finished one is an error.",
        ("checkpoint_saves",),
        _progress_is_whole,
    ),
    StepLaw(
        "load-returns-the-last-save",
        "pipeline-utilities §10.1",
        "After a run has completed, the checkpointer loads what was saved last.",
        ("checkpoint_saves", "saved_record", "outcome"),
        _loads_the_last_save,
    ),
    StepLaw(
        "migration-error-has-its-fields",
        "pipeline-utilities §10.10",
        "A missing or failed migration gives its two versions, and a missing one also what is registered.",
        ("error",),
        _migration_error_says_which,
    ),
]

CHECKS = Checks(laws=LAWS)
