"""A compiled graph: what callers invoke, observe and drain."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, Generic, TypeAlias, Unpack

from msgspec.structs import replace
from pydantic import BaseModel

from conformkit.armature._delivery import Audience, DeliveryQueue, SubscribedObserver
from conformkit.armature.events import Observer
from conformkit.armature.graph.blueprint import Blueprint
from conformkit.armature.graph.draining import DrainSummary, drain_events_so_far, drain_invocations
from conformkit.armature.graph.execution import Frame, Run
from conformkit.armature.graph.invocation import Invocation, InvokeOptions, Request
from conformkit.armature.graph.outcomes import Completed, InvocationSuspended, Suspended
from conformkit.armature.graph.persistence import Session, Stores
from conformkit.armature.graph.resumption import load_suspension
from conformkit.armature.graph.state import S
from conformkit.armature.suspension import SuspensionRecord
from conformkit.armature.versions import followed

Observers: TypeAlias = Iterable[Observer | SubscribedObserver]


class RemoveHandle:
    """Detaches an observer from the invocations that start afterwards."""

    def __init__(self, observers: list[SubscribedObserver], observer: SubscribedObserver) -> None:
        self._observers = observers
        self._observer = observer

    def remove(self) -> None:
        with suppress(ValueError):
            self._observers.remove(self._observer)


class CompiledGraph(Generic[S]):
    """An immutable graph, made by `GraphBuilder.compile`. Any number of invocations may run on it at once."""

    def __init__(self, blueprint: Blueprint, stores: Stores) -> None:
        self._blueprint = blueprint
        self._stores = stores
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
        """Run the graph and return its final state. For a graph that may suspend, use `run`."""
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
        """Run the graph until it ends or suspends. Observers may still be at work afterwards: see `drain`.

        The initial state may be given as its fields' values. A resume ignores it.
        """
        request = Request(self._spec, **options)
        scoped = tuple(_subscribe(observer) for observer in observers or ())
        attached = {graph: tuple(graph.observers) for graph in self._family if graph.observers}
        resumed = await request.resumption(self._blueprint, self._stores)
        lineage = request.lineage(resumed)
        queue = None
        if attached or scoped:
            queue = DeliveryQueue(lineage.invocation_id, self._queues)
            lineage = replace(lineage, audience=Audience(queue, attached.get(self._blueprint, ()), scoped))
        state = resumed.point.states[0] if resumed else initial_state
        frame = Frame(Run(None, attached), self._blueprint, state, lineage, None)
        try:
            return await Invocation(frame, self._stores, request, resumed).execute()
        finally:
            if queue is not None:
                queue.close()

    def attach_observer(self, observer: Observer, *, phases: Iterable[str] | None = None) -> RemoveHandle:
        """Observe every later run of this graph, as a subgraph of another too."""
        subscribed = _subscribe(observer) if phases is None else SubscribedObserver(observer, phases)
        self._blueprint.observers.append(subscribed)
        return RemoveHandle(self._blueprint.observers, subscribed)

    async def drain(self, timeout: float | None = None) -> DrainSummary:
        """Wait until the invocations begun so far have ended and been delivered. Call it before the process exits.

        It takes as long as the slowest observer needs, unless `timeout` cuts it short and drops the events left.
        From inside a node it would wait for itself: use `drain_events_for` there.
        """
        return await drain_invocations(self._queues, timeout)

    async def drain_events_for(self, invocation_id: str, *, timeout: float | None = None) -> DrainSummary:
        """Wait until the events that one invocation has emitted so far are delivered."""
        return await drain_events_so_far(
            (each for each in self._queues if each.invocation_id == invocation_id), timeout
        )

    async def load_session(self, session_id: str) -> BaseModel | None:
        """A session's state as an invocation would load it, or None if there is none."""
        stores = self._stores
        if stores.sessions is None:
            return None
        return await Session(session_id, stores.sessions, stores.session_migrations, self._blueprint.schema).load()

    async def load_suspended(self, invocation_id: str) -> SuspensionRecord:
        """A suspended invocation as a resume would load it, which this does not do."""
        record, _ = await load_suspension(self._blueprint, self._stores, invocation_id)
        return record


def _subscribe(observer: Observer | SubscribedObserver) -> SubscribedObserver:
    return observer if isinstance(observer, SubscribedObserver) else SubscribedObserver(observer)
