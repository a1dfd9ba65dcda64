"""Waiting for observers to catch up (graph-engine §6)."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from conformkit.armature._delivery import DeliveryQueue


@dataclass(frozen=True, slots=True)
class DrainSummary:
    """How a drain ended."""

    undelivered_count: int
    timeout_reached: bool


async def drain_invocations(queues: Iterable[DeliveryQueue], timeout: float | None) -> DrainSummary:
    """Wait for these invocations to end and to be delivered. At the timeout, drop what is left."""
    _check_timeout(timeout)
    covered = list(queues)
    with suppress(TimeoutError):
        async with asyncio.timeout(timeout):
            for queue in covered:
                await queue.finish()
        return DrainSummary(0, False)
    return DrainSummary(sum(queue.abandon() for queue in covered), True)


async def drain_events_so_far(queues: Iterable[DeliveryQueue], timeout: float | None) -> DrainSummary:
    """Wait for the events that are queued now. At the timeout, their delivery goes on."""
    _check_timeout(timeout)
    marks = {queue: queue.queued for queue in queues}
    with suppress(TimeoutError):
        async with asyncio.timeout(timeout):
            for queue, mark in marks.items():
                await queue.reach(mark)
        return DrainSummary(0, False)
    return DrainSummary(sum(max(mark - queue.settled, 0) for queue, mark in marks.items()), True)


def _check_timeout(timeout: float | None) -> None:
    if timeout is not None and not timeout >= 0:  # Written so that NaN is refused too.
        raise ValueError(f"timeout must be None or a number of seconds that is not negative, not {timeout!r}")
