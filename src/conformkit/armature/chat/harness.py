"""`send`, and the delivery of a resumed turn to listeners (harness-chat §5, §6, §8)."""

import inspect
import logging
from collections.abc import AsyncGenerator, Callable, Mapping
from typing import Any, Generic, TypeAlias

from conformkit.armature.chat.history import admit_message, history_of, opening_history, require_history_field
from conformkit.armature.chat.outcomes import ChatErrored, ChatTurnOutcome, chat_error, chat_outcome
from conformkit.armature.events import Event
from conformkit.armature.graph import CompiledGraph
from conformkit.armature.graph.compiled import Observers
from conformkit.armature.graph.state import S
from conformkit.armature.graph.streaming import stream_events
from conformkit.armature.harness import (
    DispatchPath,
    Harness,
    SignalCoordinator,
    Transmission,
    TurnOutcome,
)
from conformkit.armature.harness.dispatch import Intent, require_session_id
from conformkit.armature.harness.outcomes import errored_turn, is_refusal
from conformkit.armature.harness.signals import find_paused
from conformkit.armature.llm import Message
from conformkit.armature.suspension import SuspensionRecord

_log = logging.getLogger(__name__)

Listener: TypeAlias = Callable[[ChatTurnOutcome[S]], object]
"""A function or a coroutine function."""


class ChatHarness(Generic[S]):
    """Serves a graph that has a session store and a `messages` field.

    A session has one turn at a time: in all processes if its store has a ledger, as the built-in ones do.
    Raises `TypeError` if the state has no `messages` that are appended to.
    """

    def __init__(self, graph: CompiledGraph[S], *, coordinator: SignalCoordinator | None = None) -> None:
        require_history_field(graph.state_cls)
        self._graph = graph
        self._coordinator = coordinator
        self._harness = Harness(graph, coordinator=coordinator)
        self._turns = graph._stores.turns
        self._listeners: dict[str, dict[object, Listener[S]]] = {}

    async def send(
        self, session_id: str, message: Message | Mapping[str, Any], observers: Observers = ()
    ) -> ChatTurnOutcome[S]:
        """Add a message to a conversation, and run the graph. A failure is an outcome too."""
        try:
            require_session_id(session_id)
            admitted = admit_message(message)
            async with self._turns.take(session_id):
                return await self._converse(session_id, admitted, observers)
        except Exception as error:
            return _failed(error, None)

    def send_streaming(
        self, session_id: str, message: Message | Mapping[str, Any]
    ) -> AsyncGenerator[Event | ChatTurnOutcome[S], None]:
        """`send`, for `async for`: each event as it happens, and last the outcome (§9). Closing it cancels the turn."""
        return stream_events(lambda observer: self.send(session_id, message, [observer]))

    async def signal(
        self,
        payload: Mapping[str, Any],
        *,
        signal_id: str | None = None,
        invocation_id: str | None = None,
        session_id: str | None = None,
        suspension_id: str | None = None,
        observers: Observers = (),
    ) -> ChatTurnOutcome[S]:
        """Resume a suspended turn. Its outcome goes to the session's listeners, and is returned as well.

        `payload` overwrites fields of the state. The pause must have each of the ids that is given, and be the only one
        that does. A failure is an outcome too.
        """
        signal = Transmission(
            signal_id=signal_id, invocation_id=invocation_id, session_id=session_id, suspension_id=suspension_id
        )
        try:
            paused = await find_paused(signal, self._coordinator, self._graph)
            session_id = require_session_id(paused.session_id)
            async with self._turns.take(session_id):
                turn, known = await self._resume(session_id, paused, payload, observers)
        except Exception as error:
            return _failed(error, DispatchPath.SIGNAL_RESUME)
        outcome = chat_outcome(turn, known)
        if not is_refusal(turn):
            # The session is free by now, so a listener may send.
            await self._notify(session_id, outcome)
        return outcome

    def subscribe(self, session_id: str, listener: Listener[S]) -> Callable[[], None]:
        """Call `listener` once for each resumed turn of a session. Returns the function that unsubscribes it."""
        key = object()
        self._listeners.setdefault(session_id, {})[key] = listener

        def unsubscribe() -> None:
            listeners = self._listeners.get(session_id, {})
            if listeners.pop(key, None) is not None and not listeners:
                del self._listeners[session_id]

        return unsubscribe

    async def _converse(self, session_id: str, message: Message, observers: Observers) -> ChatTurnOutcome[S]:
        session = await self._graph.load_session(session_id)
        history = [] if session is None else history_of(session)
        # The engine appends these to the history that it loads.
        inbound = [*opening_history(self._graph.state_cls), message] if session is None else [message]
        intent: Intent = "existing_session" if history else "new_session"
        transmission = Transmission(intent=intent, session_id=session_id, payload={"messages": inbound})
        return chat_outcome(await self._harness.handle(transmission, observers), len(history) + len(inbound))

    async def _resume(
        self, session_id: str, paused: SuspensionRecord, payload: Mapping[str, Any], observers: Observers
    ) -> tuple[TurnOutcome[S], int]:
        """The turn, and the number of messages that it began with. The engine adds those sent during the pause."""
        session = await self._graph.load_session(session_id)
        known = max(len(getattr(session, "messages", ())), len(history_of(paused.state)))
        if not any(hasattr(state, "messages") for state in paused.subgraph_states) and "messages" in payload:
            known = len(payload["messages"])
        signal = Transmission(
            invocation_id=paused.invocation_id, suspension_id=paused.suspension_id, signal_payload=payload
        )
        return await self._harness.handle(signal, observers), known

    async def _notify(self, session_id: str, outcome: ChatTurnOutcome[S]) -> None:
        for listener in list(self._listeners.get(session_id, {}).values()):
            try:
                if inspect.isawaitable(result := listener(outcome)):
                    await result
            except Exception:
                _log.exception("a listener of session %r failed", session_id)


def _failed(error: Exception, path: DispatchPath | None) -> ChatErrored:
    return chat_error(errored_turn(error, "sessioned", path, None))
