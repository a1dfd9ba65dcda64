"""Faults in spans, logs and metrics (observability §4 to §7, §11)."""

import json
import logging
from dataclasses import replace
from typing import Any

from opentelemetry import trace

from conformkit.armature._diagnostics import EVENT_NAME
from conformkit.armature.events import Scope, ScopeClosedEvent
from conformkit.armature.llm import reporting
from conformkit.armature.observability import budget, otel, payload
from conformkit.armature.observability.otel import logs, metrics, observer
from conformkit.armature.observability.payload import PayloadCap
from conformkit.armature.observability.tree import TreeObserver, Unit
from conformkit.audit.faults import Fault, Patch, around
from conformkit.suites.openarmature.audit.stand_ins import Real, skipped, then


def _unit_attributes(change: Real, when: Real) -> Patch:
    return around(observer, "unit_attributes", then(change), when)


def _ending(change: Real, when: Real) -> Patch:
    """Change what the observer is told of how a unit ended, where the unit and that event pass the test."""
    return around(
        otel.OTelObserver,
        "end",
        lambda real, tree, span, unit, closed: real(tree, span, unit, change(closed)),
        lambda _tree, _span, unit, closed: when(unit, closed),
    )


def _as_completed(closed: ScopeClosedEvent) -> ScopeClosedEvent:
    return replace(closed, outcome="completed")


def _call_spans(change: Real, name: str) -> Patch:
    """Change the description of each call whose event's type begins with this name."""
    return around(
        observer,
        "call_span",
        then(lambda span: span and change(span)),
        lambda event: type(event).__name__.startswith(name),
    )


def _with_the_invocations_start(start: Real, tree: TreeObserver[Any], unit: Unit, parent: object) -> object:
    began = next(iter(tree._open.values())).unit.opened.time_ns
    return start(tree, replace(unit, opened=replace(unit.opened, time_ns=began)), parent)


def _has_global_provider() -> bool:
    """A first registration could not be undone, and would outlast the fault."""
    return not isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider)


def _made_global(construct: Real, tree: otel.OTelObserver, *arguments: object, **options: object) -> None:
    construct(tree, *arguments, **options)
    trace.set_tracer_provider(tree._provider)


def _joined_namespace(attributes: dict[str, Any]) -> dict[str, Any]:
    return attributes | {"openarmature.node.namespace": ".".join(attributes["openarmature.node.namespace"])}


def _without(prefix: str) -> Real:
    return lambda attributes: {key: value for key, value in attributes.items() if not key.startswith(prefix)}


def _is_oversize(cap: PayloadCap, text: str) -> bool:
    return len(text.encode(errors="replace")) > cap.max_bytes


def _cut_anywhere(cut: Real, cap: PayloadCap, text: str) -> str:
    marker: str = "…" + cut(cap, text).rpartition("…")[2]
    return text.encode(errors="replace")[: cap.max_bytes - len(marker.encode())].decode(errors="replace") + marker


def payload_by_default(kind: type) -> Patch:
    """Make an observer of this class show payloads unless it is told not to."""
    return around(
        kind,
        "__init__",
        lambda real, *arguments, **options: real(*arguments, **options, disable_provider_payload=False),
        lambda *_, **options: "disable_provider_payload" not in options,
    )


def _nothing_began_in(tree: TreeObserver[Any], scope: Scope | None) -> bool:
    """Whether the scope is an instance or a branch whose first node is still to come."""
    if scope is None or scope.kind not in ("instance", "branch") or scope not in tree._open:
        return False
    return not any(each.parent is scope for each in (*tree._open, *tree._callers))


def _under_the_invocation(caller: Real, tree: TreeObserver[Any], scope: Scope) -> object:
    return _under_the_invocation(caller, tree, scope.parent) if scope.parent else caller(tree, scope)


def _unnamed(emit: Real, bridge: logs.LogBridge, record: logging.LogRecord) -> None:
    emit(bridge, logging.makeLogRecord({key: value for key, value in vars(record).items() if key != EVENT_NAME}))


class _InclusiveBound(budget.Bound):
    @property
    def exceeded(self) -> bool:
        return self.actual >= self.limit


