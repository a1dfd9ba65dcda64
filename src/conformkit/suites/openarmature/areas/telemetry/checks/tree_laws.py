"""Laws on the spans that stand for a graph's own structure: their ids, places, statuses and attributes."""

import re
from collections.abc import Iterator
from typing import Any

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.areas.metadata.laws import (
    arguments_of,
    is_fresh_invocation,
    keys_added_by,
    lasting_metadata,
)
from conformkit.suites.openarmature.areas.observers.checks.laws import is_one_invocation, node_events_of
from conformkit.suites.openarmature.areas.telemetry.channels import Span
from conformkit.suites.openarmature.areas.telemetry.checks.units import (
    CALLS,
    Unit,
    differences,
    is_failure,
    is_whole,
    unnamed_wrappers,
    unreported_attempts,
)
from conformkit.suites.openarmature.judge.laws import StepLaw
from conformkit.suites.openarmature.judge.rulebook import Checks
from conformkit.suites.openarmature.judge.spans import CALL_SPANS, INVOCATION_SPAN, LLM_SPAN, outlasts
from conformkit.suites.openarmature.judge.view import View

_USER, _SUSPENSION, _CATEGORY = "openarmature.user.", "openarmature.suspension.", "openarmature.error.category"
_IDENTITY = (
    *("openarmature.invocation_id", "openarmature.graph.spec_version"),
    *("openarmature.implementation.name", "openarmature.implementation.version"),
)
_STATUSES = {"completed": ("OK", "UNSET"), "suspended": ("OK",), "errored": ("ERROR",)}
_FIELDS = {
    f"openarmature.{group}.{name}": name if group == "node" else f"{group}_{name}"
    for group, names in {
        "node": ("namespace", "step", "attempt_index", "fan_out_index", "branch_name"),
        "fan_out": ("item_count", "concurrency", "error_policy", "parent_node_name"),
        "parallel_branches": ("branch_count", "error_policy", "parent_node_name"),
    }.items()
    for name in names
}
"""The name that §8.4.2 gives each attribute."""


def units_of(spans: list[Span]) -> list[Unit]:
    """All beneath the invocation's span. Of a detached subgraph's two spans, the dispatching one stands for both."""
    children: dict[str | None, list[Span]] = {}
    for span in spans:
        children.setdefault(span["parent_span_id"], []).append(span)
    detached: dict[str, list[Span]] = {}
    for root, dispatcher in _detachments(spans):
        detached.setdefault(dispatcher["span_id"], []).append(root)

    def beneath(above: Span, parent: Unit | None) -> Iterator[Unit]:
        for span in children.pop(above["span_id"], ()):
            fields = {_FIELDS[key]: value for key, value in span["attributes"].items() if key in _FIELDS}
            unit = Unit(span["name"], fields, span["status"], span["status_description"], span, parent)
            if parent and above["name"] == INVOCATION_SPAN and "fan_out_item_count" not in parent.fields:
                unit = parent
            else:
                yield unit
            for holder in (span, *detached.get(span["span_id"], ())):
                yield from beneath(holder, unit)

    return [unit for root in _own_roots(spans) for unit in beneath(root, None)]


def context_attributes(step: dict[str, Any], view: View) -> dict[str, Json]:
    """What each span and log record of the step must carry (§5.6, §7)."""
    due = {_USER + key: value for key, value in lasting_metadata(view).items()}
    if is_fresh_invocation(view):
        due["openarmature.session_id"] = arguments_of(view).get("session_id")
    if "correlation_id" in step and is_one_invocation(step):
        due["openarmature.correlation_id"] = step["correlation_id"]
    return due


def _roots(spans: list[Span]) -> list[Span]:
    return [span for span in spans if span["name"] == INVOCATION_SPAN]


def _detachments(spans: list[Span]) -> list[tuple[Span, Span]]:
    """Each root of a detached trace, with the span that links to it."""
    linking = {link["trace_id"]: span for span in spans if span["name"] != INVOCATION_SPAN for link in span["links"]}
    pairs = ((root, linking[root["trace_id"]]) for root in _roots(spans) if root["trace_id"] in linking)
    return [(root, dispatcher) for root, dispatcher in pairs if root["trace_id"] != dispatcher["trace_id"]]


