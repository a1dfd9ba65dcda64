"""In-memory ends for OpenTelemetry's three signals (§6.3, §6.9). Each hands its records to a callback."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from logging.handlers import BufferingHandler
from typing import TYPE_CHECKING, Any, Literal

from opentelemetry import metrics, trace
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import ReadableSpan, SpanProcessor, TracerProvider

from conformkit.suites.openarmature.areas.telemetry.channels import LogRecord, Measurement, Span

if TYPE_CHECKING or find_spec("opentelemetry.sdk.logs"):
    from opentelemetry.sdk.logs import LoggerProvider, LogRecordProcessor, ReadWriteLogRecord
else:  # Its name before 1.46. The official package's log bridge holds the SDK at 1.45.
    from opentelemetry.sdk._logs import LoggerProvider, LogRecordProcessor, ReadWriteLogRecord

NO_RESOURCE = Resource.get_empty()
"""Detecting the real one starts threads, and takes longer than most cases."""


class SpanCapture(SpanProcessor):
    """Notes each span as it ends. Without `note` it is idle."""

    def __init__(self, note: Callable[[Span], None] | None = None) -> None:
        self.note = note

    def on_end(self, span: ReadableSpan) -> None:
        if self.note:
            self.note(_describe_span(span))


_global_captures: dict[trace.TracerProvider, SpanCapture] = {}


@contextmanager
def capturing_global_spans(note: Callable[[Span], None]) -> Iterator[None]:
    """A process sets its global provider once, and cannot remove a processor, so one capture serves every case."""
    if not isinstance(trace.get_tracer_provider(), TracerProvider):
        trace.set_tracer_provider(TracerProvider(resource=NO_RESOURCE))
    provider: Any = trace.get_tracer_provider()
    if provider not in _global_captures:
        _global_captures[provider] = SpanCapture()
        provider.add_span_processor(_global_captures[provider])
    _global_captures[provider].note = note
    try:
        yield
    finally:
        _global_captures[provider].note = None


@contextmanager
def watching_the_global_provider() -> Iterator[list[logging.LogRecord]]:
    """Once a process has a global tracer provider, an attempt to set another shows only as a warning of the API's."""
    logger, warnings = logging.getLogger(trace.__name__), BufferingHandler(capacity=sys.maxsize)
    logger.addHandler(warnings)
    try:
        yield warnings.buffer
    finally:
        logger.removeHandler(warnings)


def emit_global_span(name: str) -> None:
    """Make a span through the global provider, under whichever span is current."""
    trace.get_tracer("conformkit.external").start_span(name).end()


class _LogCapture(LogRecordProcessor):
    def __init__(self, note: Callable[[LogRecord], None]) -> None:
        self._note = note

    def on_emit(self, log_record: ReadWriteLogRecord) -> None:
        record = log_record.log_record
        self._note(
            {
                "body": record.body,
                "event_name": record.event_name or None,
                "level": record.severity_text,
                "attributes": dict(record.attributes or {}),
                "trace_id": trace.format_trace_id(record.trace_id) if record.trace_id else None,
                "span_id": trace.format_span_id(record.span_id) if record.span_id else None,
            }
        )

    def force_flush(self, timeout_millis: int = 0) -> bool:
        return True

    def shutdown(self, *_: Any, **__: Any) -> None:
        pass


@contextmanager
def capturing_logs(
    install_bridge: Callable[[LoggerProvider], object], note: Callable[[LogRecord], None]
) -> Iterator[None]:
    """Let the implementation bridge `logging` to a provider, and afterwards undo what a bridge may have changed."""
    root, factory = logging.getLogger(), logging.getLogRecordFactory()
    handlers, filters = root.handlers[:], root.filters[:]
    provider = LoggerProvider(NO_RESOURCE, shutdown_on_exit=False)
    provider.add_log_record_processor(_LogCapture(note))
    try:
        install_bridge(provider)
        yield
    finally:
        root.handlers[:], root.filters[:] = handlers, filters
        logging.setLogRecordFactory(factory)


class MeterCapture(metrics.NoOpMeterProvider):
    """Sees each measurement. A `MetricReader` would merge two equal ones, and so hide a repeat (proposal 0127 §4.6)."""

    def __init__(self, note: Callable[[Measurement], None]) -> None:
        self._note = note

    def get_meter(self, name: str, *_: Any, **__: Any) -> metrics.Meter:
        return _Meter(name, self._note)


class _Meter(metrics.NoOpMeter):
    def __init__(self, name: str, note: Callable[[Measurement], None]) -> None:
        super().__init__(name)
        self._note = note

    def create_histogram(self, name: str, *_: Any, **__: Any) -> Any:
        return _Instrument(name, "histogram", self._note)

    def create_counter(self, name: str, *_: Any, **__: Any) -> Any:
        return _Instrument(name, "counter", self._note)


class _Instrument:
    def __init__(self, name: str, kind: Literal["histogram", "counter"], note: Callable[[Measurement], None]) -> None:
        self._name, self._kind, self._note = name, kind, note

    def record(self, amount: float, attributes: Any = None, context: object = None) -> None:
        self._note({"instrument": self._name, "kind": self._kind, "value": amount, "dimensions": attributes or {}})

    add = record


def _describe_span(span: Any) -> Span:
    return {
        "name": span.name,
        "trace_id": trace.format_trace_id(span.context.trace_id),
        "span_id": trace.format_span_id(span.context.span_id),
        "parent_span_id": span.parent and trace.format_span_id(span.parent.span_id),
        "status": span.status.status_code.name,
        "status_description": span.status.description,
        "attributes": dict(span.attributes),
        "events": [{"name": event.name, "attributes": dict(event.attributes)} for event in span.events],
        "links": [
            {"trace_id": trace.format_trace_id(each.trace_id), "span_id": trace.format_span_id(each.span_id)}
            for each in (link.context for link in span.links)
        ],
        "start_time": span.start_time,
        "end_time": span.end_time,
    }
