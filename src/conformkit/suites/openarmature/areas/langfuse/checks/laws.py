"""Laws on Langfuse traces and their observations (observability §8)."""

import json
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from conformkit.runner.driver import Json
from conformkit.runner.versions import reaches
from conformkit.suites.openarmature.areas.langfuse.channels import LangfuseObservation, LangfuseTrace
from conformkit.suites.openarmature.areas.langfuse.checks.calls import payloads_of
from conformkit.suites.openarmature.areas.langfuse.checks.traces import observations_of, trace_id_of
from conformkit.suites.openarmature.areas.metadata.laws import arguments_of, is_fresh_invocation, lasting_metadata
from conformkit.suites.openarmature.areas.observers.channels import Event
from conformkit.suites.openarmature.areas.telemetry.checks.call_laws import (
    PROMPT_FIELDS,
    is_over_budget,
    request_parameters,
)
from conformkit.suites.openarmature.areas.telemetry.checks.payloads import (
    DEFAULT_CAP,
    image_bytes_in,
    is_whole_payload,
    must_show,
    payload_faults,
)
from conformkit.suites.openarmature.areas.telemetry.checks.units import (
    CALLS,
    Unit,
    differences,
    is_failure,
    is_whole,
    unnamed_wrappers,
    unreported_attempts,
    unreported_calls,
)
from conformkit.suites.openarmature.judge.laws import StepLaw
from conformkit.suites.openarmature.judge.rulebook import Checks
from conformkit.suites.openarmature.judge.spans import EMBEDDING_SPAN, LLM_SPAN, RERANK_SPAN, TOOL_SPAN
from conformkit.suites.openarmature.judge.view import View

_CALL_TYPES = {"generation": LLM_SPAN, "embedding": EMBEDDING_SPAN, "retriever": RERANK_SPAN, "tool": TOOL_SPAN}
_DETACHED_FROM, _DETACHED_TO = "detached_from_invocation_id", "detached_child_trace_ids"


def _setting(view: View, name: str, default: Json) -> Json:
    """A setting of the Langfuse observer. The case's bare flag on payloads is for both observers."""
    setup = view.scenario.setup
    places = [setup.get("langfuse_observer_config", {}), setup.get("langfuse_observer", {})]
    places += [setup] if name == "disable_provider_payload" else []
    return next((place[name] for place in places if place.get(name) is not None), default)


def _may_withhold(view: View) -> bool:
    """From v0.110.0, an observer that builds its client shows nothing private unless it can tell where that goes."""
    return "langfuse_client" in view.scenario.setup and reaches(view.scenario.spec_version, "0.110.0")


def _is_observed(step: dict[str, Any], view: View) -> bool:
    """An observer that could not be built sees nothing, and a resume's trace may hold the earlier step's work."""
    was_refused = "langfuse_client" in view.scenario.setup and not step["langfuse_traces"]
    return is_whole(step) and is_fresh_invocation(view) and not was_refused


def _own_traces(step: dict[str, Any]) -> list[LangfuseTrace]:
    return [trace for trace in step["langfuse_traces"] if trace["metadata"].get(_DETACHED_FROM) is None]


def _units_of(step: dict[str, Any]) -> list[Unit]:
    """A detached subgraph has an observation in each trace, and the first stands for both."""
    unvisited = {trace["id"]: trace for trace in step["langfuse_traces"]}

    def placed(observations: list[LangfuseObservation], parent: Unit | None) -> Iterator[Unit]:
        for each in observations:
            name = _CALL_TYPES.get(each["type"], each["name"])
            status = "ERROR" if each.get("level") == "ERROR" else "DEFAULT"
            unit = Unit(name or "", each["metadata"], status, each.get("statusMessage"), each, parent)
            yield unit
            yield from placed(each["children"], unit)
            for id_ in (id_ for id_ in each["metadata"].get(_DETACHED_TO, ()) if id_ in unvisited):
                tops = unvisited.pop(id_)["observations"]
                is_fan_out = each["metadata"].get("fan_out_item_count") is not None
                yield from placed(tops if is_fan_out else [inner for top in tops for inner in top["children"]], unit)

    return [unit for trace in _own_traces(step) for unit in placed(trace["observations"], None)]


def _identify_the_run(step: dict[str, Any], view: View) -> Iterator[str]:
    for trace in step["langfuse_traces"]:
        if not re.fullmatch("[0-9a-f]{32}", trace["id"]) or not trace["name"]:
            yield f"a trace has the id {trace['id']!r} and the name {trace['name']!r}"
        for key in ("correlation_id", "entry_node", "spec_version", "implementation_name", "implementation_version"):
            if not (isinstance(value := trace["metadata"].get(key), str) and value):
                yield f"a trace has {value!r} as its `{key}`"
    if not _is_observed(step, view):
        return
    if len(own := _own_traces(step)) != 1:
        yield f"the invocation has {len(own)} traces that are not marked as detached"
    arguments, invocation_id = arguments_of(view), step["invocation_id"]
    for trace in step["langfuse_traces"]:
        due = {_DETACHED_FROM: None if trace in own else invocation_id}
        if trace in own:
            due |= {"id": trace_id_of(invocation_id), "name": arguments.get("caller_invocation_label", trace["name"])}
            due |= {"entry_node": arguments["entry"]} if "entry" in arguments else {}
            due |= {"invocation_id": invocation_id} if due["id"] != invocation_id.replace("-", "").lower() else {}
        shown = {**trace["metadata"], "id": trace["id"], "name": trace["name"]}
        yield from (f"in a trace, {each}" for each in differences(shown, due))


