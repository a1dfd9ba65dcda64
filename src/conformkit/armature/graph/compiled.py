"""A compiled graph: what callers invoke, observe and drain."""

import asyncio
import sys
from collections.abc import AsyncGenerator, Iterable, Mapping
from contextlib import suppress
from typing import Any, Generic, TypeAlias, Unpack

from msgspec.structs import replace
from pydantic import BaseModel

from conformkit.armature._delivery import Audience, DeliveryQueue, SubscribedObserver
from conformkit.armature.checkpoint import CheckpointNotFound
from conformkit.armature.events import Event, Observer
from conformkit.armature.graph.blueprint import Blueprint
from conformkit.armature.graph.concurrency import run_concurrently
from conformkit.armature.graph.draining import DrainSummary, drain_events_so_far, drain_invocations
from conformkit.armature.graph.execution import Frame, Run
from conformkit.armature.graph.invocation import Invocation, InvokeOptions, Request
from conformkit.armature.graph.mermaid import draw
from conformkit.armature.graph.outcomes import Completed, InvocationSuspended, Suspended
from conformkit.armature.graph.persistence import Session, Stores
from conformkit.armature.graph.resumption import find_suspensions, load_suspension
from conformkit.armature.graph.state import S
from conformkit.armature.graph.streaming import Listener, stream_events
from conformkit.armature.graph.tenure import Tenure
from conformkit.armature.lifecycle import InvocationConflict, LedgerEntry
from conformkit.armature.sessions import SessionWriteConflict
from conformkit.armature.suspension import SuspensionRecord
from conformkit.armature.versions import followed

Observers: TypeAlias = Iterable[Observer | SubscribedObserver]

# Invocations whose nodes never really wait would keep the event loop from delivering anything. So once this many
# of a graph's have events outstanding, the next gives way first.
_UNDELIVERED_RUNS = 32


class RemoveHandle:
    """Detaches an observer from the invocations that start afterwards."""

    def __init__(self, observers: list[SubscribedObserver], observer: SubscribedObserver) -> None:
        self._observers = observers
        self._observer = observer

    def remove(self) -> None:
        """Detach the observer. Doing so twice is no error."""
        with suppress(ValueError):
            self._observers.remove(self._observer)


