"""A graph's stores, and its session's state on the way in and out (sessions §4 to §8)."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeAlias
from uuid import uuid4

from msgspec import Struct
from pydantic import BaseModel

from conformkit.armature._migrations import Migrations
from conformkit.armature._stored import UNVERSIONED, describe, dump_state, restore_state, schema_version
from conformkit.armature.checkpoint import Checkpointer
from conformkit.armature.graph.rebasing import Diverged, rebase
from conformkit.armature.graph.reducers import last_write_wins
from conformkit.armature.graph.state import Schema
from conformkit.armature.graph.turn_taking import Turn, Turns
from conformkit.armature.lifecycle import LeaseLost, Ledger
from conformkit.armature.lifecycle.fencing import HeldLease, fenced
from conformkit.armature.sessions import (
    SessionLoadFailed,
    SessionRecord,
    SessionSaveFailed,
    SessionStore,
    SessionWriteConflict,
)
from conformkit.armature.suspension import SuspensionStore

Mark: TypeAlias = Mapping[str, Any]
"""What checkpoints and pauses keep of a `Session`, as JSON data."""

_REMEMBERED_WRITERS = 64


class SessionSettings(Struct, frozen=True):
    """How a graph keeps sessions. `fields` maps each field of `cls` to the field of the graph's state."""

    store: SessionStore
    cls: type[BaseModel]
    fields: Mapping[str, str]
    auto_save: bool
    optimistic: bool
    take_turns: bool


class Stores(Struct, frozen=True, kw_only=True):
    """Where an outermost graph keeps what outlives a step. A subgraph's own stores are not used."""

    checkpointer: Checkpointer | None
    suspensions: SuspensionStore
    sessions: SessionSettings | None
    state_migrations: Migrations
    session_migrations: Migrations
    tracks_positions: bool
    """False when no store was asked for, so that an endless graph runs in constant memory."""
    forgets_pauses: bool
    """True when checkpoints go to a store and pauses, for want of one, to memory."""
    ledger: Ledger | None
    lease_seconds: float
    graph_key: str
    turns: Turns