def _carry_the_context(step: dict[str, Any], view: View) -> Iterator[str]:
    due = {**lasting_metadata(view), "correlation_id": step["correlation_id"]}
    for trace in step["langfuse_traces"] if _is_observed(step, view) else ():
        grouping = {"sessionId": arguments_of(view).get("session_id")}
        if isinstance(user := trace["metadata"].get("userId"), str | None):
            grouping["userId"] = user
        yield from (
            f"in a trace, {each}" for each in (*differences(trace["metadata"], due), *differences(trace, grouping))
        )
        for observation in observations_of(trace):
            yield from (f"in `{observation['name']}`, {each}" for each in differences(observation["metadata"], due))


def _report_each_attempt(step: dict[str, Any], view: View) -> Iterator[str]:
    if _is_observed(step, view):
        yield from unreported_attempts(units := _units_of(step), step, view)
        yield from unnamed_wrappers(units)


def _due_of_generation(event: Event) -> dict[str, Json]:
    usage, prompt = event.get("usage") or {}, event.get("active_prompt")
    counters = {"input": "prompt_tokens", "output": "completion_tokens", "total": "total_tokens"}
    return {
        "model": event["model"],
        **{f"modelParameters.{name}": value for name, value in request_parameters(event).items()},
        **{f"usage.{name}": usage.get(counter) for name, counter in counters.items()},
        **{f"metadata.{name}": event.get(name) for name in ("finish_reason", "response_model", "response_id")},
        **{f"metadata.prompt.{name}": prompt and prompt[name] for name in PROMPT_FIELDS},
        "metadata.prompt_group_name": (event.get("active_prompt_group") or {}).get("group_name"),
        "metadata.system": event["provider"],
        "metadata.branch_name": event.get("branch_name"),
        "metadata.token_budget_exceeded": is_over_budget(event),
    }


def _due_of_other_call(event: Event) -> dict[str, Json]:
    usage = event.get("usage") or {}
    names = ("tool_name", "tool_call_id", "response_id", "input_count", "dimensions", "top_k", "result_count")
    own = {name: event[name] for name in (*names, "document_count") if name in event and not is_failure(event)}
    return {
        "model": event.get("response_model") or event.get("model"),
        "usage.input": usage.get("input_tokens"),
        "usage.searchUnits": usage.get("search_units"),
        **{f"metadata.openarmature_{name}": value for name, value in own.items()},
    }


def _at(record: Json, path: str) -> Json:
    key, _, rest = path.partition(".")
    value = record.get(key) if isinstance(record, dict) else None
    return _at(value, rest) if rest else value


def _call_differences(view: View, event: Event, call: Unit) -> Iterator[str]:
    due = _due_of_generation(event) if call.name == LLM_SPAN else _due_of_other_call(event)
    if event.get("error_category"):
        due["statusMessage"] = event["error_category"]
    if call.fields.get("attempt_index") is not None:  # A call need not repeat its node's, but may not contradict it.
        due["metadata.attempt_index"] = event["attempt_index"]
    yield from differences({path: _at(call.record, path) for path in due}, due)
    if call.name == LLM_SPAN and (call.record.get("prompt_entity_link") is not None) != _is_held_by_langfuse(
        event, view
    ):
        yield "it must link to a Langfuse prompt exactly if its own prompt has a reference to one"


def _is_held_by_langfuse(event: Event, view: View) -> bool:
    prompts = view.scenario.setup.get("prompt_backend", {}).get("prompts", {}).values()
    return any(
        each.get("langfuse_prompt_reference") or "langfuse_prompt" in (each.get("observability_entities") or ())
        for each in prompts
        if each["name"] == (event.get("active_prompt") or {}).get("name")
    )


def _turned_off(view: View) -> str:
    return LLM_SPAN if _setting(view, "disable_llm_spans", False) else ""


def _report_each_call(step: dict[str, Any], view: View) -> Iterator[str]:
    if _is_observed(step, view):
        units = _units_of(step)
        yield from unreported_calls(units, step, view, partial(_call_differences, view), _turned_off(view))
        calls = 0 if _turned_off(view) else sum(CALLS.get(event["type"]) == LLM_SPAN for event in step["events"])
        if (generations := sum(unit.name == LLM_SPAN for unit in units)) > calls:
            yield f"there are {generations} generation(s), where {calls} are due"