def _own_roots(spans: list[Span]) -> list[Span]:
    detached = {root["span_id"] for root, _ in _detachments(spans)}
    return [root for root in _roots(spans) if root["span_id"] not in detached]


def _is_specified(span: Span) -> bool:
    """A harness may put a span of its own around the invocation (§4.6), and an implementation may add others."""
    return span["name"] in (INVOCATION_SPAN, *CALL_SPANS) or not _FIELDS.keys().isdisjoint(span["attributes"])


def _form_a_tree(step: dict[str, Any], view: View) -> Iterator[str]:
    spans = step["spans"]
    for span in spans:
        if not re.fullmatch("(?!0{32})[0-9a-f]{32} (?!0{16})[0-9a-f]{16}", f"{span['trace_id']} {span['span_id']}"):
            yield f"`{span['name']}` has the ids {span['trace_id']!r} and {span['span_id']!r}"
    if len(exported := {(span["trace_id"], span["span_id"]) for span in spans}) < len(spans):
        yield "two spans have one id"
    for span in filter(_is_specified, spans) if is_whole(step) else ():
        if span["name"] != INVOCATION_SPAN and (span["trace_id"], span["parent_span_id"]) not in exported:
            yield f"`{span['name']}` has no parent in its trace"
    if step.get("node_runs") and is_whole(step) and is_one_invocation(step) and len(own := _own_roots(spans)) != 1:
        yield f"the invocation has {len(own)} spans of its own, which no dispatching span links to"


def _roots_identify_the_run(step: dict[str, Any], view: View) -> Iterator[str]:
    roots = _roots(step["spans"])
    for attributes in (root["attributes"] for root in roots):
        for key in (*_IDENTITY, "openarmature.graph.entry_node"):
            if not (isinstance(attributes.get(key), str) and attributes[key]):
                yield f"an invocation span has {attributes.get(key)!r} as its `{key}`"
        if is_one_invocation(step):
            due = {key: roots[0]["attributes"].get(key) for key in _IDENTITY}
            due["openarmature.invocation_id"] = step.get("invocation_id", due["openarmature.invocation_id"])
            yield from (f"in an invocation span, {each}" for each in differences(attributes, due))
    for root in _own_roots(step["spans"]) if is_fresh_invocation(view) and "entry" in view.scenario.setup else ():
        due = {"openarmature.graph.entry_node": view.scenario.setup["entry"]}
        yield from (f"in the invocation's span, {each}" for each in differences(root["attributes"], due))


def _carry_the_context(step: dict[str, Any], view: View) -> Iterator[str]:
    due = context_attributes(step, view)
    for span in filter(_is_specified, step["spans"]):
        yield from (f"in `{span['name']}`, {each}" for each in differences(span["attributes"], due))
    shown = {key.removeprefix(_USER) for span in step["spans"] for key in span["attributes"] if key.startswith(_USER)}
    if shown and is_fresh_invocation(view):
        known = {*arguments_of(view).get("caller_metadata", ()), *keys_added_by(view.scenario.setup)}
        yield from (f"a span has `{_USER}{key}`, which this invocation was not given" for key in sorted(shown - known))


def _report_each_attempt(step: dict[str, Any], view: View) -> Iterator[str]:
    if not is_whole(step):
        return
    units = units_of(step["spans"])
    yield from unreported_attempts(units, step, view)
    yield from unnamed_wrappers(units)
    nodes = {event["namespace"][-1] for event in node_events_of(step)}
    for unit in (unit for unit in units if unit.name in nodes and unit.fields.get("branch_name") != unit.name):
        if "fan_out_parent_node_name" not in unit.fields:
            due = {"openarmature.node.name": unit.name, _CATEGORY: unit.reason if unit.status == "ERROR" else None}
            yield from (f"in {unit}, {each}" for each in differences(unit.record["attributes"], due))


def _record_their_exceptions(step: dict[str, Any], view: View) -> Iterator[str]:
    """The invocation's span only inherits the status of a node that failed, so it need not repeat the exception."""
    failed = [span for span in step["spans"] if span["status"] == "ERROR" and _is_specified(span)]
    inheriting = {root["span_id"] for root in _own_roots(step["spans"]) if len(failed) > 1}
    for span in (span for span in failed if span["span_id"] not in inheriting):
        exceptions = [event["attributes"] for event in span["events"] if event["name"] == "exception"]
        if not any(each.get("exception.type") and "exception.message" in each for each in exceptions):
            yield f"`{span['name']}` failed, and has no `exception` event with a type and a message"
        elif raised := _messages_raised_in(span, step):
            shown = [str(each.get("exception.message")) for each in exceptions]
            if not any(message in text for message in raised for text in shown):
                yield f"`{span['name']}` records the message {shown[0]!r}, which is not that of its exception"


