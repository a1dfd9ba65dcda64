"""Assertions on a payload that a back end shows: what it parses as, how it was cut, and what was kept out of it."""

import json
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Literal

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.areas.observers.channels import Event
from conformkit.suites.openarmature.areas.observers.checks.assertions import events
from conformkit.suites.openarmature.areas.wire.channels import WireRequest
from conformkit.suites.openarmature.fixture.problems import KeyPath
from conformkit.suites.openarmature.fixture.shapes import Fields, Reader, Shape
from conformkit.suites.openarmature.judge.lists import Ordered
from conformkit.suites.openarmature.judge.match import Matcher
from conformkit.suites.openarmature.judge.query import it
from conformkit.suites.openarmature.judge.records import BOOLEAN, ByName, Param, Read, Record
from conformkit.suites.openarmature.judge.relations import AT_MOST
from conformkit.suites.openarmature.judge.sources import channel, param
from conformkit.suites.openarmature.judge.values import DOCUMENT, EXACT
from conformkit.suites.openarmature.judge.view import same

DEFAULT_CAP = 65_536

_MARKER = re.compile(r"…\[truncated, ([0-9]+) bytes total\]\Z")
_INLINE_IMAGE = re.compile(r";base64,([A-Za-z0-9+/=]{1,64})")

# The field of a typed event that holds the whole value of each payload, by its attribute or its metadata key.
SOURCES = {
    "openarmature.llm.input.messages": "input_messages",
    "openarmature.llm.output.content": "output_content",
    "openarmature.llm.output.tool_calls": "output_tool_calls",
    "openarmature.llm.request.extras": "request_extras",
    "openarmature.embedding.input.strings": "input_strings",
    "openarmature.embedding.request.extras": "request_extras",
    "openarmature.rerank.query": "query",
    "openarmature.rerank.documents": "documents",
    "openarmature.rerank.results": "output_results",
    "openarmature.tool.call.arguments": "arguments",
    "openarmature.tool.call.result": "result",
    "error_message": "error_message",
    "request_extras": "request_extras",
}


def without_marker(text: str) -> str:
    return _MARKER.sub("", text)


def _byte_length(text: str) -> int:
    return len(text.encode(errors="surrogatepass"))


def _is_valid_utf8(text: str) -> bool:
    """A sequence that was cut in two arrives as a surrogate, or as a replacement character before the marker."""
    return not re.search("[\ud800-\udfff]", text) and not without_marker(text).endswith("\ufffd")


def _at_the_end(text: str, pattern: str) -> list[str]:
    try:
        return [pattern] if re.search(rf"(?:{pattern})\Z", text) else []
    except re.error as error:
        raise ValueError(error) from None


def _begins_the_whole(text: str, key: str, events: list[Event]) -> bool:
    """Whether what was kept is the start of the payload, as some event of the step holds it."""
    kept, field = without_marker(text), SOURCES[key]
    values = [event[field] for event in events if field in event]
    wholes = [value for value in values if isinstance(value, str)] + [
        json.dumps(value, ensure_ascii=escaped, separators=(",", ":"), sort_keys=True)
        for value in values
        for escaped in (False, True)
    ]
    return bool(kept) and any(whole.startswith(kept) for whole in wholes)


def _kinds_absent(text: str, requests: list[WireRequest]) -> list[str]:
    """The kinds of forbidden text that a payload is free of. The case must have sent such text."""
    if not (prefixes := _INLINE_IMAGE.findall(json.dumps(requests))):
        raise LookupError("no request carried an inline image")
    return [] if any(prefix in text for prefix in prefixes) else ["synthetic_base64_prefix"]


def image_bytes_in(shown: Json, requests: list[WireRequest]) -> bool:
    """Whether it has the start of an inline image that was sent. A few characters could be there by chance."""
    prefixes = [prefix for prefix in _INLINE_IMAGE.findall(json.dumps(requests)) if len(prefix) >= 12]
    return any(prefix in json.dumps(shown) for prefix in prefixes)