def _payload_differences(view: View, event: Event, call: Unit) -> Iterator[str]:
    """The prose holds only a generation to the cap. Another call's payload may be whole at any size."""
    cap = _setting(view, "payload_byte_cap", DEFAULT_CAP)
    for path, whole in payloads_of(event).items():
        shown = _at(call.record, path)
        if not must_show(whole, is_result=call.name == TOOL_SPAN and path == "output"):
            continue
        if shown is None:
            yield f"it lacks its `{path}`"
        elif call.name == LLM_SPAN or not is_whole_payload(shown, whole):
            yield from (f"its `{path}` {fault}" for fault in _structured_faults(shown, whole, cap))


def _structured_faults(shown: Json, whole: Json, cap: int) -> Iterator[str]:
    """Langfuse is given data where it fits the cap, and otherwise the cut text."""
    if not isinstance(shown, str):
        return payload_faults(json.dumps(shown, ensure_ascii=False, separators=(",", ":")), whole, cap, is_json=True)
    return payload_faults(shown, whole, cap, is_json=False)


def _follow_the_flag_on_payloads(step: dict[str, Any], view: View) -> Iterator[str]:
    if _setting(view, "disable_provider_payload", True):
        private = ["input", "output", "metadata.request_extras"]
        private += ["metadata.error_message"] if reaches(view.scenario.spec_version, "0.112.0") else []
        for call in (each for trace in step["langfuse_traces"] for each in observations_of(trace)):
            for path in (path for path in private if call["type"] in _CALL_TYPES and _at(call, path) is not None):
                yield f"a {call['type']} has its `{path}`, though payloads are off"
    elif _is_observed(step, view) and not _may_withhold(view):
        yield from unreported_calls(_units_of(step), step, view, partial(_payload_differences, view), _turned_off(view))


def _follow_the_levers_on_state(step: dict[str, Any], view: View) -> Iterator[str]:
    """A hook's result is the case's to assert, so only its size is judged here."""
    if not _is_observed(step, view) or step["outcome"] == "suspended" or _may_withhold(view):
        return
    cap, status = (
        _setting(view, "payload_byte_cap", DEFAULT_CAP),
        "completed" if step["outcome"] == "completed" else "failed",
    )
    for trace in _own_traces(step):
        stubs = {
            "input": {name: trace["metadata"].get(name) for name in ("entry_node", "correlation_id")},
            "output": {"final_node": _at(trace, "output.final_node"), "status": status},
        }
        for field, stub in stubs.items():
            shown = _at(trace, field)
            if _setting(view, f"trace_{field}_from_state", "returns_null") != "returns_null":
                yield from (f"the trace's {field} {fault}" for fault in _structured_faults(shown, None, cap))
            elif not _setting(view, "disable_state_payload", True):
                whole = step.get("state") if field == "output" else None
                yield from (f"the trace's {field} {fault}" for fault in _structured_faults(shown, whole, cap))
            else:
                yield from (f"in the trace, {each}" for each in differences(trace, {field: stub}))


def _hold_no_image(step: dict[str, Any], view: View) -> Iterator[str]:
    if image_bytes_in(step["langfuse_traces"], step["wire_requests"]):
        yield "a trace holds the bytes of an inline image"


LAWS = [
    StepLaw(
        "trace-identifies-the-run",
        "observability §8.4.1",
        "A trace has a name, the id that its invocation's gives it, and the rows on the graph and the implementation.",
        ("langfuse_traces", "invocation_id"),
        _identify_the_run,
    ),
    StepLaw(
        "observations-carry-the-context",
        "observability §8.5",
        "Each trace and observation has the correlation id and the metadata, and each trace its session and user.",
        ("langfuse_traces", "correlation_id"),
        _carry_the_context,
    ),
    StepLaw(
        "each-attempt-has-its-observation",
        "observability §8.4.2",
        "An attempt at a node has one observation, beneath its own instances and branches, with its fields and level.",
        ("langfuse_traces", "events"),
        _report_each_attempt,
    ),
    StepLaw(
        "each-call-has-its-observation",
        "observability §8.4.3",
        "A call has one observation of its own type, beneath the attempt that made it, which says what its event says.",
        ("langfuse_traces", "events"),
        _report_each_call,
    ),
    StepLaw(
        "observation-payloads-follow-the-flag",
        "observability §8.7",
        "A call's observation has its input and output exactly if payloads are on, and a generation's fit the cap.",
        ("langfuse_traces", "events"),
        _follow_the_flag_on_payloads,
    ),
    StepLaw(
        "trace-shows-state-only-if-asked",
        "observability §8.4.1",
        "A trace's input and output are the stubs, unless a hook or the flag asks for more. Then they fit the cap.",
        ("langfuse_traces", "outcome"),
        _follow_the_levers_on_state,
    ),
    StepLaw(
        "traces-hold-no-image",
        "observability §8.7",
        "The bytes of an inline image are nowhere in a Langfuse trace, whatever the settings.",
        ("langfuse_traces", "wire_requests"),
        _hold_no_image,
    ),
]

CHECKS = Checks(laws=LAWS)
