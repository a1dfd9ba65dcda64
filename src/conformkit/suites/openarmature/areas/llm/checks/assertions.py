"""Assertions on what a bare call to an LLM provider sends, and what it returns or raises (§5.11)."""

import re
from itertools import groupby
from typing import Literal, TypedDict

from msgspec.structs import replace

from conformkit.runner.driver import Json
from conformkit.runner.versions import Dated
from conformkit.suites.openarmature.areas.llm.channels import CHANNELS
from conformkit.suites.openarmature.areas.llm.checks.messages import is_well_formed
from conformkit.suites.openarmature.areas.llm.directives import LLM_CALL, Config
from conformkit.suites.openarmature.areas.wire.checks import body, sound_content, wire_bodies, wire_requests
from conformkit.suites.openarmature.fixture.shapes import Compared, shape_of
from conformkit.suites.openarmature.judge import raised
from conformkit.suites.openarmature.judge.assertion import Assertion
from conformkit.suites.openarmature.judge.lists import Each, Ordered, Some
from conformkit.suites.openarmature.judge.match import Matcher
from conformkit.suites.openarmature.judge.query import Query, it
from conformkit.suites.openarmature.judge.records import (
    BOOLEAN,
    INTEGER,
    TEXT,
    ByName,
    Read,
    Record,
    Recursive,
    Written,
    any_form,
    plain,
)
from conformkit.suites.openarmature.judge.relations import CONTAINS, JSON_TEXT
from conformkit.suites.openarmature.judge.rulebook import Checks
from conformkit.suites.openarmature.judge.sources import channel, given, given_directives, step, steps
from conformkit.suites.openarmature.judge.values import EXACT, Data
from conformkit.suites.openarmature.judge.view import NotObserved, same
from conformkit.suites.openarmature.scenario import CASE, EXPECTED, INVOCATION


def _response(record: Json) -> Json:
    if "error" in record:
        raise NotObserved(f"the call raised: {record['error']['chain'][-1]['message']}")
    [only] = record["llm_responses"]
    return only


def _category(category: Json, record: Json, messages: list[Json]) -> Json:
    """Types may refuse a message as it is built, with an error of their own, if it is malformed (llm-provider §3)."""
    if not record.get("refused_at_construction"):
        return category
    if all(map(is_well_formed, messages)):
        raise NotObserved(f"sound arguments were refused before the call: {record['error']['chain'][-1]['message']}")
    return "provider_invalid_request"


def _keys_kept(raw: Json, reply: Json) -> list[str]:
    """The keys of `raw` that hold what the mock sent. A stream has no one body to compare with."""
    if "stream_body" in reply:
        return list(raw)
    return [key for key, value in reply["body"].items() if key in raw and same(raw[key], value)]


def _as_text(content: Json) -> Json:
    """A lone text block is the same content as its text (llm-provider §3.1.1)."""
    match content:
        case [{"type": "text", "text": text} as block] if not block.get("signature"):
            return text
    return content


def _as_blocks(content: Json) -> Json:
    return [{"type": "text", "text": content}] if isinstance(content, str) and content else content


def _or_empty(field: str, *forms: Matcher) -> Read:
    """Null, empty and missing all say that a message has none of it (llm-provider §3)."""
    none = Read(it.map(lambda value: None if value in ("", []) else value, name="or_null"), Written(None))
    return Read(it[field].otherwise(None), any_form(none, *forms))


call = step.named("call")
response = call.map(_response).named("response")
_own_messages = given("messages").otherwise([])
error_category = call["error"].then(raised.category).map(_category, call, _own_messages).named("error_category")
replies = given("mock_provider")["responses"].named("replies")
last_reply = replies[call["wire_requests"][-1]["reply"]].named("last_reply")
token_events = channel("events").where(type="LlmTokenEvent").named("token_events")
no_token_events = token_events.count().equals(0)


def unchanged(argument: str) -> Query:
    around = step["llm_arguments"]
    return around["after"][argument].equals(around["before"][argument])


