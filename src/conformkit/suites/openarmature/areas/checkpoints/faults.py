"""Faults in saving, resuming and migrating checkpoints (pipeline-utilities §10)."""

from dataclasses import replace
from typing import Any
from uuid import uuid4

from msgspec import structs

from conformkit.armature._migrations import Migration, Migrations
from conformkit.armature.checkpoint import CheckpointNotFound, InMemoryCheckpointer
from conformkit.armature.graph import recording, resumption
from conformkit.armature.graph.invocation import Request
from conformkit.armature.graph.recording import Recorder
from conformkit.armature.graph.tenure import Tenure
from conformkit.audit.faults import Fault, around
from conformkit.suites.openarmature.audit.stand_ins import Real, always, skipped, skipped_async, then


def _is_from_checkpoint(_: Request, resumed: resumption.Resumption | None) -> bool:
    return resumed is not None and resumed.kind == "checkpoint"


async def _start_afresh(resume: Real, *arguments: object) -> Any:
    try:
        return await resume(*arguments)
    except CheckpointNotFound:
        return None


def _first_unfinished(continuation: Real, graph: Any, record: Any) -> Any:
    done = {position.node_name for position in record.completed_positions if not position.namespace}
    left = [name for name in graph.nodes if name not in done]
    path, completed = continuation(graph, record)
    return ((left[0],), False) if left and len(path) == 1 and completed else (path, completed)


def _errors_as_results(entered: tuple[Any, dict[int, Any]]) -> Any:
    key, finished = entered
    return key, {index: replace(each, result_is_error=False) for index, each in finished.items()}


def _depth_first(migrations: Migrations, old: str, new: str) -> tuple[Migration, ...] | None:
    if old == new:
        return ()
    onward = replace(migrations, registered=tuple(each for each in migrations.registered if each.from_version != old))
    for step in migrations.registered:
        if step.from_version == old and (rest := _depth_first(onward, step.to_version, new)) is not None:
            return (step, *rest)
    return None


def _first_chain_found(chain: Real, migrations: Migrations, old: str, new: str) -> Any:
    return _depth_first(migrations, old, new) or chain(migrations, old, new)


def _longer_chain(chain: Real, migrations: Migrations, old: str, new: str) -> Any:
    chain(migrations, old, new)
    return _depth_first(migrations, old, new)


def _replace_duplicate(_: Real, migrations: Migrations, migration: Migration) -> Migrations:
    others = [each for each in migrations.registered if each[:2] != migration[:2]]
    return replace(migrations, registered=(*others, migration))


async def _delete_strictly(delete: Real, checkpointer: InMemoryCheckpointer, invocation_id: str) -> None:
    if await checkpointer.load(invocation_id) is None:
        raise CheckpointNotFound(invocation_id, "there is nothing to delete")
    await delete(checkpointer, invocation_id)


def _past_a_failure(apply: Real, migrations: Migrations, chain: tuple[Migration, ...], state: object) -> Any:
    failures = []
    for step in chain:
        try:
            state = apply(migrations, (step,), state)
        except migrations.failed as error:
            failures.append(error)
    if failures:
        raise failures[0]
    return state


def _without_empty_results(entered: tuple[Any, dict[int, Any]]) -> Any:
    key, finished = entered
    return key, {index: each for index, each in finished.items() if each.result}


def _ambiguous_at_the_last_step(chain: Real, migrations: Migrations, old: str, new: str) -> Any:
    """As a search does that marks each version as visited, and so keeps one way to it."""
    is_entered_once = sum(each.to_version == new for each in migrations.registered) == 1
    try:
        return chain(migrations, old, new)
    except migrations.ambiguous:
        if not is_entered_once:
            raise
        return _depth_first(migrations, old, new)


FAULTS = (
    Fault(
        "resume-reruns-finished-nodes",
        "Resumes at the entry node, with the saved state.",
        around(resumption, "_continuation", lambda _, graph, _record: ((graph.entry,), False)),
    ),
    Fault(
        "resume-reruns-last-node",
        "Resumes at the last node that completed, not after it.",
        around(resumption, "_continuation", then(lambda found: (found[0], False))),
    ),
    Fault(
        "resume-ignores-edges",
        "Resumes at the first declared node that has not run, wherever the saved state routes.",
        around(resumption, "_continuation", _first_unfinished),
    ),
    Fault(
        "resume-restarts-subgraph",
        "Runs a subgraph that was cut short from its entry again.",
        around(resumption, "_continuation", then(lambda found: found if len(found[0]) == 1 else (found[0][:1], False))),
    ),
    Fault(
        "resume-reruns-finished-instances",
        "Runs every instance of a fan-out again.",
        around(Recorder, "enter_fan_out", then(lambda entered: (entered[0], {}))),
    ),
    Fault(
        "resume-takes-errors-for-results",
        "Rolls a collected failure forward as an instance's result.",
        around(Recorder, "enter_fan_out", then(_errors_as_results)),
    ),
    Fault(
        "resume-accepts-changed-count",
        "Resumes a fan-out whose number of instances is not the saved one.",
        around(recording, "_require_same_count", skipped),
    ),
    Fault(
        "resume-keeps-invocation-id",
        "Resumes a checkpoint under the id of the invocation that saved it.",
        around(
            Request,
            "lineage",
            lambda real, request, resumed: structs.replace(
                real(request, resumed), invocation_id=request.resume_invocation
            ),
            _is_from_checkpoint,
        )
        + around(Tenure, "supersede", skipped_async),
    ),
    Fault(
        "resume-loses-correlation-id",
        "Gives a resumed invocation a new correlation id.",
        around(
            Request,
            "lineage",
            then(lambda lineage: structs.replace(lineage, correlation_id=str(uuid4()))),
            _is_from_checkpoint,
        ),
    ),
    Fault(
        "missing-checkpoint-starts-afresh",
        "Runs the graph from its start when there is no checkpoint to resume.",
        around(Request, "resumption", _start_afresh, lambda request, *_: request.resume_invocation),
    ),
    Fault(
        "ambiguous-migrations-accepted",
        "Takes the first of two chains of migrations that are equally short.",
        around(Migrations, "chain", _first_chain_found, lambda migrations, *_: migrations.registered),
    ),
    Fault(
        "migration-chain-not-shortest",
        "Follows migrations in the order of registration, past a shorter chain.",
        around(Migrations, "chain", _longer_chain, lambda migrations, *_: migrations.registered),
    ),
    Fault(
        "duplicate-migration-replaces",
        "Keeps the later of two migrations between the same versions.",
        around(Migrations, "adding", _replace_duplicate),
    ),
    Fault(
        "deleting-missing-checkpoint-raises",
        "Refuses to delete an invocation that has no record.",
        around(InMemoryCheckpointer, "delete", _delete_strictly),
    ),
    Fault(
        "migrations-go-on-after-failure",
        "Runs the rest of a chain before it reports the migration that raised.",
        around(Migrations, "apply", _past_a_failure),
    ),
    Fault(
        "nested-progress-has-no-lineage",
        "Saves an inner fan-out's progress without the instances around it.",
        around(recording, "lineage_of", always(())),
    ),
    Fault(
        "resume-reruns-empty-results",
        "Takes a saved result of zero, false or empty for none, and runs its instance again.",
        around(Recorder, "enter_fan_out", then(_without_empty_results)),
    ),
    Fault(
        "early-ambiguity-missed",
        "Notices two shortest chains of migrations only if they differ in their last step.",
        around(Migrations, "chain", _ambiguous_at_the_last_step, lambda migrations, *_: migrations.registered),
    ),
)
