"""Faults in a harness's dispatch, signals and error buckets, and in a chat harness (harness, harness-chat)."""

import asyncio
from contextlib import nullcontext
from typing import Any
from uuid import uuid4

from conformkit.armature.chat import ChatHarness, history
from conformkit.armature.chat import outcomes as chat_outcomes
from conformkit.armature.errors import CaughtException
from conformkit.armature.graph.turn_taking import Turn, Turns
from conformkit.armature.harness import DispatchPath, ErrorBucket, Harness, outcomes, signals, turns
from conformkit.audit.faults import Fault, Patch, around
from conformkit.suites.openarmature.audit.stand_ins import Real, always, skipped, skipped_async, then


def _session_id(wrong: Real, path: DispatchPath) -> Patch:
    """`wrong` gets the id that a transmission on this path names, and returns the one to use."""
    return around(
        turns, "resolve_session_id", lambda _, inbound, _path: wrong(inbound.session_id), lambda _, taken: taken is path
    )


def _bucket(category: str, mistaken: ErrorBucket) -> Patch:
    return around(outcomes, "bucket_of", always(mistaken), lambda actual, _: actual == category)


async def _latest_subscription(correlate: Real, signal: object, coordinator: Any, graph: object) -> Any:
    await correlate(signal, coordinator, graph)
    return next(reversed(coordinator._signal_of))


async def _retry_failed_turn(start: Real, *arguments: object) -> Any:
    turn = await start(*arguments)
    return await start(*arguments) if turn.outcome == "errored" else turn


def _new_by_content(_: Real, state: Any, known: int) -> list[Any]:
    return [message for message in state.messages[known:] if message not in state.messages[:known]]


async def _notify_every_session(notify: Real, chat: ChatHarness[Any], _: str, outcome: object) -> None:
    for session_id in list(chat._listeners):
        await notify(chat, session_id, outcome)


async def _wait_an_hour(subscribe: Real, *arguments: object) -> None:
    await subscribe(*arguments)
    await asyncio.sleep(3600)


FAULTS = (
    Fault(
        "stateless-harness-threads-session",
        "Passes a transmission's session id to the engine in stateless mode.",
        _session_id(lambda named: named, DispatchPath.STATELESS),
    ),
    Fault(
        "new-session-ignores-given-id",
        "Gives a new session a fresh id although the caller named one.",
        _session_id(lambda _: str(uuid4()), DispatchPath.NEW_SESSION),
    ),
    Fault(
        "missing-session-id-minted",
        "Starts a new session for a continuation that names none.",
        _session_id(lambda named: named or str(uuid4()), DispatchPath.EXISTING_SESSION),
    ),
    Fault(
        "signal-not-subscribed",
        "Acknowledges a suspended turn without subscribing to its signal.",
        around(Harness, "_subscribe", skipped_async),
    ),
    Fault(
        "signal-resumes-latest",
        "Delivers a signal to the invocation that suspended last.",
        around(signals, "correlate", _latest_subscription, lambda signal, *_: signal.signal_id),
    ),
    Fault(
        "carrier-decides-bucket",
        "Classifies a node's failure by the node_exception around it.",
        around(
            outcomes, "classify_cause_chain", then(lambda caught: CaughtException(None, caught.message, caught.chain))
        ),
    ),
    Fault(
        "bad-credentials-retryable",
        "Advises a retry after provider_authentication.",
        _bucket("provider_authentication", ErrorBucket.RETRYABLE_TRANSIENT),
    ),
    Fault(
        "missing-migration-retryable",
        "Advises a retry after session_state_migration_missing.",
        _bucket("session_state_migration_missing", ErrorBucket.RETRYABLE_TRANSIENT),
    ),
    Fault(
        "every-failed-turn-retried",
        "Invokes the engine again after any failure, whatever its bucket.",
        around(Harness, "_start", _retry_failed_turn),
    ),
    Fault(
        "replies-include-history",
        "Returns the whole conversation as a turn's replies.",
        around(chat_outcomes, "new_messages", lambda real, state, _: real(state, 0)),
    ),
    Fault(
        "replies-found-by-content",
        "Leaves out a reply that repeats an earlier message.",
        around(chat_outcomes, "new_messages", _new_by_content),
    ),
    Fault(
        "only-last-reply-returned",
        "Returns only the last message that a turn added.",
        around(chat_outcomes, "new_messages", then(lambda added: added[-1:])),
    ),
    Fault(
        "only-assistant-replies-returned",
        "Leaves tool messages out of a turn's replies.",
        around(chat_outcomes, "new_messages", then(lambda added: [each for each in added if each.role == "assistant"])),
    ),
    Fault(
        "empty-chat-message-accepted",
        "Checks an inbound message's fields, and not that it says anything.",
        around(history, "validate_message", skipped),
    ),
    Fault(
        "listener-misses-failure",
        "Does not call listeners when a resumed turn fails.",
        around(ChatHarness, "_notify", skipped_async, lambda _chat, _session, outcome: outcome.outcome == "errored"),
    ),
    Fault(
        "listener-hears-other-sessions",
        "Calls the listeners of every session for a resumed turn.",
        around(ChatHarness, "_notify", _notify_every_session),
    ),
    Fault(
        "harness-waits-for-the-signal",
        "Holds a suspended turn for an hour, in case its signal comes.",
        around(Harness, "_subscribe", _wait_an_hour),
    ),
    Fault(
        "chat-turns-overlap",
        "Runs two turns of one session at the same time.",
        around(Turns, "take", lambda *_: nullcontext(Turn(None, None))),
    ),
)
