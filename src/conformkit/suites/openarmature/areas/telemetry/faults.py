"""Faults in invocation metadata, spans, logs, metrics and Langfuse traces (observability)."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from msgspec import structs

from conformkit.armature import _metadata
from conformkit.armature.graph.invocation import Request
from conformkit.armature.llm import reporting
from conformkit.armature.observability import budget, langfuse, otel, payload
from conformkit.armature.observability.langfuse import observer as langfuse_observer
from conformkit.armature.observability.langfuse import scopes
from conformkit.armature.observability.otel import logs, observer
from conformkit.armature.observability.payload import PayloadCap
from conformkit.armature.observability.tree import TreeObserver
from conformkit.audit.faults import Fault, Patch, around
from conformkit.suites.openarmature.audit.stand_ins import Real, always, skipped, then


def _every_open_span(_: Real, tree: TreeObserver[Any], _scope: object) -> Iterator[Any]:
    return (handle for held in tree._open.values() for _, handle in held.units)


def _unit_attributes(change: Real, when: Real) -> Patch:
    return around(observer, "unit_attributes", then(change), when)


def _joined_namespace(attributes: dict[str, Any]) -> dict[str, Any]:
    return attributes | {"openarmature.node.namespace": ".".join(attributes["openarmature.node.namespace"])}


def _without(prefix: str) -> Real:
    return lambda attributes: {key: value for key, value in attributes.items() if not key.startswith(prefix)}


def _is_oversize(cap: PayloadCap, text: str) -> bool:
    return len(text.encode(errors="replace")) > cap.max_bytes


def _cut_anywhere(cut: Real, cap: PayloadCap, text: str) -> str:
    marker: str = "…" + cut(cap, text).rpartition("…")[2]
    return text.encode(errors="replace")[: cap.max_bytes - len(marker.encode())].decode(errors="replace") + marker


def _payload_by_default(kind: type) -> Patch:
    return around(
        kind,
        "__init__",
        lambda real, *arguments, **options: real(*arguments, **options, disable_provider_payload=False),
        lambda *_, **options: "disable_provider_payload" not in options,
    )


class _InclusiveBound(budget.Bound):
    @property
    def exceeded(self) -> bool:
        return self.actual >= self.limit


FAULTS = (
    Fault(
        "reserved-metadata-name-accepted",
        "Refuses the reserved prefixes in metadata, and not the reserved names.",
        around(_metadata, "_check_key", skipped, _metadata._RESERVED_KEYS.__contains__),
    ),
    Fault(
        "nested-metadata-accepted",
        "Takes a mapping as a metadata value.",
        around(_metadata, "_check_value", skipped, lambda _, value: isinstance(value, dict)),
    ),
    Fault(
        "metadata-reaches-every-open-span",
        "Adds a node's metadata to its siblings' spans and to their shared parents.",
        around(TreeObserver, "_augmented", _every_open_span),
    ),
    Fault(
        "open-spans-not-annotated",
        "Adds a node's metadata only to the spans that start later.",
        around(TreeObserver, "_augmented", always(())),
    ),
    Fault(
        "correlation-id-is-invocation-id",
        "Uses the invocation's id when the caller gives no correlation id.",
        around(
            Request,
            "lineage",
            then(lambda lineage: structs.replace(lineage, correlation_id=lineage.invocation_id)),
            lambda request, resumed: not (request.correlation_id or resumed),
        ),
    ),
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
        around(
            otel.OTelObserver,
            "end",
            lambda real, tree, span, unit, closed: real(tree, span, unit, replace(closed, outcome="completed")),
            lambda _tree, _span, unit, closed: unit.role == "invocation" and closed.outcome == "errored",
        ),
    ),
    Fault(
        "suspension-as-span-error",
        "Marks the spans of a suspended invocation as failed.",
        around(
            otel.OTelObserver,
            "end",
            lambda real, tree, span, unit, closed: real(tree, span, unit, replace(closed, outcome="errored")),
            lambda _tree, _span, _unit, closed: closed.outcome == "suspended",
        ),
    ),
    Fault(
        "detached-trace-unlinked",
        "Starts a detached trace without a link from the span that dispatched it.",
        around(otel.OTelObserver, "link", skipped),
    ),
    Fault(
        "span-payload-on-by-default",
        "Puts prompts and replies on spans unless it is told not to.",
        _payload_by_default(otel.OTelObserver),
    ),
    Fault(
        "langfuse-payload-on-by-default",
        "Sends prompts and replies to Langfuse unless it is told not to.",
        _payload_by_default(langfuse.LangfuseObserver),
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
        "langfuse-user-not-promoted",
        "Leaves `userId` in the metadata, and does not set the trace's user.",
        around(scopes, "promoted_user_id", skipped, lambda metadata: "userId" in metadata)
        + around(langfuse_observer, "promoted_user_id", skipped, lambda metadata: "userId" in metadata),
    ),
    Fault(
        "langfuse-user-fixed-at-start",
        "Does not set the trace's user from a `userId` that a node adds.",
        around(langfuse_observer._Open, "revise", skipped, lambda _, **changes: changes.get("user_id")),
    ),
)
