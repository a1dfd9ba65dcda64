"""Laws on the typed events that say how an LLM, embedding, rerank or tool call ended (graph-engine §6)."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from conformkit.suites.openarmature.areas.observers.channels import Event
from conformkit.suites.openarmature.areas.observers.checks.laws import attempt_of
from conformkit.suites.openarmature.judge.laws import StepLaw
from conformkit.suites.openarmature.judge.rulebook import Checks
from conformkit.suites.openarmature.judge.sources import given_nodes
from conformkit.suites.openarmature.judge.view import View

_SECTION = "graph-engine §6"
_IDENTITY = ("invocation_id", "node_name", "namespace", "attempt_index", "call_id")
_REQUEST = ("provider", "model", "request_params", "request_extras")
_FAILURE = ("error_category", "error_message")
_NEVER_NULL = {
    "LlmCompletionEvent": (*_REQUEST, "input_messages"),
    "LlmFailedEvent": (*_REQUEST, "input_messages", *_FAILURE),
    "EmbeddingEvent": (*_REQUEST, "input_strings", "input_count", "output_vectors"),
    "EmbeddingFailedEvent": (*_REQUEST, "input_strings", *_FAILURE),
    "RerankEvent": (*_REQUEST, "query", "documents", "document_count", "result_count", "output_results"),
    "RerankFailedEvent": (*_REQUEST, "query", "documents", "document_count", *_FAILURE),
    "ToolCallEvent": ("tool_name",),
    "ToolCallFailedEvent": ("tool_name", "error_message"),
}
"""The events that end a call, each with the fields beside its identity that are always set."""


def _outcomes(step: dict[str, Any]) -> list[Event]:
    return [event for event in step["events"] if event["type"] in _NEVER_NULL]


def _fills_fields(step: dict[str, Any], view: View) -> Iterator[str]:
    for event in _outcomes(step):
        if unset := [name for name in (*_IDENTITY, *_NEVER_NULL[event["type"]]) if event.get(name) is None]:
            yield f"a {event['type']} lacks {unset}"


def _ends_each_call_once(step: dict[str, Any], view: View) -> Iterator[str]:
    """An id is unique in the implementation's whole run, so the earlier steps count too."""
    earlier = [each for each in view.observation.steps[: view.scope] if "events" in each]
    uses = Counter(event["call_id"] for each in (*earlier, step) for event in _outcomes(each))
    yield from (f"{count} events end the call {call_id!r}" for call_id, count in uses.items() if count > 1)


def _lies_within_its_attempt(step: dict[str, Any], view: View) -> Iterator[str]:
    """Middleware makes its calls outside the attempt."""
    wrapped = {each["node"] for each in given_nodes(view) if "calls_llm_from_wrapper" in each["directives"]}
    running: Counter[tuple[object, ...]] = Counter()
    for event in step["events"]:
        if event["type"] == "NodeEvent":
            running[attempt_of(event)] += {"started": 1, "completed": -1, "suspended": -1}.get(event["phase"], 0)
        elif event["type"] in _NEVER_NULL and event["node_name"] not in wrapped and running[attempt_of(event)] < 1:
            yield f"a {event['type']} names an attempt at `{event['node_name']}` that was not running"


def _redacts_images(step: dict[str, Any], view: View) -> Iterator[str]:
    """The messages of a call that was refused may be malformed."""
    for event in _outcomes(step):
        contents = (message.get("content") for message in event.get("input_messages") or ())
        blocks = (block for content in contents if isinstance(content, list) for block in content)
        if any((block.get("source") or {}).get("base64_data") for block in blocks):
            yield f"the `input_messages` of a {event['type']} hold an image's bytes"


LAWS = [
    StepLaw(
        "call-event-has-its-fields",
        _SECTION,
        "The event that ends a call has its identity, what was asked, and its result or its error's message.",
        ("events",),
        _fills_fields,
    ),
    StepLaw(
        "one-event-ends-a-call",
        _SECTION,
        "No two events that end a call have the same `call_id`.",
        ("events",),
        _ends_each_call_once,
    ),
    StepLaw(
        "call-event-lies-within-its-attempt",
        _SECTION,
        "The event that ends a node's call names that attempt, and comes between its two node events.",
        ("events",),
        _lies_within_its_attempt,
    ),
    StepLaw(
        "call-event-holds-no-image",
        _SECTION,
        "The `input_messages` of an LLM event hold no inline image's bytes.",
        ("events",),
        _redacts_images,
    ),
]

CHECKS = Checks(laws=LAWS)
