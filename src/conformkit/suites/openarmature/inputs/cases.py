"""The frame of a case: its structural keys (§4), its steps, and how an invocation is made (§5.7)."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from conformkit.suites.openarmature.directives import MAX_REPEATS, Block, Input, Steps, Structural
from conformkit.suites.openarmature.scenario import CASE, EXPECTED, INVOCATION, RESUME

INVOKING = (CASE, INVOCATION, RESUME)
"""The positions that may describe an invocation."""

Seconds = Annotated[float, Meta(ge=0)]


class Drain(Struct, frozen=True):
    timeout_seconds: Seconds | None = None


DIRECTIVES = {
    "graph-engine": [
        Structural("name", (CASE, INVOCATION), str, section="4", help="Names the case or the invocation."),
        Structural("description", (CASE, INVOCATION), str, section="4", help="Says what the case is for."),
        Structural("conformance_version", CASE, str, section="4", help="The oldest adapter version that can run it."),
        Block("expected", INVOKING, EXPECTED, section="4", help="The assertions on the case or on this step."),
        Steps("invocations", CASE, INVOCATION, section="4", help="Invocations of one graph, made in this order."),
        Steps("invoke", CASE, INVOCATION, section="5.7", help="How the case's one invocation is made."),
        Steps("invoke_with", CASE, INVOCATION, section="5.7", help="Another spelling of `invoke`."),
        Input(
            "run_count",
            CASE,
            Annotated[int, Meta(ge=1, le=MAX_REPEATS)],
            help="Plays the case this many times from scratch. The assertions must hold each time.",
        ),
        Input("initial_state", INVOKING, dict[str, Any], section="5.2", help="Overrides the fields' defaults."),
        Input("drain", INVOCATION, Drain, section="5.7", help="Drains the observers after the invocation."),
        Input("caller_metadata", INVOKING, dict[str, Any], section="5.7", help="The caller's invocation metadata."),
        Input("caller_invocation_id", INVOKING, str, section="5.7", help="An invocation id that the caller supplies."),
        Input("caller_correlation_id", INVOKING, str, section="5.7", help="A correlation id that the caller supplies."),
        Input("correlation_id", INVOCATION, str, section="5.7", help="A correlation id that the caller supplies."),
        Input("session_id", INVOKING, str, section="5.7", help="Binds the invocation to a session."),
        Input("resume_invocation", INVOCATION, str, section="5.7", help="The id to resume, or a placeholder for one."),
        Input(
            "signal_payload", INVOCATION, dict[str, Any], section="5.7", help="Resumes a suspension with these fields."
        ),
    ]
}
