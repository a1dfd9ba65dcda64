"""The typed state of a graph (§5.2)."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, Literal, TypeAlias

from msgspec import UNSET, Struct, UnsetType

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.directives import Fault, Input
from conformkit.suites.openarmature.problems import did_you_mean
from conformkit.suites.openarmature.scenario import CASE, GRAPH

PRIMITIVES: dict[str, Any] = {"string": str, "str": str, "int": int, "float": float, "bool": bool, "any": Any}
_ARITIES = {"list": (0, 1), "dict": (0, 2)}
_MAX_TYPE_LENGTH = 200
_RESERVED = re.compile(
    r"Config|model_(?:dump.*|validate.*|config|construct|copy|extra|fields|fields_set|computed_fields|json_schema"
    r"|parametrized_name|post_init|rebuild)",
    re.DOTALL,
)


class BoundedAppend(Struct, frozen=True):
    max_len: int


class Keyed(Struct, frozen=True):
    key: str | None = None


class ReducerFactory(Struct, frozen=True):
    bounded_append: BoundedAppend | None = None
    dedupe_append: Keyed | None = None
    merge_by_key: Keyed | None = None


Reducer: TypeAlias = Literal["last_write_wins", "append", "merge", "concat_flatten", "merge_all"] | ReducerFactory


class Field(Struct, frozen=True):
    """`alt_reducer` declares a second reducer, which a graph must refuse."""

    type: str
    default: Any | UnsetType = UNSET
    required: bool = False
    reducer: Reducer | None = None
    alt_reducer: Reducer | None = None


class StateSchema(Struct, frozen=True):
    fields: dict[str, Field]
    schema_version: str | None = None


class FieldType(Struct, frozen=True):
    """A parsed type such as `list<dict<string,int>>`. A name that is no primitive or container is a record type."""

    name: str
    arguments: "tuple[FieldType, ...]" = ()

    def admits(self, value: Json) -> bool:
        if self.name == "list":
            return type(value) is list and all(each.admits(item) for each in self.arguments for item in value)
        if self.name == "dict":
            return type(value) is dict and all(each.admits(v) for each in self.arguments[1:] for v in value.values())
        kind = PRIMITIVES.get(self.name, Any)
        return kind is Any or type(value) is kind or (kind, type(value)) == (float, int)


@lru_cache(maxsize=256)
def parse_type(text: str) -> FieldType:
    """Raises ValueError. Square brackets may stand for angle brackets."""
    tokens = re.findall(r"\w+|\S", text.replace("[", "<").replace("]", ">"))[::-1]

    def parse() -> FieldType:
        name, arguments = tokens.pop(), list[FieldType]()
        while tokens and tokens[-1] == ("," if arguments else "<"):
            tokens.pop()
            arguments.append(parse())
        closed = not arguments or tokens.pop() == ">"
        if not closed or not name.isidentifier() or len(arguments) not in _ARITIES.get(name, (0,)):
            raise ValueError(text)
        return FieldType(name, tuple(arguments))

    try:
        if len(text) <= _MAX_TYPE_LENGTH and (parsed := parse()) and not tokens:
            return parsed
    except IndexError:
        pass
    raise ValueError(text)


def _faults(state: Json) -> Iterator[Fault]:
    for name, field in state["fields"].items():
        yield from ((("fields", name), message) for message in _field_faults(name, field))


def _field_faults(name: str, field: Json) -> Iterator[str]:
    if name.startswith("_"):
        yield f"The field `{name}` must not begin with an underscore."
    if _RESERVED.fullmatch(name):
        yield f"The name `{name}` is reserved by the state classes of Python implementations. Rename the field."
    factories = (field[key] for key in ("reducer", "alt_reducer") if isinstance(field.get(key), dict))
    if any(len(factory) != 1 or None in factory.values() for factory in factories):
        yield f"The reducer of `{name}` must name exactly one factory, with a mapping of its arguments."
    yield from _type_faults(name, field)


def _type_faults(name: str, field: Json) -> Iterator[str]:
    try:
        declared = parse_type(field["type"])
    except ValueError:
        yield f"The field `{name}` has the type `{field['type']}`; write one such as `int` or `dict<string,int>`."
        return
    default = field.get("default")
    if default is None:
        return
    if declared.name not in (*PRIMITIVES, *_ARITIES) and not isinstance(default, dict):
        hint = did_you_mean(declared.name, (*PRIMITIVES, *_ARITIES))
        yield f"The field `{name}` has the record type `{declared.name}`, but its default is no record.{hint}"
    elif not declared.admits(default):
        yield f"The default of `{name}`, `{default!r}`, is not of its type `{field['type']}`."


DIRECTIVES = {
    "graph-engine": [
        Input(
            "state",
            (CASE, GRAPH),
            StateSchema,
            rule=_faults,
            section="5.2",
            help="The graph's fields, each with a type, a default and a reducer.",
        )
    ]
}
