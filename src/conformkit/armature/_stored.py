"""Values as stores keep them: JSON data from which they come back equal.

A state is the JSON that Pydantic gives for it, which a migration can read without the state's class. Where that would
not come back equal, as a tuple in a field typed `Any` would not, the field is *spelled out* instead: each value that
JSON lacks becomes `{"$conformkit": kind, "value": ...}`. What survives neither way is refused, with its path.
"""

import dataclasses
import math
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from enum import Enum
from functools import lru_cache
from types import NoneType, UnionType
from typing import Any, Literal, TypeAlias, TypeVar, Union, get_args, get_origin
from weakref import WeakValueDictionary

from pydantic import BaseModel, RootModel, TypeAdapter, ValidationError
from pydantic_core import from_json, to_json

M = TypeVar("M", bound=BaseModel)
Path: TypeAlias = tuple[object, ...]

UNVERSIONED = "unversioned"

_TAG = "$conformkit"
_COLLECTIONS: dict[str, type] = {"tuple": tuple, "set": set, "frozenset": frozenset}
adapter_for: Callable[[type], TypeAdapter[Any]] = lru_cache(maxsize=256)(TypeAdapter)
_known_classes: WeakValueDictionary[str, type] = WeakValueDictionary()


class Unstorable(ValueError):
    """A value would not come back equal from a store."""

    def __init__(self, path: Path, problem: str) -> None:
        super().__init__(
            f"`{'.'.join(map(str, path))}` cannot be stored: {problem}; "
            "give it a type that Pydantic reads back, or leave it out with Field(exclude=True)"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return ValueError, self.args


def schema_version(cls: type[BaseModel]) -> str:
    """The version that a class declares, or else a sentinel (pipeline-utilities §10.2)."""
    return str(getattr(cls, "schema_version", "") or UNVERSIONED)


def encode(data: object) -> bytes:
    """JSON for plain data, and for dataclasses of it."""
    return to_json(data, by_alias=False, round_trip=True, bytes_mode="base64")


def encode_state(state: object, path: Path = ()) -> bytes:
    """JSON from which `restore_state` gives an equal state. Raises `Unstorable` if there is none."""
    if not isinstance(state, BaseModel):  # It is the data that a store gave back.
        return encode(state)
    cls = type(state)
    with suppress(Exception):  # The second way either succeeds or names the field.
        plain = _dump(state)
        if _TAG.encode() not in plain and (_is_plain(cls) or _difference(state, _validate(cls, plain)) is None):
            return plain
    return encode(_field_by_field(state, path))


def dump_state(state: object, path: Path = ()) -> Any:
    """`encode_state`, as JSON data under the names of the fields."""
    text = encode_state(state, path)
    try:
        return _read_within_a_record(text)
    except ValueError:
        return _field_by_field(state, path) if isinstance(state, BaseModel) else spell_out(state, path)


def stored_class(cls: type[M], stored: object) -> type[M]:
    """`cls`, unless the state has more fields, and they are just those of one subclass. A run may start from one."""
    if not isinstance(stored, Mapping) or stored.keys() <= cls.model_fields.keys():
        return cls
    subclasses: Iterator[Any] = _descendants(cls, set())
    fitting = [each for each in subclasses if set(_stored_names(each)) == stored.keys()]
    return fitting[0] if len(fitting) == 1 else cls


def restore_state(cls: type[M], stored: object) -> M:
    """Validate as JSON, so that dates, tuples and the like come back as they went in, under strict models too."""
    if isinstance(stored, cls):
        return stored
    if not (isinstance(stored, Mapping) and any(map(_is_tagged, stored.values()))):
        return _validate(cls, encode(stored))
    values = {name: read_back(value) if _is_tagged(value) else value for name, value in stored.items()}
    given = values["root"] if issubclass(cls, RootModel) else values
    return cls.model_validate(given, strict=False, by_alias=False, by_name=True)


def describe(error: Exception) -> str:
    """One line on what is wrong, with the path of each invalid field."""
    if not isinstance(error, ValidationError):
        return str(error) or repr(error)
    problems = [(".".join(map(str, each["loc"])), each["msg"]) for each in error.errors()]
    return "; ".join(f"{path}: {message}" if path else message for path, message in problems[:5])


def is_same(one: object, other: object) -> bool:
    """Equality as a store owes it: NaN equals NaN, and what a model declares not to be stored does not count."""
    return _difference(one, other) is None


def _dump(state: BaseModel, include: set[str] | None = None) -> bytes:
    return state.__pydantic_serializer__.to_json(
        state, include=include, by_alias=False, round_trip=True, warnings=False
    )


def _read_within_a_record(text: bytes) -> Any:
    """The JSON reader stops at 200 levels, and a record puts a few around the value."""
    return from_json(b"[[[[[[" + text + b"]]]]]]")[0][0][0][0][0][0]


def _validate(cls: type[M], text: bytes) -> M:
    return cls.model_validate_json(text, by_alias=False, by_name=True)


@lru_cache(maxsize=256)
def _is_plain(cls: type[BaseModel]) -> bool:
    """Whether every instance is known to survive, so that a save need not read it back."""
    decorators = cls.__pydantic_decorators__
    return (
        cls.model_config.get("extra") != "allow"
        and not any(getattr(decorators, each.name) for each in dataclasses.fields(decorators))
        and all(
            _is_plain_type(field.annotation) and not field.exclude and all(map(callable, field.metadata))
            for field in cls.model_fields.values()  # The only callable metadata are reducers.
        )
    )


def _is_plain_type(annotation: Any) -> bool:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is dict:
        return arguments[0] is str and _is_plain_type(arguments[1])
    if origin is Literal:
        return all(type(each) is str for each in arguments)
    if origin in (list, Union, UnionType):
        return bool(arguments) and all(map(_is_plain_type, arguments))
    return annotation in (str, int, bool, NoneType)


def _field_by_field(state: BaseModel, path: Path) -> dict[str, Any]:
    """The state's JSON data, with as few fields spelled out as will make it come back equal."""
    values = _stored_fields(state)
    data = {}
    for name in values:
        with suppress(Exception):
            if _TAG.encode() not in (plain := _dump(state, {name})) and not isinstance(state, RootModel):
                data[name] = _read_within_a_record(plain)[name]
    failing = [name for name in values if name not in data]
    while True:
        data |= {name: _tagged("field", spell_out(values[name], (*path, name))) for name in failing}
        try:
            where, problem = _difference(state, restore_state(type(state), data)), "it would come back changed"
        except ValidationError as error:
            where, problem = error.errors()[0]["loc"], f"it would not be valid again ({error.errors()[0]['msg']})"
        if where is None:
            return {name: data[name] for name in values}
        suspects = [name for name in values if where[:1] == (name,)] or values
        if not (failing := [name for name in suspects if not _is_tagged(data[name])]):
            raise Unstorable((*path, *where) or (type(state).__name__,), problem)


def _stored_fields(model: BaseModel) -> dict[str, Any]:
    values = vars(model)
    return {name: values[name] for name in _stored_names(type(model)) if name in values} | (model.model_extra or {})


def _stored_names(cls: type[BaseModel]) -> list[str]:
    return [name for name, field in cls.model_fields.items() if not field.exclude]


def _difference(one: Any, other: Any) -> Path | None:
    """The path to the first place where two values differ, or None."""
    try:
        if one is other or one == other:
            return None
    except (TypeError, ValueError):  # As arrays do. They got here by serializers of the user's own.
        return None if type(one) is type(other) else ()
    if type(one) is not type(other):
        return ()
    ours, theirs = _members(one), _members(other)
    if ours is None or theirs is None:
        is_nan = one != one and other != other
        has_no_equality = vars(object)["__eq__"] is getattr(type(one), "__eq__")  # noqa: B009
        return None if is_nan or has_no_equality else ()
    if ours.keys() != theirs.keys():
        return ()
    for key in ours:
        if (within := _difference(ours[key], theirs[key])) is not None:
            return (key, *within)
    return None


def _members(value: Any) -> Mapping[Any, Any] | None:
    if isinstance(value, BaseModel):
        return _stored_fields(value)
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value)]
        return {name: getattr(value, name) for name in names if hasattr(value, name)}
    if isinstance(value, list | tuple):
        return dict(enumerate(value))
    return value if isinstance(value, Mapping) else None


