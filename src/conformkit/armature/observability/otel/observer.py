"""The observer that renders the span tree on a private OpenTelemetry provider (observability §6)."""

import traceback
from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager

from opentelemetry.context import Context
from opentelemetry.metrics import MeterProvider, get_meter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import SpanLimits, SpanProcessor, TracerProvider
from opentelemetry.trace import INVALID_SPAN, Span, SpanContext, StatusCode, set_span_in_context, use_span

from conformkit.armature._diagnostics import Diagnostic
from conformkit.armature.events import AttributeValue, Event, ScopeClosedEvent, ScopeOpenedEvent
from conformkit.armature.llm import LlmAttemptCancelledEvent, LlmCompletionEvent, LlmFailedEvent
from conformkit.armature.observability.budget import evaluate_budget
from conformkit.armature.observability.identity import IMPLEMENTATION_VERSION
from conformkit.armature.observability.otel.attributes import (
    Attributes,
    caller_metadata,
    event_attributes,
    outcome_attributes,
    runtime_attributes,
    unit_attributes,
)
from conformkit.armature.observability.otel.calls import LLM_SPAN, CallSpan, Failure, call_span, prompt_attributes
from conformkit.armature.observability.otel.metrics import Instruments
from conformkit.armature.observability.payload import DEFAULT_MAX_BYTES, PayloadCap, present
from conformkit.armature.observability.tree import TreeObserver, Unit, error_category, started_ns

_INSTRUMENTATION = "openarmature"
_REMEMBERED_SUSPENSIONS = 10_000


class OTelObserver(TreeObserver[Span]):
    """Sends an invocation's spans to `span_processor`, and never touches the global tracer provider.

    One observer may serve many graphs and concurrent invocations. The flags are those of §5.5.4 and §11.1.
    """

    def __init__(
        self,
        span_processor: SpanProcessor | Sequence[SpanProcessor],
        *,
        resource: Resource | None = None,
        detached_subgraphs: Collection[str] = (),
        detached_fan_outs: Collection[str] = (),
        disable_llm_spans: bool = False,
        disable_provider_payload: bool = True,
        disable_genai_semconv: bool = False,
        payload_byte_cap: int = DEFAULT_MAX_BYTES,
        enable_metrics: bool = False,
        meter_provider: MeterProvider | None = None,
    ) -> None:
        super().__init__(detached_subgraphs=detached_subgraphs, detached_fan_outs=detached_fan_outs)
        self._disable_llm_spans = disable_llm_spans
        self._disable_provider_payload = disable_provider_payload
        self._disable_genai_semconv = disable_genai_semconv
        self._cap = PayloadCap(payload_byte_cap)
        self._suspended: dict[str, SpanContext] = {}
        # A detached fan-out has one link for each instance, however many there are (§4.4).
        self._provider = TracerProvider(resource=resource, span_limits=SpanLimits(max_links=SpanLimits.UNSET))
        for processor in span_processor if isinstance(span_processor, Sequence) else [span_processor]:
            self._provider.add_span_processor(processor)
        self._tracer = self._provider.get_tracer(_INSTRUMENTATION, IMPLEMENTATION_VERSION)
        self._instruments = (
            Instruments(get_meter(_INSTRUMENTATION, IMPLEMENTATION_VERSION, meter_provider)) if enable_metrics else None
        )

    def force_flush(self, timeout_millis: int = 30_000) -> bool:
        """Export the spans that have ended. Await the graph's `drain` first."""
        return self._provider.force_flush(timeout_millis)

    def shutdown(self) -> None:
        """End any span that is still open, export everything, and stop the processors."""
        self.abandon()
        self._provider.shutdown()

    def enter_scope(self, event: ScopeOpenedEvent, /) -> AbstractContextManager[object]:
        """Make the scope's span current, so that logs and other libraries' spans find it (§7)."""
        return _current(self.handle_of(event))

    def start(self, unit: Unit, parent: Span | None) -> Span:
        span = self._tracer.start_span(
            "openarmature.invocation" if parent is None else unit.name,
            context=_parent_context(unit, parent),
            attributes=unit_attributes(unit) | (runtime_attributes(self._spec.version) if parent is None else {}),
            start_time=unit.opened.time_ns,
        )
        if unit.role == "invocation" and (paused := self._suspended.pop(unit.opened.invocation_id, None)):
            span.add_link(paused)  # §4.3: a resume points to the span that suspended
        return span

    def link(self, handle: Span, detached_root: Span) -> None:
        handle.add_link(detached_root.get_span_context())

    def annotate(self, handle: Span, entries: Mapping[str, AttributeValue]) -> None:
        handle.set_attributes(caller_metadata(entries))

    def end(self, handle: Span, unit: Unit, closed: ScopeClosedEvent) -> None:
        handle.set_attributes(outcome_attributes(closed))
        if closed.outcome == "errored":
            _mark_failed(handle, _failure(closed), closed.time_ns, closed.error)
        elif closed.outcome != "cancelled":
            handle.set_status(StatusCode.OK)
        if unit.role == "invocation" and closed.outcome == "suspended":
            self._remember_suspension(unit.opened.invocation_id, handle)
        handle.end(closed.time_ns)

    def record(self, parent: Span, event: Event) -> None:
        with _current(parent):
            described = call_span(event)
            if described is not None and not (self._disable_llm_spans and described.name == LLM_SPAN):
                self._emit(described, event)
            if self._instruments is not None:
                self._instruments.measure(event)
            if isinstance(event, LlmCompletionEvent | LlmFailedEvent):
                _warn_over_budget(event)

    def record_late(self, event: Event) -> None:
        """Begin a trace for the call. Its correlation id still joins it to the invocation."""
        self.record(INVALID_SPAN, event)

    def _emit(self, described: CallSpan, event: Event) -> None:
        attributes = event_attributes(event) | self._shown(described)
        span = self._tracer.start_span(described.name, attributes=attributes, start_time=started_ns(event))
        if isinstance(event, LlmAttemptCancelledEvent):
            span.set_attribute("openarmature.outcome", "cancelled")
        elif described.failure is None:
            span.set_status(StatusCode.OK)
        else:
            _mark_failed(span, described.failure, event.time_ns)
        span.end(event.time_ns)

    def _shown(self, described: CallSpan) -> Attributes:
        """Apply the opt-out flags (§5.5.4) and the payload cap (§5.5.5)."""
        attributes = present(described.always)
        if not self._disable_genai_semconv:
            attributes |= present(described.genai)
        if not self._disable_provider_payload:
            attributes |= {key: self._cap.text(text) for key, text in present(described.text_payloads).items()}
            attributes |= {key: self._cap.json(value) for key, value in present(described.json_payloads).items()}
        return attributes

    def _remember_suspension(self, invocation_id: str, span: Span) -> None:
        self._suspended[invocation_id] = span.get_span_context()
        if len(self._suspended) > _REMEMBERED_SUSPENSIONS:  # many resume in another process, or never
            del self._suspended[next(iter(self._suspended))]


