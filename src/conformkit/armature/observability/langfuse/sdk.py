"""The client that writes through the Langfuse SDK. Importing it needs the `langfuse` extra.

The SDK's `start_observation` always starts at the present, but an observer hears of a call only after it has returned.
So spans are started here, on the SDK's tracer, and then handed to the SDK's observation classes, which apply the
client's masking, media handling, environment and release. The SDK has no public way to its tracer, its mask or its
pipeline's settings, so this module alone reads those private attributes.
"""

from __future__ import annotations

import json
import logging
import os
from collections.abc import Mapping
from copy import copy, deepcopy
from dataclasses import dataclass
from typing import Any

from opentelemetry import trace as otel
from opentelemetry.context import Context
from opentelemetry.sdk.trace import Tracer, TracerProvider
from opentelemetry.sdk.trace.sampling import ALWAYS_ON, DEFAULT_ON, Decision, Sampler, TraceIdRatioBased
from opentelemetry.trace import NoOpTracer, Span, use_span

from conformkit.armature.observability.langfuse._spans import HashingSampler, start_span, trace_anchor
from conformkit.armature.observability.langfuse.client import (
    LangfuseCredentials,
    LangfuseHandle,
    LangfuseObservation,
    LangfuseTrace,
)
from conformkit.armature.observability.langfuse.isolation import is_isolated
from conformkit.armature.observability.langfuse.scopes import promoted_user_id
from conformkit.armature.observability.payload import present
from conformkit.armature.versions import followed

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

_log = logging.getLogger("conformkit.armature.observability")

_UNMASKABLE = "<withheld, since the mask failed>"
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

    takes_late_calls = True

    def __init__(self, sdk: langfuse.Langfuse) -> None:
        self.sdk = sdk
        self._own_provider: TracerProvider | None = None
        self._adopt(sdk._otel_tracer)

    @classmethod
    def connect(cls, credentials: LangfuseCredentials, provider: TracerProvider) -> LangfuseSDKAdapter:
        """Build an SDK client whose observations go through `provider` and no other (§6, mode b)."""
        adapter = cls(_sdk_client(credentials, provider))
        if adapter.tracer_provider not in (None, provider):
            adapter._move_to(provider, credentials)
        return adapter

    @property
    def tracer_provider(self) -> otel.TracerProvider | None:
        """The provider that the observations go through, or None if tracing is off."""
        if self.sdk._resources is None or isinstance(self.sdk._otel_tracer, NoOpTracer):
            return None
        return self._own_provider or self.sdk._resources.tracer_provider or otel.get_tracer_provider()

    def masked(self, data: object) -> object:
        """Apply the client's `mask`, if it has one. When the mask raises, nothing of the data is left."""
        if self.sdk._mask is None:
            return data
        try:
            return self.sdk._mask(data=deepcopy(data))  # A mask may work in place.
        except Exception as error:
            _log.error("the Langfuse mask raised %s, so the value is withheld", type(error).__name__)
            return _UNMASKABLE

    def start_trace(self, trace: LangfuseTrace, time: int) -> LangfuseHandle[LangfuseTrace]:
        """Open a trace at `time`, in nanoseconds since the epoch, and return its handle."""
        span = start_span(self._tracer, self._anchor(trace.id, trace.name), trace.name, time)
        span.set_attribute(Attributes.AS_ROOT, True)
        return _OpenTrace(self, span, trace)

    def start_late_observation(
        self, trace_id: str, observation: LangfuseObservation, time: int
    ) -> LangfuseHandle[LangfuseObservation]:
        """Open an observation at the top of a trace that has ended, and return its handle."""
        return _OpenObservation.start(self, None, self._anchor(trace_id, observation.name), observation, time)

    def flush(self) -> None:
        """Block until the SDK has sent everything that has ended."""
        self.sdk.flush()
        if self._own_provider:
            self._own_provider.force_flush()

    def _adopt(self, tracer: otel.Tracer) -> None:
        """Take the choice of traces away from the tracer's sampler, which would misread their ids.

        A copy of the tracer follows each span's parent instead, and `_anchor` decides once for the whole trace.
        """
        sampler: Sampler = ALWAYS_ON
        if isinstance(tracer, Tracer):
            tracer = copy(tracer)
            sampler, tracer.sampler = tracer.sampler, DEFAULT_ON
        rate = self.sdk._resources.sample_rate if self.sdk._resources else None
        if rate is not None and rate < 1:  # The SDK itself applies its rate only to a provider that it builds.
            sampler = TraceIdRatioBased(rate)
        self._tracer, self._sampler = tracer, HashingSampler(sampler)

    def _anchor(self, trace_id: str, name: str) -> Span:
        decision = self._sampler.should_sample(Context(), int(trace_id, 16), name).decision
        return trace_anchor(trace_id, sampled=decision is Decision.RECORD_AND_SAMPLE)

    def _move_to(self, provider: TracerProvider, credentials: LangfuseCredentials) -> None:
        """Export through a second pipeline, on `provider`, that filters and masks as the key's first one does."""
        first = self.sdk._resources
        assert first is not None
        filters: dict[str, Any] = {
            "mask_otel_spans": first.mask_otel_spans,
            "should_export_span": first.should_export_span,
        }
        provider.add_span_processor(LangfuseSpanProcessor(**_account(credentials), **filters))
        project = {"public_key": credentials.public_key}
        self._own_provider = provider
        self._adopt(provider.get_tracer(LANGFUSE_TRACER_NAME, langfuse.__version__, attributes=project))


