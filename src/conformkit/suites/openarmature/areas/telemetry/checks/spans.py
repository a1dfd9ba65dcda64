"""Assertions on spans and their traces (§5.8, §5.11)."""

import json
from fnmatch import fnmatchcase
from typing import Any, Literal

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.areas.observers.channels import Event
from conformkit.suites.openarmature.areas.observers.checks.assertions import node_events
from conformkit.suites.openarmature.areas.telemetry.channels import CHANNELS, Span
from conformkit.suites.openarmature.areas.telemetry.checks.payloads import PAYLOAD_FIELDS
from conformkit.suites.openarmature.judge.assertion import Assertion
from conformkit.suites.openarmature.judge.lists import Each, Ordered, Unordered
from conformkit.suites.openarmature.judge.match import Matcher
from conformkit.suites.openarmature.judge.query import it
from conformkit.suites.openarmature.judge.records import (
    BOOLEAN,
    INTEGER,
    TEXT,
    ByName,
    Param,
    Read,
    Record,
    Recursive,
    Written,
)
from conformkit.suites.openarmature.judge.relations import CONTAINS, LACKS
from conformkit.suites.openarmature.judge.rulebook import Checks
from conformkit.suites.openarmature.judge.sources import channel, given, param, setup, steps
from conformkit.suites.openarmature.judge.spans import (
    CALL_SPANS,
    INVOCATION_SPAN,
    attribute,
    exception_recorded,
    forest,
    invocation_spans,
    is_detached,
    llm_spans,
    span_tree,
    spans,
    traces,
)
from conformkit.suites.openarmature.judge.values import EXACT, Data
from conformkit.suites.openarmature.scenario import EXPECTED

_SUBGRAPH_NAME = "openarmature.subgraph.name"

ATTRIBUTES = Written(dict[str, Any], Data(typed=True))
ABSENT_KEYS = Each(Written(str, LACKS))

_SPAN_FIELDS: dict[str, Matcher] = {
    "name": TEXT,
    "status": Written(Literal["OK", "ERROR", "UNSET"]),
    "status_description": Written(str | None),
    "exception_recorded": Read(exception_recorded, BOOLEAN),
    "attributes": ATTRIBUTES,
    "attributes_absent": Read(it["attributes"], ABSENT_KEYS),
    "attributes_present": Read(it["attributes"], Each(Written(str, CONTAINS))),
    "links": Unordered(Record({"target_trace_id": Read(it["trace_id"], TEXT)})),
    "link_count": Read(it["links"].count(), INTEGER),
    **PAYLOAD_FIELDS,
}
_SPAN: Matcher = Record({**_SPAN_FIELDS, "children": Unordered(Recursive(lambda: _SPAN))})
_TREE = Unordered(_SPAN)
_TRACE = Record({"trace_id": TEXT, "span_tree": _TREE})
_LLM_SPAN = Record(
    {
        **_SPAN_FIELDS,
        "attempt_index": Read(attribute("openarmature.llm.attempt_index"), INTEGER),
        "error_category": Read(attribute("openarmature.error.category").otherwise(None), Written(str | None)),
    }
)


def _tree_states_error(tree: Json) -> bool:
    """A case whose invocation span is written as an error has said that the invocation raises."""
    return any(root.get("name") == INVOCATION_SPAN and root.get("status") == "ERROR" for root in tree)


def _trace_states_error(trace: Json) -> bool:
    return _tree_states_error(trace.get("span_tree", ()))


def _by_observer(tree: list[Span], observers: list[Json]) -> dict[str, Span]:
    (root,) = tree
    return {observer["name"]: root for observer in observers if observer.get("behavior") == "otel"}


def _only_work_has_spans(spans: list[Span], events: list[Event]) -> bool:
    names: set[str | None] = {INVOCATION_SPAN, *CALL_SPANS}
    names.update(name for event in events for name in (*event["namespace"], event.get("branch_name")))
    return all(span["name"] in names or span["name"] == span["attributes"].get(_SUBGRAPH_NAME) for span in spans)


def _is_the_runtimes(span: Span) -> bool:
    return any(text.startswith("openarmature.") for text in (span["name"], *span["attributes"]))


_Aspect = Literal["span_tree_structure", "span_names", "span_status", "span_attributes_excluding_ignored"]
_Nondeterministic = Literal["openarmature.invocation_id", "openarmature.correlation_id", "openarmature.timing.*"]


def _runs_agree(steps: list[Json], runs: list[int], aspects: list[_Aspect], ignored: list[str]) -> bool:
    """Whether the runs' spans are alike in these aspects, whatever the order of siblings."""

    def content(span: Json) -> str:
        kept = {k: v for k, v in span["attributes"].items() if not any(fnmatchcase(k, each) for each in ignored)}
        shown = {
            "span_names": span["name"],
            "span_status": [span["status"], span["status_description"]],
            "span_attributes_excluding_ignored": kept,
            "span_tree_structure": sorted(map(content, span["children"])),
        }
        return json.dumps([shown[aspect] for aspect in aspects], sort_keys=True)

    def everything(roots: list[Json]) -> list[str]:
        return sorted(text for span in roots for text in (content(span), *everything(span["children"])))

    if len(set(runs)) < 2 or min(runs) < 0 or not aspects:
        raise ValueError("two different runs and something to compare are due")
    first, *others = (everything(forest(steps[run]["spans"])) for run in runs)
    return bool(first) and all(other == first for other in others)


