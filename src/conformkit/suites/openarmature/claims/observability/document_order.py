"""Claims on what a node reads of the invocation metadata (observability §3.4), given its directives' order (§8.3)."""

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.judge.query import it
from conformkit.suites.openarmature.judge.sources import channel, given, given_directives
from conformkit.suites.openarmature.judge.view import same


def _has_entries(metadata: Json, entries: Json) -> bool:
    return bool(entries) and all(key in metadata and same(metadata[key], value) for key, value in entries.items())


_reads = channel("metadata_reads")
_values = _reads.each("value")
_writes = given_directives("augment_metadata")
_has_baseline = _values.all(it.map(_has_entries, given("caller_metadata")))
_sees_the_write = _values.only().map(_has_entries, _writes.only())

CLAIMS = {
    "read_returns_caller_baseline": _has_baseline,
    "read_returns_in_node_write": _sees_the_write,
    "read_returns_immutable_mapping": _reads.none(it["mutable"]),
    "prior_failed_attempt_writes_discarded": _values.none(it.map(_has_entries, _writes[0])),
    "successful_attempt_writes_visible_downstream": _values[-1].map(_has_entries, _writes[-1]),
    "caller_baseline_stable_across_attempts": _has_baseline,
    "capture_after_augment_sees_write": _sees_the_write,
    "capture_before_augment_misses_write": ~_sees_the_write,
}
