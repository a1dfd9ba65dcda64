"""Playing the OpenTelemetry observer with its captures, and nodes that log or trace on their own."""

import logging
from collections.abc import Callable
from functools import partial
from typing import Any

from conformkit.suites.openarmature.plan import Plan
from conformkit.suites.openarmature.plan.operations import EmitSpan, Log
from conformkit.suites.openarmature.player.stage import Call, Part, Repertoire, Site


class _Telemetry(Part):
    _observer: Any = None

    @staticmethod
    def is_wanted(plan: Plan) -> bool:
        return plan.otel is not None

    async def start(self) -> None:
        from conformkit.suites.openarmature.areas.telemetry import captures

        otel, cleanup = self.plan.otel, self.stage.cleanup
        assert otel is not None
        if otel.global_provider:
            cleanup.enter_context(captures.capturing_global_spans(self._noting("global_spans")))
        if otel.settings is not None:
            meters = None if otel.no_meter_provider else captures.MeterCapture(self._noting("metrics"))
            with captures.watching_the_global_provider() as claims:
                self._observer = self.api.otel.OTelObserver(
                    captures.SpanCapture(self._noting("spans")),
                    resource=captures.NO_RESOURCE,
                    meter_provider=meters,
                    detached_subgraphs=frozenset(otel.detached_subgraphs),
                    detached_fan_outs=frozenset(otel.detached_fan_outs),
                    **otel.settings,
                )
            if "global_provider_claimed" in self.plan.record:
                self.stage.setup_record["global_provider_claimed"] = bool(claims)
            cleanup.callback(self._observer.shutdown)
        if "caps_refused" in self.plan.record:
            self.stage.setup_record["caps_refused"] = [cap for cap in otel.trial_caps if self._refuses(cap)]
        cleanup.enter_context(captures.capturing_logs(self.api.otel.install_log_bridge, self._noting("log_records")))

    def attach(self, graph: Any, site: Site) -> None:
        if site.outermost and self._observer is not None:
            graph.attach_observer(self._observer)

    def _refuses(self, cap: int) -> bool:
        from conformkit.suites.openarmature.areas.telemetry.captures import NO_RESOURCE, SpanCapture

        try:
            observer = self.api.otel.OTelObserver(SpanCapture(), resource=NO_RESOURCE, payload_byte_cap=cap)
        except Exception:
            return True
        observer.shutdown()
        return False

    def _noting(self, channel: str) -> Callable[[Any], None]:
        return partial(self.stage.note, channel)


async def _log(op: Log, call: Call) -> None:
    logger = logging.getLogger("conformkit.fixture")
    logger.setLevel(logging.DEBUG)
    logger.log(logging.getLevelNamesMapping()[op.level], op.message)


async def _emit_span(op: EmitSpan, call: Call) -> None:
    from conformkit.suites.openarmature.areas.telemetry import captures

    captures.emit_global_span(op.name)


PLAY = Repertoire(parts=(_Telemetry,), operations={Log: _log, EmitSpan: _emit_span})
