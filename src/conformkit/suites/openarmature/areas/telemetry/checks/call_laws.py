"""Laws on the spans of LLM, embedding, rerank and tool calls, and on their payloads (observability §5.5)."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.areas.observers.channels import Event
from conformkit.suites.openarmature.areas.telemetry.checks.payloads import (
    DEFAULT_CAP,
    SOURCES,
    image_bytes_in,
    must_show,
    payload_faults,
    without_marker,
)
from conformkit.suites.openarmature.areas.telemetry.checks.tree_laws import units_of
from conformkit.suites.openarmature.areas.telemetry.checks.units import (
    CALLS,
    Unit,
    differences,
    is_whole,
    unreported_calls,
)
from conformkit.suites.openarmature.judge.laws import StepLaw
from conformkit.suites.openarmature.judge.rulebook import Checks
from conformkit.suites.openarmature.judge.spans import EMBEDDING_SPAN, LLM_SPAN, RERANK_SPAN, TOOL_SPAN
from conformkit.suites.openarmature.judge.view import View

PROMPT_FIELDS = ("name", "version", "label", "template_hash", "rendered_hash")
_ATTEMPT = "openarmature.llm.attempt_index"
_COUNTERS = ("prompt_tokens", "completion_tokens", "total_tokens")
_DOUBLES = ("temperature", "top_p", "frequency_penalty", "presence_penalty")
_PARAMETERS = (*_DOUBLES, "max_tokens", "seed", "stop_sequences")
_PAYLOADS = [key for key in SOURCES if key.startswith("openarmature.")]
_PLAIN_TEXTS = ("openarmature.llm.output.content", "openarmature.rerank.query")
_CANONICAL = ("openarmature.llm.input.messages", "openarmature.llm.request.extras")
_STRING = re.compile(r'"(?:[^"\\]+|\\.)*+"')


def otel_setting(view: View, name: str, default: Json = False) -> Json:
    """A setting of the OpenTelemetry observer, wherever the case writes it."""
    setup = view.scenario.setup
    places = (setup.get("otel_observer", {}), *setup.get("observers", ()), setup)
    return next((place[name] for place in places if place.get(name) is not None), default)


def request_parameters(event: Event) -> dict[str, Json]:
    """Each parameter of §5.5.2, in the type that it has there. It is null if the call did not set it."""
    given = {name: event["request_params"].get(name) for name in _PARAMETERS}
    return {name: float(value) if name in _DOUBLES and value is not None else value for name, value in given.items()}


def budget_bounds(event: Event) -> dict[str, tuple[int, int]]:
    """The tokens used and allowed, for each bound of the call's budget whose counter was reported (§5.5.15)."""
    budget, usage = event.get("token_budget") or {}, event.get("usage") or {}
    used = {"input": usage.get("prompt_tokens"), "total": usage.get("total_tokens")}
    if used["total"] is None and None not in (used["input"], usage.get("completion_tokens")):
        used["total"] = usage["prompt_tokens"] + usage["completion_tokens"]
    bounds = ((kind, tokens, budget.get(f"{kind}_max_tokens")) for kind, tokens in used.items())
    return {kind: (tokens, limit) for kind, tokens, limit in bounds if tokens is not None and limit is not None}


def is_over_budget(event: Event) -> bool | None:
    """It is null if no bound can be evaluated."""
    return any(used > limit for used, limit in bounds.values()) if (bounds := budget_bounds(event)) else None


def _under(prefix: str, fields: dict[str, Json]) -> dict[str, Json]:
    return {f"{prefix}.{name}": value for name, value in fields.items()}


def _picked(record: Json, *names: str) -> dict[str, Json]:
    return {name: (record or {}).get(name) for name in names}


def _llm(event: Event) -> dict[str, Json]:
    calls = event.get("output_tool_calls") or []
    requested = {"count": len(calls), "names": [each["name"] for each in calls], "ids": [each["id"] for each in calls]}
    due = {
        **_under("openarmature.llm", _picked(event, "model", "finish_reason")),
        **_under("openarmature.llm.usage", _picked(event.get("usage"), *_COUNTERS)),
        **_under("openarmature.llm.output.tool_calls", {name: value or None for name, value in requested.items()}),
        **_under("openarmature.prompt", _picked(event.get("active_prompt"), *PROMPT_FIELDS)),
        **_under("openarmature.prompt", _picked(event.get("active_prompt_group"), "group_name")),
        "openarmature.llm.token_budget.exceeded": is_over_budget(event),
    }
    if budget_bounds(event):
        limits = _picked(event["token_budget"], "input_max_tokens", "total_max_tokens")
        due |= _under("openarmature.prompt.token_budget", limits)
    return due


