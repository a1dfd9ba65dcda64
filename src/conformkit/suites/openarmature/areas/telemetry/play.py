"""The OpenTelemetry observer with its captures, and nodes that log or trace on their own."""

import logging
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any

import msgspec

from conformkit.suites.openarmature.areas.telemetry.directives import ExternalSpan, Log, OtelSettings
from conformkit.suites.openarmature.player.stage import (
    Action,
    GraphSite,
    Handler,
    NodeCall,
    NodeSite,
    Part,
    Repertoire,
    Stage,
)

_NAME_SETS = ("detached_subgraphs", "detached_fan_outs")
_FLAGS = ("disable_llm_spans", "disable_provider_payload", "disable_genai_semconv", "enable_metrics")


class Telemetry(Part):
    """`observer` is attached to the case's graph. A step that makes a graph of its own attaches it there.

    A case may do without the observer. Its log records are still captured, and it has no `spans` or `metrics`.
    """

    reads = (*_NAME_SETS, *_FLAGS, "otel_observer", "caller_global_otel_active")
    capabilities = ("llm-provider", "retrieval-provider", "sessions", "suspension", "observability")

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self.observer: Any = None
        self.wants_metrics = False
        self._channels = ["log_records"]
        self._cleanup = ExitStack()

    async def start(self) -> None:
        from conformkit.suites.openarmature.areas.telemetry import captures

        if self.stage.setup.get("caller_global_otel_active", bool):
            self._channels.append("global_spans")
            self._cleanup.enter_context(captures.capturing_global_spans(self._noting("global_spans")))
        options = self._options()
        if options.pop("attached", True):
            self._channels += ["spans", "metrics"]
            self.observer = self.api.otel.OTelObserver(
                captures.SpanCapture(self._noting("spans")),
                resource=captures.NO_RESOURCE,
                meter_provider=captures.MeterCapture(self._noting("metrics")),
                **options,
            )
            self._cleanup.callback(self.observer.shutdown)
        logs = captures.capturing_logs(self.api.otel.install_log_bridge, self._noting("log_records"))
        self._cleanup.enter_context(logs)

    def attach(self, graph: Any, site: GraphSite) -> None:
        if site.outermost and self.observer is not None:
            graph.attach_observer(self.observer)

    async def before_step(self) -> None:
        for channel in self._channels:
            self.stage.record.setdefault(channel, [])  # Building another observer may have logged already.

    async def close(self) -> None:
        self._cleanup.close()

    def _options(self) -> dict[str, Any]:
        """Only those that the case writes, so that the implementation's own defaults are put to the test."""
        setup = self.stage.setup
        options = {name: setup.values[name] for name in _FLAGS if name in setup}
        options |= {name: frozenset(setup.values[name]) for name in _NAME_SETS if name in setup}
        options |= msgspec.to_builtins(setup.get("otel_observer", OtelSettings) or {})
        return options | ({"enable_metrics": True} if self.wants_metrics else {})

    def _noting(self, channel: str) -> Callable[[Any], None]:
        return partial(self.stage.note, channel)


def _emit_log(log: Log, site: NodeSite) -> Action:
    logger = logging.getLogger("conformkit.fixture")
    logger.setLevel(logging.DEBUG)

    async def act(call: NodeCall) -> None:
        logger.log(logging.getLevelNamesMapping()[log.level], log.message)

    return act


def _emit_external_span(span: ExternalSpan, site: NodeSite) -> Action:
    from conformkit.suites.openarmature.areas.telemetry.captures import emit_global_span

    async def act(call: NodeCall) -> None:
        emit_global_span(span.span_name)

    return act


PLAY = Repertoire(
    parts=(Telemetry,),
    actions={"emits_log": Handler(_emit_log), "also_emits_via_global_tracer": Handler(_emit_external_span)},
)