def _messages_raised_in(span: Span, step: dict[str, Any]) -> list[str]:
    """Those of the error and its causes, as far as the events tell.

    They do not for a wrapper, which may record any failure within it, or for an LLM's earlier attempts.
    """
    events = step.get("events", ()) if is_whole(step) else ()
    if span["name"] in CALL_SPANS:
        calls = (event for event in events if CALLS.get(event["type"]) == span["name"] != LLM_SPAN)
        return [event["error_message"] for event in calls if is_failure(event)]
    if any(each["parent_span_id"] == span["span_id"] and each["name"] not in CALL_SPANS for each in step["spans"]):
        return []
    errors = (event["error"] for event in events if event.get("error") and event.get("node_name") == span["name"])
    return [link["message"] for error in errors for link in error["chain"]]


def _absorbs_failures(value: Json) -> bool:
    """Whether the case has middleware that turns a node's failure into a result."""
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ()
    return value in ("failure_isolation", "error_recovery") or any(map(_absorbs_failures, inner))


def _pass_failures_up(step: dict[str, Any], view: View) -> Iterator[str]:
    if not any(span["status"] == "ERROR" for span in step["spans"]) or _absorbs_failures(view.scenario.setup):
        return
    nodes = [unit for unit in units_of(step["spans"]) if "openarmature.node.name" in unit.record["attributes"]]
    for wrapper, last in {unit.parent: unit for unit in nodes if unit.parent}.items():
        policy = wrapper.fields.get("fan_out_error_policy") or wrapper.fields.get("parallel_branches_error_policy")
        if last.status == "ERROR" and wrapper.status == "OK" and policy != "collect":
            yield f"{wrapper} is OK, though it ended with the failure of `{last.name}`"


def _root_tells_the_outcome(step: dict[str, Any], view: View) -> Iterator[str]:
    """An error with no failed node behind it, such as a store's, may come when the span has ended."""
    outcome, spans = step["outcome"], step["spans"]
    if not (is_whole(step) and is_one_invocation(step)):
        return
    if outcome == "errored" and not any(unit.status == "ERROR" and not unit.parent for unit in units_of(spans)):
        return
    for root in _own_roots(spans):
        if root["status"] not in _STATUSES[outcome]:
            yield f"the invocation {outcome}, and its span is {root['status']}"
        if (root["attributes"].get("openarmature.outcome") == "suspended") != (outcome == "suspended"):
            yield f"the invocation {outcome}, and its `openarmature.outcome` says otherwise"


def _is_attribute_value(value: Json) -> bool:
    """JavaScript has one type of number, so an array may mix integers and doubles."""
    kinds = {float if type(each) is int else type(each) for each in (value if isinstance(value, list) else [value])}
    return len(kinds) <= 1 and kinds <= {str, bool, float}


def _describe_the_suspension(step: dict[str, Any], view: View) -> Iterator[str]:
    """The nodes around the one that suspended have such an event too, but no body that ran."""
    for span in step["spans"]:
        for key in (key for key in span["attributes"] if key.startswith(_SUSPENSION)):
            if span["name"] == INVOCATION_SPAN or not _is_attribute_value(span["attributes"][key]):
                yield f"`{span['name']}` has {span['attributes'][key]!r} as `{key}`"
    for event in (event for event in node_events_of(step) if event["phase"] == "suspended" and is_whole(step)):
        node, metadata = event["node_name"], event["descriptor"].get("metadata")
        if not any(run["node"] == node for run in step["node_runs"]):
            continue
        due = {"openarmature.outcome": "suspended", f"{_SUSPENSION}signal_id": event["descriptor"]["signal_id"]}
        if isinstance(metadata, dict):
            due |= {f"{_SUSPENSION}metadata.{key}": each for key, each in metadata.items() if _is_attribute_value(each)}
        found = (list(differences(span["attributes"], due)) for span in step["spans"] if span["name"] == node)
        yield from (f"in `{node}`, {each}" for each in min(found, key=len, default=()))


