"""One invocation of an outermost graph, from its context and its first state to its outcome."""

import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from types import MappingProxyType
from typing import Any, TypeAlias, TypedDict
from uuid import uuid4

from msgspec import Struct

from conformkit.armature._interrupts import Abort, Pause
from conformkit.armature._metadata import admit_metadata
from conformkit.armature._place import ATTEMPT_INDEX, METADATA, Lineage, Place
from conformkit.armature._positions import NodePosition
from conformkit.armature._stored import schema_version
from conformkit.armature.checkpoint import CheckpointSaveFailed
from conformkit.armature.errors import ArmatureError, is_defect
from conformkit.armature.events import AttributeValue, CheckpointMigratedEvent
from conformkit.armature.graph.blueprint import Blueprint
from conformkit.armature.graph.errors import StateValidationError
from conformkit.armature.graph.execution import Frame
from conformkit.armature.graph.outcomes import Completed, Suspended, suspended_at
from conformkit.armature.graph.recording import Recorder
from conformkit.armature.graph.reporting import ActiveScope
from conformkit.armature.graph.resumption import Resumption, resume_checkpoint, resume_suspension
from conformkit.armature.graph.subgraph import scope_fields
from conformkit.armature.graph.tenure import Tenure
from conformkit.armature.lifecycle import InvocationConflict, LeaseLost, Status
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
    suspension_id: str | None
    """The pause that the `signal_payload` is for. If the invocation waits at another, the signal is refused."""
    max_steps: int | None
    """The most nodes that this call may run, in place of the graph's own limit."""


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
    suspension_id: str | None = None
    max_steps: int | None = None

    def __post_init__(self) -> None:
        for name in ("correlation_id", "invocation_id", "session_id", "resume_invocation", "suspension_id"):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, str) and value):
                raise ValueError(f"{name} must be a string that is not empty, not {value!r}")
        if self.signal_payload is not None and self.resume_invocation is None:
            raise ValueError("signal_payload needs resume_invocation, the id of the suspended invocation")
        if self.suspension_id is not None and self.signal_payload is None:
            raise ValueError("suspension_id needs a signal_payload, which may be empty")
        check_step_limit(self.max_steps)
        self.metadata = admit_metadata(self.metadata or {}, self.spec)

    async def resumption(self, graph: Blueprint, tenure: Tenure) -> Resumption | Suspended[Any] | None:
        """What the invocation continues from. A resume without a signal of one that is paused gives that pause."""
        if (resumed := self.resume_invocation) is None:
            return None
        if self.signal_payload is None:
            return await resume_checkpoint(graph, tenure, resumed, self.session_id)
        return await resume_suspension(graph, tenure, resumed, self.signal_payload, self.session_id, self.suspension_id)

    def lineage(self, resumed: Resumption | None) -> Lineage:
        """The invocation's ids (graph-engine §3), as yet without an audience."""
        if resumed is None:
            ids = (self.invocation_id or str(uuid4()), self.correlation_id or str(uuid4()))
            return Lineage(*ids, self.session_id, None, self.spec)
        kept = self.resume_invocation if resumed.kind == "suspension" else None
        session_id = resumed.session_id or self.session_id
        return Lineage(kept or str(uuid4()), resumed.correlation_id, session_id, None, self.spec)


def check_step_limit(limit: object) -> None:
    """A limit on steps is None, or a whole number of 1 or more."""
    if limit is not None and (type(limit) is not int or limit < 1):
        raise ValueError(f"the limit on steps must be a whole number of 1 or more, not {limit!r}")


