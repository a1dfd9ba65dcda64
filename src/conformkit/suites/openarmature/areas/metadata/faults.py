"""Faults in an invocation's metadata and its correlation id (observability §3)."""

from collections.abc import Iterator
from contextvars import Context
from typing import Any

from msgspec import structs

from conformkit.armature import _metadata
from conformkit.armature._delivery import DeliveryQueue
from conformkit.armature.graph.invocation import Request
from conformkit.armature.observability.tree import TreeObserver
from conformkit.audit.faults import Fault, around
from conformkit.suites.openarmature.audit.stand_ins import Real, always, skipped, then


def _every_open_span(_: Real, tree: TreeObserver[Any], _scope: object) -> Iterator[Any]:
    return (handle for held in tree._open.values() for _, handle in held.units)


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
        "mixed-metadata-array-accepted",
        "Takes an array of mixed types as a metadata value.",
        around(
            _metadata,
            "_check_value",
            lambda check, key, value: [check(key, each) for each in value],
            lambda _, value: isinstance(value, list) and not any(isinstance(each, list) for each in value),
        ),
    ),
    Fault(
        "rare-metadata-name-accepted",
        "Takes the reserved names of parallel branches as metadata keys.",
        around(_metadata, "_check_key", skipped, lambda key: str(key).startswith("parallel_branches_")),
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
        "observers-lack-the-context",
        "Calls observers where the correlation id and the metadata cannot be read.",
        around(DeliveryQueue, "adopt_context", lambda _, queue: setattr(queue, "_context", Context())),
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
        "failure-and-budget-names-accepted",
        "Takes `error_type`, `error_message`, `token_budget` and `token_budget_exceeded` as metadata keys.",
        around(_metadata, "_check_later_key", skipped, lambda key, _: key in _metadata._LATER_KEYS),
        since="0.116.0",
    ),
    Fault(
        "underscore-prefix-accepted",
        "Takes a metadata key that begins with `openarmature_`.",
        around(_metadata, "_check_later_key", skipped, lambda key, _: key.startswith(_metadata._LATER_PREFIX)),
        since="0.116.0",
    ),
)
