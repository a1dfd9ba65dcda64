"""Lowering the checkpointer, the ways in which a first run is cut short, and the resume (§5.6)."""

from typing import Any

import msgspec

from conformkit.suites.openarmature.areas.checkpoints import directives as written
from conformkit.suites.openarmature.fixture.problems import did_you_mean
from conformkit.suites.openarmature.lowering import invocations
from conformkit.suites.openarmature.lowering.draft import (
    CaseRule,
    Draft,
    NodeSite,
    Rule,
    Rules,
    StepRule,
    StepSite,
    refuse,
)
from conformkit.suites.openarmature.plan.features import records_in
from conformkit.suites.openarmature.plan.graphs import Graph, Middleware
from conformkit.suites.openarmature.plan.steps import Deletion, Earlier, Invoke, Step, Stop
from conformkit.suites.openarmature.plan.surroundings import Checkpoints, Migration
from conformkit.suites.openarmature.plan.values import Failure, values
from conformkit.suites.openarmature.scenario import RESUME

_SEEDED = {"invocation_id": "seeded-invocation", "correlation_id": "seeded-correlation"}
_MIGRATIONS: dict[written.Migrate, dict[str, str] | Failure] = {
    "add_new_field_default": {"new_field": "v2_default"},
    "add_v2_field": {"v2_field": "v2_default"},
    "add_v3_field": {"v3_field": "v3_default"},
    "identity_passthrough": {},
    "irrelevant": {},
    "raises_during_migration": Failure("RuntimeError", "raises_during_migration"),
    "raises_keyerror": Failure("KeyError", "a key that no state has"),
    "should_not_run": Failure("KeyError", "this migration should not run"),
}


def _checkpoints(draft: Draft) -> None:
    setup = draft.setup
    store: Any = setup.get("checkpointer", written.Checkpointer)
    if store is None:
        refuse("The case uses checkpoints, and names no `checkpointer`.")
    if isinstance(store, written.BatchedCheckpointer):
        lowered = Checkpoints("in_memory", store.fan_out_internal_save_batching.flush_every)
    else:
        lowered = Checkpoints(store)
    if seeded := setup.get("seeded_record", written.SeededRecord):
        lowered.seed = _SEEDED | msgspec.json.decode(msgspec.json.encode(seeded))
    if subclass := setup.get("runtime_state_subclass", written.StateSubclass):
        lowered.runtime_version = subclass.schema_version
    lowered.migrations = [_migration(each) for each in setup.get("migrations", list[written.Migration]) or ()]
    draft.plan.checkpoints = lowered
    draft.record("checkpoint_saves", "saved_record", "state_migrations", "backend_records")


def _migration(declared: written.Migration) -> Migration:
    effect, versions = _MIGRATIONS[declared.migrate], (declared.from_version, declared.to_version)
    return Migration(*versions, error=effect) if isinstance(effect, Failure) else Migration(*versions, values(effect))


def _aborts(_: Draft) -> list[Stop]:
    return []


def _abort_after_instance(index: int, site: NodeSite) -> list[Middleware]:
    if site.draft.plan.checkpoints is None:
        refuse("`abort_after_instance` needs a `checkpointer`.")
    site.draft.shared(_aborts).append(Stop("abort", site.name, index))
    return []


def _cut_short(step: Invoke, site: StepSite) -> None:
    """What is written on the case, or in its graph, is for the first step."""
    args = site.own if site.index else site.args
    step.warm_up_runs = args.get("populate_checkpointer_via_runs", int) or 0
    step.stops = [] if site.index else list(site.draft.shared(_aborts))
    if crash := args.get("crash_injection", written.CrashInjection):
        instance = crash.after_fan_out_instance
        stop = Stop("crash", instance.node, instance.index) if instance else Stop("crash", str(crash.after_node))
        graphs = (each for each in records_in(site.draft.plan) if isinstance(each, Graph))
        if stop.node not in (names := [node.name for graph in graphs for node in graph.nodes]):
            refuse(f"`crash_injection` names `{stop.node}`, which is no node.{did_you_mean(stop.node, names)}")
        step.stops.append(stop)


def _delete(step: Invoke, site: StepSite) -> None:
    step.deletions += [Deletion("checkpoints", each) for each in site.own.get("delete_checkpoints", list[str]) or ()]


def _resume(site: StepSite) -> Step:
    seeded, first = "from_seeded_record" in site.args, site.written.within or 0
    if seeded == ("from_first_run" in site.args):
        refuse("`resume` needs exactly one of `from_first_run` and `from_seeded_record`.")
    if seeded and "seeded_record" not in site.draft.setup:
        refuse("`from_seeded_record` needs a `seeded_record`.")
    if not seeded and site.index == 0:
        refuse("`from_first_run` needs a run before the `resume`.")
    step, own = invocations.invocation_of(site), site.written.args
    step.resume = _SEEDED["invocation_id"] if seeded else Earlier([first])
    # The case's ids were the first run's. Passing them again would hide an engine that fails to restore one.
    step.invocation_id, step.correlation_id = own.get("caller_invocation_id"), own.get("caller_correlation_id")
    step.session_id = (site.draft.scenario.steps[first].args | own).get("session_id", step.session_id)
    step.overwrite = own.get("resume_with_modified_items", {})
    return step


_READS = (
    *("checkpointer", "populate_checkpointer_via_runs", "crash_injection"),
    *("seeded_record", "migrations", "runtime_state_subclass", "delete_checkpoints"),
)
_RESUME_READS = (*invocations.READS, "from_first_run", "from_seeded_record", "resume_with_modified_items")

RULES = Rules(
    cases=(CaseRule(_checkpoints, reads=_READS),),
    steps={RESUME: StepRule(_resume, reads=_RESUME_READS)},
    wrappers={"abort_after_instance": Rule(_abort_after_instance)},
    invocations=(_cut_short, _delete),
)
