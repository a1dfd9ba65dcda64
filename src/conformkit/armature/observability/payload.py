"""Payloads as a back end may show them: canonical JSON without inline images, cut to a cap (observability §5.5.5)."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic_core import to_jsonable_python

DEFAULT_MAX_BYTES = 65_536
MIN_MAX_BYTES = 256


def present(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Drop what is unset: a back end's field is either absent or has a value."""
    return {key: value for key, value in fields.items() if value is not None}


def jsonable(value: object) -> object:
    """Turn any value into JSON data. A tool may return anything, so what JSON cannot hold becomes its `repr`."""
    try:
        data = to_jsonable_python(value, bytes_mode="base64", fallback=repr)
    except ValueError:  # a cycle
        return repr(value)
    return json.loads(json.dumps(data), object_hook=_without_image, parse_constant=str)  # JSON has no NaN or Infinity


def _without_image(record: dict[str, object]) -> dict[str, object]:
    """A call's own messages arrive without their inline images, but a state or a tool's result may hold more."""
    match record:
        case {"type": "inline", "base64_data": str(data)}:
            return {"type": "inline_redacted", "byte_count": len(data)}
    return record


def canonical_json(value: object) -> str:
    """Serialize with sorted keys and no insignificant whitespace (§5.5.1)."""
    return json.dumps(jsonable(value), ensure_ascii=False, separators=(",", ":"), sort_keys=True)


@dataclass(frozen=True, slots=True)
class PayloadCap:
    """The limit on each payload, in bytes of UTF-8."""

    max_bytes: int = DEFAULT_MAX_BYTES

    def __post_init__(self) -> None:
        if self.max_bytes < MIN_MAX_BYTES:
            raise ValueError(f"the cap on a payload's bytes must be at least {MIN_MAX_BYTES}, not {self.max_bytes}")

    def fits(self, value: object) -> bool:
        """Whether a string, or any other value's JSON, would be shown whole."""
        text = value if isinstance(value, str) else canonical_json(value)
        return len(text.encode(errors="replace")) <= self.max_bytes

    def text(self, value: str) -> str:
        """Cut an oversize string at a code point, and mark it with its full size."""
        encoded = value.encode(errors="replace")  # exporters refuse a lone surrogate
        if len(encoded) <= self.max_bytes:
            return encoded.decode()
        marker = f"…[truncated, {len(encoded)} bytes total]"
        return encoded[: self.max_bytes - len(marker.encode())].decode(errors="ignore") + marker

    def json(self, value: object) -> str:
        """Serialize, then cut. The result parses only if it is whole."""
        return self.text(canonical_json(value))

    def structured(self, value: object) -> object:
        """Return JSON data when it fits, and otherwise its cut serialization (§8.7)."""
        whole = canonical_json(value)
        shown = self.text(whole)
        return json.loads(whole) if shown == whole else shown
