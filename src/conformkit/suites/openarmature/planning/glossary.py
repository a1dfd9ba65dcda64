"""What `explain` and the docs say of each part of a Plan and of its answer. All of it is read off their types."""

import inspect
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import msgspec.inspect as types

from conformkit.runner.topics import Topic
from conformkit.suites.openarmature.edition import edition_of
from conformkit.suites.openarmature.observation import Channel
from conformkit.suites.openarmature.plan import Plan
from conformkit.suites.openarmature.plan.features import Record, channel_feature, marked_fields, own_feature
from conformkit.suites.openarmature.planning.answers import ALWAYS
from conformkit.suites.openarmature.planning.reference import meanings
from conformkit.suites.openarmature.scenario import NEWEST

_UNIONS = {
    "op": "Operation",
    "expression": "Expression",
    "node": "Node",
    "middleware": "Middleware",
    "step": "Step",
    "provider": "Provider",
    None: "Event",
}
"""By the family of their members."""

_SCALARS: dict[type, str] = {
    types.StrType: "string",
    types.IntType: "integer",
    types.FloatType: "number",
    types.BoolType: "boolean",
    types.NoneType: "null",
    types.AnyType: "any",
}


class Kind(NamedTuple):
    """One kind of JSON object. Each of `fields` is a line such as `ms: number`, and `family` is its tagged union."""

    name: str
    meaning: str
    fields: list[str]
    family: str | None = None
    feature: str | None = None


def kinds_under(*roots: Any) -> list[Kind]:
    """Every kind of object that the types can hold, in the order of their first mention."""
    found: dict[type, Kind] = {}

    def visit(info: types.Type) -> None:
        if isinstance(info, types.StructType | types.TypedDictType):
            if info.cls in found:
                return
            found[info.cls] = _kind(info)
        for inner in _inside(info):
            visit(inner)

    for root in types.multi_type_info(roots):
        visit(root)
    return list(found.values())


def channels() -> list[Channel]:
    return sorted(edition_of(NEWEST).channels.values(), key=lambda channel: channel.name)


def notation_of(annotation: Any) -> str:
    return _notation(types.type_info(annotation))


def topics() -> list[Topic]:
    """A tagged kind is found by its tag, by its feature and by its type's name, and a channel by its name too."""
    of_answers = kinds_under(*(channel.whole_type for channel in channels()))
    found = [
        *(topic for kind in kinds_under(Plan) for topic in _of_kind(kind, "a Plan")),
        *(topic for kind in of_answers for topic in _of_kind(kind, "an answer")),
        *(topic for channel in channels() for topic in _of_channel(channel)),
    ]
    named = {topic.name for topic in found}
    kinds = {kind.name: kind for kind in kinds_under(Plan)}
    return found + [_of_feature(name, text, kinds) for name, text in meanings().items() if name not in named]


def _of_feature(name: str, meaning: str, kinds: Mapping[str, Kind]) -> Topic:
    """A feature that stands for a member is explained by the kinds that have the member, which its meaning names."""
    owners = [kinds[each] for each in dict.fromkeys(re.findall(r"`(\w+)\.\w+`", meaning)) if each in kinds]
    return Topic(
        name, "feature of a driver", "\n".join([meaning, *(f"{each.name}: {each.meaning}" for each in owners)])
    )


def _of_kind(kind: Kind, whole: str) -> Iterator[Topic]:
    facts = {"fields": "\n".join(kind.fields), "feature": kind.feature or ""}
    tag = kind.feature and kind.feature.partition(":")[2]
    for name in filter(None, (kind.name, kind.feature, tag)):
        yield Topic(name, f"{(kind.family or 'part').lower()} of {whole}", kind.meaning, facts)


def _of_channel(channel: Channel) -> Iterator[Topic]:
    feature = None if channel.name in ALWAYS else channel_feature(channel.name)
    facts = {"shape": notation_of(channel.whole_type), "feature": feature or "none, since every driver records it"}
    where = "each step" if channel.at == "step" else "an answer's `setup`"
    return (Topic(name, f"channel of {where}", channel.help, facts) for name in filter(None, (channel.name, feature)))


def _kind(info: types.StructType | types.TypedDictType) -> Kind:
    is_record = issubclass(info.cls, Record)
    marks = {each.field: each.feature.format("…") for each in marked_fields(info.cls)} if is_record else {}
    lines = [f'{info.tag_field}: "{info.tag}"'] if isinstance(info, types.StructType) and info.tag else []
    for field in info.fields:
        # The kit writes out each default of a record, so only a field without one can be left out.
        is_there = field.required or (is_record and field.default is not field.default_factory)
        needs = f"  # {marks[field.name]}" if field.name in marks else ""
        lines.append(f"{field.encode_name}{'' if is_there else '?'}: {_notation(field.type)}{needs}")
    paragraphs = inspect.cleandoc(info.cls.__doc__ or "").split("\n\n")
    meaning = "\n\n".join(" ".join(each.split()) for each in paragraphs)
    return Kind(info.cls.__name__, meaning, lines, _family(info), own_feature(info.cls) if is_record else None)


def _family(info: types.Type) -> str | None:
    return _UNIONS[getattr(info.cls, "family", None)] if isinstance(info, types.StructType) and info.tag else None


def _inside(info: types.Type) -> list[types.Type]:
    match info:
        case types.StructType(fields=fields) | types.TypedDictType(fields=fields):
            return [field.type for field in fields]
        case types.UnionType(types=members):
            return list(members)
        case types.ListType(item_type=inner) | types.DictType(value_type=inner) | types.Metadata(type=inner):
            return [inner]
    return []


def _notation(info: types.Type) -> str:
    match info:
        case types.StructType(cls=cls) | types.TypedDictType(cls=cls):
            return cls.__name__
        case types.UnionType(types=members):
            is_family = sum(_family(each) is not None for each in members) > 1
            return " | ".join(dict.fromkeys((is_family and _family(each)) or _notation(each) for each in members))
        case types.LiteralType(values=values):
            return " | ".join(f'"{value}"' for value in values)
        case types.ListType(item_type=item):
            return f"[{_notation(item)}]"
        case types.DictType(value_type=value):
            return f"{{string: {_notation(value)}}}"
        case types.Metadata(type=inner):
            return _notation(inner)
    return _SCALARS[type(info)]