def must_show(whole: Json, *, is_result: bool) -> bool:
    """An empty payload may be left out, but a tool's `0`, `false` or empty text is its answer (§5.5.11, §8.4.6)."""
    return bool(whole) or (is_result and whole is not None)


def is_whole_payload(shown: Json, whole: Json) -> bool:
    return same(_essence(shown), _essence(whole))


def payload_faults(text: str, whole: Json, cap: int, *, is_json: bool) -> Iterator[str]:
    """How a text falls short of being the payload, or its cut at the cap (§5.5.5). A null `whole` is not known."""
    size, marker = _byte_length(text), _MARKER.search(text)
    if size > cap:
        yield f"has {size} bytes, and the cap is {cap}"
    elif marker and text != whole:
        yield from _cut_faults(text, marker, cap, whole if isinstance(whole, str) and not is_json else None)
    elif whole is not None:
        try:
            if not is_whole_payload(json.loads(text) if is_json else text, whole):
                yield "is not what the call or the state holds"
        except ValueError:
            yield "is neither JSON nor marked as cut"


def _cut_faults(text: str, marker: re.Match[str], cap: int, whole: str | None) -> Iterator[str]:
    """No character has more than four bytes, so a cut gives up three at most."""
    if _byte_length(text) < cap - 3 or not _is_valid_utf8(text):
        yield "is not cut at the last whole character that fits"
    if int(marker[1]) <= cap:
        yield f"is cut, though its {marker[1]} bytes fit the cap of {cap}"
    if whole is not None and not (whole.startswith(text[: marker.start()]) and int(marker[1]) == _byte_length(whole)):
        yield "is not the start of the whole text, followed by that text's size"


def _essence(value: Json) -> Json:
    """Without the fields that a record may as well leave out: empty ones, and a vendor's signatures."""
    if isinstance(value, dict):
        return {key: _essence(each) for key, each in value.items() if each not in (None, "", []) and key != "signature"}
    return [_essence(each) for each in value] if isinstance(value, list) else value


class _SomeFields(Fields, frozen=True):
    def _read_inside(self, value: Json, path: KeyPath, reader: Reader) -> Json:
        if not value:
            reader.invalid(
                path, f"`{path[-1]}` asserts nothing. Give it one of {', '.join(f'`{key}`' for key in self.fields)}."
            )
        return super()._read_inside(value, path, reader)


class _Truncation(Record, frozen=True):
    """How a value was cut. An entry must say something of it (§5.11)."""

    @cached_property
    def shape(self) -> Shape:
        return _SomeFields({key: matcher.shape for key, matcher in self.fields.items()})


_TRUNCATION = _Truncation(
    {
        "max_bytes": Read(it.map(_byte_length), AT_MOST),
        "marker_pattern": Param(str, among=it.map(_at_the_end, param("marker_pattern"))),
        "utf8_valid": Read(it.map(_is_valid_utf8), BOOLEAN),
        "prefix_of_full_serialization": Read(it.map(_begins_the_whole, param("name"), events), BOOLEAN),
    }
)
TRUNCATIONS = ByName(_TRUNCATION)
"""The values of a span's attributes, or of an observation's metadata, that were cut to the cap."""

_FORBIDDEN = Record(
    {
        "forbidden_substring_kind": Param(
            Literal["synthetic_base64_prefix"], among=it.map(_kinds_absent, channel("wire_requests"))
        )
    }
)

PAYLOAD_FIELDS: dict[str, Matcher] = {
    "attribute_parses_as_messages": Read(it["attributes"], ByName(Read(it.json(), Ordered(DOCUMENT)))),
    "attribute_parses_as_object": Read(it["attributes"], ByName(Read(it.json(), EXACT))),
    "attribute_truncation": Read(it["attributes"], TRUNCATIONS),
    "attribute_does_not_contain": Read(it["attributes"], ByName(_FORBIDDEN)),
}
"""The keys of a span entry that are about its payload attributes."""