def own_client(credentials: LangfuseCredentials, provider: TracerProvider) -> LangfuseSDKAdapter:
    """The client behind `LangfuseObserver.from_credentials`. Observers with the same credentials share a pipeline.

    When the application used the key first, the observations get a second pipeline and stay isolated. A program that
    names a spec version with proposal 0116 gets that rule instead: the one pipeline, which refuses payloads.
    """
    adapter, spec = LangfuseSDKAdapter(_sdk_client(credentials, provider)), followed()
    if not is_isolated(adapter.tracer_provider, credentials) and not (spec.named and spec.since("0.110.0")):
        adapter._move_to(provider, credentials)
    return adapter


def _sdk_client(credentials: LangfuseCredentials, provider: TracerProvider) -> langfuse.Langfuse:
    # For the spans that the application starts on this client itself.
    provider.sampler = HashingSampler(TraceIdRatioBased(float(os.environ.get("LANGFUSE_SAMPLE_RATE", "1"))))
    return langfuse.Langfuse(**_account(credentials), tracer_provider=provider)


def _account(credentials: LangfuseCredentials) -> dict[str, Any]:
    return {"public_key": credentials.public_key, "secret_key": credentials.secret_key, "base_url": credentials.host}


class _OpenTrace:
    """The SDK has no trace entity: a trace's own fields are those of its root observation."""

    def __init__(self, adapter: LangfuseSDKAdapter, span: Span, trace: LangfuseTrace) -> None:
        self._adapter = adapter
        self._span = span
        self.update(trace)

    def start_observation(self, observation: LangfuseObservation, time: int) -> _OpenObservation:
        return _OpenObservation.start(self._adapter, self, self._span, observation, time)

    def update(self, entity: LangfuseTrace) -> None:
        """The SDK masks an observation's metadata, but neither the trace's copy nor the user that was read from it."""
        masked = self._adapter.masked(dict(entity.metadata))
        self._trace = entity
        self._metadata = present(masked) if isinstance(masked, Mapping) else {}
        self._user_id = promoted_user_id(self._metadata) if "userId" in entity.metadata else entity.user_id

    def end(self, time: int) -> None:
        trace = self._trace
        self.label(self._span, metadata=self._metadata)
        root = langfuse.LangfuseSpan(otel_span=self._span, langfuse_client=self._adapter.sdk)
        root.update(input=trace.input, output=trace.output, metadata=dict(trace.metadata)).end(end_time=time)

    def label(self, span: Span, metadata: dict[str, object] | None = None) -> None:
        """Langfuse filters observations by the trace's name, session and user, so each one carries them."""
        grouping = langfuse.propagate_attributes(
            trace_name=self._trace.name, session_id=self._trace.session_id, user_id=self._user_id, metadata=metadata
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
