"""Retry (pipeline-utilities §6.1)."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from msgspec import Struct

from conformkit.armature._place import ATTEMPT_INDEX, METADATA, PLACE, Place
from conformkit.armature.errors import ArmatureError, is_transient
from conformkit.armature.pipeline.middleware import NextCall, Update

_LONGEST_ASKED_WAIT = 60.0


def default_classifier(error: Exception, state: Any) -> bool:
    """Retry what is transient, whatever the state."""
    return is_transient(error)


def exponential_jitter_backoff(attempt: int, *, base: float = 1.0, cap: float = 30.0) -> float:
    """Seconds to wait after an attempt: any time up to a limit that doubles, so that callers drift apart."""
    return random.uniform(0, min(cap, base * 2.0 ** min(attempt, 64)))


def deterministic_backoff(seconds: float) -> Callable[[int], float]:
    """The same wait after each attempt."""
    return lambda attempt: seconds


@dataclass(frozen=True, slots=True)
class RetryConfig:
    """When to try again. `max_attempts` includes the first.

    The default `backoff` listens to a provider: it first waits as long as the server asked, up to 60 seconds, and
    gives up if the server said not to retry. Any other `backoff` decides alone.
    """

    max_attempts: int = 3
    classifier: Callable[[Exception, Any], bool] = default_classifier
    backoff: Callable[[int], float] = exponential_jitter_backoff
    on_retry: Callable[[Exception, int], Awaitable[object]] | None = None

    def __post_init__(self) -> None:
        if self.max_attempts < 1:
            raise ValueError(f"max_attempts must be at least 1, not {self.max_attempts}")

    def allows_another(self, error: Exception, state: Any, attempt: int) -> bool:
        """Whether to try again after attempt number `attempt`, counted from 0, has failed with `error`."""
        is_welcome = self._heard(error, "should_retry") is not False
        return self.classifier(error, state) and is_welcome and attempt + 1 < self.max_attempts

    def wait_after(self, error: Exception, attempt: int) -> float:
        """The seconds until the next attempt. Jitter is added to a server's delay, which all its callers get."""
        asked = self._heard(error, "retry_after") or 0.0
        return min(asked, _LONGEST_ASKED_WAIT) + self.backoff(attempt)

    def _heard(self, error: Exception, advice: str) -> float | None:
        """What the server said, if the backoff listens. Like the classifier, this looks through one carrier."""
        failure = error.__cause__ if isinstance(error, ArmatureError) and error.carrier else error
        is_heard = self.backoff is exponential_jitter_backoff and isinstance(failure, ArmatureError)
        return getattr(failure, advice, None) if is_heard else None


class LastAttempt(Struct):
    """Where a retry leaves the index at which it gave up, for the failure isolation around it to report."""

    place: Place | None
    index: int


LAST_ATTEMPT: ContextVar[LastAttempt | None] = ContextVar("armature.last_attempt", default=None)


class RetryMiddleware:
    """Runs what it wraps again after a failure that the classifier accepts. Cancellation is never retried."""

    def __init__(self, config: RetryConfig | None = None) -> None:
        self.config = config or RetryConfig()

    async def __call__(self, state: Any, call_next: NextCall) -> Update:
        """The update of the first attempt at `call_next(state)` that returns. Raises the last one's error."""
        place = PLACE.get()
        attempt = place.first_attempt if place else 0
        while True:
            try:
                return await _attempt(attempt, call_next, state)
            except Exception as error:
                if not self.config.allows_another(error, state, attempt):
                    if (last := LAST_ATTEMPT.get()) and last.place is place:
                        last.index = attempt
                    raise
                if self.config.on_retry is not None:
                    await self.config.on_retry(error, attempt)
                wait = self.config.wait_after(error, attempt)
            await asyncio.sleep(wait)
            attempt += 1


async def _attempt(index: int, call_next: NextCall, state: Any) -> Update:
    """Make one attempt. The metadata that a failed one added goes with it (observability §3.4)."""
    baseline = METADATA.get()
    token = ATTEMPT_INDEX.set(index)
    try:
        return await call_next(state)
    except Exception:
        METADATA.set(baseline)
        raise
    finally:
        ATTEMPT_INDEX.reset(token)
