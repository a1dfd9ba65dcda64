"""Turning an implementation's values, events and errors into plain JSON data."""

import dataclasses
import math
from collections.abc import Iterator, Mapping, Sequence, Set
from datetime import date
from enum import Enum
from typing import Any

from conformkit.drivers.openarmature.binding import Binding
from conformkit.runner.driver import Json
from conformkit.suites.openarmature.channels.outcomes import Error, Link

_PRIVATE_EVENT_FIELDS = ("scope", "time_ns")
_NODE_FIELDS = ("node_name", "producing_node", "source_node")


def to_plain(value: Any, api: Binding) -> Json:
    """A record becomes a mapping of all its fields, null ones too. What JSON cannot carry becomes its `repr`."""
    if value is None or type(value) in (str, int, bool):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else repr(value)
    if isinstance(value, Sequence) and not isinstance(value, str | bytes):
        return [to_plain(item, api) for item in value]
    if isinstance(value, BaseException):
        return describe_error(value, api)
    if (fields := _fields(value)) is not None:
        return {str(name): to_plain(item, api) for name, item in fields}
    if isinstance(value, Set):
        return sorted((to_plain(item, api) for item in value), key=repr)
    if isinstance(value, Enum):
        return to_plain(value.value, api)
    return value.isoformat() if isinstance(value, date) else str(value) if isinstance(value, str) else repr(value)


def describe_event(event: Any, api: Binding) -> dict[str, Json]:
    fields = ((name, item) for name, item in _fields(event) or () if name not in _PRIVATE_EVENT_FIELDS)
    return {"type": type(event).__name__, **{name: to_plain(item, api) for name, item in fields}}


def describe_error(error: BaseException, api: Binding) -> Error:
    chain: list[BaseException] = [error]
    while (cause := chain[-1].__cause__) is not None and cause not in chain:
        chain.append(cause)
    return {"chain": [_link(each, api) for each in chain], "transient": api.errors.is_transient(error)}


def _link(error: BaseException, api: Binding) -> Link:
    category = getattr(error, "category", None)
    fields = {name: to_plain(value, api) for name, value in _exposed(error)}
    link: Link = {
        "type": type(error).__name__,
        "category": category if isinstance(category, str) else None,
        "message": str(error),
        "carrier": api.errors.classify_cause_chain(error).chain[0].carrier,
        "fields": fields,
    }
    if nodes := [fields[name] for name in _NODE_FIELDS if isinstance(fields.get(name), str)]:
        link["node"] = nodes[0]
    return link


def _exposed(error: BaseException) -> Iterator[tuple[str, Any]]:
    """The error's public data, whether the instance or its class holds it."""
    for name in dir(error):
        if not name.startswith("_") and not hasattr(Exception, name) and name not in ("category", "carrier"):
            value = getattr(error, name, None)
            if not callable(value) and not isinstance(value, BaseException):
                yield name, value


def _fields(value: Any) -> Iterator[tuple[Any, Any]] | None:
    if isinstance(value, Mapping):
        return iter(value.items())
    if hasattr(type(value), "model_fields"):
        return ((name, item) for name, item in value)
    if dataclasses.is_dataclass(value):
        names = (field.name for field in dataclasses.fields(value) if not field.name.startswith("_"))
        return ((name, getattr(value, name)) for name in names)
    return None
