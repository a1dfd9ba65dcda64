"""Small changes to JSON data, which leave the original as it was."""

import json

from msgspec import UNSET, Struct

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.fixture import shapes
from conformkit.suites.openarmature.fixture.problems import KeyPath

UNHEARD_OF = "unheard-of"
_EXAMPLES: dict[type, Json] = {type(None): None, bool: True, int: 7, float: 7.5, str: UNHEARD_OF}
_SHOWN_LENGTH = 60


class Edit(Struct, frozen=True):
    """Put `value` at `path`, or without one, remove what is there. `words` go after the name of the place."""

    path: KeyPath
    value: Json
    words: str

    def applied(self, data: Json, depth: int = 0) -> Json:
        """`depth` is how much of the path has been followed to reach `data`."""
        if depth == len(self.path):
            return self.value
        copy, key = data.copy(), self.path[depth]
        if depth + 1 < len(self.path):
            copy[key] = self.applied(data[key], depth + 1)
        elif self.value is UNSET:
            del copy[key]
        else:
            copy[key] = self.value
        return copy

    @property
    def removes(self) -> bool:
        return self.value is UNSET or self.value in (None, [], {})


def change(path: KeyPath, old: Json, new: Json) -> Edit:
    return Edit(path, new, f"is {shown(new)}, not {shown(old)}")


def removal(path: KeyPath) -> Edit:
    return Edit(path, UNSET, "is missing")


def addition(path: KeyPath, value: Json) -> Edit:
    return Edit(path, value, f"is there, as {shown(value)}")


def appending(path: KeyPath, items: list[Json], item: Json) -> Edit:
    return Edit(path, [*items, item], f"also has {shown(item)}")


def swap(path: KeyPath, items: list[Json], one: int, other: int) -> Edit:
    swapped = list(items)
    swapped[one], swapped[other] = items[other], items[one]
    return Edit(path, swapped, f"has its items {one} and {other} swapped")


def shown(value: Json) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _SHOWN_LENGTH else f"{text[:_SHOWN_LENGTH]}…"


def forms(shape: shapes.Shape) -> list[shapes.Shape]:
    """The plain shapes that a shape allows."""
    if isinstance(shape, shapes.Either):
        return [form for each in shape.forms for form in forms(each)]
    return forms(shape.resolve()) if isinstance(shape, shapes.Deferred) else [shape]


def choices(shape: shapes.Shape) -> list[Json]:
    return [value for form in forms(shape) if isinstance(form, shapes.Choice) for value in form.values]


def inside(shape: shapes.Shape, key: str | int) -> shapes.Shape:
    """The shape of a key's value, or of a list's items."""
    for form in forms(shape):
        if isinstance(form, shapes.ListOf if isinstance(key, int) else shapes.MapOf):
            return form.item
        if isinstance(form, shapes.Fields) and isinstance(key, str):
            return form.fields.get(key, shapes.ANYTHING)
    return shapes.ANYTHING


def example(shape: shapes.Shape) -> Json:
    """A small value of the shape, and one that is not null if the shape has any other."""
    match min(forms(shape), key=lambda form: form == shapes.Scalar(type(None))):
        case shapes.Choice(values):
            return values[0]
        case shapes.Scalar(kind):
            return _EXAMPLES[kind]
        case shapes.ListOf():
            return []
        case shapes.MapOf():
            return {}
        case shapes.Fields(fields, required):
            return {key: example(field) for key, field in fields.items() if key in required}
    return UNHEARD_OF
