"""JSON as it crosses the wire: stable bytes out, and typed values and usage figures in."""

import json
from typing import Any, TypeVar

import msgspec

from conformkit.armature._http.errors import ProviderInvalidRequest, ProviderInvalidResponse

T = TypeVar("T")


def canonical_json(value: object, *, sort_keys: bool = True) -> str:
    """The same text for every way of building the same value, so that prefix caches hit (llm-provider §8).

    Only a lone surrogate is escaped, since UTF-8 has no form for it.
    """
    try:
        text = json.dumps(value, sort_keys=sort_keys, separators=(",", ":"), allow_nan=False, ensure_ascii=False)
        return text.encode(errors="backslashreplace").decode()
    except (TypeError, ValueError, RecursionError) as error:
        raise ProviderInvalidRequest(f"the request cannot be written as JSON: {error}") from error


def parse_json(text: str | bytes) -> Any:
    """The value of a reply that should be JSON."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ProviderInvalidResponse(f"the reply is not JSON: {error}") from error


def read_as(shape: type[T], reply: object) -> T:
    """A parsed reply as the msgspec type `shape`. The error names the place where it differs."""
    try:
        return msgspec.convert(reply, shape)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise ProviderInvalidResponse(f"the reply is malformed: {error}") from error


def reported_count(record: object, *path: str) -> int | None:
    """The usage counter at `path`. A malformed one counts as not reported, and is never repaired (llm-provider §7)."""
    value = _at(record, path)
    return value if type(value) is int and value >= 0 else None


def reported_text(record: object, *path: str) -> str | None:
    """The identifier at `path`, or None unless it is a string that is not empty."""
    value = _at(record, path)
    return value if isinstance(value, str) and value else None


def _at(record: object, path: tuple[str, ...]) -> object:
    for key in path:
        record = record.get(key) if isinstance(record, dict) else None
    return record
