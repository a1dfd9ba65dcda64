"""Assertions on what a bare call to an LLM provider returns or raises."""

from typing import Literal

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.judge import raised
from conformkit.suites.openarmature.judge.assertion import Assertion
from conformkit.suites.openarmature.judge.lists import Each, Ordered
from conformkit.suites.openarmature.judge.match import Matcher
from conformkit.suites.openarmature.judge.query import Query, it
from conformkit.suites.openarmature.judge.records import BOOLEAN, INTEGER, TEXT, Read, Record, Written, any_form, plain
from conformkit.suites.openarmature.judge.relations import CONTAINS
from conformkit.suites.openarmature.judge.sources import channel, given, step
from conformkit.suites.openarmature.judge.values import EXACT
from conformkit.suites.openarmature.judge.view import NotObserved, same
from conformkit.suites.openarmature.scenario import EXPECTED


def _response(record: Json) -> Json:
    if "error" in record:
        raise NotObserved(f"the call raised: {record['error']['chain'][-1]['message']}")
    [only] = record["llm_responses"]
    return only


def _category(category: Json, record: Json) -> Json:
    """Types may refuse a malformed message as it is built, with an error of their own (llm-provider §3)."""
    return "provider_invalid_request" if record.get("refused_at_construction") else category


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
error_category = call["error"].then(raised.category).map(_category, call).named("error_category")
replies = given("mock_provider")["responses"].named("replies")
last_reply = replies[call["wire_requests"][-1]["reply"]].named("last_reply")
no_token_events = channel("events").where(type="LlmTokenEvent").count().equals(0)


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
    }
)
_RAW_CHECK = Record({"required_keys": Read(it.map(_keys_kept, last_reply), Each(Written(str, CONTAINS)))})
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
)

DIRECTIVES = {
    "llm-provider": [
        Assertion("response", EXPECTED, response, _RESPONSE, help="The Response that the call returns."),
        Assertion(
            "raises", EXPECTED, call["error"], _RAISES, reads_error=True, section="5.12", help="What the call raises."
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
    ]
}
