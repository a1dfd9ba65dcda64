"""What the middleware mocks saw."""

from typing import Any, NotRequired, TypedDict

from conformkit.suites.openarmature.areas.graphs.channels import Error
from conformkit.suites.openarmature.observation import Channel


class TraceRecord(TypedDict):
    """One pass through a recorder. `post_seen` and the update are set once the rest of the chain has returned."""

    state_in: dict[str, Any]
    pre_seen: bool
    post_seen: bool
    partial_update_returned: NotRequired[dict[str, Any]]


class TimingRecord(TypedDict):
    """What timing middleware gave its callback (pipeline-utilities §6.2)."""

    node_name: str
    duration_ms: float
    outcome: str
    exception_category: str | None


class RetryNotice(TypedDict):
    """What retry middleware gave its `on_retry` hook: the failed attempt's index, and its error's message."""

    attempt_index: int
    message: str


CHANNELS = [
    Channel("trace_records", dict[str, list[TraceRecord]], "Each pass through each recorder, by its name."),
    Channel("timing_records", list[TimingRecord], "What timing middleware reported."),
    Channel(
        "default_backoffs",
        list[list[float]],
        "The seconds that retry's default backoff gave for each attempt.",
        at="setup",
    ),
    Channel("retry_notices", list[RetryNotice], "Each call of a watched retry's `on_retry` hook."),
    Channel("retry_backoffs", list[int], "The attempt index of each time that a watched retry asked for its backoff."),
    Channel("caught_errors", list[Error], "What each call of an `on_caught` hook was given."),
    Channel("degraded_from", list[dict[str, Any]], "The state that each call of a `degraded_update` was given."),
]
