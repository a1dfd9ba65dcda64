"""Turning an implementation's values, events and errors into plain JSON data, and such data into its messages."""

import dataclasses
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from datetime import date
from enum import Enum
from functools import lru_cache, partial
from typing import Any, TypeAlias

from conformkit.runner.driver import DriverError, Json
from conformkit.suites.openarmature.areas.graphs.channels import Error, Link
from conformkit.suites.openarmature.areas.observers.events import EVENT_TYPES
from conformkit.suites.openarmature.player.binding import Binding

_Converter: TypeAlias = Callable[[Any, Binding], Json]

_AS_THEY_ARE = frozenset({type(None), str, int, bool})
_MAX_CACHED_TYPES = 512
_PRIVATE_EVENT_FIELDS = ("scope", "time_ns")
_NODE_FIELDS = ("node_name", "producing_node", "source_node")


def to_plain(value: Any, api: Binding) -> Json:
    """A record becomes a mapping of all its fields, null ones too. What JSON cannot carry becomes its `repr`."""
    kind: type = type(value)
    return value if kind in _AS_THEY_ARE else _converter(kind)(value, api)


def describe_event(event: Any, api: Binding) -> dict[str, Json]:
    kind: type = type(event)
    names = (name for name in _field_names(kind) if name not in _PRIVATE_EVENT_FIELDS)
    listed = kind.__name__ in EVENT_TYPES
    return _record(event, api, names) | (
        {"type": kind.__name__} if listed else {"type": "OtherEvent", "name": kind.__name__}
    )


def describe_metadata(mapping: Any) -> dict[str, Any]:
    """Its entries, and whether one can be added."""
    try:
        mapping["probe"] = True
    except (TypeError, AttributeError):
        return {"value": dict(mapping), "mutable": False}
    del mapping["probe"]
    return {"value": dict(mapping), "mutable": True}


def message_of(message: Mapping[str, Any], api: Binding) -> Any:
    return getattr(api.llm, f"{message['role'].title()}Message")(**message)


def is_specified(error: Exception) -> bool:
    """Whether it is one of the spec's errors, and so an answer of the implementation rather than a crash."""
    return isinstance(getattr(error, "category", None), str) and not isinstance(error, DriverError)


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
    kind: type = type(error)
    for name in sorted({*vars(error), *_class_attributes(kind)} - {"category", "carrier"}):
        value = getattr(error, name, None)
        if not name.startswith("_") and not callable(value) and not isinstance(value, BaseException):
            yield name, value


@lru_cache(maxsize=_MAX_CACHED_TYPES)
def _class_attributes(kind: type) -> frozenset[str]:
    return frozenset(dir(kind)).difference(dir(Exception))


def _items(items: Iterable[Any], api: Binding) -> list[Json]:
    return [item if type(item) in _AS_THEY_ARE else to_plain(item, api) for item in items]


def _entries(entries: Iterable[tuple[Any, Any]], api: Binding) -> dict[str, Json]:
    return {str(key): item if type(item) in _AS_THEY_ARE else to_plain(item, api) for key, item in entries}


def _record(record: Any, api: Binding, names: Iterable[str]) -> dict[str, Json]:
    return _entries([(name, getattr(record, name)) for name in names], api)


@lru_cache(maxsize=_MAX_CACHED_TYPES)
def _field_names(kind: type) -> tuple[str, ...]:
    names = [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    return tuple(name for name in getattr(kind, "model_fields", names) if not name.startswith("_"))


_CONVERTERS: dict[type, _Converter] = {
    Enum: lambda member, api: to_plain(member.value, api),
    str: lambda text, _: str(text),
    bytes: lambda data, _: repr(data),
    float: lambda number, _: number if math.isfinite(number) else repr(number),
    date: lambda moment, _: moment.isoformat(),
    BaseException: describe_error,
    Sequence: _items,
    Set: lambda members, api: sorted(_items(members, api), key=repr),
    Mapping: lambda mapping, api: _entries(mapping.items(), api),
}


@lru_cache(maxsize=_MAX_CACHED_TYPES)
def _converter(kind: type) -> _Converter:
    for base, convert in _CONVERTERS.items():
        if issubclass(kind, base):
            return convert
    if hasattr(kind, "model_fields"):
        return _entries  # A Pydantic model iterates over its fields, extra ones too.
    if dataclasses.is_dataclass(kind):
        return partial(_record, names=_field_names(kind))
    return lambda value, _: repr(value)
