"""Reading a document (§2.1): RFC 8259 JSON with unique member names and exact numbers, within the limits."""

import json
import re
from collections.abc import Mapping
from decimal import Context, Decimal, InvalidOperation
from functools import cache
from itertools import accumulate
from typing import NoReturn

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from conformkit.jps import locations
from conformkit.jps.diagnostics import Diagnostic
from conformkit.jps.limits import Limits
from conformkit.jps.pointers import to_pointer
from conformkit.jps.values import Number, Value, describe
from conformkit.jps.versions import Version

TEXT = (str, bytes, bytearray)
INVALID_JSON = "JPS-CARRIER-INVALID-JSON"
DUPLICATE_MEMBER = "JPS-CARRIER-DUPLICATE-MEMBER"
LIMIT = "JPS-CARRIER-LIMIT"

_LONGEST_CHARACTER = 4
_SHORT_NUMBER = 4
_STRICT = Context(traps=[InvalidOperation])
_NESTING = {ord("["): 1, ord("{"): 1, ord("]"): -1, ord("}"): -1}
_NOT_MARKS = bytes(set(range(256)) - {*_NESTING, ord('"')})
_LONE_SURROGATE = re.compile(
    r"\\u[dD][89abAB]..(?!\\u[dD][c-fC-F]) | (?<!\\u[dD][89abAB]..)\\u[dD][c-fC-F].. | [\ud800-\udfff]", re.VERBOSE
).search


