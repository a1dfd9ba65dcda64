"""Laws on how a harness routes a turn, and on what it does when one suspends (harness §3, §5; harness-chat §6)."""

from collections.abc import Iterator
from typing import Any

from conformkit.suites.openarmature.areas.harness.directives import CHAT_TURN
from conformkit.suites.openarmature.judge.laws import StepLaw
from conformkit.suites.openarmature.judge.rulebook import Checks
from conformkit.suites.openarmature.judge.view import View


def _is_sessioned(view: View) -> bool:
    return bool(view.scenario.setup["harness"]["mode"] == "sessioned")


def _path_fits_the_mode(step: dict[str, Any], view: View) -> Iterator[str]:
    """The prose gives the path of a signal in stateless mode both as §3.0 and as the equivalent of §3.3."""
    path, resumes = step["turn"].get("dispatch_path"), any(call["resume_invocation"] for call in step["invoke_calls"])
    if _is_sessioned(view):
        allowed = ("3.3",) if resumes else ("3.1", "3.2")
    else:
        allowed = ("3.0", "3.3") if resumes else ("3.0",)
    if path is not None and step["invoke_calls"] and path not in allowed:
        yield f"the turn took the path {path}, where {' or '.join(allowed)} is due"


def _threads_the_session(step: dict[str, Any], view: View) -> Iterator[str]:
    for call in (call for call in step["invoke_calls"] if call["resume_invocation"] is None):
        if bool(call["session_id"]) != _is_sessioned(view):
            yield f"a {view.scenario.setup['harness']['mode']} harness gave the session id {call['session_id']!r}"


def _send_resumes_nothing(step: dict[str, Any], view: View) -> Iterator[str]:
    is_send = view.scenario.steps[view.scope or 0].kind == CHAT_TURN
    if is_send and any(call["resume_invocation"] for call in step["invoke_calls"]):
        yield "`send` resumed a paused invocation"


def _subscribes_each_pause(step: dict[str, Any], view: View) -> Iterator[str]:
    if step["turn"]["outcome"] == "suspended":
        awaited = step["invoke_calls"][-1]["descriptor"]["signal_id"]
        if awaited not in (each["descriptor"]["signal_id"] for each in step["subscriptions"]):
            yield f"the turn suspended, and nothing was subscribed to the signal {awaited!r}"


LAWS = [
    StepLaw(
        "path-fits-the-mode",
        "harness §3",
        "A turn's path is one of its harness's mode, and is that of a signal exactly when it resumes an invocation.",
        ("turn", "invoke_calls"),
        _path_fits_the_mode,
    ),
    StepLaw(
        "session-id-follows-the-mode",
        "harness §8.1",
        "A sessioned harness starts each invocation with a session id, and a stateless one starts none with one.",
        ("invoke_calls",),
        _threads_the_session,
    ),
    StepLaw(
        "send-is-no-signal",
        "harness-chat §6",
        "A message that is sent to a chat never resumes a paused invocation.",
        ("invoke_calls",),
        _send_resumes_nothing,
    ),
    StepLaw(
        "suspended-turn-is-subscribed",
        "harness §6",
        "A turn that suspends, be it a resumed one, leaves a subscription to its signal.",
        ("turn", "invoke_calls", "subscriptions"),
        _subscribes_each_pause,
    ),
]

CHECKS = Checks(laws=LAWS)
