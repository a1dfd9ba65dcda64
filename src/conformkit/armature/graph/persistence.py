"""A graph's stores, and its session's state on the way in and out (sessions §4 to §8)."""

import asyncio
from collections.abc import Mapping
from typing import Any

from msgspec import Struct
from pydantic import BaseModel

from conformkit.armature._migrations import Migrations
from conformkit.armature._stored import UNVERSIONED, describe, dump_state, restore_state, schema_version
from conformkit.armature.checkpoint import Checkpointer
from conformkit.armature.graph.state import Schema
from conformkit.armature.sessions import (
    SessionLoadFailed,
    SessionRecord,
    SessionSaveFailed,
    SessionStore,
    SessionWriteConflict,
)
from conformkit.armature.suspension import SuspensionStore


class SessionSettings(Struct, frozen=True):
    """How a graph keeps sessions. `fields` maps each field of `cls` to the field of the graph's state."""

    store: SessionStore
    cls: type[BaseModel]
    fields: Mapping[str, str]
    auto_save: bool
    optimistic: bool


class Stores(Struct, frozen=True):
    """Where an outermost graph keeps what outlives a step. A subgraph's own stores are not used."""

    checkpointer: Checkpointer | None
    suspensions: SuspensionStore
    sessions: SessionSettings | None
    state_migrations: Migrations
    session_migrations: Migrations
    tracks_positions: bool
    """False when no store was asked for, so that an endless graph runs in constant memory."""


class Session:
    """One invocation's use of one session."""

    def __init__(self, session_id: str, settings: SessionSettings, migrations: Migrations, schema: Schema[Any]) -> None:
        self.auto_save = settings.auto_save
        self._id = session_id
        self._settings = settings
        self._migrations = migrations
        self._schema = schema
        self._version = 0
        self._saving = asyncio.Lock()

    async def load(self) -> BaseModel | None:
        """The stored state, migrated to the current version."""
        record = await self._fetch()
        if record is None:
            return None
        chain = self._migrations.chain(record.schema_version or UNVERSIONED, schema_version(self._settings.cls))
        stored = self._migrations.apply(chain, dict(record.state))
        try:
            return restore_state(self._settings.cls, stored)
        except ValueError as error:
            raise SessionLoadFailed(self._id, f"its state does not fit: {describe(error)}") from error

    async def enter(self, initial: BaseModel) -> Any:
        """Start from the session, and merge in what the caller set as if a node had returned it (§4, §6.1)."""
        session = await self.load()
        if session is None:
            return initial
        fields = self._settings.fields
        loaded = {fields[name]: getattr(session, name) for name in fields if name in session.model_fields_set}
        try:
            state = self._schema.overlay(initial, loaded)
        except ValueError as error:
            raise SessionLoadFailed(self._id, f"its state does not fit: {describe(error)}") from error
        given = {name: getattr(initial, name) for name in loaded if name in initial.model_fields_set}
        update = {name: [value] if self._schema.reducers[name].nested else value for name, value in given.items()}
        return self._schema.merge(state, update, None)

    async def rejoin(self) -> None:
        """A resumed invocation has the session in its state already, and needs only the version to save against."""
        if self._settings.optimistic:
            await self._fetch()

    async def save(self, state: BaseModel) -> None:
        async with self._saving:  # Instances that save at once would conflict with one another's versions.
            await self._write(state)

    async def _write(self, state: BaseModel) -> None:
        settings = self._settings
        guard = {"expected_version": self._version} if settings.optimistic else {}
        try:
            await settings.store.save(self._id, self._record(state), **guard)
        except SessionWriteConflict as conflict:
            conflict.recoverable_state = state
            raise
        except Exception as error:
            raise SessionSaveFailed(self._id, describe(error), state) from error
        self._version += 1

    def _record(self, state: BaseModel) -> SessionRecord:
        cls, fields = self._settings.cls, self._settings.fields
        values = {name: getattr(state, source) for name, source in fields.items()}
        return SessionRecord(self._id, dump_state(cls.model_construct(**values)), schema_version(cls))

    async def _fetch(self) -> SessionRecord | None:
        try:
            record = await self._settings.store.load(self._id)
        except Exception as error:
            raise SessionLoadFailed(self._id, describe(error)) from error
        self._version = record.version if record else 0
        return record
