"""The kinds of entry in the vocabulary. Assertions, which hold a matcher, are in `judge.assertion`."""

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.shapes import At, Either, ListOf, Scalar, Shape, shape_of

MAX_REPEATS = 1000


@dataclass(frozen=True, eq=False)
class Entry:
    """`section` is the directive's home in the adapter spec, such as "5.1"; one that §5 does not define has none."""

    name: str
    at: str | tuple[str, ...]
    _: KW_ONLY
    help: str
    section: str | None = None

    @property
    def positions(self) -> tuple[str, ...]:
        return (self.at,) if isinstance(self.at, str) else self.at

    @property
    def shape(self) -> Shape:
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Input(Entry):
    """A directive that goes to the driver.

    `rule` sees a value of the right shape, and yields a message for each further fault. `instead_of_invocation` says
    that a case with this directive does not begin by invoking its graph. With `binds_label`, the value is a name
    that the author chose, which an `expected:` block may then use as a key.
    """

    type: Any
    _: KW_ONLY
    rule: Callable[[Json], Iterable[str]] | None = None
    instead_of_invocation: bool = False
    binds_label: bool = False

    @property
    def shape(self) -> Shape:
        return shape_of(self.type)


@dataclass(frozen=True, eq=False)
class Structural(Entry):
    """A key for the reader or the loader, such as `description`. It reaches neither the driver nor the judge."""

    type: Any

    @property
    def shape(self) -> Shape:
        return shape_of(self.type)


@dataclass(frozen=True, eq=False)
class Steps(Entry):
    """A directive that lists steps: one mapping, a list of them, or a number of steps without arguments.

    `kind` names both the steps and the position of their keys. The order of a case's keys means nothing, so steps of
    a lower `rank` are taken first wherever they are written.
    """

    kind: str
    _: KW_ONLY
    instead_of_invocation: bool = True
    rank: int = 0

    @property
    def shape(self) -> Shape:
        return Either((ListOf(At(self.kind)), At(self.kind), Scalar(int, 1, MAX_REPEATS)))


@dataclass(frozen=True, eq=False)
class Block(Entry):
    """A mapping of assertions, such as `expected`. With `step`, they read that step, unless the block is in one."""

    holds: str
    _: KW_ONLY
    step: int | None = None

    @property
    def shape(self) -> Shape:
        return At(self.holds)
