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
    """The runtime's side of signal delivery: an event bus, a scheduler, a table of callbacks.

    A harness needs none, since it finds pauses in their store. Given one, it asks that whose a bare `signal_id` is.
    """

    async def subscribe(self, subscription: SignalSubscription) -> None:
        """Start waiting for a signal, in place of any that the same invocation waited for."""

    async def unsubscribe(self, invocation_id: str) -> None:
        """Stop waiting. An invocation that has no subscription is not an error."""

    async def subscriptions(self, signal_id: str) -> Sequence[SignalSubscription]:
        """Return the subscriptions to a signal."""


class InMemorySignalCoordinator(SignalCoordinator):
    """Subscriptions for one process."""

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
    signal: Transmission, coordinator: SignalCoordinator | None, graph: CompiledGraph[Any]
) -> SuspensionRecord:
    """The pause that a signal is for. It has every id that the signal gives, so none can reach into another session."""
    try:
        paused = await graph.load_suspended(await correlate(signal, coordinator, graph))
    except SuspensionRecordInvalid as error:
        raise SignalCorrelationFailed(str(error)) from error
    if signal.session_id not in (None, paused.session_id):
        raise SignalCorrelationFailed(f"invocation {paused.invocation_id!r} is not in session {signal.session_id!r}")
    if signal.signal_id not in (None, paused.descriptor.signal_id):
        raise SignalCorrelationFailed(f"invocation {paused.invocation_id!r} is not waiting for {signal.signal_id!r}")
    if signal.suspension_id not in (None, paused.suspension_id):
        raise SignalCorrelationFailed(f"invocation {paused.invocation_id!r} is not paused at {signal.suspension_id!r}")
    return paused


async def correlate(signal: Transmission, coordinator: SignalCoordinator | None, graph: CompiledGraph[Any]) -> str:
    """Find the one invocation that a signal is for. Guessing among several could approve the wrong thing."""
    if signal.invocation_id is not None:
        return signal.invocation_id
    if (name := signal.signal_id if signal.suspension_id is None else signal.suspension_id) is None:
        raise SignalCorrelationFailed("a signal needs a suspension_id, an invocation_id or a signal_id")
    if coordinator is None or signal.suspension_id is not None:
        waiting = await graph.find_suspended(
            signal_id=signal.signal_id, suspension_id=signal.suspension_id, session_id=signal.session_id
        )
    else:
        subscriptions = await coordinator.subscriptions(name)
        waiting = [each.invocation_id for each in subscriptions if signal.session_id in (None, each.session_id)]
    if not waiting:
        raise SignalCorrelationFailed(f"no matching invocation waits for the signal {name!r}")
    if len(waiting) > 1:
        raise SignalCorrelationFailed(f"{len(waiting)} invocations wait for the signal {name!r}; add an invocation_id")
    return waiting[0]