FAULTS = (
    Fault(
        "namespace-joined",
        "Writes a nested node's namespace as one dotted string.",
        _unit_attributes(_joined_namespace, lambda unit: len(unit.opened.namespace) > 1 and unit.role == "node"),
    ),
    Fault(
        "session-id-on-root-only",
        "Puts the session id on the invocation's span alone.",
        _unit_attributes(
            _without("openarmature.session_id"), lambda unit: unit.opened.session_id and unit.role != "invocation"
        ),
    ),
    Fault(
        "failure-stops-at-node-span",
        "Leaves the invocation's span OK when a node fails.",
        _ending(_as_completed, lambda unit, closed: unit.role == "invocation" and closed.outcome == "errored"),
    ),
    Fault(
        "failed-branch-span-ok",
        "Leaves the span of a branch OK when it fails.",
        _ending(_as_completed, lambda unit, closed: unit.role == "branch" and closed.outcome == "errored"),
    ),
    Fault(
        "failed-instance-span-ok",
        "Leaves the span of an instance OK when it fails.",
        _ending(_as_completed, lambda unit, closed: unit.role == "instance" and closed.outcome == "errored"),
    ),
    Fault(
        "dispatch-span-outlasts-its-node",
        "Exports a branch's span in time, with an end that lies ten seconds after its node's.",
        _ending(lambda closed: replace(closed, time_ns=closed.time_ns + 10**10), lambda unit, _: unit.role == "branch"),
    ),
    Fault(
        "detached-root-starts-with-the-invocation",
        "Gives the root of a detached trace the start of the whole invocation.",
        around(
            otel.OTelObserver, "start", _with_the_invocations_start, lambda _, unit, __: unit.role == "detached_root"
        ),
    ),
    Fault(
        "detached-root-lacks-metadata",
        "Leaves the caller's metadata off the root of a detached trace.",
        _unit_attributes(_without("openarmature.user."), lambda unit: unit.role == "detached_root"),
    ),
    Fault(
        "suspension-as-span-error",
        "Marks the spans of a suspended invocation as failed.",
        _ending(lambda closed: replace(closed, outcome="errored"), lambda _, closed: closed.outcome == "suspended"),
    ),
    Fault(
        "detached-trace-unlinked",
        "Starts a detached trace without a link from the span that dispatched it.",
        around(otel.OTelObserver, "link", skipped),
    ),
    Fault(
        "tracer-provider-made-global",
        "Registers its own tracer provider as the global one, where the application has set one up.",
        around(otel.OTelObserver, "__init__", _made_global, lambda *_, **__: _has_global_provider()),
    ),
    Fault(
        "span-payload-on-by-default",
        "Puts prompts and replies on spans unless it is told not to.",
        payload_by_default(otel.OTelObserver),
    ),
    Fault(
        "inline-image-not-redacted",
        "Puts the bytes of an inline image in events and spans.",
        around(reporting, "redact_inline_image", lambda _, block: block)
        + around(payload, "_without_image", lambda _, record: record),
    ),
    Fault(
        "payload-cap-in-characters",
        "Measures a payload in characters, not in bytes.",
        around(
            PayloadCap,
            "text",
            lambda real, cap, text: text if len(text) <= cap.max_bytes else real(cap, text),
            _is_oversize,
        ),
    ),
    Fault(
        "payload-cut-inside-character",
        "Cuts a payload in the middle of a character.",
        around(PayloadCap, "text", _cut_anywhere, _is_oversize),
    ),
    Fault(
        "answer-not-capped",
        "Cuts the payloads that are JSON, and shows a model's answer whole at any size.",
        around(
            otel.OTelObserver,
            "_shown",
            lambda real, tree, span: real(tree, span) | payload.present(span.text_payloads),
            lambda tree, _: not tree._disable_provider_payload,
        ),
    ),
    Fault(
        "small-cap-accepted",
        "Takes a cap on payloads of less than 256 bytes.",
        around(PayloadCap, "__post_init__", skipped, lambda cap: cap.max_bytes < payload.MIN_MAX_BYTES),
    ),
    Fault(
        "payload-keys-unsorted",
        "Writes the keys of a payload in the order that they came.",
        around(
            payload,
            "canonical_json",
            lambda _, value: json.dumps(payload.jsonable(value), ensure_ascii=False, separators=(",", ":")),
        ),
    ),
    Fault(
        "tool-payload-garbled",
        "Puts another text on a tool's span than its arguments and its result.",
        _call_spans(lambda span: replace(span, json_payloads=dict.fromkeys(span.json_payloads, "garbage")), "Tool"),
    ),
    Fault(
        "embedding-semconv-not-gated",
        "Gives an embedding's span its `gen_ai.*` attributes even when they are turned off.",
        _call_spans(lambda span: replace(span, always=span.always | span.genai), "Embedding"),
    ),
    Fault(
        "grouped-calls-measured-by-id",
        "Makes a call's id a dimension of its measurements, when its prompt is one of a group.",
        around(
            metrics,
            "_dimensions",
            lambda real, event, operation: real(event, operation) | {"call_id": event.call_id},
            lambda event, _: getattr(event, "active_prompt_group", None),
        ),
    ),
    Fault(
        "budget-exceeded-at-limit",
        "Reports a token budget as exceeded when the usage equals it.",
        around(budget, "Bound", lambda _, *bound: _InclusiveBound(*bound)),
    ),
    Fault(
        "logs-lack-metadata",
        "Leaves the caller's metadata off log records.",
        around(logs, "cross_cutting", then(_without("openarmature.user."))),
    ),
    Fault(
        "logs-lack-correlation-id",
        "Leaves the correlation id off log records.",
        around(logs, "cross_cutting", then(_without("openarmature.correlation_id"))),
    ),
    Fault(
        "orphan-parent-depends-on-timing",
        "Puts a wrapper's call under the invocation, unless a node has already begun in its instance or branch.",
        around(TreeObserver, "_caller", _under_the_invocation, _nothing_began_in),
        since="0.118.0",
    ),
    Fault(
        "diagnostic-without-event-name",
        "Logs the spec's warnings without their event names.",
        around(logs.LogBridge, "emit", _unnamed, lambda _, record: hasattr(record, EVENT_NAME)),
        since="0.115.0",
    ),
    Fault(
        "unhonored-schema-unreported",
        "Logs nothing when a model that was constrained to a schema answers in prose.",
        around(reporting.CallReport, "schema_not_honored", skipped),
        since="0.119.0",
    ),
    Fault(
        "unhonored-schema-reported-twice",
        "Logs that a schema was not honored once for each observer.",
        around(reporting.CallReport, "schema_not_honored", lambda warn, report: (warn(report), warn(report))),
        since="0.119.0",
    ),
)
