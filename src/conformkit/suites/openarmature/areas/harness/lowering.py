"""Lowering what the synthetic transport delivers to a harness: transmissions, chat turns and signals."""

from typing import Any

from conformkit.suites.openarmature.areas.harness.directives import CHAT_TURN, SIGNAL_ARRIVAL, TRANSMISSION, Harness
from conformkit.suites.openarmature.lowering.draft import CaseRule, Draft, Rules, StepRule, StepSite, refuse
from conformkit.suites.openarmature.plan.graphs import Graph
from conformkit.suites.openarmature.plan.steps import SendChat, SignalChat, Step, Transmit


def _harness(draft: Draft) -> None:
    draft.plan.harness = draft.setup.require("harness", Harness).mode
    draft.record("turn", "turn_returned", "seconds_after_invoke", "invoke_calls", "subscriptions")


def _served(draft: Draft) -> Graph:
    _harness(draft)
    if draft.plan.graph is None:
        refuse("The harness has no graph to serve: the case needs `nodes`.")
    return draft.plan.graph


def _transmission(site: StepSite) -> Step:
    """Keys of the payload that are neither addresses nor fields, such as `kind`, are the transport's own."""
    fields, args = _served(site.draft).state.fields, site.args.values
    site.draft.record("outbound")
    payload = args.get("payload", {})
    invocation_id = payload.get("invocation_id")
    return Transmit(
        args.get("dispatch_intent"),
        {name: value for name, value in payload.items() if name in fields},
        args.get("session_id", payload.get("session_id")),
        None if invocation_id is None else site.invocation(str(invocation_id)),
        args.get("signal_id", payload.get("signal_id")),
        args.get("signal_payload"),
    )


def _require_chat(draft: Draft) -> None:
    messages = _served(draft).state.fields.get("messages")
    if draft.plan.harness != "sessioned":
        refuse("A chat harness has only the mode `sessioned` (harness-chat §1).")
    if messages is None or "append" not in [each.name for each in messages.reducers]:
        refuse("A chat graph needs the field `messages`, with the reducer `append` (harness-chat §4).")
    draft.record("listener_calls")


def _chat_turn(site: StepSite) -> Step:
    args = site.args
    session_id, message = args.require("session_id", str), args.require("user_message", dict[str, Any])
    _require_chat(site.draft)
    return SendChat(session_id, message, args.get("subscribe_listener", str), args.values.get("overlapping_message"))


def _signal_arrival(site: StepSite) -> Step:
    _require_chat(site.draft)
    signal = SignalChat(site.args.require("signal_id", str), site.args.values.get("signal_payload", {}))
    steps = site.draft.scenario.steps
    turns = [index for index, step in enumerate(steps) if step.kind == CHAT_TURN]
    if turns and site.index == len(steps) - 1:
        site.draft.record("next_send")
        session_id = StepSite(site.draft, turns[-1]).args.require("session_id", str)
        signal.then_send = SendChat(session_id, {"role": "user", "content": "Anything new?"})
    return signal


RULES = Rules(
    cases=(CaseRule(_harness, reads=("harness",)),),
    steps={
        TRANSMISSION: StepRule(_transmission, reads=("payload", "dispatch_intent", "session_id", "signal_payload")),
        CHAT_TURN: StepRule(
            _chat_turn, reads=("session_id", "user_message", "subscribe_listener", "overlapping_message")
        ),
        SIGNAL_ARRIVAL: StepRule(_signal_arrival, reads=("signal_id", "signal_payload")),
    },
)
