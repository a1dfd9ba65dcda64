"""Failure isolation (pipeline-utilities §6.3)."""

from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass
from typing import Any

from conformkit.armature._place import ATTEMPT_INDEX, PLACE
from conformkit.armature.context import observed_call_site
from conformkit.armature.errors import classify_cause_chain
from conformkit.armature.events import FailureIsolatedEvent
from conformkit.armature.pipeline.middleware import NextCall, Update
from conformkit.armature.pipeline.retry import LAST_ATTEMPT, LastAttempt


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class FailureIsolationMiddleware:
    """Turns a failure into `degraded_update`, and tells observers.

    List it before a retry. The other way round, it catches the transient failures that the retry was meant to see.
    """

    degraded_update: Update | Callable[[Any], Update]
    event_name: str
    catch: Collection[str] | None = None
    """The categories to catch, read through the engine's wrappers. By default, every failure."""
    predicate: Callable[[Exception], bool] | None = None
    """A further test, of the exception as it arrives: wrapped, unless this middleware is on a plain node."""
    on_caught: Callable[[Exception], Awaitable[object]] | None = None

    def __post_init__(self) -> None:
        if isinstance(self.catch, str):
            raise TypeError(f"catch takes a collection of categories; write catch={{{self.catch!r}}}")

    async def __call__(self, state: Any, call_next: NextCall) -> Update:
        """The update of `call_next(state)`, or else the degraded one. A failure that is not caught is raised on."""
        last = LastAttempt(PLACE.get(), ATTEMPT_INDEX.get())
        token = LAST_ATTEMPT.set(last)
        try:
            return await call_next(state)
        except Exception as error:
            if not self._catches(error):
                raise
            return await self._degrade(error, state, last.index)
        finally:
            LAST_ATTEMPT.reset(token)

    def _catches(self, error: Exception) -> bool:
        listed = self.catch is None or classify_cause_chain(error).category in self.catch
        return listed and (self.predicate is None or self.predicate(error))

    async def _degrade(self, error: Exception, state: Any, attempt_index: int) -> Update:
        update = self.degraded_update(state) if callable(self.degraded_update) else self.degraded_update
        if site := observed_call_site():
            site.identity["attempt_index"] = attempt_index
            caught = classify_cause_chain(error)
            site.dispatch(
                FailureIsolatedEvent(
                    **site.identity,
                    event_name=self.event_name,
                    pre_state=state,
                    post_state=update,
                    caught_exception=caught,
                )
            )
        if self.on_caught is not None:
            await self.on_caught(error)
        return update