class Session:
    """One invocation's use of one session.

    A session that is optimistic or takes turns is *guarded*: no save may undo another turn's. An invocation that was
    paused or cut short has been away while others saved, so it keeps a `mark` of the state that it last agreed on with
    the store. On its return it saves only what it has changed since.
    """

    def __init__(
        self,
        session_id: str,
        settings: SessionSettings,
        migrations: Migrations,
        schema: Schema[Any],
        turn: Turn | None = None,
        invocation_lease: Callable[[], HeldLease | None] = lambda: None,
    ) -> None:
        self.auto_save = settings.auto_save
        self.mark: Mark | None = None
        self._id = session_id
        self._settings = settings
        self._migrations = migrations
        self._schema = schema
        self._turn = turn
        self._invocation_lease = invocation_lease
        self._is_guarded = settings.optimistic or turn is not None
        self._label = uuid4().hex[:12]
        """Stands for this invocation and its successors among the session's `writers`."""
        self._version = 0
        self._writers: Sequence[str] = ()
        self._apart: tuple[BaseModel, BaseModel] | None = None
        """After a resume: our view when we last agreed with the store, and what the store holds."""
        self._saving = asyncio.Lock()

    async def load(self) -> BaseModel | None:
        """The stored state, migrated to the current version."""
        record = await self._fetch()
        return None if record is None else self._restore(record.state, record.schema_version)

    async def enter(self, initial: BaseModel) -> Any:
        """Start from the session, and merge in what the caller set as if a node had returned it (§4, §6.1)."""
        session = await self.load()
        self._set_mark(session)
        if session is None:
            return initial
        fields = self._settings.fields
        loaded = {fields[name]: getattr(session, name) for name in fields if name in session.model_fields_set}
        state = self._overlay(initial, loaded)
        given = {name: getattr(initial, name) for name in loaded if name in initial.model_fields_set}
        update = {name: [value] if self._schema.reducers[name].nested else value for name, value in given.items()}
        return self._schema.merge(state, update, None)

    async def rejoin(self, state: BaseModel, mark: Mark | None, progress: int | None, catch_up: bool) -> Any:
        """The state for a resumed invocation to go on with. `progress` is its checkpoint's, or None after a pause.

        With `catch_up`, the fields that accumulate gain what other turns added. The others stay this invocation's own:
        a payment that waits for approval must not take its amount from a later turn.
        """
        self.mark = mark
        if mark is not None:
            self._label, self._version = mark["label"], mark["version"]
        if not self._is_guarded:
            return state
        theirs, ours = await self.load(), self._project(state)
        if theirs is None or (base := self._common_ground(mark, progress, ours, theirs)) is None:
            self._set_mark(theirs)
            return state
        joined = self._join(base, ours, theirs)
        reducers, fields = self._schema.reducers, self._settings.fields
        shared = [name for name in fields if catch_up and reducers[fields[name]] is not last_write_wins]
        base = base.model_copy(update={name: getattr(theirs, name) for name in shared})
        self._apart = base, theirs
        self._set_mark(base)
        return self._overlay(state, {fields[name]: getattr(joined, name) for name in shared})

    async def is_overtaken(self) -> bool:
        """Whether an unguarded session has been saved since the invocation that is resumed last saw it."""
        if self._is_guarded or self.mark is None:
            return False
        await self._fetch()
        return bool(self._version != self.mark["version"])

    async def save(self, state: BaseModel, progress: int | None = None) -> None:
        """`progress` counts the completed positions, if `state` is just what their checkpoint holds."""
        async with self._saving:  # Instances that save at once would conflict with one another's versions.
            try:
                await self._write(state, progress)
            except SessionWriteConflict as conflict:
                conflict.recoverable_state = state
                raise
            except LeaseLost:
                raise
            except Exception as error:
                raise SessionSaveFailed(self._id, describe(error), state) from error

    async def _write(self, state: BaseModel, progress: int | None) -> None:
        record = self._record(state)
        agreed, apart = record.state, None
        if self._apart is not None:
            base, theirs = self._apart
            apart = (ours := self._project(state)), self._join(base, ours, theirs)
            record = replace(record, state=dump_state(apart[1]))
        if self._is_guarded:
            record = replace(record, writers=(*self._writers, f"{self._label}@{progress}")[-_REMEMBERED_WRITERS:])
        await self._send(record)
        self._version, self._writers, self._apart = self._version + 1, record.writers, apart
        self._set_mark(agreed)

    def _send(self, record: SessionRecord) -> Awaitable[None]:
        store = self._settings.store
        guard = {"expected_version": self._version} if self._settings.optimistic else {}
        leases = (self._invocation_lease(), self._turn.lease if self._turn else None)
        return fenced(store, leases, lambda: store.save(self._id, record, **guard))

    def _common_ground(
        self, mark: Mark | None, progress: int | None, ours: BaseModel, theirs: BaseModel
    ) -> BaseModel | None:
        """The state from which both ours and theirs grew, or None if the record that is resumed does not tell."""
        if mark is None or "base" not in mark:
            return ours if progress is None and self.auto_save else None  # A pause saves the session.
        # A worker may die between saving the session and saying so. Its changes must not be added twice.
        count = self._version - mark["version"]
        own = [each for each in self._writers[-count:] if count > 0 and each.startswith(self._label)]
        if own and len(own) == count and own[-1].endswith("@None"):
            return theirs
        if progress is not None:
            if own[-1:] == [f"{self._label}@{progress}"]:
                return ours
            if own or not 0 <= count <= len(self._writers):
                raise self._conflict("other turns have saved it, and it may or may not hold this invocation's changes")
        if mark["base"] is not None:
            return self._restore(mark["base"], mark["schema_version"])
        # There was no session. A field without a default was set by both, and ours is the later.
        required = [name for name, field in self._settings.cls.model_fields.items() if field.is_required()]
        return self._settings.cls.model_construct(**{name: getattr(theirs, name) for name in required})

    def _join(self, base: BaseModel, ours: BaseModel, theirs: BaseModel) -> BaseModel:
        values, settings = {}, self._settings
        for name, source in settings.fields.items():
            sides = (getattr(each, name) for each in (base, ours, theirs))
            try:
                values[name] = rebase(self._schema.reducers[source], *sides, strict=settings.optimistic)
            except Diverged:
                raise self._conflict(f"another turn has changed {name!r}, and so has this one") from None
        return settings.cls.model_construct(**values)

    def _conflict(self, reason: str) -> SessionWriteConflict:
        return SessionWriteConflict(self._id, self.mark["version"] if self.mark else 0, self._version, reason)

    def _set_mark(self, agreed: object) -> None:
        mark = {"label": self._label, "version": self._version, "takes_turns": self._turn is not None}
        if self._is_guarded:
            mark |= {"base": dump_state(agreed), "schema_version": schema_version(self._settings.cls)}
        self.mark = mark

    def _project(self, state: BaseModel) -> BaseModel:
        cls = self._settings.cls
        values = {name: getattr(state, source) for name, source in self._settings.fields.items()}
        if cls is not self._schema.cls:
            with suppress(ValueError):  # Its types need not be the state's. The save names what does not fit.
                return cls.model_validate(values, by_alias=False, by_name=True)
        return cls.model_construct(**values)

    def _record(self, state: BaseModel) -> SessionRecord:
        return SessionRecord(self._id, dump_state(self._project(state)), schema_version(self._settings.cls))

    def _restore(self, stored: Mapping[str, Any], version: str) -> BaseModel:
        chain = self._migrations.chain(version or UNVERSIONED, schema_version(self._settings.cls))
        migrated = self._migrations.apply(chain, dict(stored))
        try:
            return restore_state(self._settings.cls, migrated)
        except ValueError as error:
            raise SessionLoadFailed(self._id, f"its state does not fit: {describe(error)}") from error

    def _overlay(self, state: BaseModel, values: Mapping[str, Any]) -> Any:
        try:
            return self._schema.overlay(state, values)
        except ValueError as error:
            raise SessionLoadFailed(self._id, f"its state does not fit: {describe(error)}") from error

    async def _fetch(self) -> SessionRecord | None:
        try:
            record = await self._settings.store.load(self._id)
        except Exception as error:
            raise SessionLoadFailed(self._id, describe(error)) from error
        self._version = record.version if record else 0
        self._writers = getattr(record, "writers", ())
        return record
