"""Faults in an implementation's conformance adapter (conformance-adapter §5, §8.3)."""

from typing import Any

from msgspec.structs import replace

from conformkit.audit.faults.fault import Fault
from conformkit.audit.faults.openarmature.stand_ins import Real, then
from conformkit.audit.faults.patches import around
from conformkit.drivers.openarmature import graphs, tables
from conformkit.drivers.openarmature.parts import collectors, flaky, nodes, retrieval
from conformkit.suites.openarmature.inputs.retrieval import RetrievalReply
from conformkit.suites.openarmature.scenario import NodeBody

_STATUS_BY_WORD = {"auth": 401, "ratelimit": 429, "invalid": 400}


def _sorted_by_key(actions_of: Real, directives: NodeBody, site: object) -> Any:
    """A prompt is still rendered first, since the call that sorts before it would have nothing to send."""
    return actions_of(sorted(directives, key=lambda each: (not each.name.startswith("renders_"), each.name)), site)


def _is_unsorted(directives: NodeBody, _: object) -> bool:
    names = [each.name for each in directives if each.name in tables.action]
    return names != sorted(names)


def _status_from_raises(on_wire: Real, reply: RetrievalReply) -> Any:
    error_type = reply.raises.error_type.lower() if reply.raises else ""
    status = next((status for word, status in _STATUS_BY_WORD.items() if word in error_type), 503)
    return on_wire(replace(reply, status=status))


def _without_nulls(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


FAULTS = (
    Fault(
        "directives-sorted-by-key",
        "Runs a node's directives in alphabetical order, not as they are written.",
        around(graphs, "actions_of", _sorted_by_key, _is_unsorted)
        + around(nodes, "actions_of", _sorted_by_key, _is_unsorted),
    ),
    Fault(
        "null-dropped-as-absent",
        "Leaves the null fields out of a typed event.",
        around(collectors, "describe_event", then(_without_nulls)),
    ),
    Fault(
        "raises-overrides-category",
        "Takes a mock failure's category from the name under `raises`, not from its status.",
        around(retrieval, "_on_wire", _status_from_raises, lambda reply: reply.raises),
    ),
    Fault(
        "mock-cause-ignored",
        "Raises a mock failure without the `cause` that is written for it.",
        around(
            flaky, "mock_error", lambda real, failure: real(replace(failure, cause=None)), lambda failure: failure.cause
        ),
    ),
)
