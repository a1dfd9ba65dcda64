"""A Langfuse client that keeps what it is given, for tests (conformance-adapter §6.4)."""

from __future__ import annotations

import json
from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar

from opentelemetry.trace import Span, Tracer, TracerProvider

from conformkit.armature.observability.langfuse._spans import start_span, trace_anchor
from conformkit.armature.observability.langfuse.client import LangfuseHandle, LangfuseObservation, LangfuseTrace

Entity = TypeVar("Entity", LangfuseTrace, LangfuseObservation)


class InMemoryLangfuseClient:
    """Records traces and sends nothing.

    Given a `tracer_provider`, it is also provider-faithful: like the real SDK, it emits each observation through that
    provider as a span with `langfuse.observation.*` attributes, and a trace's input and output on one more, as
    `langfuse.trace.*`. So a test sees which exporters they reach.
    """

    takes_late_calls = True

    def __init__(self, tracer_provider: TracerProvider | None = None) -> None:
        self.tracer_provider = tracer_provider
        self._tracer = tracer_provider.get_tracer(__name__) if tracer_provider else None
        self._traces: dict[str, _Entry[LangfuseTrace]] = {}

    @property
    def traces(self) -> list[LangfuseTrace]:
        """A snapshot of every trace with its tree of observations, in the order in which they began."""
        return [replace(entry.entity, observations=_snapshot(entry.children)) for entry in self._traces.values()]

    def start_trace(self, trace: LangfuseTrace, time: int) -> LangfuseHandle[LangfuseTrace]:
        """Record a trace, or continue the one that has its id, and return its handle."""
        entry = self._entry_for(trace)
        entry.update(trace)
        entry.began = time
        return entry

    def start_late_observation(
        self, trace_id: str, observation: LangfuseObservation, time: int
    ) -> LangfuseHandle[LangfuseObservation]:
        """Record an observation at the top of a trace that has ended, and return its handle."""
        return self._entry_for(LangfuseTrace(id=trace_id, name=observation.name)).start_observation(observation, time)

    def flush(self) -> None:
        """Nothing is buffered."""

    def _entry_for(self, trace: LangfuseTrace) -> _Entry[LangfuseTrace]:
        mirror = _Mirror.of_trace(self._tracer, trace.id) if self._tracer else None
        return self._traces.setdefault(trace.id, _Entry(trace, mirror))


@dataclass(slots=True)
class _Entry(Generic[Entity]):
    entity: Entity
    mirror: _Mirror | None
    children: list[_Entry[LangfuseObservation]] = field(default_factory=list)
    began: int = 0

    def start_observation(self, observation: LangfuseObservation, time: int) -> _Entry[LangfuseObservation]:
        child = _Entry(observation, self.mirror.child(observation.name, time) if self.mirror else None)
        self.children.append(child)
        return child

    def update(self, entity: Entity) -> None:
        self.entity = entity

    def end(self, time: int) -> None:
        if self.mirror and isinstance(self.entity, LangfuseObservation):
            self.mirror.emit(self.entity, time)
        elif self.mirror and isinstance(self.entity, LangfuseTrace):
            self.mirror.child(self.entity.name, self.began).emit_trace(self.entity, time)


def _snapshot(entries: list[_Entry[LangfuseObservation]]) -> tuple[LangfuseObservation, ...]:
    return tuple(replace(entry.entity, children=_snapshot(entry.children)) for entry in entries)


@dataclass(frozen=True, slots=True)
class _Mirror:
    """The span that stands for an entry on the tracer provider."""

    tracer: Tracer
    span: Span

    @classmethod
    def of_trace(cls, tracer: Tracer, trace_id: str) -> _Mirror:
        return cls(tracer, trace_anchor(trace_id))

    def child(self, name: str, time: int) -> _Mirror:
        return _Mirror(self.tracer, start_span(self.tracer, self.span, name, time))

    def emit(self, observation: LangfuseObservation, time: int) -> None:
        fields = {
            "type": observation.type,
            "level": observation.level,
            "status_message": observation.status_message,
            "input": observation.input,
            "output": observation.output,
            "model.name": observation.model,
            "model.parameters": observation.model_parameters,
            "usage_details": observation.usage,
        } | {f"metadata.{key}": value for key, value in observation.metadata.items()}
        self._end({f"observation.{name}": value for name, value in fields.items()}, time)

    def emit_trace(self, trace: LangfuseTrace, time: int) -> None:
        self._end({"observation.type": "span", "trace.input": trace.input, "trace.output": trace.output}, time)

    def _end(self, fields: dict[str, object], time: int) -> None:
        for name, value in fields.items():
            if value is not None:
                self.span.set_attribute(f"langfuse.{name}", value if isinstance(value, str) else json.dumps(value))
        self.span.end(time)
