"""The kinds of entry in the vocabulary. Assertions, which hold a matcher, are in `judge.assertion`."""

from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

from msgspec import Struct

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.problems import KeyPath
from conformkit.suites.openarmature.shapes import At, Either, ListOf, Scalar, Shape, shape_of

MAX_REPEATS = 1000

Fault: TypeAlias = str | tuple[KeyPath, str]
"""What is wrong with a directive's value, and if it is one part of the value, the path to that part."""


class _Documented(Struct, frozen=True, eq=False, kw_only=True):
    """`section` is the directive's home in the adapter spec, such as "5.1"; one that §5 does not define has none."""

    help: str
    section: str | None = None


class Entry(_Documented, frozen=True):
    name: str
    at: str | tuple[str, ...]

    @property
    def positions(self) -> tuple[str, ...]:
        return (self.at,) if isinstance(self.at, str) else self.at

    @property
    def shape(self) -> Shape:
        raise NotImplementedError


class Input(Entry, frozen=True):
    """A directive that goes to the driver.

    `rule` sees a value of the right shape, and yields each further fault. `instead_of_invocation` says
    that a case with this directive does not begin by invoking its graph. With `binds_label`, the value is a name
    that the author chose, which an `expected:` block may then use as a key.
    """

    type: Any
    rule: Callable[[Json], Iterable[Fault]] | None = None
    instead_of_invocation: bool = False
    binds_label: bool = False

    @property
    def shape(self) -> Shape:
        return shape_of(self.type)


class Structural(Entry, frozen=True):
    """A key for the reader or the loader, such as `description`. It reaches neither the driver nor the judge."""

    type: Any

    @property
    def shape(self) -> Shape:
        return shape_of(self.type)


class Steps(Entry, frozen=True):
    """A directive that lists steps: one mapping, a list of them, or a number of steps without arguments.

    `kind` names both the steps and the position of their keys. The order of a case's keys means nothing, so steps of
    a lower `rank` are taken first wherever they are written.
    """

    kind: str
    instead_of_invocation: bool = True
    rank: int = 0

    @property
    def shape(self) -> Shape:
        return Either((ListOf(At(self.kind)), At(self.kind), Scalar(int, 1, MAX_REPEATS)))


class Block(Entry, frozen=True):
    """A mapping of assertions, such as `expected`. With `step`, they read that step, unless the block is in one."""

    holds: str
    step: int | None = None

    @property
    def shape(self) -> Shape:
        return At(self.holds)


def each_item(rule: Callable[[Json], Iterable[str]]) -> Callable[[Json], Iterable[Fault]]:
    """A rule for a list, which places each fault at its item."""
    return lambda items: (((index,), message) for index, item in enumerate(items) for message in rule(item))
