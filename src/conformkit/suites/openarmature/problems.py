"""What can be wrong with a fixture, and where."""

from collections.abc import Iterable
from functools import lru_cache
from typing import TypeAlias

from msgspec import Struct

from conformkit.runner.results import Category

KeyPath: TypeAlias = tuple[str | int, ...]
"""The keys and list indices that lead from a document's root to one value."""


class Problem(Struct, frozen=True):
    category: Category
    message: str
    line: int = 1
    column: int = 1


class UnknownDirective(Problem, frozen=True, kw_only=True):
    """A key that its position lacks. It is `misplaced` if another position has it."""

    name: str
    misplaced: bool


class DuplicateName(Problem, frozen=True):
    """A second case of one name."""


class FixtureError(Exception):
    """A fixture, or one case of it, cannot be loaded."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__("; ".join(problem.message for problem in problems))
        self.problems = problems


def spell(path: KeyPath) -> str:
    """A path as people write it: `expected.span_tree[0].name`."""
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in path).removeprefix(".")


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing when no known word is near."""
    return _suggestion(word, tuple(known))


@lru_cache(maxsize=1024)
def _suggestion(word: str, known: tuple[str, ...]) -> str:
    """Pairing an unordered list asks the same question for each wrong pair."""
    from difflib import get_close_matches

    near = get_close_matches(word, known, n=1)
    return f" Did you mean `{near[0]}`?" if near else ""
