"""Faults in a chat harness's validation, replies and listeners (harness-chat)."""

from typing import Any

from conformkit.armature.chat import ChatHarness, history, outcomes
from conformkit.audit.faults.fault import Fault
from conformkit.audit.faults.openarmature.stand_ins import Real, skipped, skipped_async, then
from conformkit.audit.faults.patches import around


def _new_by_content(_: Real, state: Any, known: int) -> list[Any]:
    return [message for message in state.messages[known:] if message not in state.messages[:known]]


async def _notify_every_session(notify: Real, chat: ChatHarness[Any], _: str, outcome: object) -> None:
    for session_id in list(chat._listeners):
        await notify(chat, session_id, outcome)


FAULTS = (
    Fault(
        "replies-include-history",
        "Returns the whole conversation as a turn's replies.",
        around(outcomes, "new_messages", lambda real, state, _: real(state, 0)),
    ),
    Fault(
        "replies-found-by-content",
        "Leaves out a reply that repeats an earlier message.",
        around(outcomes, "new_messages", _new_by_content),
    ),
    Fault(
        "only-last-reply-returned",
        "Returns only the last message that a turn added.",
        around(outcomes, "new_messages", then(lambda added: added[-1:])),
    ),
    Fault(
        "only-assistant-replies-returned",
        "Leaves tool messages out of a turn's replies.",
        around(outcomes, "new_messages", then(lambda added: [each for each in added if each.role == "assistant"])),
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
)
