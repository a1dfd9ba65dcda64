"""The serial queue that carries an invocation's events to its observers (graph-engine §6)."""

import asyncio
import threading
import warnings
from collections import deque
from collections.abc import Iterable, Set
from contextlib import suppress
from contextvars import Context, copy_context
from dataclasses import dataclass
from typing import cast, get_args

from conformkit.armature.events import Event, NodeEvent, Observer, Phase, ScopeObserver

_PHASES = frozenset(get_args(Phase))


@dataclass(frozen=True, slots=True, eq=False, init=False)
class SubscribedObserver:
    """An observer and the phases of the node events that it wants: all, by default. Other events always reach it.

    Raises `ValueError` if `phases` is empty, or has one that is unknown.
    """

    observer: Observer
    phases: Set[str]

    def __init__(self, observer: Observer, phases: Iterable[str] | None = None) -> None:
        wanted = _PHASES if phases is None else frozenset(phases)
        if not wanted or not wanted <= _PHASES:
            raise ValueError(f"phases must be one or more of {sorted(_PHASES)}, not {phases!r}")
        object.__setattr__(self, "observer", observer)
        object.__setattr__(self, "phases", wanted)

    def wants(self, event: Event) -> bool:
        """Whether the observer is to be given this event."""
        return not isinstance(event, NodeEvent) or event.phase in self.phases


class DeliveryQueue:
    """Delivers events one at a time, from a task that lives only while there is a backlog."""

    def __init__(self, invocation_id: str, registry: "set[DeliveryQueue]") -> None:
        self.invocation_id = invocation_id
        self.queued = 0
        self.settled = 0
        self._backlog: deque[tuple[Event, list[Observer]]] = deque()
        self._worker: asyncio.Task[None] | None = None
        self._context: Context | None = None
        self._progress = asyncio.Event()
        self._open = True
        self._loop, self._thread = asyncio.get_running_loop(), threading.get_ident()
        self._registry = registry
        registry.add(self)

    def adopt_context(self) -> None:
        """Let observers see the context variables of this moment, whichever task wakes the worker."""
        self._context = copy_context()

    def put(self, event: Event, observers: list[Observer]) -> None:
        if threading.get_ident() != self._thread:  # From a plain function's node.
            self._loop.call_soon_threadsafe(self.put, event, observers)
            return
        self._backlog.append((event, observers))
        self.queued += 1
        if self._worker is None:
            self._registry.add(self)
            context = None if self._context is None else self._context.copy()
            self._worker = asyncio.create_task(self._work(), context=context)

    def close(self) -> None:
        """The invocation is over. A deferred tool call may still add an event."""
        self._open = False
        self._announce()

    def abandon(self) -> int:
        """Drop the backlog and stop the observer that is at work. Returns the number of events lost."""
        lost = self.queued - self.settled
        if self._worker is not None:
            self._worker.cancel()
        self._worker, self._backlog, self.settled = None, deque(), self.queued
        self._announce()
        return lost

    async def reach(self, mark: int) -> None:
        """Wait until the first `mark` events are settled."""
        while self.settled < mark:
            await self._next_progress()

    async def finish(self) -> None:
        """Wait until the invocation is over and all of its events are settled."""
        while self._open or self.settled < self.queued:
            await self._next_progress()

    async def _next_progress(self) -> None:
        self._progress.clear()
        await self._progress.wait()

    def _announce(self) -> None:
        self._progress.set()
        if not self._open and self.settled == self.queued:
            self._registry.discard(self)

    async def _work(self) -> None:
        backlog = self._backlog
        try:
            while backlog:
                event, observers = backlog.popleft()
                for observer in observers:
                    await _deliver(observer, event)
                    if backlog is not self._backlog:  # Abandoned, and the observer swallowed its cancellation.
                        return
                self.settled += 1
                self._announce()
        except asyncio.CancelledError:
            if backlog is self._backlog:  # The event loop is shutting down.
                self.abandon()
            raise
        self._worker = None


class Audience:
    """The observers of one graph within an invocation, in the order of delivery."""

    __slots__ = ("_attached", "_scoped", "queue", "scope_observers")

    def __init__(
        self, queue: DeliveryQueue, attached: tuple[SubscribedObserver, ...], scoped: tuple[SubscribedObserver, ...]
    ) -> None:
        self.queue = queue
        self._attached = attached
        self._scoped = scoped
        self.scope_observers = [
            cast(ScopeObserver, each.observer) for each in attached + scoped if hasattr(each.observer, "enter_scope")
        ]

    def __bool__(self) -> bool:
        return bool(self._attached or self._scoped)

    def joined_by(self, attached: tuple[SubscribedObserver, ...]) -> "Audience":
        """The audience of a subgraph: its own observers come after the outer graphs' and before the invocation's."""
        return Audience(self.queue, self._attached + attached, self._scoped) if attached else self

    def send(self, event: Event) -> None:
        if observers := [each.observer for each in self._attached + self._scoped if each.wants(event)]:
            self.queue.put(event, observers)

    def send_scope_event(self, event: Event) -> None:
        self.queue.put(event, list(self.scope_observers))


async def _deliver(observer: Observer, event: Event) -> None:
    try:
        await observer(event)
    except Exception as error:
        report_failure(observer, error)
    except asyncio.CancelledError as error:
        task = asyncio.current_task()
        if task is not None and task.cancelling():
            raise
        report_failure(observer, error)


def report_failure(observer: object, error: BaseException) -> None:
    """Warn that an observer raised. Not even a filter that turns warnings into errors may disturb the run."""
    with suppress(RuntimeWarning):
        warnings.warn(f"observer {observer!r} raised {error!r}", RuntimeWarning, stacklevel=1)
