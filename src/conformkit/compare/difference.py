"""Where two JSON values differ."""

from typing import NamedTuple

from msgspec import UNSET

from conformkit.runner.driver import Json


class Difference(NamedTuple):
    """A side that has nothing at `path` is `msgspec.UNSET`."""

    path: tuple[str | int, ...]
    first: Json
    second: Json

    @property
    def place(self) -> str:
        return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in self.path).removeprefix(".")


def first_difference(first: Json, second: Json, path: tuple[str | int, ...] = ()) -> Difference | None:
    """Key order does not count and 1 equals 1.0, but true is not 1 and null is not absence."""
    if isinstance(first, list) and isinstance(second, list):
        first, second = dict(enumerate(first)), dict(enumerate(second))
    elif not (isinstance(first, dict) and isinstance(second, dict)):
        is_same = first == second and isinstance(first, bool) == isinstance(second, bool)
        return None if is_same else Difference(path, first, second)
    for key in first | second:
        if difference := first_difference(first.get(key, UNSET), second.get(key, UNSET), (*path, key)):
            return difference
    return None
