"""Laws on the log records and the metrics of an invocation (observability §7, §11)."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from conformkit.suites.openarmature.areas.observers.channels import Event
from conformkit.suites.openarmature.areas.telemetry.checks.call_laws import budget_bounds, otel_setting
from conformkit.suites.openarmature.areas.telemetry.checks.tree_laws import context_attributes
from conformkit.suites.openarmature.areas.telemetry.checks.units import CALLS, differences, is_whole
from conformkit.suites.openarmature.judge.laws import StepLaw
from conformkit.suites.openarmature.judge.rulebook import Checks
from conformkit.suites.openarmature.judge.sources import given_nodes
from conformkit.suites.openarmature.judge.spans import EMBEDDING_SPAN, LLM_SPAN, RERANK_SPAN
from conformkit.suites.openarmature.judge.view import View

_OPERATIONS = {LLM_SPAN: "chat", EMBEDDING_SPAN: "embeddings", RERANK_SPAN: "rerank"}
_TOKEN_TYPES = {"prompt_tokens": "input", "input_tokens": "input", "completion_tokens": "output"}
_DIMENSIONS = ("openarmature.gen_ai.operation", "gen_ai.request.model", "gen_ai.system")
_DISCRIMINATORS = ("openarmature.gen_ai.token.type", "openarmature.gen_ai.token_budget.kind", "error.type")
_DURATION = "operation.duration"


def _logs_name_their_place(step: dict[str, Any], view: View) -> Iterator[str]:
    """Only what the case's nodes log is known to come from within the invocation. A dispatching node has no body."""
    nodes = (each for each in given_nodes(view) if "emits_log" in each["directives"]) if step["log_records"] else ()
    logged = [(each["directives"]["emits_log"]["message"], each["node"]) for each in nodes]
    names = {(span["trace_id"], span["span_id"]): span["name"] for span in step.get("spans", ()) if is_whole(step)}
    bodies = {run["node"] for run in step["node_runs"]}
    for record in step["log_records"]:
        if loggers := {node for message, node in logged if message == record["body"]}:
            wrong = differences(record["attributes"], context_attributes(step, view))
            yield from (f"in the record {record['body']!r}, {each}" for each in wrong)
            if names and loggers <= bodies and names.get((record["trace_id"], record["span_id"])) not in loggers:
                yield f"the record {record['body']!r} does not have the ids of its node's span"


def _due_measurements(event: Event) -> Iterator[tuple[object, ...]]:
    """Each as its instrument, its dimensions, the one that tells it from its like, and its value if that is known."""
    dimensions = _OPERATIONS[CALLS[event["type"]]], event["model"], event["provider"]
    yield _DURATION, *dimensions, event.get("error_category"), None
    for counter, tokens in (event.get("usage") or {}).items():
        if counter in _TOKEN_TYPES and tokens is not None:
            yield "token.usage", *dimensions, _TOKEN_TYPES[counter], tokens
    for kind, (used, limit) in budget_bounds(event).items():
        if limit:
            yield "token_budget.utilization", *dimensions, kind, round(used / limit, 6)
        if used > limit:
            yield "token_budget.exceeded", *dimensions, kind, 1


def _measure_each_call(step: dict[str, Any], view: View) -> Iterator[str]:
    """The earlier attempts of a call add measurements of their own, which no event need report."""
    if not otel_setting(view, "enable_metrics"):
        yield from (f"`{each['instrument']}` was recorded, though metrics are off" for each in step["metrics"])
        return
    recorded: Counter[tuple[object, ...]] = Counter()
    for each in step["metrics"]:
        instrument, dimensions = each["instrument"].removeprefix("openarmature.gen_ai.client."), each["dimensions"]
        discriminator = next(filter(None, map(dimensions.get, _DISCRIMINATORS)), None)
        value = None if instrument == _DURATION else round(each["value"], 6)
        recorded[instrument, *map(dimensions.get, _DIMENSIONS), discriminator, value] += 1
    calls = (event for event in step["events"] if CALLS.get(event["type"]) in _OPERATIONS and is_whole(step))
    for instrument, *rest in Counter(due for event in calls for due in _due_measurements(event)) - recorded:
        yield f"a measurement of `{instrument}` is missing: {[each for each in rest if each is not None]}"


def _keep_dimensions_few(step: dict[str, Any], view: View) -> Iterator[str]:
    names = ("invocation_id", "correlation_id", "call_id", "response_id", "error_message")
    unique = [event[name] for event in step["events"] for name in names if event.get(name)] if step["metrics"] else []
    for each in step["metrics"]:
        for key, value in each["dimensions"].items():
            is_per_request = key.startswith("openarmature.user.") or key.endswith("attempt_index")
            if is_per_request or (value in unique and key not in _DISCRIMINATORS):
                yield f"`{each['instrument']}` has the dimension `{key}`, which varies with each request"


LAWS = [
    StepLaw(
        "log-record-names-its-place",
        "observability §7",
        "What a node logs has the ids of that node's span, and the correlation id, session id and metadata.",
        ("log_records", "node_runs"),
        _logs_name_their_place,
    ),
    StepLaw(
        "each-call-is-measured",
        "observability §11.2",
        "With metrics on, a call's duration, tokens and use of its budget are recorded. With them off, nothing is.",
        ("metrics", "events"),
        _measure_each_call,
    ),
    StepLaw(
        "dimensions-are-few",
        "observability §11.3",
        "No dimension of a measurement is an id, an error's message, an attempt's index or the caller's metadata.",
        ("metrics", "events"),
        _keep_dimensions_few,
    ),
]

CHECKS = Checks(laws=LAWS)
