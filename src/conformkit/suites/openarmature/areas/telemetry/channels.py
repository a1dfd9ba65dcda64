"""What OpenTelemetry exported (§6.3, §6.9). Ids are lowercase hex, and null where OTel has an invalid one."""

from typing import Any, Literal, NotRequired, TypedDict

from conformkit.suites.openarmature.observation import Channel


class SpanEvent(TypedDict):
    """Something that happened during a span, such as an `exception`."""

    name: str
    attributes: dict[str, Any]


class SpanLink(TypedDict):
    """The span that a link points to."""

    trace_id: str
    span_id: str


class Span(TypedDict):
    """An integer among the `attributes` is written without a fraction or an exponent, since its type is asserted.

    The times are in nanoseconds since the epoch. Without them, only the order in which spans ended is judged.
    """

    name: str
    trace_id: str
    span_id: str
    parent_span_id: str | None
    status: Literal["OK", "ERROR", "UNSET"]
    status_description: str | None
    attributes: dict[str, Any]
    events: list[SpanEvent]
    links: list[SpanLink]
    start_time: NotRequired[int]
    end_time: NotRequired[int]


class LogRecord(TypedDict):
    """`level` is the severity's text, and `event_name` the `EventName` that a diagnostic has (observability §7)."""

    body: Any
    event_name: NotRequired[str | None]
    level: str | None
    attributes: dict[str, Any]
    trace_id: str | None
    span_id: str | None


class Measurement(TypedDict):
    """One histogram record or one counter add, before any aggregation."""

    instrument: str
    kind: Literal["histogram", "counter"]
    value: float
    dimensions: dict[str, Any]


CHANNELS = [
    Channel("spans", list[Span], "The spans of the observer's private provider, in the order that they ended."),
    Channel("global_spans", list[Span], "The spans of the global provider, if there is one."),
    Channel("log_records", list[LogRecord], "The records that passed through the log bridge."),
    Channel("metrics", list[Measurement], "Each measurement, whether or not `enable_metrics` is set."),
    Channel(
        "global_provider_claimed",
        bool,
        "Whether constructing the observer tried to put another global tracer provider in the place of the Plan's.",
        at="setup",
    ),
    Channel("caps_refused", list[int], "The caps on a payload with which no observer could be built.", at="setup"),
]