def _embedding(event: Event) -> dict[str, Json]:
    request = {"input_count": len(event["input_strings"]), **_picked(event["request_params"], "input_type")}
    return _under("openarmature.embedding", {**request, **_picked(event, "dimensions")})


def _rerank(event: Event) -> dict[str, Json]:
    counts = _picked(event, "document_count", "top_k", "result_count") | _picked(event.get("usage"), "search_units")
    return _under("openarmature.rerank", {"query_length": len(event["query"].encode(errors="replace")), **counts})


def _tool(event: Event) -> dict[str, Json]:
    identity = {"name": event["tool_name"], "call.id": event.get("tool_call_id")}
    return {**_under("openarmature.tool", identity), "error.type": event.get("error_type")}


_OWN_ATTRIBUTES = {LLM_SPAN: _llm, EMBEDDING_SPAN: _embedding, RERANK_SPAN: _rerank, TOOL_SPAN: _tool}


def _semconv(event: Event, span: Unit) -> dict[str, Json]:
    """What `disable_genai_semconv` withholds. A retry may change the parameters that the call was given."""
    usage = event.get("usage") or {}
    due = {
        "gen_ai.system": event["provider"],
        "gen_ai.request.model": event["model"],
        "gen_ai.response.id": event.get("response_id"),
        "gen_ai.usage.input_tokens": usage.get("prompt_tokens", usage.get("input_tokens")),
    }
    if span.name == LLM_SPAN or event.get("response_model"):  # A retrieval's response may repeat the bound model.
        due["gen_ai.response.model"] = event.get("response_model")
    if span.name == LLM_SPAN:
        due |= {
            "gen_ai.usage.output_tokens": usage.get("completion_tokens"),
            "gen_ai.response.finish_reasons": event.get("finish_reason") and [event["finish_reason"]],
            "openarmature.llm.cache_read.input_tokens": usage.get("cached_tokens"),
            "openarmature.llm.cache_creation.input_tokens": usage.get("cache_creation_tokens"),
            **({} if _is_retry(span) else _under("gen_ai.request", request_parameters(event))),
        }
    return due


def _is_retry(span: Unit) -> bool:
    return bool(span.record["attributes"].get(_ATTEMPT))


def _attribute_differences(view: View, event: Event, span: Unit) -> Iterator[str]:
    due = _OWN_ATTRIBUTES[span.name](event)
    if span.name != TOOL_SPAN:
        semconv = _semconv(event, span)
        due |= dict.fromkeys(semconv) if otel_setting(view, "disable_genai_semconv") else semconv
    return differences(span.record["attributes"], due)


def _payload_differences(view: View, event: Event, span: Unit) -> Iterator[str]:
    """A retry may send other messages and extras than the call was given."""
    attributes = span.record["attributes"]
    cap = otel_setting(view, "payload_byte_cap", otel_setting(view, "otel_payload_byte_cap", DEFAULT_CAP))
    for key in (key for key in _PAYLOADS if key.startswith(span.name.rpartition(".")[0])):
        whole, shown = event.get(SOURCES[key]), attributes.get(key)
        if _is_retry(span) and key in _CANONICAL:
            continue
        if shown is None and must_show(whole, is_result=SOURCES[key] == "result"):
            yield f"it lacks `{key}`"
        elif shown is not None and not whole and span.name == LLM_SPAN:
            yield f"it has `{key}`, though the call has nothing to put there"
        elif shown is not None:
            faults = payload_faults(shown, whole, cap, is_json=key not in _PLAIN_TEXTS)
            yield from (f"`{key}` {fault}" for fault in faults)


def _turned_off(view: View) -> str:
    return LLM_SPAN if otel_setting(view, "disable_llm_spans") else ""