def spell_out(value: Any, path: Path) -> Any:
    """JSON data from which `read_back` gives an equal value, with no declared type to help. Plain data is unchanged."""
    try:
        _read_within_a_record(encode(data := _spell_out(value, path)))
    except Unstorable:
        raise
    except (RuntimeError, ValueError) as error:
        raise Unstorable(path, "it is nested too deeply, or has too long a number, to be read as JSON") from error
    return data


def _spell_out(value: Any, path: Path) -> Any:
    kind = type(value)
    if kind in (NoneType, bool, int):
        return value
    if kind is float:
        return value if math.isfinite(value) else _tagged("float", repr(value))
    if kind is str:
        return value if _is_unicode(value) else _tagged("str", value.encode("unicode_escape").decode())
    if kind is bytes:
        return _tagged("bytes", b64encode(value).decode())
    if kind is list:
        return [_spell_out(item, (*path, index)) for index, item in enumerate(value)]
    if kind in _COLLECTIONS.values():
        return _tagged(kind.__name__, _spell_out(list(value), path))
    if isinstance(value, Mapping):
        if all(type(key) is str and key != _TAG and _is_unicode(key) for key in value):
            return {key: _spell_out(item, (*path, key)) for key, item in value.items()}
        return _tagged("dict", [[_spell_out(key, path), _spell_out(item, (*path, key))] for key, item in value.items()])
    return _spell_out_instance(value, path) | {"class": _name_of(kind)}


