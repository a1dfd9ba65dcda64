"""Assertions on the requests of a bare call to an LLM provider (llm-provider §8; §5.11)."""

import re
from itertools import groupby
from typing import Literal

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.assertions.wire import body, wire_bodies, wire_requests
from conformkit.suites.openarmature.inputs.llm import LLM_CALL, Config
from conformkit.suites.openarmature.judge.assertion import Assertion
from conformkit.suites.openarmature.judge.encoded import JSON_TEXT
from conformkit.suites.openarmature.judge.lists import Each, Ordered, Some
from conformkit.suites.openarmature.judge.query import it
from conformkit.suites.openarmature.judge.records import (
    BOOLEAN,
    TEXT,
    Read,
    Record,
    Recursive,
    Written,
    any_form,
    plain,
)
from conformkit.suites.openarmature.judge.relations import CONTAINS
from conformkit.suites.openarmature.judge.sources import given, given_directives, steps
from conformkit.suites.openarmature.judge.values import Data
from conformkit.suites.openarmature.judge.view import NotObserved
from conformkit.suites.openarmature.scenario import CASE, EXPECTED
from conformkit.suites.openarmature.shapes import Compared, shape_of

_SAMPLING = [name for name in Config.__struct_fields__ if name != "extras"]
_DECLARED_NAMES = {
    "stop": "stop_sequences",
    "stopSequences": "stop_sequences",
    "maxOutputTokens": "max_tokens",
    "topP": "top_p",
    "frequencyPenalty": "frequency_penalty",
    "presencePenalty": "presence_penalty",
}
_MAY_BE_ABSENT = (
    *_SAMPLING,
    *("stop", "tools", "tool_choice", "response_format", "stream", "stream_options"),
    *("system", "output_config", "systemInstruction", "toolConfig", "generationConfig"),
)


def _with_model(sent: Json, url: str) -> Json:
    """Gemini's model is in the path, and fixtures write it as if it were in the body (llm-provider §8.3.1)."""
    if not (route := re.search(r"/models/([^/]+):generateContent", url)):
        return sent
    if "model" in sent:
        raise NotObserved("the body has a `model`, which belongs in the path alone")
    return {"model": route[1], **sent}


def _sampling(sent: Json) -> Json:
    return {_DECLARED_NAMES.get(name, name): value for name, value in sent.get("generationConfig", sent).items()}


def _turns(sent: Json) -> list[Json]:
    """The conversation as role and content, with the system's text first, on whichever wire."""
    if "contents" not in sent:
        return [*([{"role": "system", "content": sent["system"]}] if "system" in sent else []), *sent["messages"]]
    system = [sent["systemInstruction"] | {"role": "system"}] if "systemInstruction" in sent else []
    return [
        {"role": "assistant" if turn["role"] == "model" else turn["role"], "content": _gemini_content(turn["parts"])}
        for turn in [*system, *sent["contents"]]
    ]


def _gemini_content(parts: Json) -> Json:
    return parts[0]["text"] if [list(part) for part in parts] == [["text"]] else parts


def _appended(sent: Json, first: Json, messages: list[Json], mapping: str) -> list[Json]:
    """What follows the caller's own messages, which every attempt must send as the first one did."""
    roles = [message["role"] for message in messages if message["role"] != "system"]
    if mapping in ("anthropic", "gemini"):
        roles = [each for role, run in groupby(roles) for each in ([role] if role == "tool" else run)]
    turns, opening = _turns(sent), _turns(first)
    own = len(roles) + sum(turn["role"] == "system" for turn in opening)
    if turns[:own] != opening[:own]:
        raise NotObserved("a retry changed the caller's own messages")
    return turns[own:]


def _references_schema(sent: Json, schema: Json) -> bool:
    """The wording is the implementation's, but it cannot convey a schema without the names of its properties."""
    text = "".join(str(turn["content"]) for turn in _turns(sent) if turn["role"] == "system")
    return all(name in text for name in schema.get("properties") or [schema["type"]])


def _calls_by_bytes(records: list[Json]) -> list[list[int]]:
    """The indices of calls that sent the same bytes, in groups of two or more."""
    groups: dict[tuple[str, ...], list[int]] = {}
    for index, record in enumerate(records):
        groups.setdefault(tuple(request["content"] for request in record["wire_requests"]), []).append(index)
    return [calls for contents, calls in groups.items() if contents and len(calls) > 1]


def _absent(key: str) -> Read:
    return Read(it.all(it.lacks(key)), BOOLEAN)


sampling = it.map(_sampling).named("sampling")
_messages = given("messages").otherwise(given_directives("calls_llm").only()["messages"])
appended = it.map(_appended, wire_bodies[0], _messages, given("mapping").otherwise("openai")).named("appended")

_ANY_TEXT = Written(
    Literal["*"], Read(it.map(lambda text: "*" if isinstance(text, str) and text else text, name="any"))
)
_DEEPER = Recursive(lambda: _WIRE)
_WIRE: Data = Data(
    exact=True,
    keys={
        **dict.fromkeys(("name", "description", "content", "text", "system"), any_form(_ANY_TEXT, _DEEPER)),
        "arguments": any_form(JSON_TEXT, _DEEPER),
    },
)
"""A whole body. `*` stands for a text that the spec leaves to the implementation."""

_BODY = Written(dict[str, Json], _WIRE)
_CHECKS = Record(
    {
        **{f"{key}_absent": _absent(key) for key in _MAY_BE_ABSENT},
        "system_message_content_references_schema": Read(
            it.all(it.map(_references_schema, given("response_schema"))), BOOLEAN
        ),
    }
)
_APPENDED = Record(
    {"role": TEXT, "content": TEXT, "content_contains": Read(it["content"], Each(Written(str, CONTAINS)))},
    required=("role",),
)
_ATTEMPT = Record(
    {"sampling": Read(sampling, Record(plain(*_SAMPLING))), "appended_messages": Read(appended, Ordered(_APPENDED))}
)

DIRECTIVES = {
    "llm-provider": [
        Assertion(
            "expected_wire_request",
            (CASE, LLM_CALL),
            wire_requests.each(body.map(_with_model, it["url"])),
            any_form(Read(it.only(), _BODY), Ordered(_BODY)),
            help="The whole body of the one request, or of each in order. `*` stands for any text.",
        ),
        Assertion(
            "expected_wire_request_checks",
            (CASE, LLM_CALL),
            wire_bodies,
            _CHECKS,
            help="Facts about every request's body, such as `tool_choice_absent`.",
        ),
        Assertion(
            "expected_wire_bytes_identical",
            CASE,
            steps.map(_calls_by_bytes),
            Record({"calls": Read(it, Written(Compared(shape_of(int)), Some(Each(CONTAINS))))}, required=("calls",)),
            help="The listed calls send the same bytes.",
        ),
        Assertion(
            "wire_requests",
            EXPECTED,
            wire_bodies,
            Ordered(_ATTEMPT),
            section="5.11",
            help="What each attempt of the call sends.",
        ),
    ]
}
