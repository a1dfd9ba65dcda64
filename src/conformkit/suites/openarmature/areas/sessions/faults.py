"""Faults in loading and saving sessions (sessions)."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from conformkit.armature._stored import dump_state
from conformkit.armature.graph.errors import RuntimeGraphError
from conformkit.armature.graph.invocation import Invocation
from conformkit.armature.graph.persistence import Session
from conformkit.armature.sessions import (
    InMemorySessionStore,
    SessionLoadFailed,
    SessionSaveFailed,
    SessionStateMigrationMissing,
)
from conformkit.audit.faults import Fault, around
from conformkit.suites.openarmature.audit.stand_ins import Real, skipped_async


def _swallowing(kind: type[Exception]) -> Real:
    async def call(real: Real, *arguments: object) -> Any:
        with suppress(kind):
            return await real(*arguments)

    return call


async def _save_despite_failure(run: Real, invocation: Invocation) -> Any:
    try:
        return await run(invocation)
    except RuntimeGraphError:
        await invocation._auto_save(invocation._frame.state)
        raise


async def _save_regardless(_: Real, invocation: Any, state: object) -> None:
    await invocation._session.save(state)


async def _any_session(fetch: Real, session: Session) -> Any:
    """Falls back on the latest record, as an engine does that keeps the last state on its compiled graph."""
    return await fetch(session) or getattr(session._settings.store, "latest", None)


def _remember(record_of: Real, session: Session, state: object) -> Any:
    vars(session._settings.store)["latest"] = record = record_of(session, state)
    return record


async def _delete_strictly(delete: Real, store: InMemorySessionStore, session_id: str) -> None:
    if await store.load(session_id) is None:
        raise LookupError(f"there is no session {session_id!r}")
    await delete(store, session_id)


async def _save_once(save: Real, invocation: Any, update: object) -> None:
    await save(invocation, update)
    invocation._session.auto_save = False


FAULTS = (
    Fault(
        "sessions-share-state",
        "Starts a new session from the state that another one saved.",
        around(Session, "_fetch", _any_session) + around(Session, "_record", _remember),
    ),
    Fault(
        "scratch-fields-saved",
        "Saves the whole state, past the session's projection.",
        around(Session, "_record", lambda real, session, state: replace(real(session, state), state=dump_state(state))),
    ),
    Fault(
        "session-saved-after-failure",
        "Saves the state that a failed invocation had reached.",
        around(Invocation, "_run_nodes", _save_despite_failure, lambda invocation: invocation._session),
    ),
    Fault(
        "auto-save-opt-out-ignored",
        "Saves at the end although `auto_save` is false.",
        around(
            Invocation,
            "_auto_save",
            _save_regardless,
            lambda invocation, _: invocation._session and not invocation._session.auto_save,
        ),
    ),
    Fault(
        "explicit-save-deferred",
        "Leaves a node's request to save to the end of the invocation.",
        around(Invocation, "_save_session", skipped_async),
    ),
    Fault(
        "load-failure-starts-afresh",
        "Runs on a new session when the store cannot load.",
        around(Session, "load", _swallowing(SessionLoadFailed)),
    ),
    Fault(
        "unmigratable-session-discarded",
        "Runs on a new session when no migration fits the stored one.",
        around(Session, "load", _swallowing(SessionStateMigrationMissing)),
    ),
    Fault(
        "save-failure-swallowed",
        "Reports success when the store cannot save.",
        around(Session, "save", _swallowing(SessionSaveFailed)),
    ),
    Fault(
        "deleting-missing-session-raises",
        "Refuses to delete a session that does not exist.",
        around(InMemorySessionStore, "delete", _delete_strictly),
    ),
    Fault(
        "explicit-save-is-the-last",
        "Does not save at the end of an invocation in which a node has saved.",
        around(Invocation, "_save_session", _save_once, lambda invocation, _: invocation._session),
    ),
)