def _end_within_their_parents(step: dict[str, Any], view: View) -> Iterator[str]:
    """A call may outlive its node, as a deferred tool's does."""
    by_id = {span["span_id"]: span for span in step["spans"]}
    for span in filter(_is_specified, step["spans"]):
        if span.get("end_time", 0) < span.get("start_time", 0):
            yield f"`{span['name']}` ends before it starts"
        parent = by_id.get(span["parent_span_id"])
        if parent and span["name"] not in CALL_SPANS and outlasts(span, parent):
            yield f"`{span['name']}` ends after `{parent['name']}`, which it lies in"


def _detach_with_their_own_window(step: dict[str, Any], view: View) -> Iterator[str]:
    """The nodes before and after the dispatch bound the window, since a link may need the root to be made first.

    A later node may start before a lazy observer ends the root, but does not also end before that.
    """
    spans = [span for span in step["spans"] if "start_time" in span and "end_time" in span]
    order = {span["span_id"]: index for index, span in enumerate(spans)}
    for root, dispatcher in _detachments(spans):
        beside = (each for each in spans if each["parent_span_id"] == dispatcher["parent_span_id"])
        for node in (each for each in beside if each["name"] not in CALL_SPANS):
            ended_first = order[node["span_id"]] < order[root["span_id"]] and node["end_time"] < root["end_time"]
            if root["start_time"] < node["start_time"] < dispatcher["start_time"]:
                yield f"the trace that `{dispatcher['name']}` detached begins before the earlier `{node['name']}`"
            elif node["start_time"] > dispatcher["start_time"] and ended_first:
                yield f"the trace that `{dispatcher['name']}` detached ends after the later `{node['name']}`"


LAWS = [
    StepLaw(
        "spans-form-a-tree",
        "observability §4",
        "Spans have valid, distinct ids, and each lies beneath the invocation's one span or in a trace linked from it.",
        ("spans",),
        _form_a_tree,
    ),
    StepLaw(
        "invocation-span-identifies-the-run",
        "observability §5.1",
        "Each invocation span names the invocation, its entry node, the spec's version and the implementation.",
        ("spans",),
        _roots_identify_the_run,
    ),
    StepLaw(
        "spans-carry-the-context",
        "observability §5.6",
        "Each span has its invocation's correlation id, session id and metadata, and no other invocation's.",
        ("spans",),
        _carry_the_context,
    ),
    StepLaw(
        "each-attempt-has-its-span",
        "observability §4.3",
        "An attempt at a node has one span, beneath its own instances and branches, with its attributes and status.",
        ("spans", "events"),
        _report_each_attempt,
    ),
    StepLaw(
        "failed-span-records-its-exception",
        "observability §4.2",
        "A span whose status is ERROR has an `exception` event with a type and the exception's message.",
        ("spans",),
        _record_their_exceptions,
    ),
    StepLaw(
        "failed-wrapper-is-not-ok",
        "observability §4.2",
        "The span of a subgraph, an instance or a branch that ended with a node's failure is not OK.",
        ("spans",),
        _pass_failures_up,
    ),
    StepLaw(
        "invocation-span-tells-the-outcome",
        "observability §4.2",
        "The invocation's span is ERROR if a node's failure ended it, not if it completed, and marked if it suspended.",
        ("spans", "outcome"),
        _root_tells_the_outcome,
    ),
    StepLaw(
        "suspending-span-has-the-descriptor",
        "observability §5.8",
        "A suspending node's span has the signal's id and flattened metadata, and the invocation's span has neither.",
        ("spans", "events", "node_runs"),
        _describe_the_suspension,
    ),
    StepLaw(
        "span-ends-within-its-parent",
        "observability §4.1",
        "The span of a node, a subgraph, an instance or a branch ends no later than the one that it lies in.",
        ("spans",),
        _end_within_their_parents,
    ),
    StepLaw(
        "detached-root-has-its-own-window",
        "observability §4.1",
        "The root of a detached trace does not span the nodes before or after its dispatch.",
        ("spans",),
        _detach_with_their_own_window,
    ),
]

CHECKS = Checks(laws=LAWS)