class Invocation:
    """Everything around the outermost graph's loop: context, boundaries, the session and suspension."""

    def __init__(self, frame: Frame, tenure: Tenure, request: Request, resumed: Resumption | None) -> None:
        self._frame = frame
        self._tenure = tenure
        self._stores = tenure.stores
        self._request = request
        self._resumed = resumed
        self._claimed = resumed.claimed if resumed else None
        self._session = tenure.session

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
                if isinstance(error, ArmatureError):
                    error.invocation_id = frame.lineage.invocation_id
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
        """Run to an outcome, and record it. A cancellation records none: it abandons the run, as a crash does."""
        frame, lineage = self._frame, place.lineage
        frame.scope = place.scope
        if lineage.audience is not None:
            lineage.audience.queue.adopt_context()
        has_started = False
        try:
            await (self._begin(place) if self._resumed is None else self._continue(self._resumed, place))
            has_started = True
            outcome, pause = await self._run_nodes()
        except Abort as abort:
            await self._fail(place, abort.error, has_started)
            raise abort.error from abort.error.__cause__
        except Exception as error:
            await self._fail(place, error, has_started)
            raise
        await self._release()
        await self._end(place, "completed" if pause is None else "paused")
        return outcome, pause

    async def _begin(self, place: Place) -> None:
        frame, tenure, opening = self._frame, self._tenure, None
        self._session = await tenure.open_session(frame.lineage.session_id)
        if self._session is not None:
            frame.state = await self._session.enter(frame.state)
        if self._stores.tracks_positions:
            frame.run.recorder = Recorder(tenure, schema_version(frame.graph.schema.cls), (frame.state,))
            opening = None if self._stores.checkpointer is None else frame.run.recorder.record(place)
        is_named = self._request.invocation_id is not None
        if is_named or opening is not None:
            with self._ledger_failures():
                await tenure.begin(frame.lineage, opening, is_named)

    async def _continue(self, resumed: Resumption, place: Place) -> None:
        frame, point = self._frame, resumed.point
        frame.resume = point
        frame.run.next_step = frame.run.first_step = resumed.next_step
        if resumed.migrated and (audience := place.lineage.audience):
            audience.send(CheckpointMigratedEvent(**place.identity(), **resumed.migrated))
        if not self._stores.tracks_positions:
            return
        version, next_node = schema_version(frame.graph.schema.cls), () if point.completed else point.path
        recorder = frame.run.recorder = Recorder(
            self._tenure, version, point.states, resumed.positions, resumed.fan_outs, next_node, resumed.answered
        )
        if resumed.supersedes is not None:
            with self._ledger_failures():
                await self._tenure.supersede(resumed.supersedes, frame.lineage, recorder.record(place))
        elif self._claimed is not None and self._stores.checkpointer is not None:
            await recorder.save(place, resumed.next_step, None)
            await self._release()  # The checkpoint has all that the pause had, and the signal too.

    @contextmanager
    def _ledger_failures(self) -> Iterator[None]:
        """Report a failure of the ledger under the category of the store that it belongs to."""
        try:
            yield
        except (InvocationConflict, LeaseLost):
            raise
        except Exception as error:
            category = SuspensionPersistenceFailed if self._stores.checkpointer is None else CheckpointSaveFailed
            raise category(self._frame.lineage.invocation_id, error) from error

    async def _run_nodes(self) -> _Ending:
        frame, lineage = self._frame, self._frame.lineage
        try:
            state = await frame.execute()
        except Pause as pause:
            return await self._suspend(pause), pause
        frame.graph.schema.check(state, "final")
        if not await self._is_stale():
            await self._auto_save(state)
        outcome = Completed(
            state=state,
            invocation_id=lineage.invocation_id,
            correlation_id=lineage.correlation_id,
            session_id=lineage.session_id,
        )
        return outcome, None

    async def _is_stale(self) -> bool:
        """A resume that found no node left to run has nothing newer than what later turns have saved."""
        run, resumed = self._frame.run, self._resumed
        was_idle = resumed is not None and resumed.kind == "checkpoint" and run.next_step == run.first_step
        return was_idle and self._session is not None and await self._session.is_overtaken()

    async def _fail(self, place: Place, error: Exception, has_started: bool) -> None:
        """A pause that no checkpoint has taken over goes back, unless its signal would meet the same failure again.

        A program that names a spec version gets suspension §9 to the letter: a pause that was resumed is gone.
        """
        claimed, store = self._claimed, self._stores.suspensions
        is_final = has_started and (is_defect(error) or self._request.spec.named)
        try:
            if claimed is not None and not is_final:
                await self._tenure.write(store, lambda: store.save(claimed))
                await self._tenure.end("paused")
                return
            await self._release()
        except Exception:  # The first failure is the one to report. This one leaves the run abandoned.
            return
        await self._end(place, "failed")

    async def _end(self, place: Place, status: Status) -> None:
        tenure, recorder = self._tenure, self._frame.run.recorder
        if not tenure.has_begun:
            return
        is_successor = self._resumed is not None and self._resumed.supersedes is not None
        if recorder is not None and is_successor:
            with suppress(Abort):  # Its opening then stands in.
                await recorder.leave_a_record(place)
        await tenure.end(status, keep_opening=is_successor and not (recorder and recorder.is_stored))

    async def _release(self) -> None:
        """Forget the claimed pause. Raises only if it may be put back, since no outcome can then be promised."""
        claimed, self._claimed, store = self._claimed, None, self._stores.suspensions
        try:
            if claimed is not None:
                await self._tenure.write(store, lambda: store.release(claimed))
        except LeaseLost:
            raise
        except Exception:  # It stays claimed. Unless a checkpoint has its signal, a recovery must not find it.
            if self._stores.checkpointer is None:
                with self._ledger_failures():
                    await self._tenure.forget()

    async def _suspend(self, pause: Pause) -> Suspended[Any]:
        """Save the session first, so that no paused record ever stands beside a stale one (suspension §8.6)."""
        try:
            await self._auto_save(pause.states[0])
            await self._save_pause(record := self._suspension_record(pause))
        except LeaseLost:
            raise
        except Exception as error:
            raise SuspensionPersistenceFailed(self._frame.lineage.invocation_id, error) from error
        return suspended_at(record)

    async def _save_pause(self, record: SuspensionRecord) -> None:
        store = self._stores.suspensions
        if self._stores.forgets_pauses:
            message = "the checkpointer keeps no pauses, so this one dies with the process; use with_suspension_store"
            warnings.warn(message, RuntimeWarning, stacklevel=1)
        await self._tenure.write(store, lambda: store.save(record))
        if record.accepts is None or hasattr(store, "ledger"):
            return
        # A store that was written before `accepts` may drop it, and would then let a signal set any field.
        if (kept := await store.load(record.invocation_id)) is not None and kept.accepts is None:
            await store.delete(record.invocation_id)
            raise TypeError(f"{type(store).__name__} does not keep a record's `accepts`")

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
            accepts=pause.accepts,
            session_mark=self._session.mark if self._session else None,
        )

    async def _auto_save(self, state: Any) -> None:
        if self._session is not None and self._session.auto_save:
            recorder = self._frame.run.recorder
            await self._session.save(
                state, len(recorder.positions) if recorder and state is self._frame.state else None
            )

    async def _save_session(self, update: Mapping[str, Any]) -> None:
        if self._session is not None:
            frame = self._frame
            await self._session.save(frame.graph.schema.merge(frame.state, update, frame.node_name))
