"""Every way in which a value breaks a JSON Schema, each at the place that llm-provider §7 gives it.

The validator reports some failures at the object, array or union that holds them. Here they are taken apart.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias
from urllib.parse import quote

from conformkit.armature.llm.schemas import validator_of

if TYPE_CHECKING:
    from jsonschema_rs import ValidationError

Place: TypeAlias = tuple[str | int, ...]

_FRAGMENT_CHARACTERS = "/?:@!$&'()*+,;="  # RFC 3986 §3.5, besides the unreserved ones.


class Violation(NamedTuple):
    """One failing assertion: where in the value, and what is wrong there."""

    place: Place
    problem: str

    @property
    def pointer(self) -> str:
        """The place as a JSON Pointer (RFC 6901)."""
        return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in self.place)

    def __str__(self) -> str:
        return f"#{quote(self.pointer, _FRAGMENT_CHARACTERS, errors='surrogatepass')}: {self.problem}"


def violations(schema: Mapping[str, Any], value: Any) -> list[Violation]:
    """All that `value` commits against `schema`, each once, in the same order every time."""
    try:
        errors = list(validator_of(schema).iter_errors(value))
    except ValueError as error:  # A lone surrogate, or nesting past the validator's limit.
        return [Violation((), str(error))]
    return list(dict.fromkeys(found for error in errors for found in _taken_apart(error, value)))


def _taken_apart(error: "ValidationError", root: Any) -> Iterator[Violation]:
    place, details = _place_of(error, root), error.kind.as_dict()
    match keyword := error.kind.name:
        case "required":
            yield Violation((*place, details["property"]), f"is missing ({error.schema_path[-1]})")
        case "additionalProperties" | "unevaluatedProperties":
            yield from (Violation((*place, name), f"is not allowed ({keyword})") for name in details["unexpected"])
        case "additionalItems" | "unevaluatedItems":
            indices = _unexpected_indices(error.instance, details)
            yield from (Violation((*place, index), f"is not allowed ({keyword})") for index in indices)
        case "propertyNames":
            cause = details["error"]
            yield Violation((*place, cause.instance), f"{cause.message} ({keyword})")
        case "falseSchema":
            yield Violation(place, "is not allowed (its schema is `false`)")
        case "anyOf" | "oneOf" if all(details["context"]):
            yield from _of_unsatisfied_union(error, details["context"], place, root)
        case _:
            yield Violation(place, f"{error.message} ({keyword})")


def _of_unsatisfied_union(
    union: "ValidationError", members: Sequence[Sequence["ValidationError"]], place: Place, root: Any
) -> Iterator[Violation]:
    """The failures of the members that are of the value's type, or else one that names the members' types."""
    wanted = [_types_wanted_instead(member, len(union.evaluation_path) + 1) for member in members]
    if all(wanted):
        names = dict.fromkeys(f'"{name}"' for types in wanted for name in types)
        shown = json.dumps(union.instance, ensure_ascii=False)
        yield Violation(place, f"{shown} is not of type {' or '.join(names)} ({union.kind.name})")
    for member, types in zip(members, wanted, strict=True):
        if not types:
            yield from (found for error in member for found in _taken_apart(error, root))


def _types_wanted_instead(member: Sequence["ValidationError"], depth: int) -> list[str]:
    """The member's own `type`, which references may lead to, if the value is not of it."""
    for error in member:
        if [step for step in error.evaluation_path[depth:] if step not in ("$ref", "$dynamicRef")] == ["type"]:
            return list(error.kind.as_dict()["types"])
    return []


def _unexpected_indices(array: Any, details: Mapping[str, Any]) -> list[int]:
    """The validator gives a limit, or else the elements as JSON. Of equal elements, the later are the unevaluated."""
    if "limit" in details:
        return list(range(details["limit"], len(array)))
    unexpected, indices = [json.loads(text) for text in details["unexpected"]], []
    for index in reversed(range(len(array))):
        if unexpected and array[index] == unexpected[-1]:
            unexpected.pop()
            indices.append(index)
    return indices[::-1]


def _place_of(error: "ValidationError", root: Any) -> Place:
    """The validator's path leaves out a key that is empty, and reads one such as "007" as a number."""
    path = tuple(error.instance_path)
    return next((place for place, value in _readings(root, path) if value == error.instance), path)


def _readings(value: Any, path: Place) -> Iterator[tuple[Place, Any]]:
    """Each place in `value` that `path` may stand for, with what is there."""
    steps: list[tuple[str | int, Place]] = []
    match value, path:
        case _, ():
            yield (), value
        case list(), (int(index), *_) if index < len(value):
            steps = [(index, path[1:])]
        case dict(), (int(number), *_):
            steps = [(key, path[1:]) for key in value if key and key.lstrip("+0") == str(number).lstrip("0")]
        case dict(), (str(key), *_) if key in value:
            steps = [(key, path[1:])]
    if isinstance(value, dict) and "" in value:
        steps.append(("", path))
    for step, rest in steps:
        yield from (((step, *place), found) for place, found in _readings(value[step], rest))