class CompiledGraph(Generic[S]):
    """An immutable graph, made by `GraphBuilder.compile`. Any number of invocations may run on it at once."""

    def __init__(self, blueprint: Blueprint, stores: Stores, max_steps: int | None = None) -> None:
        self._blueprint = blueprint
        self._stores = stores
        self._max_steps = max_steps
        self._spec = followed()
        self._family = blueprint.family()
        self._queues: set[DeliveryQueue] = set()

    @property
    def state_cls(self) -> type[S]:
        return self._blueprint.schema.cls

    async def invoke(
        self,
        initial_state: S | Mapping[str, Any] | None = None,
        observers: Observers | None = None,
        **options: Unpack[InvokeOptions],
    ) -> S:
        """`run`, for a graph that does not pause: it returns the final state.

        Raises what `run` raises, and `InvocationSuspended` if a node suspends after all.
        """
        outcome = await self.run(initial_state, observers, **options)
        if isinstance(outcome, Suspended):
            raise InvocationSuspended(outcome)
        return outcome.state

    async def run(
        self,
        initial_state: S | Mapping[str, Any] | None = None,
        observers: Observers | None = None,
        **options: Unpack[InvokeOptions],
    ) -> Completed[S] | Suspended[S]:
        """Run the graph until it ends or suspends, and return which.

        The initial state may be given as its fields' values. A resume ignores it. `observers` see only this invocation,
        and may still be at work afterwards: see `drain`. `InvokeOptions` lists the keywords.

        Raises a `RuntimeGraphError` if a node, an edge or a merge fails, and a `CheckpointError`, `SessionError` or
        `SuspensionError` if a record cannot be saved or used. Raises `InvocationConflict` if the invocation that is
        named is in use, `LeaseLost` if another worker takes it over, and `ValueError` for options that make no sense.
        """
        request = Request(self._spec, **options)
        tenure = Tenure(self._stores, self._blueprint.schema)
        try:
            return await self._run(initial_state, observers, request, tenure)
        finally:
            await tenure.close()

    def stream(
        self,
        initial_state: S | Mapping[str, Any] | None = None,
        observers: Observers | None = None,
        **options: Unpack[InvokeOptions],
    ) -> AsyncGenerator[Event | Completed[S] | Suspended[S], None]:
        """`run`, for `async for`: each event as it happens, a model's tokens among them, and last the outcome.

        A failure is raised after its events. Closing the iterator early cancels the run.
        """
        return stream_events(lambda listener: self.run(initial_state, [*(observers or ()), listener], **options))

    async def recover(
        self, observers: Observers | None = None, *, concurrency: int = 10, max_recoveries: int = 10
    ) -> dict[str, Completed[S] | Suspended[S] | Exception]:
        """Finish the invocations of this graph that were abandoned: cancelled, or on a worker that died.

        Any number of workers may call this at once, and each invocation goes to one of them. Returns how those that
        went to this one ended, by the ids that they were abandoned under. One that has been recovered
        `max_recoveries` times in a row may be what kills its workers, and is marked as failed.

        A run's failure is returned, not raised. Raises `TypeError` if the graph has no ledger, and whatever the ledger
        raises if it cannot be read.
        """
        if (ledger := self._stores.ledger) is None:
            raise TypeError("recover() needs a checkpointer, or else a suspension store, that has a ledger")
        if concurrency < 1:
            raise ValueError(f"concurrency must be at least 1, not {concurrency!r}")
        outcomes: dict[str, Completed[S] | Suspended[S] | Exception] = {}
        audience = tuple(observers or ())

        async def recover_one(invocation_id: str) -> None:
            tenure = Tenure(self._stores, self._blueprint.schema)
            try:
                if entry := await tenure.take_abandoned(invocation_id):
                    outcomes[invocation_id] = await self._recover(entry, tenure, audience, max_recoveries)
            except Exception as error:
                outcomes[invocation_id] = error
            finally:
                await tenure.close()

        await run_concurrently(recover_one, await ledger.abandoned(self._stores.graph_key), concurrency)
        return outcomes

    async def _recover(
        self, entry: LedgerEntry, tenure: Tenure, observers: Observers, max_recoveries: int
    ) -> Completed[S] | Suspended[S]:
        if entry.recoveries >= max_recoveries:
            await tenure.end("failed", keep_opening=True)
            raise InvocationConflict(entry.invocation_id, f"it was abandoned after {entry.recoveries} recoveries")
        try:
            return await self._run(None, observers, Request(self._spec, resume_invocation=entry.invocation_id), tenure)
        except (CheckpointNotFound, SessionWriteConflict):  # No later recovery would get any further.
            await tenure.end("failed", keep_opening=True)
            raise

    async def _run(
        self, initial_state: Any, observers: Observers | None, request: Request, tenure: Tenure
    ) -> Completed[S] | Suspended[S]:
        scoped = tuple(_subscribe(observer) for observer in observers or ())
        attached = {graph: tuple(graph.observers) for graph in self._family if graph.observers}
        if (attached or scoped) and len(self._queues) >= _UNDELIVERED_RUNS:
            await asyncio.sleep(0)
        resumed = await request.resumption(self._blueprint, tenure)
        if isinstance(resumed, Suspended):
            return resumed
        lineage = request.lineage(resumed)
        queue = None
        if attached or scoped:
            queue = DeliveryQueue(lineage.invocation_id, self._queues)
            lineage = replace(lineage, audience=Audience(queue, attached.get(self._blueprint, ()), scoped))
            for each in scoped:
                if isinstance(each.observer, Listener):
                    each.observer.source = queue
        state = resumed.point.states[0] if resumed else initial_state
        run = Run(None, attached, max_steps=request.max_steps or self._max_steps or sys.maxsize)
        try:
            return await Invocation(
                Frame(run, self._blueprint, state, lineage, None), tenure, request, resumed
            ).execute()
        finally:
            if queue is not None:
                queue.close()

    def attach_observer(self, observer: Observer, *, phases: Iterable[str] | None = None) -> RemoveHandle:
        """Observe every later run of this graph, as a subgraph of another too, until the returned handle removes it.

        `phases` limits its node events. Raises `ValueError` if that is empty, or has one that is unknown.
        """
        subscribed = _subscribe(observer) if phases is None else SubscribedObserver(observer, phases)
        self._blueprint.observers.append(subscribed)
        return RemoveHandle(self._blueprint.observers, subscribed)

    async def drain(self, timeout: float | None = None) -> DrainSummary:
        """Wait until the invocations begun so far have ended and been delivered. Call it before the process exits.

        It takes as long as the slowest observer needs, unless `timeout` cuts it short and drops the events left.
        From inside a node it would wait for itself: use `drain_events_for` there.
        Returns how many events were dropped. Raises `ValueError` for a negative `timeout`.
        """
        return await drain_invocations(self._queues, timeout)

    async def drain_events_for(self, invocation_id: str, *, timeout: float | None = None) -> DrainSummary:
        """Wait until the events that one invocation has emitted so far are delivered.

        Returns how many were still queued after `timeout` seconds, which are not dropped. Raises `ValueError` for a
        negative `timeout`.
        """
        return await drain_events_so_far(
            (each for each in self._queues if each.invocation_id == invocation_id), timeout
        )

    async def load_session(self, session_id: str) -> BaseModel | None:
        """A session's state as an invocation would load it, or None if there is none.

        Raises `SessionLoadFailed`, or the `SessionError` of a migration.
        """
        stores = self._stores
        if stores.sessions is None:
            return None
        return await Session(session_id, stores.sessions, stores.session_migrations, self._blueprint.schema).load()

    async def load_suspended(self, invocation_id: str) -> SuspensionRecord:
        """A suspended invocation as a resume would load it, which this does not do.

        Raises `SuspensionRecordInvalid` if it is not suspended, or its record does not fit the graph.
        """
        record, _ = await load_suspension(self._blueprint, self._stores, invocation_id)
        return record

    async def find_suspended(
        self, *, signal_id: str | None = None, suspension_id: str | None = None, session_id: str | None = None
    ) -> list[str]:
        """The invocations whose waiting pause has each of the ids that is given, whichever worker paused them."""
        return await find_suspensions(self._blueprint, self._stores, signal_id, suspension_id, session_id)

    def to_mermaid(self) -> str:
        """The graph as a Mermaid flowchart, with the graphs that run inside it."""
        return draw(self._blueprint)


def _subscribe(observer: Observer | SubscribedObserver) -> SubscribedObserver:
    return observer if isinstance(observer, SubscribedObserver) else SubscribedObserver(observer)
