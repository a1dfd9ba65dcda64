"""Routing a signal to the invocation that waits for it (harness §6)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from conformkit.armature.events import SignalDescriptor
from conformkit.armature.graph import CompiledGraph
from conformkit.armature.harness.dispatch import Transmission
from conformkit.armature.harness.errors import SignalCorrelationFailed
from conformkit.armature.suspension import SuspensionRecord, SuspensionRecordInvalid


@dataclass(frozen=True, slots=True)
class SignalSubscription:
    """A paused invocation, and the signal that it waits for."""

    invocation_id: str
    descriptor: SignalDescriptor
    session_id: str | None = None


class SignalCoordinator(Protocol):
    """The runtime's side of signal delivery: an event bus, a scheduler, a table of callbacks."""

    async def subscribe(self, subscription: SignalSubscription) -> None:
        """Start waiting for a signal, in place of any that the same invocation waited for."""

    async def unsubscribe(self, invocation_id: str) -> None:
        """Stop waiting. An invocation that has no subscription is not an error."""

    async def subscriptions(self, signal_id: str) -> Sequence[SignalSubscription]:
        """Return the subscriptions to a signal."""


class InMemorySignalCoordinator:
    """Subscriptions for one process. Another process can still resume an invocation by its id."""

    def __init__(self) -> None:
        self._by_signal: dict[str, dict[str, SignalSubscription]] = {}
        self._signal_of: dict[str, str] = {}

    async def subscribe(self, subscription: SignalSubscription) -> None:
        invocation_id, signal_id = subscription.invocation_id, subscription.descriptor.signal_id
        await self.unsubscribe(invocation_id)
        self._signal_of[invocation_id] = signal_id
        self._by_signal.setdefault(signal_id, {})[invocation_id] = subscription

    async def unsubscribe(self, invocation_id: str) -> None:
        if (signal_id := self._signal_of.pop(invocation_id, None)) is not None:
            del self._by_signal[signal_id][invocation_id]
            if not self._by_signal[signal_id]:
                del self._by_signal[signal_id]

    async def subscriptions(self, signal_id: str) -> Sequence[SignalSubscription]:
        return list(self._by_signal.get(signal_id, {}).values())


async def find_paused(
    signal: Transmission, coordinator: SignalCoordinator, graph: CompiledGraph[Any]
) -> SuspensionRecord:
    """The paused invocation that a signal is for. A signal that names a session cannot reach into another."""
    try:
        paused = await graph.load_suspended(await correlate(signal, coordinator))
    except SuspensionRecordInvalid as error:
        raise SignalCorrelationFailed(str(error)) from error
    if signal.session_id not in (None, paused.session_id):
        raise SignalCorrelationFailed(f"invocation {paused.invocation_id!r} is not in session {signal.session_id!r}")
    if signal.signal_id not in (None, paused.descriptor.signal_id):  # It has moved on since it subscribed.
        raise SignalCorrelationFailed(f"invocation {paused.invocation_id!r} is not waiting for {signal.signal_id!r}")
    return paused


async def correlate(signal: Transmission, coordinator: SignalCoordinator) -> str:
    """Find the one invocation that a signal is for. Guessing among several could approve the wrong thing."""
    if signal.signal_id is None:
        if signal.invocation_id is None:
            raise SignalCorrelationFailed("a signal needs an invocation_id or a signal_id")
        return signal.invocation_id
    waiting = [
        subscription.invocation_id
        for subscription in await coordinator.subscriptions(signal.signal_id)
        if signal.invocation_id in (None, subscription.invocation_id)
        and signal.session_id in (None, subscription.session_id)
    ]
    if not waiting:
        raise SignalCorrelationFailed(f"no matching invocation waits for the signal {signal.signal_id!r}")
    if len(waiting) > 1:
        raise SignalCorrelationFailed(
            f"{len(waiting)} invocations wait for the signal {signal.signal_id!r}; add an invocation_id"
        )
    return waiting[0]
