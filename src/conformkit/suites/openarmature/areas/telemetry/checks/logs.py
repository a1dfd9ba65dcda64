"""Assertions and claims on log records (§5.5; observability §7)."""

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any

from msgspec import Meta

from conformkit.runner.driver import Json
from conformkit.runner.versions import Dated
from conformkit.suites.openarmature.areas.telemetry.channels import LogRecord
from conformkit.suites.openarmature.areas.telemetry.checks.spans import ABSENT_KEYS, ATTRIBUTES
from conformkit.suites.openarmature.fixture.shapes import Shape
from conformkit.suites.openarmature.judge.assertion import Assertion
from conformkit.suites.openarmature.judge.lists import Each, Some
from conformkit.suites.openarmature.judge.match import Binding, Match, Matcher, Site, agree, unique
from conformkit.suites.openarmature.judge.query import it, together
from conformkit.suites.openarmature.judge.records import BOOLEAN, TEXT, Read, Record, Written, any_form
from conformkit.suites.openarmature.judge.rulebook import Checks, Claims
from conformkit.suites.openarmature.judge.sources import channel, given, given_directives
from conformkit.suites.openarmature.judge.spans import attribute, invocation_spans, is_detached, spans
from conformkit.suites.openarmature.judge.values import DOCUMENT
from conformkit.suites.openarmature.scenario import EXPECTED


def _with_valid_ids(record: LogRecord) -> Mapping[str, object]:
    """An id of zeros is OpenTelemetry's way to say that there is none."""
    ids = {"trace_id": record["trace_id"], "span_id": record["span_id"]}
    invalid = {name: None for name, value in ids.items() if value and not value.strip("0")}
    return {**record, **invalid} if invalid else record


log_records = channel("log_records").each(it.map(_with_valid_ids)).named("log_records")


class _Counted(Matcher, frozen=True):
    """An entry that matches as many of the observed records as its `count` says. Without one, it matches none."""

    entry: Record

    @cached_property
    def shape(self) -> Shape:
        return self.entry.shape

    def match(self, expected: Json, observed: Json, site: Site) -> Match:
        if not isinstance(observed, list):
            return site.failed(expected, observed, "a list is due")
        fields, due = {key: value for key, value in expected.items() if key != "count"}, expected.get("count", 0)
        matches = [(record, self.entry.match(fields, record, site)) for record in observed]
        found = [(record, match.bindings) for record, match in matches if not match.mismatches]

        def count_under(binding: Binding) -> int:
            return sum(any(agree(binding, each) for each in bindings) for _, bindings in found)

        fitting = unique(each for _, bindings in found for each in bindings if count_under(each) == due)
        if not fitting and (due or found):
            return site.failed(expected, [record for record, _ in found], f"{len(found)} record(s) match, not {due}")
        held = site.held()
        return Match((), fitting) if fitting else held


def _with_trace_context(record: LogRecord) -> dict[str, object]:
    return {**record["attributes"], "trace_id": record["trace_id"], "span_id": record["span_id"]}


_FIELDS: dict[str, Matcher] = {
    **dict.fromkeys(("body", "level", "event_name", "trace_id", "span_id"), TEXT),
    "attributes_absent": Read(it["attributes"], ABSENT_KEYS),
}
_DATES = {
    "event_name": Dated(since="0.115.0"),
    "count": Dated(since="0.119.0"),
    "attributes_absent": Dated(until="0.120.0", replacement="an entry of `log_records_absent`"),
}


def _assertions(attributes: Matcher, *, since: str | None = None, until: str | None = None) -> list[Assertion]:
    """The two assertions, for the versions in which an entry's `attributes` are read in this way."""
    fields = {**_FIELDS, "attributes": attributes}
    entry = Record(fields, dates=_DATES)
    counted = Record({**fields, "count": Written(Annotated[int, Meta(ge=0)])}, ("count",), _DATES)
    return [
        Assertion(
            "log_records",
            EXPECTED,
            log_records,
            Each(any_form(_Counted(counted), Some(entry))),
            since=since,
            until=until,
            section="5.5",
            lifted="0.110.0",
            composes="otel_observer",
            help="Records that were logged, among any others. With `count`, exactly so many match the entry.",
        ),
        Assertion(
            "log_records_absent",
            EXPECTED,
            log_records,
            Each(_Counted(entry)),
            since=since or "0.119.0",
            until=until,
            section="5.5",
            composes="otel_observer",
            help="Entries that no logged record matches.",
        ),
    ]


ASSERTIONS = {
    "sessions": [
        # Before proposal 0127, fixtures wrote a record's trace and span ids among its attributes.
        *_assertions(Read(it.map(_with_trace_context), ATTRIBUTES), until="0.120.0"),
        *_assertions(Written(dict[str, Any], DOCUMENT), since="0.120.0"),
    ],
    "observability": [
        Assertion(
            "no_warning_logged",
            EXPECTED,
            log_records.where(it["level"].equals("WARNING") | it["level"].equals("WARN")).equals([]),
            BOOLEAN,
            help="No record of the level `WARNING` was logged. Unlike `log_records_absent`, it holds in any version.",
        ),
    ],
}


def _logger_of(message: str, nodes: dict[str, Json]) -> str:
    """The node of the outermost graph that logs this message."""
    logs = ((name, each["value"]) for name, body in nodes.items() for each in body if each["name"] == "emits_log")
    (name,) = (name for name, log in logs if log["message"] == message)
    return name


_node_logs = log_records.where(given_directives("emits_log").each("message").contains(it["body"])).named("node_logs")
_own_trace_id = invocation_spans.where(~is_detached).only()["trace_id"]
_span_places = spans.each(together(it["trace_id"], it["span_id"], it["name"]))


CLAIMS: Claims = {
    "all_logs_same_trace_id": log_records.all(it["trace_id"].equals(_own_trace_id)),
    "all_logs_carry_correlation_id": log_records.each(attribute("openarmature.correlation_id")).agreed(),
    "log_span_ids_match_active_span_at_emission": _node_logs.all(
        _span_places.contains(together(it["trace_id"], it["span_id"], it["body"].map(_logger_of, given("nodes"))))
    ),
    "log_trace_ids_differ_when_detached": (
        _node_logs.any(is_detached) & _node_logs.any(it["trace_id"].equals(_own_trace_id))
    ),
}


CHECKS = Checks(assertions=ASSERTIONS, claims={"observability": CLAIMS})
