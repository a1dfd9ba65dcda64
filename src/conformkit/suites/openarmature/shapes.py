"""What a directive's written value may look like. Shapes are derived from Python types and from matchers."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, Protocol

from msgspec import Struct, inspect

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.problems import KeyPath, did_you_mean

_KINDS: dict[type, str] = {
    type(None): "null",
    bool: "a boolean",
    int: "an integer",
    float: "a number",
    str: "text",
    list: "a list",
    dict: "a mapping",
}


class Reader(Protocol):
    """Whoever walks a fixture: it collects the problems, and knows the directives of each position."""

    def invalid(self, path: KeyPath, message: str) -> None: ...

    def unknown(self, path: KeyPath, message: str) -> None: ...

    def missing_primitive(self, path: KeyPath, message: str) -> None: ...

    def position(self, name: str, value: dict[str, Json], path: KeyPath) -> Json: ...

    def claim(self, path: KeyPath) -> None: ...


class Shape(Struct, frozen=True, eq=False):
    """Any value at all. Subclasses narrow it."""

    def fits(self, value: Json) -> bool:
        """Whether the value is of the right kind, without looking inside it."""
        return True

    def wanted(self) -> str:
        return "anything"

    def read(self, value: Json, path: KeyPath, reader: Reader) -> Json:
        """Report what is wrong with the value, and return it as the Scenario carries it."""
        if self.fits(value):
            return self._read_inside(value, path, reader)
        name = next(key for key in reversed(path) if isinstance(key, str))
        subject = f"`{name}`" if name == path[-1] else f"Each item of `{name}`"
        reader.invalid(path, f"{subject} must be {self.wanted()}, but is {self._came(value)}")
        return value

    def _read_inside(self, value: Json, path: KeyPath, reader: Reader) -> Json:
        return value

    def _came(self, value: Json) -> str:
        shown = f" (`{str(value)[:40]}`)" if type(value) in (str, int, float) else ""
        return f"{_KINDS[type(value)]}{shown}."


ANYTHING = Shape()


class Scalar(Shape, frozen=True):
    type: type
    minimum: float | None = None
    maximum: float | None = None

    def fits(self, value: Json) -> bool:
        if type(value) is not self.type and (self.type, type(value)) != (float, int):
            return False
        return (self.minimum is None or value >= self.minimum) and (self.maximum is None or value <= self.maximum)

    def wanted(self) -> str:
        bounds = (("at least", self.minimum), ("at most", self.maximum))
        limits = " and ".join(f"{word} {bound}" for word, bound in bounds if bound is not None)
        return f"{_KINDS[self.type]} of {limits}" if limits else _KINDS[self.type]


class Choice(Shape, frozen=True):
    values: tuple[Json, ...]

    def fits(self, value: Json) -> bool:
        return any(type(value) is type(choice) and value == choice for choice in self.values)

    def wanted(self) -> str:
        listed = ", ".join(f"`{str(value).lower() if type(value) is bool else value}`" for value in self.values)
        return f"one of {listed}" if len(self.values) > 1 else listed

    def _came(self, value: Json) -> str:
        return super()._came(value) + did_you_mean(str(value), map(str, self.values))


class Primitive(Choice, frozen=True):
    """The name of a harness primitive. An unknown one is well formed, but not provided (§9)."""

    def fits(self, value: Json) -> bool:
        return type(value) is str

    def _read_inside(self, value: Json, path: KeyPath, reader: Reader) -> Json:
        if value not in self.values:
            hint = did_you_mean(value, self.values)
            reader.missing_primitive(path, f"No `{path[-1]}` is named `{value}`; use {self.wanted()}.{hint}")
        return value


class ListOf(Shape, frozen=True):
    item: Shape

    def fits(self, value: Json) -> bool:
        return type(value) is list

    def wanted(self) -> str:
        return "a list"

    def _read_inside(self, value: Json, path: KeyPath, reader: Reader) -> Json:
        return [self.item.read(item, (*path, index), reader) for index, item in enumerate(value)]


class Compared(ListOf, frozen=True):
    """What is to be compared. One item, however often it is written, would agree with itself."""

    def _read_inside(self, value: Json, path: KeyPath, reader: Reader) -> Json:
        if all(item == value[0] for item in value):
            reader.invalid(path, f"`{path[-1]}` must list at least two different items to compare.")
        return super()._read_inside(value, path, reader)


class _Mapping(Shape, frozen=True):
    def fits(self, value: Json) -> bool:
        return type(value) is dict

    def wanted(self) -> str:
        return "a mapping"


class MapOf(_Mapping, frozen=True):
    """A mapping whose keys the author chooses."""

    item: Shape

    def _read_inside(self, value: Json, path: KeyPath, reader: Reader) -> Json:
        return {key: self.item.read(item, (*path, key), reader) for key, item in value.items()}


class NamedClaims(MapOf, frozen=True):
    """A mapping whose keys are the names of claims (§5.9)."""

    def _read_inside(self, value: Json, path: KeyPath, reader: Reader) -> Json:
        for name in value:
            reader.claim((*path, name))
        return value


class Fields(_Mapping, frozen=True):
    """A mapping with a closed set of keys."""

    fields: Mapping[str, Shape]
    required: frozenset[str] = frozenset()

    def _read_inside(self, value: Json, path: KeyPath, reader: Reader) -> Json:
        owner = next(key for key in reversed(path) if isinstance(key, str))
        for key in (key for key in value if key not in self.fields):
            reader.unknown((*path, key), f"`{key}` is not a key of `{owner}`.{did_you_mean(key, self.fields)}")
        for key in sorted(self.required - value.keys()):
            reader.invalid(path, f"`{owner}` needs the key `{key}`.")
        return {key: self.fields.get(key, ANYTHING).read(item, (*path, key), reader) for key, item in value.items()}


class Tagged(_Mapping, frozen=True):
    """One of several mappings, named by a key such as `type`. With `shorthand`, `{<name>: {…}}` means the same."""

    tag: str
    variants: Mapping[str, Fields]
    shorthand: bool = False

    def _read_inside(self, value: Json, path: KeyPath, reader: Reader) -> Json:
        if self.shorthand and len(value) == 1 and (name := next(iter(value))) in self.variants:
            inner = self.variants[name].read(value[name], (*path, name), reader)
            return {self.tag: name, **inner} if isinstance(inner, dict) else value
        if self.tag not in value:
            reader.invalid(path, f"The key `{self.tag}` is needed here.{did_you_mean(self.tag, value)}")
            return value
        names = Choice(tuple(self.variants))
        if not names.fits(names.read(value[self.tag], (*path, self.tag), reader)):
            return value
        rest = {key: item for key, item in value.items() if key != self.tag}
        return {self.tag: value[self.tag], **self.variants[value[self.tag]].read(rest, path, reader)}


class At(_Mapping, frozen=True):
    """A mapping whose keys are the directives of a position."""

    position: str

    def _read_inside(self, value: Json, path: KeyPath, reader: Reader) -> Json:
        return reader.position(self.position, value, path)


class Either(Shape, frozen=True):
    """Several forms, told apart by the kind of the written value."""

    forms: tuple[Shape, ...]

    def fits(self, value: Json) -> bool:
        return any(form.fits(value) for form in self.forms)

    def wanted(self) -> str:
        return " or ".join(form.wanted() for form in self.forms)

    def choose(self, value: Json) -> int | None:
        """The index of the value's form. Among mappings, one whose required keys it has comes first."""
        fitting = [index for index, form in enumerate(self.forms) if form.fits(value)]
        return min(fitting, key=lambda index: _lacks_keys(self.forms[index], value), default=None)

    def _read_inside(self, value: Json, path: KeyPath, reader: Reader) -> Json:
        return self.forms[self.choose(value) or 0].read(value, path, reader)


