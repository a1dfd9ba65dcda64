"""Assertions on log records, metrics and the usage behind them (§5.8; proposal 0127 §4.6)."""

from typing import Any

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.assertions.llm import USAGE
from conformkit.suites.openarmature.assertions.spans import ABSENT_KEYS, ATTRIBUTES
from conformkit.suites.openarmature.judge.assertion import Assertion
from conformkit.suites.openarmature.judge.lists import Each, Some, Unordered
from conformkit.suites.openarmature.judge.query import it
from conformkit.suites.openarmature.judge.records import TEXT, Read, Record, Written
from conformkit.suites.openarmature.judge.sources import channel
from conformkit.suites.openarmature.judge.values import EXACT
from conformkit.suites.openarmature.scenario import EXPECTED

log_records = channel("log_records")
metrics = channel("metrics").where(~(it["kind"].equals("counter") & it["value"].equals(0))).named("metrics")
"""Adding 0 to a counter is no measurement."""


def _with_trace_context(record: Json) -> Json:
    """Fixtures write a record's trace and span ids among its attributes."""
    return {**record["attributes"], "trace_id": record["trace_id"], "span_id": record["span_id"]}


_LOG_RECORD = Record(
    {
        **dict.fromkeys(("body", "level", "trace_id", "span_id"), TEXT),
        "attributes": Read(it.map(_with_trace_context), ATTRIBUTES),
        "attributes_absent": Read(it["attributes"], ABSENT_KEYS),
    }
)
_MEASUREMENT = Record({"instrument": TEXT, "value": Written(float), "dimensions": Written(dict[str, Any], EXACT)})

DIRECTIVES = {
    "sessions": [
        Assertion(
            "log_records",
            EXPECTED,
            log_records,
            Each(Some(_LOG_RECORD)),
            help="Records that were logged, among any others.",
        ),
    ],
    "observability": [
        Assertion(
            "response_usage",
            EXPECTED,
            channel("llm_responses").only()["usage"],
            USAGE,
            help="The usage record of the one response that `calls_llm` got.",
        ),
        Assertion(
            "metrics",
            EXPECTED,
            metrics,
            Unordered(_MEASUREMENT),
            section="5.8",
            help="Every measurement, in any order.",
        ),
    ],
}