class CarrierError(Exception):
    """A document is not JSON as §2.1 defines it, or is past a limit."""

    def __init__(self, code: str, message: str, pointer: str = "", line: int | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.diagnostic = Diagnostic(code, pointer, message, line)

    def diagnostic_under(self, version: Version) -> Diagnostic:
        """The first document corpus points at a repeated member from its own object, and later ones from the root."""
        _, slash, name = self.diagnostic.pointer.rpartition("/")
        return replace(self.diagnostic, pointer=slash + name) if version.has_draft_codes else self.diagnostic


class AlreadyRead(Struct, frozen=True):
    """A document that came as a part of a larger one, which `read` has admitted."""

    value: Value


class _RepeatedMember(Exception):
    pass


def read(document: object, limits: Limits) -> Value:
    """The value of a document, which shares nothing with it. Raises `CarrierError`.

    Bytes and `str` are JSON text. Anything else is taken to be parsed already.
    """
    if type(document) is dict or not isinstance(document, TEXT):
        return document.value if type(document) is AlreadyRead else _adopt(document, limits.depth, limits)
    # Each test of length spares an ordinary document a pass that could not fail.
    if len(document) * _LONGEST_CHARACTER > limits.document_bytes:
        _check_bytes(document, limits)
    text = decode(document)
    if len(text) > limits.depth and text.count("[") + text.count("{") > limits.depth and _depth(text) > limits.depth:
        raise _too_deep(limits)
    value = parse(text)
    if len(text) > limits.string_length and _may_hold_long_string(text, limits.string_length):
        _check_strings(value, limits)
    return value


def decode(document: str | bytes | bytearray) -> str:
    """RFC 8259 §8.1 requires UTF-8, and lets a reader ignore a byte order mark."""
    try:
        text = document if isinstance(document, str) else document.decode()
    except UnicodeDecodeError as error:
        message = f"byte 0x{document[error.start]:02x} is not UTF-8; save the file as UTF-8"
        raise CarrierError(INVALID_JSON, message, line=error.object.count(b"\n", 0, error.start) + 1) from None
    return text.removeprefix("\ufeff")


def lone_surrogate(document: object, value: Value) -> Diagnostic | None:
    """The first unpaired surrogate of a document that `read` took to be `value`, if it has one."""
    if isinstance(document, TEXT):
        text = _without_escapes(decode(document))
        match = _LONE_SURROGATE(text) if "\\u" in text or not text.isascii() else None
        return _unpaired(match[0], text.count("\n", 0, match.start()) + 1) if match else None
    try:
        msgspec.json.encode(value)  # UTF-8 has no form for a surrogate.
    except UnicodeEncodeError as error:
        return _unpaired(error.object[error.start], None)
    return None


def _unpaired(surrogate: str, line: int | None) -> Diagnostic:
    escape = surrogate.encode(errors="backslashreplace").decode()
    return Diagnostic(INVALID_JSON, "", f"not JSON: {escape} is half of a surrogate pair, without the other half", line)


def parse(text: str) -> Value:
    """The value of a JSON text, whose depth has been checked."""
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise CarrierError(INVALID_JSON, _syntax_message(error), line=error.lineno) from None
    except _RepeatedMember:
        path, first, second = locations.first_repeat(text)
        owner = describe(to_pointer(path[:-1])) if path[:-1] else "the root object"
        message = f"{describe(path[-1])} is written twice in {owner}, first on line {first}"
        raise CarrierError(DUPLICATE_MEMBER, message, to_pointer(path), second) from None


def _syntax_message(error: json.JSONDecodeError) -> str:
    if not error.doc.strip():
        return "not JSON: the document is empty"
    found = describe(error.doc[error.pos]) if error.pos < len(error.doc) else "the end of the text"
    cause = error.msg.removesuffix(" at").removesuffix(" starting")
    return f"not JSON: {cause[0].lower()}{cause[1:]} at column {error.colno}, found {found}"


def _unique_members(pairs: list[tuple[str, Value]]) -> dict[str, Value]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise _RepeatedMember
    return members


def _number(token: str) -> Number:
    """A `Number` takes some 140 bytes, 70 times a zero and its comma. There are few short ones, so they are shared."""
    return _shared_number(token) if len(token) <= _SHORT_NUMBER else _new_number(token)


def _new_number(token: str) -> Number:
    try:
        return Number(Decimal(token, _STRICT))
    except InvalidOperation:
        raise CarrierError(LIMIT, f"the exponent of {describe(token)} is too large to hold exactly") from None


_shared_number = cache(_new_number)


def _not_a_number(token: str) -> NoReturn:
    raise CarrierError(INVALID_JSON, f"not JSON: {token} is not a JSON number")


_DECODER = json.JSONDecoder(
    object_pairs_hook=_unique_members, parse_int=_number, parse_float=_number, parse_constant=_not_a_number
)


def _check_bytes(document: str | bytes | bytearray, limits: Limits) -> None:
    if isinstance(document, str) and not document.isascii():
        document = document.encode(errors="surrogatepass")
    if len(document) > limits.document_bytes:
        raise CarrierError(LIMIT, f"the document is over the limit of {limits.document_bytes:,} bytes")


def _depth(text: str) -> int:
    """Measured before parsing, so that the parser never recurses past the limit."""
    marks = _without_escapes(text).encode(errors="surrogatepass").translate(None, _NOT_MARKS)
    outside_strings = b"".join(marks.replace(b'""', b"").split(b'"')[::2])
    return max(accumulate(map(_NESTING.__getitem__, outside_strings)), default=0)


def _may_hold_long_string(text: str, limit: int) -> bool:
    """Cut the text into pieces of half the limit, and a longer string covers one of them whole."""
    plain, piece = _without_escapes(text), (limit + 1) // 2
    return any(plain.find('"', start, start + piece) < 0 for start in range(0, len(plain) - piece, piece))


def _without_escapes(text: str) -> str:
    """Each quote that is left opens or closes a string."""
    return text.replace("\\\\", "_").replace('\\"', "_")


def _too_deep(limits: Limits) -> CarrierError:
    return CarrierError(LIMIT, f"the document nests deeper than the limit of {limits.depth} levels")


def _too_long(limits: Limits) -> CarrierError:
    return CarrierError(LIMIT, f"a string is over the limit of {limits.string_length:,} characters")


def _check_strings(root: Value, limits: Limits) -> None:
    pending = [root]
    while pending:
        value = pending.pop()
        if type(value) is dict:
            pending += value.keys()
            pending += value.values()
        elif type(value) is list:
            pending += value
        elif type(value) is str and len(value) > limits.string_length:
            raise _too_long(limits)


def _adopt(data: object, room: int, limits: Limits) -> Value:
    """Copy parsed data into values. `room` is how many more levels may open, which also ends a cycle."""
    if type(data) is dict and room:
        members, longest = data.copy(), limits.string_length
        for name, member in data.items():
            if type(name) is not str or len(name) > longest:
                return _adopt({_adopt_name(each, limits): value for each, value in data.items()}, room, limits)
            # Most members are short strings or booleans, and a call for each would double the time.
            if len(member) > longest if type(member) is str else type(member) is not bool:
                members[name] = _adopt(member, room - 1, limits)
        return members
    if type(data) is list and room:
        longest = limits.string_length
        return [item if type(item) is str and len(item) <= longest else _adopt(item, room - 1, limits) for item in data]
    if data is None or type(data) is bool:
        return data
    if isinstance(data, str):
        if len(data) > limits.string_length:
            raise _too_long(limits)
        return str.__str__(data)
    if isinstance(data, (int, float, Decimal)):
        return _adopt_number(data)
    if not isinstance(data, (list, tuple, Mapping)):
        raise CarrierError(INVALID_JSON, f"not JSON: a value of type {type(data).__name__}")
    if not room:
        raise _too_deep(limits)
    return _adopt(dict(data) if isinstance(data, Mapping) else list(data), room, limits)


def _adopt_name(name: object, limits: Limits) -> str:
    if not isinstance(name, str):
        raise CarrierError(INVALID_JSON, f"not JSON: a member name of type {type(name).__name__}")
    if len(name) > limits.string_length:
        raise _too_long(limits)
    return str.__str__(name)


def _adopt_number(number: int | float | Decimal) -> Number:
    """A float stands for the shortest decimal that gives it back, as `json.dumps` would write it."""
    if type(number) is int and abs(number) < 10**_SHORT_NUMBER:
        return _number(str(number))
    exact = Decimal(float.__repr__(number) if isinstance(number, float) else number)
    if not exact.is_finite():
        _not_a_number(str(exact))
    return Number(exact)
