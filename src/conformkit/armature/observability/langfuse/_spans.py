"""The OpenTelemetry spans that carry Langfuse observations."""

from opentelemetry.sdk.trace.id_generator import RandomIdGenerator
from opentelemetry.trace import NonRecordingSpan, Span, SpanContext, TraceFlags, Tracer, set_span_in_context


def trace_anchor(trace_id: str) -> Span:
    """A parent that is never exported. OpenTelemetry has no other way to choose a span's trace id."""
    span_id = RandomIdGenerator().generate_span_id()
    sampled = TraceFlags(TraceFlags.SAMPLED)
    return NonRecordingSpan(SpanContext(int(trace_id, 16), span_id, is_remote=False, trace_flags=sampled))


def start_span(tracer: Tracer, parent: Span, name: str, time: int) -> Span:
    """A child of `parent`, whichever span is current."""
    return tracer.start_span(name, context=set_span_in_context(parent), start_time=time)
