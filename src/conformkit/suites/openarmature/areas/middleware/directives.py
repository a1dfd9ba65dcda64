"""Middleware, both the spec's own (pipeline-utilities §6) and mocks, and the flaky nodes that it retries (§5.1).

In each mapping that a flaky node returns on success, text that names a state field stands for that field's value.
"""

from collections.abc import Callable, Iterator
from typing import Annotated, Any, Literal, TypeAlias

from msgspec import Meta, Struct

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.areas.graphs.directives import GRAPHS, Count, Milliseconds, MockFailure, Seconds
from conformkit.suites.openarmature.fixture.entries import MAX_REPEATS, Directives, Input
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
    """With `max_attempts: default` the implementation is not told a number."""

    max_attempts: Attempts | Literal["default"] = 3
    backoff: Backoff | None = None
    classifier: Classifier | None = None
    on_retry: Literal["record"] | None = None


class Capture(Struct, frozen=True):
    capture_to: Literal["timing_records"]


class Timing(_Middleware, frozen=True, tag="timing"):
    node_name: str
    on_complete: Capture | None = None


class GraphTiming(_Middleware, frozen=True, tag="graph_timing"):
    """Timing in the form for a whole graph, which is told no node's name."""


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
    on_caught: OnCaught | Literal["record"] | None = None


class TraceRecorder(_Middleware, frozen=True, tag="trace_recorder"):
    """Records what passes through it, and puts its markers around the update's `trace`."""

    name: str
    pre_marker: str | None = None
    post_marker: str | None = None


class ShortCircuit(_Middleware, frozen=True, tag="short_circuit"):
    partial_update: dict[str, Any]


class ErrorRecovery(_Middleware, frozen=True, tag="error_recovery"):
    partial_update: dict[str, Any]


class StateTransformer(_Middleware, frozen=True, tag="state_transformer"):
    """Gives the rest of the chain a state in which these fields have these values."""

    changes: dict[str, Any]


Middleware: TypeAlias = Annotated[
    Retry | Timing | GraphTiming | FailureIsolation | TraceRecorder | ShortCircuit | ErrorRecovery | StateTransformer,
    Meta(extra={"shorthand": True}),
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


class Flaky(Struct, frozen=True):
    fail_count: Count = 0
    category: str | None = None
    failure_sequence: list[MockFailure | None] = []
    success_update: dict[str, Any] = {}
    fail_first_invocation_only: bool = False
    on_success: dict[str, Any] = {}
    cause: MockFailure | None = None


class _Failing(Struct, frozen=True, kw_only=True):
    category: str | None = None
    cause: MockFailure | None = None


class FlakyByIndex(_Failing, frozen=True):
    success_compute: dict[str, Any]
    fail_when_idx: int | None = None
    fail_count_per_idx: Count = 0


class FlakyPerIndex(_Failing, frozen=True):
    success_compute: dict[str, Any]
    fail_first_run_indices: list[int] = []
    always_fail_indices: list[int] = []


class FlakyInstanceOnly(_Failing, frozen=True):
    fail_count_per_instance: Count
    success_compute: dict[str, Any]


class FlakyResumeAware(_Failing, frozen=True):
    fail_first_invocation_count: Count
    fail_resumed_invocation_count: Count
    on_success: dict[str, Any]


def _needs_one_of(*forms: str) -> Callable[[Json], Iterator[str]]:
    def faults(mock: Json) -> Iterator[str]:
        if mock.keys().isdisjoint(forms):
            yield f"The mock never fails: it needs {' or '.join(f'`{form}`' for form in forms)}."

    return faults


DIRECTIVES: Directives = {
    "pipeline-utilities": [
        Input("middleware", GRAPHS, GraphMiddleware, help="Middleware for every node and for some, outermost first."),
        Input("middleware", (NODE, BRANCH), list[Middleware], help="Middleware around it, outermost first."),
        Input("instance_middleware", FAN_OUT, list[Middleware], help="Middleware around each whole instance."),
        Input("clock_stub", CASE, ClockStub, help="A clock for timing middleware that advances each time it is read."),
        Input(
            "sample_default_backoff",
            CASE,
            Annotated[int, Meta(ge=1, le=MAX_REPEATS)],
            help="Asks retry's default backoff so many times for each of the first eight attempts.",
        ),
        Input(
            "flaky",
            NODE,
            Flaky,
            rule=_needs_one_of("failure_sequence", "fail_first_invocation_only", "fail_count"),
            section="5.1",
            help="Fails the listed attempts, or the whole first invocation.",
        ),
        Input(
            "flaky_by_index",
            NODE,
            FlakyByIndex,
            rule=_needs_one_of("fail_when_idx", "fail_count_per_idx"),
            section="5.1",
            help="Fails the instance that has this item, or the first attempts of every instance.",
        ),
        Input(
            "flaky_per_index",
            NODE,
            FlakyPerIndex,
            rule=_needs_one_of("fail_first_run_indices", "always_fail_indices"),
            section="5.1",
            help="Fails the instances at these indices, in the first invocation or in all.",
        ),
        Input("flaky_instance_only", NODE, FlakyInstanceOnly, section="5.1", help="Fails each instance's first runs."),
        Input(
            "flaky_resume_aware",
            NODE,
            FlakyResumeAware,
            section="5.1",
            help="Fails so many attempts of the first invocation, and so many of a resumed one.",
        ),
    ],
    "observability": [
        Input("retry_middleware", NODE, RetryMiddleware, help="Retries the node, without a delay."),
    ],
}