def _spell_out_instance(value: Any, path: Path) -> dict[str, Any]:
    if isinstance(value, BaseModel):
        return _tagged("model", dump_state(value, path))
    if isinstance(value, Enum):
        return _tagged("enum", _spell_out(value.value, path))
    if dataclasses.is_dataclass(value):
        return _tagged("dataclass", _spell_out(_members(value), path))
    if isinstance(value, tuple) and hasattr(value, "_make"):
        return _tagged("namedtuple", _spell_out(list(value), path))
    with suppress(Exception):  # A date, a decimal, a UUID, or whatever else Pydantic knows.
        adapter = adapter_for(type(value))
        if is_same(value, adapter.validate_json(text := adapter.dump_json(value, warnings=False))):
            return _tagged("typed", from_json(text))
    raise Unstorable(path, f"a {type(value).__name__} would not come back equal from JSON")


def read_back(data: Any, *, lenient: bool = False) -> Any:
    """The value that `spell_out` was given. It imports nothing, and so needs its classes to be defined already.

    Without one it raises `ValueError` or, if `lenient`, gives the instance's plain data.
    """
    if isinstance(data, list):
        return [read_back(item, lenient=lenient) for item in data]
    if not isinstance(data, dict):
        return data
    if _TAG not in data:
        return {key: read_back(item, lenient=lenient) for key, item in data.items()}
    kind, value = data[_TAG], data.get("value")
    if kind in _BUILT_IN:
        return _BUILT_IN[kind](read_back(value, lenient=lenient))
    if (cls := _class_named(data.get("class", ""))) is None or kind not in _INSTANCES:
        if lenient:
            return read_back(value, lenient=True)
        raise ValueError(f"it holds a {data.get('class', kind)}, which this process has not defined; import that first")
    return _INSTANCES[kind](cls, value if kind in ("model", "typed") else read_back(value, lenient=lenient))


def _dataclass(cls: Any, values: dict[str, Any]) -> Any:
    """Past `__init__`, which does not take every field."""
    instance = object.__new__(cls)
    for field in dataclasses.fields(cls):
        if field.name in values:
            object.__setattr__(instance, field.name, values[field.name])
    return instance


_BUILT_IN: dict[str, Callable[[Any], Any]] = {
    "field": lambda value: value,
    "float": float,
    "str": lambda text: text.encode().decode("unicode_escape"),
    "bytes": b64decode,
    "dict": dict,
    **_COLLECTIONS,
}
_INSTANCES: dict[str, Callable[[Any, Any], Any]] = {
    "model": restore_state,
    "enum": lambda cls, value: Enum.__new__(cls, value),
    "dataclass": _dataclass,
    "namedtuple": lambda cls, items: cls._make(items),
    "typed": lambda cls, data: adapter_for(cls).validate_json(encode(data)),
}


def _tagged(kind: str, value: Any) -> dict[str, Any]:
    return {_TAG: kind, "value": value}


def _is_tagged(data: object) -> bool:
    return isinstance(data, dict) and _TAG in data


def _is_unicode(text: str) -> bool:
    """False if it has a lone surrogate, which a model's reply can, and UTF-8 cannot."""
    return text.isascii() or text.encode(errors="ignore").decode() == text


def _name_of(cls: type) -> str:
    name = f"{cls.__module__}.{cls.__qualname__}"
    _known_classes[name] = cls
    return name


def _class_named(name: str) -> type | None:
    if name not in _known_classes:
        for cls in _descendants(object, set()):
            if f"{getattr(cls, '__module__', '')}.{cls.__qualname__}" == name:
                _known_classes[name] = cls
    return _known_classes.get(name)


def _descendants(cls: type, seen: set[int]) -> Iterator[type]:
    subclasses: list[type] = type.__subclasses__(cls)
    for each in subclasses:
        if id(each) not in seen:
            seen.add(id(each))
            yield each
            yield from _descendants(each, seen)
