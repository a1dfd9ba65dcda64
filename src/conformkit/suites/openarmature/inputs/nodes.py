"""What a node's body does (§5.1)."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.directives import Input
from conformkit.suites.openarmature.scenario import BRANCH, FAN_OUT, NODE, NodeBody

Count = Annotated[int, Meta(ge=0)]
Milliseconds = Annotated[float, Meta(ge=0)]
ExceptionKind = Literal["Exception", "KeyError", "RuntimeError", "TimeoutError", "TypeError", "ValueError"]


class MockFailure(Struct, frozen=True):
    """An error for a mock to raise. `cause` is chained to it as the language chains exceptions."""

    message: str | None = None
    category: str | None = None
    transient: bool | None = None
    exception_kind: ExceptionKind | None = None
    cause: "MockFailure | None" = None


def _from_field_faults(mapping: Json) -> Iterator[str]:
    for key, value in mapping.items():
        if isinstance(value, str) == (key == "multiplier"):
            yield f"`update_from_field.{key}` must be {'a number' if key == 'multiplier' else 'the name of a field'}."


def _attempt_faults(attempts: Json) -> Iterator[str]:
    numbers = [attempt.get("attempt") for attempt in attempts]
    if None in numbers or len(set(numbers)) < len(numbers):
        yield "Each item of `per_attempt_behavior` needs an `attempt` of its own."


DIRECTIVES = {
    "graph-engine": [
        Input("update", NODE, dict[str, Any], section="5.1", help="Returns this partial update."),
        Input("update_pure", NODE, dict[str, Any], section="5.1", help="Returns this partial update, verbatim."),
        Input(
            "update_from_field",
            NODE,
            dict[str, str | int | float],
            rule=_from_field_faults,
            section="5.1",
            help="Sets each target to a field of the node's input state, times `multiplier` if one is given.",
        ),
        Input("raises", NODE, str | MockFailure, section="5.1", help="Raises an error with this message."),
        Input("cause", NODE, MockFailure, section="5.1", help="What the error that it `raises` is chained to."),
    ],
    "pipeline-utilities": [
        Input("error_category", NODE, str, help="The category of the error that the node `raises`."),
        Input("sleep_ms", NODE, Milliseconds, help="Waits, so that concurrent work can overtake the node."),
    ],
    "observability": [
        Input("noop", NODE, Literal[True], help="Does nothing."),
        Input(
            "update_pure_from_state",
            NODE,
            dict[str, Literal["input_times_two"]],
            section="5.1",
            help="Sets each field by a named operation: `input_times_two` doubles the field `input`.",
        ),
        Input(
            "augment_metadata",
            (NODE, BRANCH),
            dict[str, Any],
            section="5.1",
            help="Adds these entries to the invocation metadata.",
        ),
        Input(
            "augment_metadata_from_field",
            (NODE, FAN_OUT),
            dict[str, str],
            section="5.1",
            help="Adds metadata entries from state fields; on a fan-out, also from the fields of each item.",
        ),
        Input(
            "capture_invocation_metadata_into",
            NODE,
            str,
            section="5.1",
            help="Writes the invocation metadata, as it is at this point, to this field.",
        ),
        Input(
            "per_attempt_behavior",
            NODE,
            list[NodeBody],
            rule=_attempt_faults,
            help="Directives for each attempt at the node. They too run in document order.",
        ),
        Input("attempt", NODE, Count, help="Which attempt an item of `per_attempt_behavior` is for, from 0."),
        Input("succeeds", NODE, Literal[True], help="Says that this attempt raises nothing."),
    ],
}