USAGE = Record(plain("prompt_tokens", "completion_tokens", "total_tokens", "cached_tokens", "cache_creation_tokens"))
_BLOCK = Record(plain("type", "text", "signature", "data"))
_TOOL_CALL = Record({**plain("id", "name", "signature"), "arguments": EXACT})
_MESSAGE = Record(
    {
        "role": TEXT,
        "content": _or_empty("content", Read(it.map(_as_text), TEXT), Read(it.map(_as_blocks), Ordered(_BLOCK))),
        "tool_calls": _or_empty(
            "tool_calls", Read(it.map(lambda calls: calls or [], name="listed"), Ordered(_TOOL_CALL))
        ),
    },
    unset_if_empty=("tool_calls",),
)
_RAW_CHECK = Record(
    {
        "required_keys": Read(it.map(_keys_kept, last_reply), Each(Written(str, CONTAINS))),
        "equals": Read(it, ByName(EXACT)),
    },
    dates={"equals": Dated(since="0.121.0")},
)
_TOKEN_EVENT = Record(
    {"chunk_index": INTEGER, "delta_kind": Written(Literal["content", "reasoning"]), "delta": TEXT},
    required=("chunk_index", "delta_kind", "delta"),
)
_RESPONSE = Record(
    {
        "message": _MESSAGE,
        "finish_reason": Written(Literal["stop", "length", "tool_calls", "content_filter", "error"]),
        "usage": USAGE,
        "parsed": EXACT,
        "raw": EXACT,
        "raw_check": Read(it["raw"], _RAW_CHECK),
    }
)
_RAISES = Record(
    {
        "category": Read(error_category, TEXT),
        "message": Read(raised.message, TEXT),
        "retry_after_seconds": Read(raised.exposed["retry_after"], Written(float | None)),
        "carries": Read(raised.exposed, raised.CARRIES),
    },
    required=("category",),
    dates={
        "message": Dated(until="0.120.0", replacement="`error_message_mentions` under `carries`"),
        "retry_after_seconds": Dated(until="0.120.0", replacement="`retry_after` under `carries`"),
    },
)
_ERROR_FIELDS = ("response_schema", "output_content", "error_message", "finish_reason", "usage", "retry_after")
_CARRIES = Record(
    {
        **plain(*_ERROR_FIELDS),
        **{f"{name}_present": Read(it[name].differs_from(None), BOOLEAN) for name in _ERROR_FIELDS},
        **{f"{name}_mentions": Read(it[name], raised.MENTIONS) for name in ("output_content", "error_message")},
    }
)
"""The fields of llm-provider §7's errors, in each flavor of §5.13."""

_RAISES_KNOWN_FIELDS = replace(_RAISES, fields={**_RAISES.fields, "carries": Read(raised.exposed, _CARRIES)})


SAMPLING_FIELDS = [name for name in Config.__struct_fields__ if name != "extras"]
_DECLARED_NAMES = {
    "stop": "stop_sequences",
    "stopSequences": "stop_sequences",
    "maxOutputTokens": "max_tokens",
    "topP": "top_p",
    "frequencyPenalty": "frequency_penalty",
    "presencePenalty": "presence_penalty",
}
_MAY_BE_ABSENT = (
    *SAMPLING_FIELDS,
    *("stop", "tools", "tool_choice", "response_format", "stream", "stream_options"),
    *("system", "output_config", "systemInstruction", "toolConfig", "generationConfig"),
)


def _with_model(sent: Json, url: str) -> Json:
    """Gemini's model is in the path, and fixtures write it as if it were in the body (llm-provider §8.3.1)."""
    if not (route := re.search(r"/models/([^/]+):(?:generate|streamGenerate)Content", url)):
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
        groups.setdefault(tuple(map(sound_content, record["wire_requests"])), []).append(index)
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
_LITERAL: Data = Data(exact=True, keys={"arguments": any_form(JSON_TEXT, Recursive(lambda: _LITERAL))})
_LITERAL_BODY = Written(dict[str, Json], _LITERAL)
_COPIED = (
    *("input_schema", "schema", "parameters", "parametersJsonSchema", "responseSchema", "responseJsonSchema"),
    *("input", "args"),
)
_NAMED_MEMBERS = Data(keys={**dict.fromkeys(_COPIED, EXACT), "arguments": any_form(JSON_TEXT, EXACT)}, document=True)
"""Part of a body. What is copied from the case's own inputs is still compared whole (§5.16)."""

