"""The observer that renders the tree of scopes as Langfuse traces and observations (observability §8)."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

from opentelemetry.sdk.trace import TracerProvider

from conformkit.armature.events import AttributeValue, Event, ScopeClosedEvent, ScopeOpenedEvent
from conformkit.armature.observability.langfuse.calls import call_observation
from conformkit.armature.observability.langfuse.client import (
    LangfuseClient,
    LangfuseCredentials,
    LangfuseHandle,
    LangfuseObservation,
    LangfuseTrace,
)
from conformkit.armature.observability.langfuse.disclosure import Disclosure, StateHook
from conformkit.armature.observability.langfuse.isolation import (
    guard_own_client,
    record_isolated,
    warn_of_supplied_client,
)
from conformkit.armature.observability.langfuse.scopes import langfuse_trace_id, promoted_user_id, span_of, trace_of
from conformkit.armature.observability.payload import DEFAULT_MAX_BYTES, PayloadCap
from conformkit.armature.observability.tree import TreeObserver, Unit, error_category, started_ns

ClientFactory: TypeAlias = Callable[[LangfuseCredentials, TracerProvider], LangfuseClient]


@dataclass(slots=True)
class _Open:
    """An open trace or observation, and its latest version."""

    handle: LangfuseHandle[Any]
    entity: LangfuseTrace | LangfuseObservation
    detached_trace_ids: list[str] = field(default_factory=list)

    def revise(self, **changes: Any) -> None:
        self.entity = replace(self.entity, **changes)
        self.handle.update(self.entity)

    def add_metadata(self, entries: Mapping[str, object]) -> None:
        self.revise(metadata={**self.entity.metadata, **entries})


class LangfuseObserver(TreeObserver[_Open]):
    """Writes each invocation to `client` as a trace. One observer may serve many graphs and concurrent invocations.

    By default no state, no provider payload and no error's text leaves the process. `trace_input_from_state` and
    `trace_output_from_state` choose what a trace shows of the first and the last state (§8.4.1).

    `client` is used as it is. If it would put payloads on the global tracer provider, the first trace logs a warning,
    which `accept_shared_provider` silences.
    """

    def __init__(
        self,
        client: LangfuseClient,
        *,
        detached_subgraphs: Collection[str] = (),
        detached_fan_outs: Collection[str] = (),
        disable_llm_spans: bool = False,
        disable_provider_payload: bool = True,
        disable_state_payload: bool = True,
        payload_byte_cap: int = DEFAULT_MAX_BYTES,
        trace_input_from_state: StateHook | None = None,
        trace_output_from_state: StateHook | None = None,
        accept_shared_provider: bool = False,
    ) -> None:
        if not hasattr(client, "start_trace"):
            raise TypeError(
                f"client must be a LangfuseClient, not {type(client).__name__}; "
                "wrap a client of the Langfuse SDK in LangfuseSDKAdapter"
            )
        super().__init__(detached_subgraphs=detached_subgraphs, detached_fan_outs=detached_fan_outs)
        self.client = client
        self._disable_llm_spans = disable_llm_spans
        self._accept_shared_provider = accept_shared_provider
        self._client_needs_checking = not accept_shared_provider
        self._disclosure = Disclosure(
            spec=self._spec,
            cap=PayloadCap(payload_byte_cap),
            mask=getattr(client, "masked", None),
            provider_payloads=not disable_provider_payload,
            raw_state=not disable_state_payload,
            input_hook=trace_input_from_state,
            output_hook=trace_output_from_state,
            ungated_errors=not self._spec.since("0.112.0"),
        )

    @classmethod
    def from_credentials(
        cls, *, public_key: str, secret_key: str, host: str, client_factory: ClientFactory | None = None, **options: Any
    ) -> LangfuseObserver:
        """Build the client too, on a tracer provider of its own, so that observations reach only Langfuse (§6).

        `options` are the constructor's. `client_factory` stands in for the Langfuse SDK.

        Raises `LangfuseProviderIsolationUnavailable` if payloads or state are on and the client ends up on a shared
        provider all the same. They are withheld from a client that does not tell its provider. With
        `accept_shared_provider`, either case only logs a warning.
        """
        credentials = LangfuseCredentials(public_key=public_key, secret_key=secret_key, host=host)
        record_isolated(provider := TracerProvider(), credentials)
        observer = cls((client_factory or _connect)(credentials, provider), **options)
        observer._client_needs_checking = False
        observer._disclosure = guard_own_client(
            observer.client, credentials, observer._disclosure, accept_shared_provider=observer._accept_shared_provider
        )
        return observer

    def force_flush(self) -> None:
        """Send what has ended. Await the graph's `drain` first."""
        self.client.flush()

    def shutdown(self) -> None:
        """End whatever is still open, and send it. The client may be shared, so it stays usable."""
        self.abandon()
        self.client.flush()

    def start(self, unit: Unit, parent: _Open | None) -> _Open:
        if parent is not None:
            span = span_of(unit)
            return _Open(parent.handle.start_observation(span, unit.opened.time_ns), span)
        if self._client_needs_checking:
            self._client_needs_checking = False
            warn_of_supplied_client(self.client, self._disclosure)
        trace = trace_of(unit, self._spec.version)
        if unit.role == "invocation":
            trace = replace(trace, input=self._trace_input(unit.opened))
        return _Open(self.client.start_trace(trace, unit.opened.time_ns), trace)

    def link(self, handle: _Open, detached_root: _Open) -> None:
        assert isinstance(detached_root.entity, LangfuseTrace)
        handle.detached_trace_ids.append(detached_root.entity.id)

    def annotate(self, handle: _Open, entries: Mapping[str, AttributeValue]) -> None:
        handle.add_metadata(entries)
        if isinstance(handle.entity, LangfuseTrace):
            handle.revise(user_id=promoted_user_id(handle.entity.metadata))

    def end(self, handle: _Open, unit: Unit, closed: ScopeClosedEvent) -> None:
        if unit.role == "invocation":
            handle.revise(output=self._trace_output(closed))
        if unit.detaches:
            handle.add_metadata({"detached_child_trace_ids": handle.detached_trace_ids})
        if isinstance(handle.entity, LangfuseObservation) and closed.outcome == "errored":
            handle.revise(level="ERROR", status_message=error_category(closed))
        handle.handle.end(closed.time_ns)

    def record(self, parent: _Open, event: Event) -> None:
        if call := self._shown_call(event):
            parent.handle.start_observation(call, started_ns(event)).end(event.time_ns)

    def takes_late_calls(self) -> bool:
        return super().takes_late_calls() and getattr(self.client, "takes_late_calls", False)

    def record_late(self, event: Event) -> None:
        if call := self._shown_call(event):
            trace_id = langfuse_trace_id(event.invocation_id)
            self.client.start_late_observation(trace_id, call, started_ns(event)).end(event.time_ns)

    def _shown_call(self, event: Event) -> LangfuseObservation | None:
        call = call_observation(event, self._disclosure)
        return None if call and call.type == "generation" and self._disable_llm_spans else call

    def _trace_input(self, opened: ScopeOpenedEvent) -> object:
        shown = self._disclosure.state(opened.state, self._disclosure.input_hook)
        return {"entry_node": opened.entry_node, "correlation_id": opened.correlation_id} if shown is None else shown

    def _trace_output(self, closed: ScopeClosedEvent) -> object:
        if closed.outcome == "suspended":
            return None  # §8.4.1 has no status for this; the resume continues the trace and gives it its output
        shown = self._disclosure.state(closed.state, self._disclosure.output_hook)
        stub = {"final_node": closed.final_node, "status": "completed" if closed.outcome == "completed" else "failed"}
        return stub if shown is None else shown


def _connect(credentials: LangfuseCredentials, provider: TracerProvider) -> LangfuseClient:
    from conformkit.armature.observability.langfuse.sdk import own_client

    return own_client(credentials, provider)
