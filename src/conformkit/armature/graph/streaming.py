"""A run's events as an async iterator."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from typing import TypeVar

from conformkit.armature._delivery import DeliveryQueue
from conformkit.armature.events import Event, Observer

T = TypeVar("T")


class Listener:
    """The observer behind a stream. The invocation that it is given to tells it which queue serves it."""

    def __init__(self) -> None:
        self.events: asyncio.Queue[Event | None] = asyncio.Queue()
        self.source: DeliveryQueue | None = None

    async def __call__(self, event: Event) -> None:
        self.events.put_nowait(event)

    async def hear_the_rest(self) -> None:
        if self.source is not None:
            await self.source.reach(self.source.queued)


async def stream_events(run: Callable[[Observer], Awaitable[T]]) -> AsyncGenerator[Event | T, None]:
    """Call `run` with an observer. Yield what that receives, and last what `run` returns, or raise what it raised.

    The run never waits for the reader. If the reader closes the iterator early, the run is cancelled.
    """
    listener = Listener()
    events = listener.events

    async def run_and_deliver() -> T:
        try:
            outcome = await run(listener)
        except Exception:
            await listener.hear_the_rest()
            raise
        await listener.hear_the_rest()
        return outcome

    running = asyncio.create_task(run_and_deliver())
    running.add_done_callback(lambda _: events.put_nowait(None))
    try:
        while (event := await events.get()) is not None:
            yield event
        yield running.result()
    finally:
        running.cancel()
        await asyncio.gather(running, return_exceptions=True)
