"""One invocation of an outermost graph, from its context and its first state to its outcome."""

import time
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager, suppress
from types import MappingProxyType
from typing import Any, TypeAlias, TypedDict
from uuid import uuid4

from msgspec import Struct

from conformkit.armature._interrupts import Abort, Pause
from conformkit.armature._metadata import admit_metadata
from conformkit.armature._place import ATTEMPT_INDEX, METADATA, Lineage, Place
from conformkit.armature._positions import NodePosition
from conformkit.armature._stored import schema_version
from conformkit.armature.events import AttributeValue, CheckpointMigratedEvent
from conformkit.armature.graph.blueprint import Blueprint
from conformkit.armature.graph.errors import StateValidationError
from conformkit.armature.graph.execution import Frame
from conformkit.armature.graph.outcomes import Completed, Suspended
from conformkit.armature.graph.persistence import Session, Stores
from conformkit.armature.graph.recording import Recorder
from conformkit.armature.graph.reporting import ActiveScope
from conformkit.armature.graph.resumption import Resumption, resume_checkpoint, resume_suspension
from conformkit.armature.graph.subgraph import scope_fields
from conformkit.armature.sessions.operation import SAVE_SESSION
from conformkit.armature.suspension import SuspensionPersistenceFailed, SuspensionRecord
from conformkit.armature.versions import Followed

_Ending: TypeAlias = tuple[Completed[Any] | Suspended[Any], Pause | None]


class InvokeOptions(TypedDict, total=False):
    """The keywords of `invoke` and `run`."""

    correlation_id: str | None
    """Joins this invocation's records across back ends and resumes. By default a UUID."""
    invocation_id: str | None
    """By default a UUID. A resume ignores it: a checkpoint gets a new id, and a suspension keeps its own."""
    session_id: str | None
    metadata: Mapping[str, AttributeValue] | None
    label: str | None
    """A name for the invocation's trace."""
    resume_invocation: str | None
    """Continue this invocation: from its suspension if there is a `signal_payload`, or else from its checkpoint."""
    signal_payload: Mapping[str, Any] | None


class Request(Struct):
    """The caller's options, checked before any work begins."""

    spec: Followed
    correlation_id: str | None = None
    invocation_id: str | None = None
    session_id: str | None = None
    metadata: Mapping[str, AttributeValue] | None = None
    label: str | None = None
    resume_invocation: str | None = None
    signal_payload: Mapping[str, Any] | None = None

    def __post_init__(self) -> None:
        for name in ("correlation_id", "invocation_id", "session_id", "resume_invocation"):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, str) and value):
                raise ValueError(f"{name} must be a string that is not empty, not {value!r}")
        if self.signal_payload is not None and self.resume_invocation is None:
            raise ValueError("signal_payload needs resume_invocation, the id of the suspended invocation")
        self.metadata = admit_metadata(self.metadata or {}, self.spec)

    async def resumption(self, graph: Blueprint, stores: Stores) -> Resumption | None:
        if self.resume_invocation is None:
            return None
        if self.signal_payload is None:
            return await resume_checkpoint(graph, stores, self.resume_invocation)
        return await resume_suspension(graph, stores, self.resume_invocation, self.signal_payload, self.session_id)

    def lineage(self, resumed: Resumption | None) -> Lineage:
        """The invocation's ids (graph-engine §3), as yet without an audience."""
        if resumed is None:
            ids = (self.invocation_id or str(uuid4()), self.correlation_id or str(uuid4()))
            return Lineage(*ids, self.session_id, None, self.spec)
        kept = self.resume_invocation if resumed.kind == "suspension" else None
        session_id = resumed.session_id or self.session_id
        return Lineage(kept or str(uuid4()), resumed.correlation_id, session_id, None, self.spec)


