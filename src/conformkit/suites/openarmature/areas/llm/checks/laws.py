"""Laws on what a call to an LLM provider returns, raises and leaves alone (llm-provider §5 to §7)."""

import json
from collections.abc import Iterator
from typing import Any

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.areas.llm.checks.assertions import error_category, last_reply
from conformkit.suites.openarmature.areas.llm.checks.claims import is_count, text_of
from conformkit.suites.openarmature.areas.wire.directives import TOOL_CHOICE_ECHO
from conformkit.suites.openarmature.judge import raised
from conformkit.suites.openarmature.judge.expectation import descend
from conformkit.suites.openarmature.judge.laws import StepLaw
from conformkit.suites.openarmature.judge.rulebook import Checks
from conformkit.suites.openarmature.judge.sources import given
from conformkit.suites.openarmature.judge.view import Missing, View, same

_FINISH_REASONS = ("stop", "length", "tool_calls", "content_filter", "error")
_COUNTERS = ("prompt_tokens", "completion_tokens", "total_tokens", "cached_tokens", "cache_creation_tokens")


def _argument(name: str, view: View) -> Json:
    """What a bare call was given, or None."""
    return given(name).otherwise(None)(view)


def _bare_responses(step: dict[str, Any], view: View) -> list[Json]:
    return step["llm_responses"] if view.scenario.capability == "llm-provider" and _argument("messages", view) else []


def _has_its_fields(step: dict[str, Any], view: View) -> Iterator[str]:
    for response in step["llm_responses"]:
        if (role := response["message"]["role"]) != "assistant":
            yield f"a response's message has the role `{role}`"
        if response["finish_reason"] not in _FINISH_REASONS:
            yield f"a response has the finish reason `{response['finish_reason']}`"
        if not response.get("raw"):
            yield "a response has no `raw`"
        for name in _COUNTERS:
            if (count := response["usage"].get(name)) is not None and not is_count(count):
                yield f"a response's `{name}` is {count!r}"


def _raw_is_the_reply(step: dict[str, Any], view: View) -> Iterator[str]:
    reply = last_reply["body"].read(view)
    if isinstance(reply, Missing) or _argument("concurrent_calls", view) or TOOL_CHOICE_ECHO in json.dumps(reply):
        return
    for response in _bare_responses(step, view):
        if not same(response["raw"], reply):
            yield f"`raw` is {json.dumps(response['raw'])}"


def _parsed_mirrors_content(step: dict[str, Any], view: View) -> Iterator[str]:
    for response in step["llm_responses"]:
        if response.get("parsed") is not None and response["finish_reason"] == "tool_calls":
            yield "a response that finished for tool calls has `parsed`"
    for response in _bare_responses(step, view):
        parsed, text = response.get("parsed"), text_of(response["message"].get("content") or "", "text")
        if _argument("response_schema", view) is None:
            if parsed is not None:
                yield "a call without a schema has `parsed`"
        elif text and response["finish_reason"] == "stop" and not _decodes_to(text, parsed):
            yield f"`parsed` is {json.dumps(parsed)}, and the content is {text!r}"


def _decodes_to(text: str, value: Json) -> bool:
    try:
        return same(json.loads(text), value)
    except ValueError:
        return False


def _has_the_callers_words(step: dict[str, Any], view: View) -> Iterator[str]:
    """A mapping may join system messages, and a fallback may add to one, so a longer text may hold the caller's."""
    written = [message.get("content") for message in _argument("messages", view) or ()]
    for request in step["wire_requests"]:
        sent = [value for _, value in descend(request["body"], ()) if isinstance(value, str)]
        for text in (text for text in written if text and isinstance(text, str)):
            if not any(text in each for each in sent):
                yield f"a request lacks {text!r}"


def _leaves_arguments(step: dict[str, Any], view: View) -> Iterator[str]:
    before, after = step["llm_arguments"]["before"], step["llm_arguments"]["after"]
    for name in before:
        # As text, so that putting the caller's keys in order counts as a change.
        if json.dumps(before[name]) != json.dumps(after[name]):
            yield f"the caller's `{name}` became {json.dumps(after[name])}"


def _explains_invalid_output(step: dict[str, Any], view: View) -> Iterator[str]:
    schema = _argument("response_schema", view)
    if schema is None or error_category.read(view) != "structured_output_invalid":
        return
    fields = raised.exposed(view, step["error"])
    for name in ("output_content", "error_message", "finish_reason", "usage"):
        if fields.get(name) is None:
            yield f"the error has no `{name}`"
    if not same(fields.get("response_schema"), schema):
        yield f"the error's `response_schema` is {json.dumps(fields.get('response_schema'))}"


def _backs_off_between_attempts(step: dict[str, Any], view: View) -> Iterator[str]:
    """With a schema there may be reasks and fallbacks, and the prose does not say whether those wait."""
    if (_argument("retry", view) or {}).get("backoff") and _argument("response_schema", view) is None:
        due = list(range(len(step["wire_requests"]) - 1))
        if step["llm_backoffs"] != due:
            yield f"the backoff was asked for the attempts {step['llm_backoffs']}, where {due} are due"


def _reasks_before_an_attempt(step: dict[str, Any], view: View) -> Iterator[str]:
    if len(step["llm_reasks"]) >= max(len(step["wire_requests"]), 1):
        yield f"{len(step['llm_reasks'])} correction(s) were built for {len(step['wire_requests'])} attempt(s)"


CHECKS = Checks(
    laws=[
        StepLaw(
            "response-has-its-fields",
            "llm-provider §6",
            "A response is the assistant's, with a known finish reason, `raw`, and counters that are counts or null.",
            ("llm_responses",),
            _has_its_fields,
        ),
        StepLaw(
            "raw-response-is-the-reply",
            "llm-provider §6",
            "Unless it was streamed, a response's `raw` is the whole of the server's reply, unchanged.",
            ("llm_responses", "wire_requests"),
            _raw_is_the_reply,
        ),
        StepLaw(
            "parsed-mirrors-the-content",
            "llm-provider §6",
            "`parsed` is the decoded content of a call with a schema. Other calls, and tool calls, have none.",
            ("llm_responses",),
            _parsed_mirrors_content,
        ),
        StepLaw(
            "request-has-the-callers-words",
            "llm-provider §8",
            "Each request holds every message that the caller gave as a text, on a retry or a fallback too.",
            ("wire_requests",),
            _has_the_callers_words,
        ),
        StepLaw(
            "call-leaves-its-arguments",
            "llm-provider §5",
            "`complete()` changes none of the objects that the caller gave it.",
            ("llm_arguments",),
            _leaves_arguments,
        ),
        StepLaw(
            "invalid-output-is-explained",
            "llm-provider §7",
            "`structured_output_invalid` has the schema, the output, a description, the finish reason and usage.",
            ("error",),
            _explains_invalid_output,
        ),
        StepLaw(
            "call-backs-off-between-attempts",
            "llm-provider §7.1",
            "A call asks for its backoff after each attempt but the last, with that attempt's index.",
            ("llm_backoffs", "wire_requests"),
            _backs_off_between_attempts,
        ),
        StepLaw(
            "reask-precedes-an-attempt",
            "llm-provider §7.1",
            "The caller's correction is built only when another attempt follows.",
            ("llm_reasks", "wire_requests"),
            _reasks_before_an_attempt,
        ),
    ]
)
