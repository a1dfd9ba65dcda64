"""The session store of a case (§6.2), watched from outside, with its seed and its migrations."""

from collections.abc import Callable
from contextlib import AsyncExitStack
from contextvars import ContextVar
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from msgspec.structs import replace

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.areas.graphs.directives import StateSchema
from conformkit.suites.openarmature.areas.sessions.directives import (
    MigrationName,
    SeededSession,
    SessionMigration,
    SessionState,
    SessionStore,
    StoreBehavior,
)
from conformkit.suites.openarmature.player.stage import (
    Action,
    GraphSite,
    Handler,
    NodeCall,
    NodeSite,
    Part,
    Repertoire,
    Stage,
)
from conformkit.suites.openarmature.player.states import state_class

_SETTINGS = ("auto_save", "session_state", "seeded_session")


def _raise_during_migration(_: object) -> Json:
    raise RuntimeError("raises_during_migration")


_MIGRATIONS: dict[MigrationName, Callable[[Json], Json]] = {
    "add_ten_to_value": lambda state: {**state, "value": state["value"] + 10},
    "multiply_value_by_two": lambda state: {**state, "value": state["value"] * 2},
    "raises_during_migration": _raise_during_migration,
    "raises_keyerror": lambda _: dict[str, Json]()["missing"],
}

_requester: ContextVar[str | None] = ContextVar("requester", default=None)


class _WatchedStore:
    def __init__(self, stage: Stage, store: Any, behavior: StoreBehavior) -> None:
        self._stage = stage
        self._store = store
        self._failing = {"load": behavior.load_raises, "save": behavior.save_raises}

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
        if self._failing[operation]:
            raise OSError(f"the mock store cannot {operation}")

    def _note(self, operation: str, session_id: str | None, record: Any) -> None:
        call = {"operation": operation, "session_id": session_id, "requested_by": _requester.get()}
        self._stage.note("session_operations", {**call, "record": record and _described(record)})


def _described(record: Any) -> Json:
    return {"state": record.state, "schema_version": record.schema_version}


class Sessions(Part):
    reads = ("session_store", "session_migrations", *_SETTINGS)
    capabilities = ("sessions", "harness", "harness-chat")

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        declared = stage.setup.get("session_store", str | SessionStore)
        self._declared = SessionStore(declared) if isinstance(declared, str) else declared
        self._store: Any = None
        self._cleanup = AsyncExitStack()

    async def start(self) -> None:
        setup = self.stage.setup
        if self._declared is None:
            for name in (name for name in _SETTINGS if name in setup):
                self.stage.refuse(f"`{name}` has no effect without a `session_store`.")
            return
        self._store = await self._open(self._declared.type)
        if seed := setup.get("seeded_session", SeededSession):
            await self._seed(seed)

    def configure(self, builder: Any, site: GraphSite) -> None:
        if not site.outermost:
            return
        if self._declared is not None:
            builder.with_session_store(
                _WatchedStore(self.stage, self._store, self._declared.behavior),
                session_state=self._projection(site.schema),
                auto_save=self.stage.setup.get("auto_save", bool) is not False,
            )
        for each in self.stage.setup.get("session_migrations", list[SessionMigration]) or ():
            builder.with_session_migration(each.from_version, each.to_version, self._migration(each))

    async def before_step(self) -> None:
        self.stage.record |= {"session_operations": [], "session_migrations": []}

    async def after_step(self) -> None:
        self.stage.record.setdefault("stored_sessions", await self.stored())

    async def close(self) -> None:
        await self._cleanup.aclose()

    async def stored(self) -> Json:
        ids = [] if self._store is None else [summary.session_id for summary in await self._store.list()]
        return self.stage.plain({each: _described(await self._store.load(each)) for each in ids})

    async def _open(self, kind: str) -> Any:
        if kind == "in_memory":
            return self.api.sessions.InMemorySessionStore()
        folder = Path(self._cleanup.enter_context(TemporaryDirectory()))
        return await self._cleanup.enter_async_context(self.api.sessions.SQLiteSessionStore(folder / "sessions.db"))

    async def _seed(self, seed: SeededSession) -> None:
        scenario = self.stage.scenario
        sources = (
            scenario.setup,
            *(each for step in scenario.steps for each in (step.args, step.args.get("payload", {}))),
        )
        if (session_id := next((each["session_id"] for each in sources if "session_id" in each), None)) is None:
            self.stage.refuse("`seeded_session` needs a `session_id` to be stored under.")
        version = seed.schema_version
        if version is None:
            version = self.stage.setup.require("state", StateSchema).schema_version or ""
        await self._store.save(session_id, self.api.sessions.SessionRecord(session_id, seed.state, version))

    def _projection(self, schema: StateSchema) -> Any:
        if (kept := self.stage.setup.get("session_state", SessionState)) is None:
            return None
        for name in (name for name in kept.fields if name not in schema.fields):
            self.stage.refuse(f"`session_state` keeps `{name}`, which the state lacks.")
        return state_class(replace(schema, fields={name: schema.fields[name] for name in kept.fields}), self.api)

    def _migration(self, declared: SessionMigration) -> Callable[[Json], Json]:
        def migrate(state: Json) -> Json:
            run = {"from_version": declared.from_version, "to_version": declared.to_version, "returned": None}
            try:
                run["returned"] = _MIGRATIONS[declared.migrate](state)
            finally:
                self.stage.note("session_migrations", run)
            return run["returned"]

        return migrate


def _explicit_save(_: bool, site: NodeSite) -> Action:
    async def act(call: NodeCall) -> None:
        token = _requester.set(site.name)
        try:
            await site.stage.api.sessions.save_session(call.update)
        finally:
            _requester.reset(token)

    return act


PLAY = Repertoire(parts=(Sessions,), actions={"explicit_save_session": Handler(_explicit_save)})
