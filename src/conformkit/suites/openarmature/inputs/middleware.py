"""Middleware: the spec's own (pipeline-utilities §6), and the mocks that probe the chain."""

from typing import Annotated, Any, Literal, TypeAlias

from msgspec import Meta, Struct

from conformkit.suites.openarmature.directives import Input
from conformkit.suites.openarmature.inputs.cases import Seconds
from conformkit.suites.openarmature.inputs.graphs import GRAPHS
from conformkit.suites.openarmature.inputs.nodes import Milliseconds
from conformkit.suites.openarmature.scenario import BRANCH, CASE, FAN_OUT, NODE

Attempts = Annotated[int, Meta(ge=1)]


class _Middleware(Struct, frozen=True, tag_field="type"):
    pass


class Backoff(Struct, frozen=True):
    type: Literal["deterministic"]
    seconds: Seconds


class Classifier(Struct, frozen=True):
    """Retries the listed categories, or while the state field `max_retries_remaining` is positive."""

    transient_categories: list[str] | None = None
    type: Literal["state_aware_max_retries_remaining"] | None = None


class Retry(_Middleware, frozen=True, tag="retry"):
    max_attempts: Attempts = 3
    backoff: Backoff | None = None
    classifier: Classifier | None = None


class Capture(Struct, frozen=True):
    capture_to: Literal["timing_records"]


class Timing(_Middleware, frozen=True, tag="timing"):
    node_name: str
    on_complete: Capture | None = None


class Predicate(Struct, frozen=True):
    matches_category: str


class OnCaught(Struct, frozen=True):
    kind: Literal["record_to_state_side_channel"]
    increment_field: str
    capture_message_field: str


class FailureIsolation(_Middleware, frozen=True, tag="failure_isolation"):
    """A `degraded_update` with `callable: state_derived` fills `template` from the state, into `target_field`."""

    degraded_update: dict[str, Any]
    event_name: str
    predicate: Predicate | None = None
    catch: list[str] | None = None
    on_caught: OnCaught | None = None


class TraceRecorder(_Middleware, frozen=True, tag="trace_recorder"):
    """Records what passes through it, and puts its markers around the update's `trace`."""

    name: str
    pre_marker: str | None = None
    post_marker: str | None = None


class ShortCircuit(_Middleware, frozen=True, tag="short_circuit"):
    partial_update: dict[str, Any]


class ErrorRecovery(_Middleware, frozen=True, tag="error_recovery"):
    partial_update: dict[str, Any]


Middleware: TypeAlias = Annotated[
    Retry | Timing | FailureIsolation | TraceRecorder | ShortCircuit | ErrorRecovery, Meta(extra={"shorthand": True})
]


class GraphMiddleware(Struct, frozen=True):
    per_graph: list[Middleware] = []
    per_node: dict[str, list[Middleware]] = {}


class RetryMiddleware(Struct, frozen=True):
    """`transient_marker` retries an error whose message begins with those words."""

    max_attempts: Attempts = 3
    classifier: Literal["default", "transient_marker"] = "default"


class ClockStub(Struct, frozen=True):
    type: Literal["deterministic_monotonic"]
    advance_ms_per_call: Milliseconds


DIRECTIVES = {
    "pipeline-utilities": [
        Input("middleware", GRAPHS, GraphMiddleware, help="Middleware for every node and for some, outermost first."),
        Input("middleware", (NODE, BRANCH), list[Middleware], help="Middleware around it, outermost first."),
        Input("instance_middleware", FAN_OUT, list[Middleware], help="Middleware around each whole instance."),
        Input("clock_stub", CASE, ClockStub, help="A clock for timing middleware that advances each time it is read."),
    ],
    "observability": [
        Input("retry_middleware", NODE, RetryMiddleware, help="Retries the node, without a delay."),
    ],
}
