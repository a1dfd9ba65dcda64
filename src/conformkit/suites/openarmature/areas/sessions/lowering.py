"""Lowering the session store of a case (§6.2), with its seed and its migrations."""

from typing import Any

from conformkit.suites.openarmature.areas.sessions import directives as written
from conformkit.suites.openarmature.lowering.draft import CaseRule, Draft, NodeSite, Rule, Rules, StepSite, refuse
from conformkit.suites.openarmature.lowering.graphs import outermost_site
from conformkit.suites.openarmature.plan.operations import Operation, SaveSession
from conformkit.suites.openarmature.plan.steps import Deletion, Invoke
from conformkit.suites.openarmature.plan.surroundings import Migration, SeededSession, Sessions, SessionStore
from conformkit.suites.openarmature.plan.values import Failure, Field

_SETTINGS = ("auto_save", "session_state", "seeded_session")
_MIGRATIONS: dict[written.MigrationName, Field | Failure] = {
    "add_ten_to_value": Field("value", plus=10),
    "multiply_value_by_two": Field("value", times=2),
    "raises_during_migration": Failure("RuntimeError", "raises_during_migration"),
    "raises_keyerror": Failure("KeyError", "missing"),
}


def _sessions(draft: Draft) -> None:
    declared = draft.setup.get("session_store", str | written.SessionStore)
    if declared is None:
        for name in draft.setup.among(*_SETTINGS):
            refuse(f"`{name}` has no effect without a `session_store`.")
    store = written.SessionStore(declared) if isinstance(declared, str) else declared
    migrations = draft.setup.get("session_migrations", list[written.SessionMigration]) or ()
    draft.plan.sessions = Sessions(_store(store, draft) if store else None, [_migration(each) for each in migrations])
    draft.record("session_operations", "session_migrations", "stored_sessions")


def _store(declared: written.SessionStore, draft: Draft) -> SessionStore:
    kind: Any = declared.type
    failing: dict[Any, object] = {"load": declared.behavior.load_raises, "save": declared.behavior.save_raises}
    store = SessionStore(
        kind, [call for call in failing if failing[call]], draft.setup.get("auto_save", bool) is not False
    )
    if kept := draft.setup.get("session_state", written.SessionState):
        store.fields = kept.fields
        for name in (name for name in kept.fields if name not in outermost_site(draft).schema.fields):
            refuse(f"`session_state` keeps `{name}`, which the state lacks.")
    if seed := draft.setup.get("seeded_session", written.SeededSession):
        store.seed = _seed(seed, draft)
    return store


def _seed(seed: written.SeededSession, draft: Draft) -> SeededSession:
    of_steps = (each for step in draft.scenario.steps for each in (step.args, step.args.get("payload", {})))
    ids = [each["session_id"] for each in (draft.scenario.setup, *of_steps) if "session_id" in each]
    if not ids or not isinstance(ids[0], str):
        refuse("`seeded_session` needs a `session_id` to be stored under.")
    version = outermost_site(draft).schema.schema_version if seed.schema_version is None else seed.schema_version
    return SeededSession(ids[0], seed.state, version or "")


def _migration(declared: written.SessionMigration) -> Migration:
    effect, versions = _MIGRATIONS[declared.migrate], (declared.from_version, declared.to_version)
    return (
        Migration(*versions, error=effect) if isinstance(effect, Failure) else Migration(*versions, {"value": effect})
    )


def _delete(step: Invoke, site: StepSite) -> None:
    ids = site.own.get("delete_sessions", list[str]) or ()
    if ids and "session_store" not in site.args:
        refuse("`delete_sessions` has no effect without a `session_store`.")
    step.deletions += [Deletion("sessions", each) for each in ids]


def _explicit_save(_: bool, site: NodeSite) -> list[Operation]:
    return [SaveSession()]


RULES = Rules(
    cases=(
        CaseRule(
            _sessions,
            ("session_store", "session_migrations", "delete_sessions", *_SETTINGS),
            ("sessions", "harness", "harness-chat"),
        ),
    ),
    actions={"explicit_save_session": Rule(_explicit_save)},
    invocations=(_delete,),
)