def _current(span: Span) -> AbstractContextManager[Span]:
    return use_span(span, record_exception=False, set_status_on_exception=False)


def _parent_context(unit: Unit, parent: Span | None) -> Context | None:
    """An invocation joins the caller's current span, if there is one (§4.6). A detached root never does."""
    if parent is not None:
        return set_span_in_context(parent)
    return None if unit.role == "invocation" else Context()


def _failure(closed: ScopeClosedEvent) -> Failure:
    """Name what the user's code raised. The engine's wrappers around it show in the stack trace."""
    error = closed.error
    while error is not None and error.__cause__ is not None and getattr(error, "carrier", False):
        error = error.__cause__
    return Failure(error_category(closed), type(error).__name__, str(error))


def _mark_failed(span: Span, failure: Failure, time_ns: int, error: BaseException | None = None) -> None:
    span.set_status(StatusCode.ERROR, failure.category or failure.error_type)
    span.set_attributes(present({"openarmature.error.category": failure.category}))
    exception = {
        "exception.type": failure.error_type or failure.category,
        "exception.message": failure.message,
        "exception.stacktrace": None if error is None else "".join(traceback.format_exception(error)),
    }
    span.add_event("exception", present(exception), time_ns)


def _warn_over_budget(event: LlmCompletionEvent | LlmFailedEvent) -> None:
    for bound in evaluate_budget(event.token_budget, event.usage):
        if bound.exceeded:
            Diagnostic.TOKEN_BUDGET_EXCEEDED.warn(
                "prompt %r exceeded its %s token budget: %d > %d",
                event.active_prompt and event.active_prompt.name,
                bound.kind,
                bound.actual,
                bound.limit,
                attributes=event_attributes(event) | prompt_attributes(event),
            )