_CHECKS = Record(
    {
        **{f"{key}_absent": _absent(key) for key in _MAY_BE_ABSENT},
        "system_message_content_references_schema": Read(
            it.all(it.map(_references_schema, given("response_schema"))), BOOLEAN
        ),
    }
)


class _Turn(TypedDict):
    role: str
    content: str


# A turn that is written in full is exact, to show that nothing was added to it (§5.11).
_APPENDED = any_form(
    Record(
        {"role": TEXT, "content": TEXT, "content_contains": Read(it["content"], Each(Written(str, CONTAINS)))},
        required=("role", "content_contains"),
    ),
    Written(_Turn, EXACT),
    Record({"role": TEXT}, required=("role",)),
)
_ATTEMPT = Record(
    {
        "sampling": Read(sampling, Record(plain(*SAMPLING_FIELDS))),
        "appended_messages": Read(appended, Ordered(_APPENDED)),
    }
)


ASSERTIONS = {
    "llm-provider": [
        Assertion("response", EXPECTED, response, _RESPONSE, help="The Response that the call returns."),
        Assertion(
            "responses",
            EXPECTED,
            call["llm_responses"],
            Ordered(_RESPONSE),
            help="The Responses of `concurrent_calls`, in the order in which the calls return.",
        ),
        Assertion(
            "raises",
            EXPECTED,
            call["error"],
            _RAISES,
            reads_error=True,
            section="5.12",
            until="0.119.0",
            help="What the call raises.",
        ),
        Assertion(
            "raises",
            EXPECTED,
            call["error"],
            _RAISES_KNOWN_FIELDS,
            reads_error=True,
            section="5.12",
            since="0.119.0",
            help="What the call raises.",
        ),
        Assertion(
            "success",
            EXPECTED,
            call["outcome"].equals("completed"),
            BOOLEAN,
            reads_error=True,
            help="The call returns.",
        ),
        Assertion(
            "provider_call_count",
            EXPECTED,
            channel("wire_requests").count(),
            INTEGER,
            until="0.120.0",
            replacement="`expected_wire_request_count`",
            help="How many requests reach the provider.",
        ),
        Assertion(
            "caller_messages_unmodified",
            EXPECTED,
            unchanged("messages"),
            BOOLEAN,
            help="The call leaves the caller's messages as they were.",
        ),
        Assertion("no_token_events_emitted", EXPECTED, no_token_events, BOOLEAN, help="No `LlmTokenEvent` is sent."),
        Assertion(
            "expected_wire_request",
            (CASE, LLM_CALL),
            wire_requests.each(body.map(_with_model, it["url"])),
            any_form(Read(it.only(), _BODY), Ordered(_BODY)),
            until="0.120.0",
            help="The whole body of the one request, or of each in order. `*` stands for any text.",
        ),
        Assertion(
            "expected_wire_request",
            (CASE, LLM_CALL),
            wire_requests.each(body.map(_with_model, it["url"])),
            any_form(Read(it.only(), _LITERAL_BODY), Ordered(_LITERAL_BODY)),
            since="0.120.0",
            section="5.16",
            help="The whole body of the one request, or of each in order. `<any-string>` stands for any text.",
        ),
        Assertion(
            "expected_wire_request_includes",
            (CASE, INVOCATION, LLM_CALL),
            wire_requests.each(body.map(_with_model, it["url"])).only(),
            Written(dict[str, Json], _NAMED_MEMBERS),
            since="0.120.0",
            section="5.16",
            help="Members that the body of the one request has, among others.",
        ),
        Assertion(
            "token_events",
            EXPECTED,
            token_events,
            Ordered(_TOKEN_EVENT),
            since="0.121.0",
            help="Every `LlmTokenEvent` of the call, in order.",
        ),
        Assertion(
            "expected_wire_request_checks",
            (CASE, LLM_CALL),
            wire_bodies,
            _CHECKS,
            until="0.120.0",
            replacement="`expected_wire_request_absent_keys`",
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
    ],
}


CHECKS = Checks(channels=CHANNELS, assertions=ASSERTIONS)
