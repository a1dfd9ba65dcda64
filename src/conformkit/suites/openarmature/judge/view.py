"""What an assertion can see, and how values are compared."""

from typing import Any

from msgspec import Struct

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.observation import Observation
from conformkit.suites.openarmature.scenario import Scenario


class Missing(Struct, frozen=True):
    """Stands where nothing was observed. It equals no JSON value, null included."""

    reason: str = "it is absent"


class NotObserved(Exception):
    """A query found nothing to read. Whatever rests on it fails: nothing holds vacuously."""


class View(Struct, frozen=True):
    """`scope` is the step that an assertion is written on; at the level of the case there is none.

    `params` are the written keys that say what to read, and `focus` is the subject of a block of claims.
    """

    scenario: Scenario
    observation: Observation
    scope: int | None = None
    params: dict[str, Json] = {}
    focus: Json = None

    @property
    def steps(self) -> list[dict[str, Any]]:
        steps = self.observation.steps
        return steps if self.scope is None else steps[self.scope : self.scope + 1]


def same(left: Json, right: Json) -> bool:
    """Equality of JSON values: `1` equals `1.0`, and `true` is not `1` (§8.4)."""
    if isinstance(left, dict):
        return isinstance(right, dict) and left.keys() == right.keys() and all(same(left[k], right[k]) for k in left)
    if isinstance(left, list | tuple):
        return isinstance(right, list | tuple) and len(left) == len(right) and all(map(same, left, right))
    return isinstance(left, bool) == isinstance(right, bool) and bool(left == right)


def is_number(value: Json) -> bool:
    return type(value) in (int, float)


def holds(container: Json, member: Json) -> bool:
    """Whether a text has a substring, a mapping a key, or a list an item."""
    if isinstance(container, str | dict):
        return isinstance(member, str) and member in container
    if isinstance(container, list):
        return any(same(item, member) for item in container)
    raise NotObserved(f"{container!r} is no text, mapping or list")
