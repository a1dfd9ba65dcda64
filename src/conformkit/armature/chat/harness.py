"""`send`, and the delivery of a resumed turn to listeners (harness-chat §5, §6, §8)."""

import asyncio
import inspect
import logging
from collections.abc import Callable, Mapping
from typing import Any, Generic, TypeAlias
from weakref import WeakValueDictionary

from conformkit.armature.chat.history import admit_message, catch_up, history_of, opening_history, require_history_field
from conformkit.armature.chat.outcomes import ChatErrored, ChatTurnOutcome, chat_error, chat_outcome
from conformkit.armature.graph import CompiledGraph
from conformkit.armature.graph.state import S
from conformkit.armature.harness import (
    DispatchPath,
    Harness,
    InMemorySignalCoordinator,
    SignalCoordinator,
    SignalCorrelationFailed,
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
    """Serves a graph that has a session store and a `messages` field. A session has one turn at a time."""

    def __init__(self, graph: CompiledGraph[S], *, coordinator: SignalCoordinator | None = None) -> None:
        require_history_field(graph.state_cls)
        self._graph = graph
        self._coordinator = InMemorySignalCoordinator() if coordinator is None else coordinator
        self._harness = Harness(graph, coordinator=self._coordinator)
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._listeners: dict[str, dict[object, Listener[S]]] = {}

    async def send(self, session_id: str, message: Message | Mapping[str, Any]) -> ChatTurnOutcome[S]:
        """Add a message to a conversation, and run the graph. A failure is an outcome too."""
        try:
            require_session_id(session_id)
            admitted = admit_message(message)
            async with self._lock(session_id):
                return await self._converse(session_id, admitted)
        except Exception as error:
            return _failed(error, None)

    async def signal(
        self,
        payload: Mapping[str, Any],
        *,
        signal_id: str | None = None,
        invocation_id: str | None = None,
        session_id: str | None = None,
    ) -> ChatTurnOutcome[S]:
        """Resume a suspended turn. Its outcome goes to the session's listeners, and is returned as well."""
        signal = Transmission(signal_id=signal_id, invocation_id=invocation_id, session_id=session_id)
        try:
            paused = await find_paused(signal, self._coordinator, self._graph)
            session_id = require_session_id(paused.session_id)
            async with self._lock(session_id):
                turn, known = await self._resume(session_id, paused, payload)
        except Exception as error:
            return _failed(error, DispatchPath.SIGNAL_RESUME)
        outcome = chat_outcome(turn, known)
        if not is_refusal(turn):
            # The lock is free by now, so a listener may send.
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

    def _lock(self, session_id: str) -> asyncio.Lock:
        return self._locks.setdefault(session_id, asyncio.Lock())

    async def _converse(self, session_id: str, message: Message) -> ChatTurnOutcome[S]:
        session = await self._graph.load_session(session_id)
        history = [] if session is None else history_of(session)
        # The engine appends these to the history that it loads.
        inbound = [*opening_history(self._graph.state_cls), message] if session is None else [message]
        intent: Intent = "existing_session" if history else "new_session"
        transmission = Transmission(intent=intent, session_id=session_id, payload={"messages": inbound})
        return chat_outcome(await self._harness.handle(transmission), len(history) + len(inbound))

    async def _resume(
        self, session_id: str, found: SuspensionRecord, payload: Mapping[str, Any]
    ) -> tuple[TurnOutcome[S], int]:
        """The turn, and the number of messages that it began with."""
        invocation_id = found.invocation_id
        paused = await self._graph.load_suspended(invocation_id)
        if paused.suspension_id != found.suspension_id:  # A signal sent twice must not answer the next question too.
            raise SignalCorrelationFailed(f"another signal resumed invocation {invocation_id!r} first")
        overlay = {**catch_up(paused, await self._graph.load_session(session_id)), **payload}
        known = len(overlay.get("messages", history_of(paused.state)))
        return await self._harness.handle(Transmission(invocation_id=invocation_id, signal_payload=overlay)), known

    async def _notify(self, session_id: str, outcome: ChatTurnOutcome[S]) -> None:
        for listener in list(self._listeners.get(session_id, {}).values()):
            try:
                if inspect.isawaitable(result := listener(outcome)):
                    await result
            except Exception:
                _log.exception("a listener of session %r failed", session_id)


def _failed(error: Exception, path: DispatchPath | None) -> ChatErrored:
    return chat_error(errored_turn(error, "sessioned", path, None))