_DETERMINISM = Record(
    {
        "compare_runs": Param(list[int]),
        "compare": Param(list[_Aspect]),
        "ignore_attributes": Param(list[_Nondeterministic]),
        "require_equal": Read(
            it.map(_runs_agree, param("compare_runs"), param("compare"), param("ignore_attributes").otherwise([])),
            BOOLEAN,
        ),
    },
    required=("compare_runs", "compare", "require_equal"),
)

_own_trace = traces.where(~is_detached).only()
_llm_attributes = llm_spans.only()["attributes"]


ASSERTIONS = {
    "llm-provider": [
        Assertion(
            "llm_spans",
            EXPECTED,
            llm_spans,
            Ordered(_LLM_SPAN),
            section="5.11",
            composes="otel_observer",
            help="The span of each LLM attempt.",
        ),
    ],
    "sessions": [
        Assertion(
            "span_tree",
            EXPECTED,
            span_tree,
            _TREE,
            reads_error=_tree_states_error,
            section="5.8",
            lifted="0.120.0",
            composes="otel_observer",
            help="Every span outside detached traces, as a tree whose siblings are unordered.",
        ),
    ],
    "suspension": [
        Assertion(
            "otel_spans",
            EXPECTED,
            span_tree.map(_by_observer, given("observers")),
            ByName(_SPAN),
            reads_error=lambda roots: _tree_states_error(roots.values()),
            until="0.120.0",
            replacement="`span_tree`",
            section="5.8",
            help="The invocation span and all beneath it, under the name of an `otel` observer.",
        ),
    ],
    "observability": [
        Assertion(
            "traces",
            EXPECTED,
            traces,
            Unordered(_TRACE),
            reads_error=lambda written: bool(written) and all(map(_trace_states_error, written)),
            section="5.8",
            lifted="0.120.0",
            composes="otel_observer",
            help="Every trace: the invocation's own, and each detached one.",
        ),
        Assertion(
            "parent_trace",
            EXPECTED,
            _own_trace,
            _TRACE,
            reads_error=_trace_states_error,
            until="0.120.0",
            replacement="`span_tree`",
            help="The one trace that is not detached.",
        ),
        Assertion(
            "detached_trace_count",
            EXPECTED,
            _own_trace.then(traces).where(is_detached).count(),
            INTEGER,
            help="How many detached traces there are.",
        ),
        Assertion(
            "invocation_count",
            EXPECTED,
            invocation_spans.each(attribute("openarmature.invocation_id")).distinct().count(),
            INTEGER,
            until="0.120.0",
            replacement="an `expected` block on each invocation",
            help="How many invocations the spans show.",
        ),
        Assertion(
            "invocation_id",
            EXPECTED,
            invocation_spans.each(attribute("openarmature.invocation_id")).common(),
            TEXT,
            help="The id that each invocation span carries.",
        ),
        Assertion("span_tree_private", EXPECTED, span_tree, _TREE, help="`span_tree`, beside `span_tree_global`."),
        Assertion(
            "span_tree_global",
            EXPECTED,
            channel("global_spans").map(forest),
            _TREE,
            help="Every span of the global tracer provider, as a tree.",
        ),
        Assertion(
            "no_openarmature_spans_on_global",
            EXPECTED,
            channel("global_spans").where(it.map(_is_the_runtimes)).equals([]),
            BOOLEAN,
            help="None of the runtime's spans reached the global tracer provider.",
        ),
        Assertion(
            "global_provider_left_alone",
            EXPECTED,
            ~setup["global_provider_claimed"],
            BOOLEAN,
            help="Constructing the observer did not try to register a global tracer provider.",
        ),
        Assertion("no_spans_emitted", EXPECTED, spans.equals([]), BOOLEAN, help="No span was exported."),
        Assertion(
            "no_llm_provider_span",
            EXPECTED,
            spans.nonempty().then(llm_spans).equals([]),
            BOOLEAN,
            help="There are spans, but none of an LLM call.",
        ),
        Assertion(
            "no_edge_spans",
            EXPECTED,
            spans.nonempty().map(_only_work_has_spans, node_events),
            BOOLEAN,
            help="Each span is of an invocation, a node, a branch or a call, and so none is of an edge.",
        ),
        Assertion(
            "llm_span_attributes",
            EXPECTED,
            _llm_attributes,
            ATTRIBUTES,
            until="0.120.0",
            replacement="`attributes` in an entry of `llm_spans`",
            help="Attributes of the one LLM span.",
        ),
        Assertion(
            "llm_span_attributes_absent",
            EXPECTED,
            _llm_attributes,
            ABSENT_KEYS,
            until="0.120.0",
            replacement="`attributes_absent` in an entry of `llm_spans`",
            help="Attributes that the one LLM span lacks.",
        ),
        Assertion(
            "payload_byte_caps_refused",
            EXPECTED,
            setup["caps_refused"],
            Written(list[int], EXACT),
            help="Those of `try_payload_byte_caps` at which constructing the observer raises.",
        ),
        Assertion(
            "determinism_check",
            EXPECTED,
            steps,
            _DETERMINISM,
            help="Invocations, by index, give the same spans but for what observability §10 lets vary.",
        ),
    ],
}


CHECKS = Checks(channels=CHANNELS, assertions=ASSERTIONS)
