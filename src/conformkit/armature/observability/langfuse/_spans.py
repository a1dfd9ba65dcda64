"""The OpenTelemetry spans that carry Langfuse observations, and the choice of the traces that are kept."""

import hashlib
from typing import Any

from opentelemetry.context import Context
from opentelemetry.sdk.trace.id_generator import RandomIdGenerator
from opentelemetry.sdk.trace.sampling import Sampler, SamplingResult
from opentelemetry.trace import NonRecordingSpan, Span, SpanContext, TraceFlags, Tracer, set_span_in_context


def trace_anchor(trace_id: str, *, sampled: bool = True) -> Span:
    """A parent that is never exported. OpenTelemetry has no other way to choose a span's trace id."""
    span_id = RandomIdGenerator().generate_span_id()
    flags = TraceFlags(TraceFlags.SAMPLED if sampled else TraceFlags.DEFAULT)
    return NonRecordingSpan(SpanContext(int(trace_id, 16), span_id, is_remote=False, trace_flags=flags))


def start_span(tracer: Tracer, parent: Span, name: str, time: int) -> Span:
    """A child of `parent`, whichever span is current."""
    return tracer.start_span(name, context=set_span_in_context(parent), start_time=time)


class HashingSampler(Sampler):
    """Shows `sampler` a hash in place of each trace id.

    A ratio sampler takes an id's low 64 bits to be random. A trace's id is its invocation's UUID (§8.4.1), where those
    bits always begin with `10`: a rate up to 0.5 would keep no trace, and one from 0.75 all of them.
    """

    def __init__(self, sampler: Sampler) -> None:
        self._sampler = sampler

    def should_sample(self, parent_context: Context | None, trace_id: int, *rest: Any, **named: Any) -> SamplingResult:
        hashed = int.from_bytes(hashlib.sha256(trace_id.to_bytes(16)).digest()[:16])
        return self._sampler.should_sample(parent_context, hashed, *rest, **named)

    def get_description(self) -> str:
        return f"Hashing{{{self._sampler.get_description()}}}"
