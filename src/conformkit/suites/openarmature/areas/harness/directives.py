"""A harness around the graph, and what its synthetic transport delivers: transmissions, chat turns and signals."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from conformkit.suites.openarmature.fixture.entries import Block, Directives, Input, Steps, Structural
from conformkit.suites.openarmature.fixture.shapes import Primitive
from conformkit.suites.openarmature.scenario import CASE, EXPECTED

TRANSMISSION = "transmission"
CHAT_TURN = "chat_turn"
SIGNAL_ARRIVAL = "signal_arrival"

_STEPS = (TRANSMISSION, CHAT_TURN, SIGNAL_ARRIVAL)


class Harness(Struct, frozen=True):
    mode: Literal["sessioned", "stateless"]
    signal_coordinator: Annotated[str, Meta(extra={"shape": Primitive(("in_memory",))})] = "in_memory"


DIRECTIVES: Directives = {
    "harness": [
        Input("harness", CASE, Harness, help="The harness that serves the graph."),
        Steps("transmissions", CASE, TRANSMISSION, help="What the transport delivers to the harness, in this order."),
        Structural("name", _STEPS, str, section="4", help="Names the turn."),
        Structural("description", _STEPS, str, section="4", help="Says what the turn is for."),
        Block("expected", (TRANSMISSION, CHAT_TURN), EXPECTED, section="4", help="The assertions on this turn."),
        Input(
            "payload",
            TRANSMISSION,
            dict[str, Any],
            help="Fields of the initial state, and any `session_id`, `invocation_id` or `signal_id`.",
        ),
        Input(
            "dispatch_intent",
            TRANSMISSION,
            Literal["new_session", "existing_session", "signal_resume"],
            help="What the caller means to do.",
        ),
        Input("session_id", (TRANSMISSION, CHAT_TURN), str, help="The session that the turn belongs to."),
        Input("signal_payload", (TRANSMISSION, SIGNAL_ARRIVAL), dict[str, Any], help="The fields that a signal sets."),
    ],
    "harness-chat": [
        Steps("chat_turns", CASE, CHAT_TURN, help="Calls of the chat harness's `send`, made in this order."),
        Input("user_message", CHAT_TURN, dict[str, Any], help="The message to send, which may be malformed."),
        Input(
            "overlapping_message",
            CHAT_TURN,
            dict[str, Any],
            help="A second message, sent before the first is answered.",
        ),
        Input("subscribe_listener", CHAT_TURN, str, help="Subscribes a listener of this name to the turn's session."),
        Steps(
            "signal_arrivals", CASE, SIGNAL_ARRIVAL, rank=1, help="Signals that reach the chat harness, in this order."
        ),
        Input("signal_id", SIGNAL_ARRIVAL, str, help="Which signal arrives."),
    ],
}
