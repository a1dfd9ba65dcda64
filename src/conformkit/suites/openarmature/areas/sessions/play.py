"""Playing the session store, watched from outside, with its seed and its migrations."""

from collections.abc import Collection
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.plan import Plan
from conformkit.suites.openarmature.plan.graphs import State
from conformkit.suites.openarmature.plan.operations import SaveSession
from conformkit.suites.openarmature.plan.surroundings import Migration, SessionStore
from conformkit.suites.openarmature.player.expressions import migrated
from conformkit.suites.openarmature.player.invoking import delete_from
from conformkit.suites.openarmature.player.stage import Call, Part, Repertoire, Site, Stage
from conformkit.suites.openarmature.player.states import state_class

_requester: ContextVar[str | None] = ContextVar("requester", default=None)


class _WatchedStore:
    def __init__(self, stage: Stage, store: Any, failing: Collection[str]) -> None:
        self._stage = stage
        self._store = store
        self._failing = failing

    async def load(self, session_id: str) -> Any:
        record = None
        try:
            self._fail_if_told("load")
            record = await self._store.load(session_id)
        finally:
            self._note("load", session_id, record)
        return record

    async def save(self, session_id: str, record: Any, **options: Any) -> None:
        self._note("save", session_id, record)
        self._fail_if_told("save")
        await self._store.save(session_id, record, **options)

    async def delete(self, session_id: str) -> None:
        self._note("delete", session_id, None)
        await self._store.delete(session_id)

    async def list(self, filter: Any = None) -> Any:
        self._note("list", None, None)
        return await self._store.list(filter)

    def _fail_if_told(self, operation: str) -> None:
        if operation in self._failing:
            raise OSError(f"the mock store cannot {operation}")

    def _note(self, operation: str, session_id: str | None, record: Any) -> None:
        call = {"operation": operation, "session_id": session_id, "requested_by": _requester.get()}
        self._stage.note("session_operations", {**call, "record": record and _described(record)})


def _described(record: Any) -> Json:
    return {"state": record.state, "schema_version": record.schema_version}


class Sessions(Part):
    """Records what the store is asked, and what it holds after each step."""

    _store: Any = None

    @staticmethod
    def is_wanted(plan: Plan) -> bool:
        return bool(plan.sessions or plan.harness)

    async def start(self) -> None:
        if self.plan.sessions and (declared := self.plan.sessions.store):
            self._store = await self._open(declared)
            if seed := declared.seed:
                record = self.api.sessions.SessionRecord(seed.session_id, seed.state, seed.schema_version)
                await self._store.save(seed.session_id, record)

    def configure(self, builder: Any, site: Site) -> None:
        if not (site.outermost and (sessions := self.plan.sessions)):
            return
        if declared := sessions.store:
            store, kept = _WatchedStore(self.stage, self._store, declared.fails), self._projection(declared, site)
            builder.with_session_store(store, session_state=kept, auto_save=declared.auto_save)
        for each in sessions.migrations:
            builder.with_session_migration(each.from_version, each.to_version, partial(self._migrate, each, site))

    async def after_step(self) -> None:
        await delete_from(self._store, "sessions", self.stage)
        self.stage.record.setdefault("stored_sessions", await self.stored())

    async def stored(self) -> Json:
        ids = [] if self._store is None else [summary.session_id for summary in await self._store.list()]
        return self.stage.plain({each: _described(await self._store.load(each)) for each in ids})

    async def _open(self, declared: SessionStore) -> Any:
        if declared.store == "in_memory":
            return self.api.sessions.InMemorySessionStore()
        folder = Path(self.stage.cleanup.enter_context(TemporaryDirectory()))
        return await self.stage.cleanup.enter_async_context(
            self.api.sessions.SQLiteSessionStore(folder / "sessions.db")
        )

    def _projection(self, declared: SessionStore, site: Site) -> Any:
        if declared.fields is None:
            return None
        whole = site.graph.state
        return state_class(
            State({name: whole.fields[name] for name in declared.fields}, whole.schema_version), self.api
        )

    def _migrate(self, migration: Migration, site: Site, state: Json) -> Json:
        run: Json = {"from_version": migration.from_version, "to_version": migration.to_version, "returned": None}
        try:
            run["returned"] = migrated(migration, state, site)
        finally:
            self.stage.note("session_migrations", run)
        return run["returned"]


async def _save_session(op: SaveSession, call: Call) -> None:
    token = _requester.set(call.site.name)
    try:
        await call.stage.api.sessions.save_session(call.update)
    finally:
        _requester.reset(token)


PLAY = Repertoire(parts=(Sessions,), operations={SaveSession: _save_session})
