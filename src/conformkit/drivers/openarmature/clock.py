"""An event loop whose time passes only when there is nothing else to do.

Fixtures pace observers and race timeouts against them. On this loop the outcome of such a race does not depend on how
busy the machine is, and a sleep costs nothing.
"""

import asyncio
import selectors
from collections.abc import Callable
from typing import Any, TypeVar, TypeVarTuple

_T = TypeVar("_T")
_Arguments = TypeVarTuple("_Arguments")


class _Selector(selectors.DefaultSelector):
    now = 0.0
    threads_at_work = 0

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        if timeout is None or (timeout and self.threads_at_work):
            return super().select(None)
        self.now += timeout
        return []  # Mocks open no socket, so there is nothing to poll.


class VirtualTimeLoop(asyncio.SelectorEventLoop):
    def __init__(self) -> None:
        self._clock = _Selector()
        super().__init__(self._clock)

    def time(self) -> float:
        return self._clock.now

    def run_in_executor(
        self, executor: Any, func: Callable[[*_Arguments], _T], *args: *_Arguments
    ) -> "asyncio.Future[_T]":
        future = super().run_in_executor(executor, func, *args)
        self._clock.threads_at_work += 1
        future.add_done_callback(self._thread_done)
        return future

    def _thread_done(self, _: object) -> None:
        self._clock.threads_at_work -= 1