def _lacks_keys(form: Shape, value: Json) -> bool:
    return isinstance(form, Fields) and not form.required <= value.keys()


class Deferred(Shape, frozen=True):
    """A shape that contains itself, and so is looked up only when it is used."""

    resolve: Callable[[], Shape]

    def fits(self, value: Json) -> bool:
        return self.resolve().fits(value)

    def wanted(self) -> str:
        return self.resolve().wanted()

    def read(self, value: Json, path: KeyPath, reader: Reader) -> Json:
        return self.resolve().read(value, path, reader)


@cache
def shape_of(annotation: Any) -> Shape:
    """The shape of the written values that msgspec would convert to `annotation`. A Shape stands for itself."""
    return annotation if isinstance(annotation, Shape) else _derive(inspect.type_info(annotation))


def _derive(info: inspect.Type) -> Shape:
    match info:
        case inspect.Metadata(extra={"position": str(position)}):
            return At(position)
        case inspect.Metadata(extra={"shape": Shape() as shape}):
            return shape
        case inspect.Metadata(extra={"shorthand": True}, type=inspect.UnionType(types=types)):
            return _union(types, shorthand=True)
        case inspect.Metadata():
            return _derive(info.type)
        case inspect.AnyType():
            return ANYTHING
        case inspect.NoneType() | inspect.BoolType() | inspect.StrType():
            return Scalar({inspect.NoneType: type(None), inspect.BoolType: bool, inspect.StrType: str}[type(info)])
        case inspect.IntType() | inspect.FloatType():
            return Scalar(int if isinstance(info, inspect.IntType) else float, info.ge, info.le)
        case inspect.LiteralType():
            return Choice(info.values)
        case inspect.CollectionType():
            return ListOf(_derive(info.item_type))
        case inspect.DictType():
            return MapOf(_derive(info.value_type))
        case inspect.UnionType():
            return _union(info.types)
        case inspect.StructType() | inspect.TypedDictType() | inspect.DataclassType():
            return _record(info)
    raise TypeError(f"No shape stands for {info}")


def _union(types: tuple[inspect.Type, ...], *, shorthand: bool = False) -> Shape:
    tagged = [each for each in types if isinstance(each, inspect.StructType) and each.tag_field]
    forms = [_derive(each) for each in types if not any(each is variant for variant in tagged)]
    if tagged:
        forms.append(Tagged(str(tagged[0].tag_field), {str(each.tag): _record(each) for each in tagged}, shorthand))
    return Either(tuple(forms)) if len(forms) > 1 else forms[0]


_records: dict[type, Fields] = {}


def _record(info: inspect.StructType | inspect.TypedDictType | inspect.DataclassType) -> Fields:
    if info.cls not in _records:
        # Registered before its fields are derived, since a record may contain itself.
        fields: dict[str, Shape] = {}
        _records[info.cls] = Fields(fields, frozenset(each.encode_name for each in info.fields if each.required))
        fields.update((each.encode_name, _derive(each.type)) for each in info.fields)
    return _records[info.cls]