class Invocation:
    """Everything around the outermost graph's loop: context, boundaries, the session and suspension."""

    def __init__(self, frame: Frame, stores: Stores, request: Request, resumed: Resumption | None) -> None:
        self._frame = frame
        self._stores = stores
        self._request = request
        self._resumed = resumed
        self._claimed = resumed.claimed if resumed else None
        self._session = None
        if stores.sessions is not None and (session_id := frame.lineage.session_id) is not None:
            self._session = Session(session_id, stores.sessions, stores.session_migrations, frame.graph.schema)

    async def execute(self) -> Completed[Any] | Suspended[Any]:
        frame = self._frame
        refusal = self._admit_initial_state()
        with self._ambient_context():
            scope = self._scope()
            try:
                with scope as place:
                    if refusal is not None:
                        raise refusal
                    outcome, pause = await self._run(place)
            except BaseException as error:
                scope.close(error, state=frame.state, final_node=frame.node_name)
                raise
            scope.close(pause, state=outcome.state, final_node=frame.node_name)
        return outcome

    def _admit_initial_state(self) -> StateValidationError | None:
        """Make the state typed before observers see it. If it is invalid, they see the invocation fail without one."""
        frame = self._frame
        given, frame.state = frame.state, None
        try:
            frame.state = given if self._resumed else frame.graph.schema.admit(given)
        except StateValidationError as error:
            return error
        return None

    def _scope(self) -> ActiveScope:
        frame = self._frame
        fields = scope_fields(frame.graph) | {
            "label": self._request.label,
            "resumed": self._resumed and self._resumed.kind,
        }
        return ActiveScope(Place(frame.lineage, (), None), "invocation", frame.graph.entry, frame.state, fields)

    @contextmanager
    def _ambient_context(self) -> Iterator[None]:
        """Start clean, even inside a node of another invocation, and leave nothing behind (observability §3)."""
        inherited = self._resumed.metadata if self._resumed else {}
        metadata = METADATA.set(MappingProxyType({**inherited, **(self._request.metadata or {})}))
        attempt = ATTEMPT_INDEX.set(0)
        save = SAVE_SESSION.set(self._save_session)
        try:
            yield
        finally:
            SAVE_SESSION.reset(save)
            ATTEMPT_INDEX.reset(attempt)
            METADATA.reset(metadata)

    async def _run(self, place: Place) -> _Ending:
        frame, lineage = self._frame, place.lineage
        frame.scope = place.scope
        if lineage.audience is not None:
            lineage.audience.queue.adopt_context()
        try:
            await (self._begin() if self._resumed is None else self._continue(self._resumed, place))
            return await (self._run_nodes() if self._claimed is None else self._run_and_release())
        except Abort as abort:
            raise abort.error from abort.error.__cause__

    async def _run_and_release(self) -> _Ending:
        """Hold the claimed pause until there is an outcome. A cancellation leaves it in the store, as a crash does."""
        try:
            ending = await self._run_nodes()
        except (Abort, Exception):
            await self._release()
            raise
        await self._release()
        return ending

    async def _run_nodes(self) -> _Ending:
        frame, lineage = self._frame, self._frame.lineage
        try:
            state = await frame.execute()
        except Pause as pause:
            return await self._suspend(pause), pause
        frame.graph.schema.check(state, "final")
        await self._auto_save(state)
        return Completed(state=state, invocation_id=lineage.invocation_id, correlation_id=lineage.correlation_id), None

    async def _begin(self) -> None:
        frame, schema = self._frame, self._frame.graph.schema
        if self._session is not None:
            frame.state = await self._session.enter(frame.state)
        if self._stores.tracks_positions:
            frame.run.recorder = Recorder(self._stores.checkpointer, schema_version(schema.cls), (frame.state,))

    async def _continue(self, resumed: Resumption, place: Place) -> None:
        frame, point = self._frame, resumed.point
        frame.resume, frame.run.next_step = point, resumed.next_step
        if resumed.migrated and (audience := place.lineage.audience):
            audience.send(CheckpointMigratedEvent(**place.identity(), **resumed.migrated))
        if self._stores.tracks_positions:
            version, next_node = schema_version(frame.graph.schema.cls), () if point.completed else point.path
            frame.run.recorder = Recorder(
                self._stores.checkpointer, version, point.states, resumed.positions, resumed.fan_outs, next_node
            )
        async with self._giving_back():
            if self._session is not None:
                await self._session.rejoin()
            if self._claimed and frame.run.recorder and self._stores.checkpointer is not None:
                await frame.run.recorder.save(place, resumed.next_step, None)
                await self._release()  # The checkpoint has all that the pause had, and the signal too.

    @asynccontextmanager
    async def _giving_back(self) -> AsyncIterator[None]:
        """If a store fails before any node has run, leave the invocation suspended, for the signal to come again."""
        try:
            yield
        except (Abort, Exception):
            if self._claimed is not None:
                with suppress(Exception):  # The first failure is the one to report.
                    await self._stores.suspensions.save(self._claimed)
            raise

    async def _release(self) -> None:
        claimed, self._claimed = self._claimed, None
        if claimed is not None:
            with suppress(Exception):  # It stays claimed, so nothing runs twice, and the outcome stands.
                await self._stores.suspensions.release(claimed)

    async def _suspend(self, pause: Pause) -> Suspended[Any]:
        """Save the session first, so that no paused record ever stands beside a stale one (suspension §8.6)."""
        lineage, state = self._frame.lineage, pause.states[0]
        try:
            await self._auto_save(state)
            await self._stores.suspensions.save(self._suspension_record(pause))
        except Exception as error:
            raise SuspensionPersistenceFailed(lineage.invocation_id, error) from error
        return Suspended(
            state=state,
            invocation_id=lineage.invocation_id,
            correlation_id=lineage.correlation_id,
            descriptor=pause.descriptor,
            node_name=pause.namespace[-1],
            namespace=pause.namespace,
        )

    def _suspension_record(self, pause: Pause) -> SuspensionRecord:
        lineage, run = self._frame.lineage, self._frame.run
        positions = list(run.recorder.positions if run.recorder else ())
        if pause.mark_node_completed:
            positions.append(NodePosition(pause.namespace[:-1], pause.namespace[-1], pause.step, pause.attempt_index))
        return SuspensionRecord(
            invocation_id=lineage.invocation_id,
            suspension_id=str(uuid4()),
            correlation_id=lineage.correlation_id,
            session_id=lineage.session_id,
            descriptor=pause.descriptor,
            namespace=pause.namespace,
            mark_node_completed=pause.mark_node_completed,
            attempt_index=pause.attempt_index,
            next_step=run.next_step,
            state=pause.states[0],
            subgraph_states=pause.states[1:],
            completed_positions=tuple(positions),
            metadata=dict(METADATA.get()),
            schema_version=schema_version(self._frame.graph.schema.cls),
            suspended_at=time.time(),
        )

    async def _auto_save(self, state: Any) -> None:
        if self._session is not None and self._session.auto_save:
            await self._session.save(state)

    async def _save_session(self, update: Mapping[str, Any]) -> None:
        if self._session is not None:
            frame = self._frame
            await self._session.save(frame.graph.schema.merge(frame.state, update, frame.node_name))