def _report_each_call(step: dict[str, Any], view: View) -> Iterator[str]:
    if is_whole(step):
        compare = partial(_attribute_differences, view)
        yield from unreported_calls(units_of(step["spans"]), step, view, compare, _turned_off(view))


def _number_the_attempts(step: dict[str, Any], view: View) -> Iterator[str]:
    """A failure may cancel a call, which then has no event, and a span or none."""
    indices = [span["attributes"].get(_ATTEMPT) for span in step["spans"] if span["name"] == LLM_SPAN]
    if indices and _turned_off(view):
        yield "there is an LLM span, though they are turned off"
    if not is_whole(step):
        return
    spans = Counter(indices)
    if any(type(index) is not int or (index and spans[index] > spans[index - 1]) for index in spans):
        yield f"the LLM spans have the attempt indices {indices}"
    calls = sum(CALLS.get(event["type"]) == LLM_SPAN for event in step["events"])
    if spans[0] > calls and step["outcome"] == "completed" and not any(each.get("error") for each in step["events"]):
        yield f"{calls} LLM call(s) have {spans[0]} spans of a first attempt"


def _withhold_payloads(step: dict[str, Any], view: View) -> Iterator[str]:
    if otel_setting(view, "disable_provider_payload", True):
        for span in step["spans"]:
            yield from (f"`{span['name']}` has `{key}`" for key in _PAYLOADS if key in span["attributes"])


def _show_payloads(step: dict[str, Any], view: View) -> Iterator[str]:
    if is_whole(step) and not otel_setting(view, "disable_provider_payload", True):
        compare = partial(_payload_differences, view)
        yield from unreported_calls(units_of(step["spans"]), step, view, compare, _turned_off(view))


def _is_sorted(value: Json) -> bool:
    if isinstance(value, dict):
        return list(value) == sorted(value) and all(map(_is_sorted, value.values()))
    return not isinstance(value, list) or all(map(_is_sorted, value))


def _serialize_canonically(step: dict[str, Any], view: View) -> Iterator[str]:
    """What was cut cannot be parsed, and may end inside a string."""
    shown = (
        (key, span["attributes"][key]) for span in step["spans"] for key in _CANONICAL if key in span["attributes"]
    )
    for key, text in shown:
        kept = without_marker(text)
        if re.search(r"\s", _STRING.sub("", kept).partition('"')[0]):
            yield f"`{key}` has whitespace outside its strings"
        try:
            if kept == text and not _is_sorted(json.loads(text)):
                yield f"`{key}` has an object whose keys are not sorted"
        except ValueError:
            yield f"`{key}` is neither JSON nor marked as cut"


def _hold_no_image(step: dict[str, Any], view: View) -> Iterator[str]:
    for span in step["spans"]:
        if image_bytes_in(span, step["wire_requests"]):
            yield f"`{span['name']}` holds the bytes of an inline image"


LAWS = [
    StepLaw(
        "each-call-has-its-span",
        "observability §5.5",
        "A call has a span beneath the attempt that made it, whose status and attributes say what its event says.",
        ("spans", "events"),
        _report_each_call,
    ),
    StepLaw(
        "llm-spans-count-the-attempts",
        "observability §5.5",
        "An LLM call has one span for each attempt, numbered from 0, and none if they are turned off.",
        ("spans", "events", "outcome"),
        _number_the_attempts,
    ),
    StepLaw(
        "spans-withhold-payloads",
        "observability §5.5.4",
        "No span has a payload attribute unless the case turns payloads on.",
        ("spans",),
        _withhold_payloads,
    ),
    StepLaw(
        "span-payload-is-whole-or-cut",
        "observability §5.5.5",
        "With payloads on, each is what the call's event holds, or as much of it as fits the cap with the marker.",
        ("spans", "events"),
        _show_payloads,
    ),
    StepLaw(
        "span-payload-is-canonical",
        "observability §5.5.1",
        "The JSON of an LLM span's messages and extras has sorted keys, and no whitespace between its tokens.",
        ("spans",),
        _serialize_canonically,
    ),
    StepLaw(
        "spans-hold-no-image",
        "observability §5.5.5",
        "The bytes of an inline image are nowhere in a span, whatever the settings.",
        ("spans", "wire_requests"),
        _hold_no_image,
    ),
]

CHECKS = Checks(laws=LAWS)
