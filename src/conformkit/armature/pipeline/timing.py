"""Timing (pipeline-utilities §6.2)."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Literal

from conformkit.armature._place import PLACE
from conformkit.armature.errors import category_of
from conformkit.armature.pipeline.middleware import NextCall, Update


@dataclass(frozen=True, slots=True)
class TimingRecord:
    """How long one dispatch took, and how it ended."""

    node_name: str
    duration_ms: float
    outcome: Literal["success", "exception"]
    exception_category: str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class TimingMiddleware:
    """Times what it wraps. Without a `node_name`, as on a whole graph, each record names the node that ran."""

    on_complete: Callable[[TimingRecord], Awaitable[object]]
    node_name: str | None = None
    clock: Callable[[], float] = time.monotonic

    async def __call__(self, state: Any, call_next: NextCall) -> Update:
        """Return or raise as `call_next(state)` does, after giving `on_complete` its record."""
        started = self.clock()
        try:
            update = await call_next(state)
        except Exception as error:
            await self.on_complete(self._record(started, "exception", category_of(error)))
            raise
        await self.on_complete(self._record(started, "success", None))
        return update

    def _record(self, started: float, outcome: Literal["success", "exception"], category: str | None) -> TimingRecord:
        place = PLACE.get()
        name = self.node_name or (place.namespace[-1] if place else "")
        return TimingRecord(name, (self.clock() - started) * 1000, outcome, category)
