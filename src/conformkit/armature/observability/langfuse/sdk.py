"""The client that writes through the Langfuse SDK. Importing it needs the `langfuse` extra.

The SDK's `start_observation` always starts at the present, but an observer hears of a call only after it has returned.
So spans are started here, on the SDK's tracer, and then handed to the SDK's observation classes, which apply the
client's masking, media handling, environment and release.
"""

from __future__ import annotations

import json
import os
from dataclasses import dataclass
from typing import Any

from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.sampling import TraceIdRatioBased
from opentelemetry.trace import NoOpTracer, Span, Tracer, use_span

from conformkit.armature.observability.langfuse._spans import start_span, trace_anchor
from conformkit.armature.observability.langfuse.client import (
    LangfuseCredentials,
    LangfuseHandle,
    LangfuseObservation,
    LangfuseTrace,
)

try:
    import langfuse
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "Sending traces to Langfuse needs its SDK. Install it with: pip install 'conformkit[langfuse]'", name="langfuse"
    ) from error

from langfuse import LangfuseOtelSpanAttributes as Attributes
from langfuse._client.constants import LANGFUSE_TRACER_NAME
from langfuse._client.span_processor import LangfuseSpanProcessor

__all__ = ["LangfuseSDKAdapter"]

_SDK_CLASSES: dict[str, Any] = {
    "span": langfuse.LangfuseSpan,
    "generation": langfuse.LangfuseGeneration,
    "embedding": langfuse.LangfuseEmbedding,
    "retriever": langfuse.LangfuseRetriever,
    "tool": langfuse.LangfuseTool,
}


class LangfuseSDKAdapter:
    """Writes through a `langfuse.Langfuse`, which it never reconfigures (observability §6, mode a).

    Observations reach every exporter on that client's tracer provider, which by default is the global one.
    """

    def __init__(self, sdk: langfuse.Langfuse) -> None:
        self.sdk = sdk
        self._tracer: Tracer = sdk._otel_tracer
        self._own_provider: TracerProvider | None = None

    @classmethod
    def connect(cls, credentials: LangfuseCredentials, provider: TracerProvider) -> LangfuseSDKAdapter:
        """Build an SDK client whose observations go through `provider` and no other (§6, mode b)."""
        # The SDK applies its sample rate only to a provider that it builds itself.
        provider.sampler = TraceIdRatioBased(float(os.environ.get("LANGFUSE_SAMPLE_RATE", "1")))
        account: dict[str, Any] = {
            "public_key": credentials.public_key,
            "secret_key": credentials.secret_key,
            "base_url": credentials.host,
        }
        adapter = cls(langfuse.Langfuse(**account, tracer_provider=provider))
        if _is_bound_elsewhere(adapter.sdk, provider):
            provider.add_span_processor(LangfuseSpanProcessor(**account))
            project = {"public_key": credentials.public_key}
            adapter._tracer = provider.get_tracer(LANGFUSE_TRACER_NAME, langfuse.__version__, attributes=project)
            adapter._own_provider = provider
        return adapter

    def start_trace(self, trace: LangfuseTrace, time: int) -> LangfuseHandle[LangfuseTrace]:
        span = start_span(self._tracer, trace_anchor(trace.id), trace.name, time)
        span.set_attribute(Attributes.AS_ROOT, True)
        return _OpenTrace(self, span, trace)

    def start_late_observation(
        self, trace_id: str, observation: LangfuseObservation, time: int
    ) -> LangfuseHandle[LangfuseObservation]:
        return _OpenObservation.start(self, None, trace_anchor(trace_id), observation, time)

    def flush(self) -> None:
        self.sdk.flush()
        if self._own_provider:
            self._own_provider.force_flush()


def _is_bound_elsewhere(sdk: langfuse.Langfuse, provider: TracerProvider) -> bool:
    """The SDK keeps one pipeline for each public key, and silently ignores the provider of a second client."""
    if sdk._resources is None or isinstance(sdk._otel_tracer, NoOpTracer):
        return False
    return sdk._resources.tracer_provider is not provider


@dataclass(slots=True)
class _OpenTrace:
    """The SDK has no trace entity: a trace's own fields are those of its root observation."""

    adapter: LangfuseSDKAdapter
    span: Span
    trace: LangfuseTrace

    def start_observation(self, observation: LangfuseObservation, time: int) -> _OpenObservation:
        return _OpenObservation.start(self.adapter, self, self.span, observation, time)

    def update(self, entity: LangfuseTrace) -> None:
        self.trace = entity

    def end(self, time: int) -> None:
        trace = self.trace
        self.label(self.span, metadata=dict(trace.metadata))
        root = langfuse.LangfuseSpan(otel_span=self.span, langfuse_client=self.adapter.sdk)
        root.update(input=trace.input, output=trace.output, metadata=dict(trace.metadata)).end(end_time=time)

    def label(self, span: Span, metadata: dict[str, object] | None = None) -> None:
        """Langfuse filters observations by the trace's name, session and user, so each one carries them."""
        trace = self.trace
        grouping = langfuse.propagate_attributes(
            trace_name=trace.name, session_id=trace.session_id, user_id=trace.user_id, metadata=metadata
        )
        with use_span(span), grouping:
            pass


@dataclass(slots=True)
class _OpenObservation:
    """A span is exported when it ends, so only the last version of the observation is written."""

    adapter: LangfuseSDKAdapter
    root: _OpenTrace | None
    span: Span
    observation: LangfuseObservation

    @classmethod
    def start(
        cls, adapter: LangfuseSDKAdapter, root: _OpenTrace | None, parent: Span, entity: LangfuseObservation, time: int
    ) -> _OpenObservation:
        return cls(adapter, root, start_span(adapter._tracer, parent, entity.name, time), entity)

    def start_observation(self, observation: LangfuseObservation, time: int) -> _OpenObservation:
        return self.start(self.adapter, self.root, self.span, observation, time)

    def update(self, entity: LangfuseObservation) -> None:
        self.observation = entity

    def end(self, time: int) -> None:
        observation = self.observation
        if self.root:
            self.root.label(self.span)
        if observation.type == "retriever":
            _write_model_and_usage(self.span, observation)
        wrapper = _SDK_CLASSES[observation.type](otel_span=self.span, langfuse_client=self.adapter.sdk)
        wrapper.update(
            input=observation.input,
            output=observation.output,
            metadata=dict(observation.metadata),
            level=observation.level,
            status_message=observation.status_message,
            model=observation.model,
            model_parameters=observation.model_parameters,
            usage_details=observation.usage,
            prompt=observation.prompt_entity_link,
        )
        wrapper.end(end_time=time)


def _write_model_and_usage(span: Span, observation: LangfuseObservation) -> None:
    """§8.4.7 gives a retriever both, but the SDK writes them only for generations and embeddings."""
    if observation.model is not None:
        span.set_attribute(Attributes.OBSERVATION_MODEL, observation.model)
    if observation.usage is not None:
        span.set_attribute(Attributes.OBSERVATION_USAGE_DETAILS, json.dumps(observation.usage))
