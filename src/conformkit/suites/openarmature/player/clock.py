"""An event loop whose time passes only when there is nothing else to do.

Fixtures pace observers and race timeouts against them. On this loop the outcome of such a race does not depend on how
busy the machine is, and a sleep costs nothing. It has no sockets, so asyncio can open no connection on it.
"""

import asyncio
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any, TypeVar, TypeVarTuple

_T = TypeVar("_T")
_Arguments = TypeVarTuple("_Arguments")


class _Clock:
    """Stands where a loop has its selector, which is what the loop waits on."""

    def __init__(self) -> None:
        self.now = 0.0
        self.threads_at_work = 0
        self.wake_ups: SimpleQueue[None] = SimpleQueue()

    def select(self, timeout: float | None) -> None:
        if timeout is None or (timeout and self.threads_at_work):
            self.wake_ups.get()
        else:
            self.now += timeout


class VirtualTimeLoop(asyncio.BaseEventLoop):
    def __init__(self) -> None:
        super().__init__()
        self._selector = _Clock()
        # A timer is due once it is before now plus this. After 194 days a nanosecond would be lost in that sum.
        self._clock_resolution = 1e-6

    def time(self) -> float:
        return self._selector.now

    def run_in_executor(
        self, executor: Any, func: Callable[[*_Arguments], _T], *args: *_Arguments
    ) -> "asyncio.Future[_T]":
        future = super().run_in_executor(executor, func, *args)
        self._selector.threads_at_work += 1
        future.add_done_callback(self._thread_done)
        return future

    def _thread_done(self, _: object) -> None:
        self._selector.threads_at_work -= 1

    # The two hooks that `BaseEventLoop` leaves to a subclass.

    def _write_to_self(self) -> None:
        self._selector.wake_ups.put(None)

    def _process_events(self, _: None) -> None:
        """There is no I/O."""
