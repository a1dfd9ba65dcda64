"""One turn, from an inbound transmission to its outcome (harness §3 to §5)."""

import logging
from collections.abc import AsyncGenerator, Callable, Mapping
from dataclasses import replace
from typing import Any, Generic, get_args

from conformkit.armature._stored import describe
from conformkit.armature.errors import ArmatureError
from conformkit.armature.events import Event
from conformkit.armature.graph import CompiledGraph, Completed, Suspended
from conformkit.armature.graph.compiled import Observers
from conformkit.armature.graph.state import S
from conformkit.armature.graph.streaming import stream_events
from conformkit.armature.harness.dispatch import DispatchPath, Mode, Transmission, classify, resolve_session_id
from conformkit.armature.harness.errors import PayloadInvalid, SignalCorrelationFailed, SignalSubscriptionFailed
from conformkit.armature.harness.outcomes import (
    TurnCompleted,
    TurnErrored,
    TurnOutcome,
    TurnSuspended,
    errored_turn,
    is_refusal,
)
from conformkit.armature.harness.signals import (
    SignalCoordinator,
    SignalSubscription,
    find_paused,
)
from conformkit.armature.suspension import SuspensionRecord

_log = logging.getLogger(__name__)


class Harness(Generic[S]):
    """Serves a graph to any transport. It never retries, never waits for a signal and never touches a store.

    `initial_state` turns a payload into a state, or raises `ValueError`. By default the payload holds its fields.
    """

    def __init__(
        self,
        graph: CompiledGraph[S],
        *,
        mode: Mode = "sessioned",
        coordinator: SignalCoordinator | None = None,
        initial_state: Callable[[Mapping[str, Any]], S] | None = None,
    ) -> None:
        if mode not in get_args(Mode):
            raise ValueError(f"mode must be 'sessioned' or 'stateless', not {mode!r}")
        self._graph = graph
        self._mode = mode
        self._coordinator = coordinator
        self._initial_state = initial_state or graph.state_cls.model_validate

    async def handle(self, transmission: Transmission, observers: Observers = ()) -> TurnOutcome[S]:
        """Run one turn. A failure is an outcome too, so only a cancellation is raised."""
        path = None
        try:
            path = classify(transmission, self._mode)
            if transmission.is_signal:
                paused = await self._target(transmission)
                return await self._answer(path, paused, transmission.signal_payload or {}, observers)
            return await self._start(path, resolve_session_id(transmission, path), transmission.payload, observers)
        except Exception as error:
            return errored_turn(error, self._mode, path, None)

    def stream(self, transmission: Transmission) -> AsyncGenerator[Event | TurnOutcome[S], None]:
        """`handle`, for `async for`: each event as it happens, and last the outcome. Closing it cancels the turn."""
        return stream_events(lambda listener: self.handle(transmission, [listener]))

    async def resume(self, invocation_id: str, observers: Observers = ()) -> TurnOutcome[S]:
        """Go on with a turn that failed, from its checkpoint, so that no node that was saved runs again.

        `invocation_id` is a `TurnErrored`'s. A turn that has completed or paused since gives that outcome again. A
        failure is an outcome too.
        """
        try:
            outcome = await self._graph.run(resume_invocation=invocation_id, **_observed_by(observers))
        except Exception as error:
            return await self._resumed_turn(invocation_id, error)
        return await self._resumed_turn(invocation_id, outcome)

    async def recover(self, observers: Observers = ()) -> list[TurnOutcome[S]]:
        """Finish the turns that dead workers abandoned, as `CompiledGraph.recover` does, and return their outcomes.

        Raises `TypeError` if the graph has no ledger, and whatever the ledger raises if it cannot be read.
        """
        return [await self._resumed_turn(*each) for each in (await self._graph.recover(observers)).items()]

    async def _resumed_turn(
        self, invocation_id: str, outcome: Completed[S] | Suspended[S] | Exception
    ) -> TurnOutcome[S]:
        path = DispatchPath.STATELESS if self._mode == "stateless" else DispatchPath.EXISTING_SESSION
        if isinstance(outcome, Exception):
            turn = errored_turn(outcome, self._mode, path, None)
            return replace(turn, invocation_id=turn.invocation_id or invocation_id)
        try:
            return await self._finish(outcome, path, outcome.session_id)
        except SignalSubscriptionFailed as error:
            return errored_turn(error, self._mode, path, outcome.session_id)

    async def _start(
        self, path: DispatchPath, session_id: str | None, payload: Mapping[str, Any], observers: Observers
    ) -> TurnOutcome[S]:
        try:
            outcome = await self._graph.run(self._state_from(payload), session_id=session_id, **_observed_by(observers))
            return await self._finish(outcome, path, session_id)
        except Exception as error:
            return errored_turn(error, self._mode, path, session_id)

    def _state_from(self, payload: Mapping[str, Any]) -> S:
        try:
            return self._initial_state(payload)
        except ValueError as error:
            raise PayloadInvalid(f"the payload does not make an initial state: {describe(error)}") from error

    async def _target(self, signal: Transmission) -> SuspensionRecord:
        paused = await find_paused(signal, self._coordinator, self._graph)
        # §8.1: the engine would take the session from the record, and use its store.
        if self._mode == "stateless" and paused.session_id is not None:
            raise SignalCorrelationFailed(f"invocation {paused.invocation_id!r} needs a sessioned harness")
        return paused

    async def _answer(
        self, path: DispatchPath, paused: SuspensionRecord, payload: Mapping[str, Any], observers: Observers
    ) -> TurnOutcome[S]:
        try:
            outcome = await self._graph.run(
                resume_invocation=paused.invocation_id,
                suspension_id=paused.suspension_id,
                signal_payload=payload,
                **_observed_by(observers),
            )
            turn = await self._finish(outcome, path, paused.session_id)
        except Exception as error:
            turn = errored_turn(error, self._mode, path, paused.session_id)
        if self._coordinator is not None and await self._ended_wait(turn, paused):
            await _unsubscribe(self._coordinator, paused.invocation_id)
        return turn

    async def _ended_wait(self, turn: TurnOutcome[S], paused: SuspensionRecord) -> bool:
        """A resume that fails may give the pause back, and the signal must then be able to come again."""
        if not isinstance(turn, TurnErrored):
            return isinstance(turn, TurnCompleted)
        if is_refusal(turn):
            return False
        try:
            return (await self._graph.load_suspended(paused.invocation_id)).suspension_id != paused.suspension_id
        except ArmatureError:
            return True

    async def _finish(
        self, outcome: Completed[S] | Suspended[S], path: DispatchPath, session_id: str | None
    ) -> TurnOutcome[S]:
        invocation_id, state = outcome.invocation_id, outcome.state
        if isinstance(outcome, Completed):
            return TurnCompleted(dispatch_path=path, session_id=session_id, invocation_id=invocation_id, state=state)
        await self._subscribe(SignalSubscription(invocation_id, outcome.descriptor, session_id))
        return TurnSuspended(
            dispatch_path=path,
            session_id=session_id,
            invocation_id=invocation_id,
            state=state,
            descriptor=outcome.descriptor,
            suspension_id=outcome.suspension_id,
        )

    async def _subscribe(self, subscription: SignalSubscription) -> None:
        try:
            if self._coordinator is not None:
                await self._coordinator.subscribe(subscription)
        except Exception as error:
            raise SignalSubscriptionFailed(subscription.invocation_id, subscription.descriptor.signal_id) from error


async def _unsubscribe(coordinator: SignalCoordinator, invocation_id: str) -> None:
    """The turn has taken place, so a coordinator's failure must not replace its outcome."""
    try:
        await coordinator.unsubscribe(invocation_id)
    except Exception:
        _log.exception("cannot unsubscribe invocation %r", invocation_id)


def _observed_by(observers: Observers) -> dict[str, Any]:
    """The keyword is left out when there are none, for a wrapper around the graph that passes its own."""
    listed = list(observers)
    return {"observers": listed} if listed else {}
