"""Text from a fixture or a driver stays text: it can steer no terminal and break no document."""

import json
import re
from os.path import commonprefix

from msgspec import UNSET

# Control characters, line and paragraph separators, direction overrides, surrogates, and what XML 1.0 forbids.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_LEAD = 80


def printable(text: str) -> str:
    """One line, with each unsafe character written as its escape."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def printable_lines(text: str) -> list[str]:
    return [printable(line.removesuffix("\r").expandtabs(4)) for line in text.split("\n")]


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit]}... ({len(text) - limit:,} more characters)"


def around_difference(first: str, second: str, limit: int) -> tuple[str, str]:
    """Both texts cut to `limit`. If that would hide their first difference, both begin a little before it."""
    alike = len(commonprefix([first, second]))  # noqa: RUF071 - characters are meant
    if first == second or alike < limit * 3 // 4 or max(len(first), len(second)) <= limit:
        return clip(first, limit), clip(second, limit)
    start = alike - min(_LEAD, limit // 4)
    skipped = f"({start:,} characters) ..."
    return skipped + clip(first[start:], limit), skipped + clip(second[start:], limit)


def show_value(value: object, *, indent: int | None = None) -> str:
    """A value as JSON, so that "1", 1 and true look different, and so do null and nothing."""
    if value is UNSET:
        return "(absent)"
    return "\n".join(printable_lines(json.dumps(value, ensure_ascii=False, indent=indent, default=repr)))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
