"""The result of comparing a written value with an observed one, and how results combine.

A binding token holds one value throughout a case (§5.10), and which value may depend on how an unordered list is
paired. So a match carries every binding under which it holds, and the case passes if one is left at the end.
"""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Protocol, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.fixture.problems import KeyPath
from conformkit.suites.openarmature.fixture.shapes import ANYTHING, Shape
from conformkit.suites.openarmature.judge.query import Query
from conformkit.suites.openarmature.judge.view import Missing, NotObserved, View, same


class Mismatch(Struct, frozen=True):
    """A written value that the Observation does not bear out."""

    path: KeyPath
    expected: Json
    observed: Json
    message: str = ""


class Bound(Struct, frozen=True):
    """The value that a binding token took, and where it took it."""

    value: Json
    path: KeyPath


Binding: TypeAlias = dict[str, Bound]


class Match(Struct, frozen=True):
    """A comparison holds when it has no mismatches, and then under any of its bindings."""

    mismatches: tuple[Mismatch, ...] = ()
    bindings: tuple[Binding, ...] = ({},)


HELD = Match()


class Ledger(Struct):
    """The account of one judgment: the written values that a check looked at, and why others have no check.

    `repeated` has the binding tokens that the case writes more than once; the rest need no binding. `claims` has the
    written value of each claim that was met.
    """

    repeated: frozenset[str] = frozenset()
    consumed: set[KeyPath] = set()
    unchecked: dict[KeyPath, str] = {}
    claims: dict[KeyPath, Json] = {}


class Site(Struct, frozen=True):
    """Where in the fixture a comparison happens."""

    path: KeyPath
    view: View
    rules: "Rules"
    ledger: Ledger

    def __truediv__(self, key: str | int) -> "Site":
        return Site((*self.path, key), self.view, self.rules, self.ledger)

    def seeing(self, **changes: object) -> "Site":
        """The same place, with those fields of its view changed."""
        return Site(self.path, replace(self.view, **changes), self.rules, self.ledger)

    def held(self) -> Match:
        """The whole written value here was checked, and holds."""
        self.ledger.consumed.add(self.path)
        return HELD

    def failed(self, expected: object, observed: object, message: str = "") -> Match:
        self.ledger.consumed.add(self.path)
        if isinstance(observed, Missing):
            message = f"nothing was observed: {observed.reason}"
        return Match((Mismatch(self.path, expected, observed, message),))

    def check(self, holds: bool, expected: object, observed: object, message: str = "") -> Match:
        return self.held() if holds else self.failed(expected, observed, message)


class Matcher(Struct, frozen=True, eq=False, dict=True):
    """One kind of comparison. It also says what may be written for it."""

    @cached_property
    def shape(self) -> Shape:
        return ANYTHING

    def match(self, expected: Json, observed: Json, site: Site) -> Match:
        """`observed` may be `Missing`."""
        raise NotImplementedError

    def match_any(self, expected: Json, observed: Json, site: Site) -> Match:
        """For a value whose shape the loader could not know, such as a record in a state."""
        if not self.shape.fits(expected):
            return site.failed(expected, observed, f"{self.shape.wanted()} must be written")
        return self.match(expected, observed, site)

    def has(self, key: str, observed: Json, view: View) -> bool:
        """Whether what this matcher is given has the key. In a record, a null field counts as absent (§8.4).

        Raises `NotObserved` when it is given no mapping.
        """
        return mapping(observed).get(key) is not None


def mapping(observed: object) -> dict[str, Json]:
    """The observed value as a mapping. Raises `NotObserved` when it is none."""
    if not isinstance(observed, dict):
        raise NotObserved(observed.reason if isinstance(observed, Missing) else f"{observed!r} is no mapping")
    return observed


Claim: TypeAlias = Query | Matcher
"""What a named claim is bound to. A query's value must equal the written one. A matcher compares in its own way."""


class Rules(Protocol):
    """What a comparison may ask of the Edition that its case is read under."""

    @property
    def version(self) -> str: ...

    @property
    def claims(self) -> Mapping[str, Claim]:
        """The claims that are bound one by one, and not as a family."""

    @property
    def added_fields(self) -> Mapping[str, Matcher]:
        """The keys that plug-ins add inside assertions. The loader has seen to it that each stands in its own."""

    def claim(self, name: str) -> Claim | None: ...

    def state_reading(self, key: str, state: Mapping[str, Json], view: View) -> tuple[str, Matcher]:
        """The field that a key written in a state snapshot is about, and the matcher that compares the two."""


def all_of(matches: Iterable[Match]) -> Match:
    """Holds when every match does, under one binding."""
    mismatches: list[Mismatch] = []
    bindings = HELD.bindings
    for match in matches:
        if match is HELD:
            continue
        if match.mismatches:
            mismatches.extend(match.mismatches)
        elif joined := join(bindings, match.bindings):
            bindings = joined
        else:
            mismatches.append(_conflict(bindings[0], match.bindings[0]))
    if mismatches:
        return Match(tuple(mismatches))
    return HELD if bindings is HELD.bindings else Match((), bindings)


def any_of(matches: Iterable[Match]) -> Match | None:
    """Holds under the bindings of each match that holds. None when none does."""
    bindings = unique(binding for match in matches if not match.mismatches for binding in match.bindings)
    return Match((), bindings) if bindings else None


def join(left: Iterable[Binding], right: tuple[Binding, ...]) -> tuple[Binding, ...]:
    return unique({**b, **a} for a in left for b in right if agree(a, b))


def agree(left: Binding, right: Binding) -> bool:
    return all(same(bound.value, right[token].value) for token, bound in left.items() if token in right)


def unique(bindings: Iterable[Binding]) -> tuple[Binding, ...]:
    keyed = {frozenset((token, repr(bound.value)) for token, bound in each.items()): each for each in bindings}
    return tuple(keyed.values())


def _conflict(earlier: Binding, later: Binding) -> Mismatch:
    token = next(token for token in later if token in earlier and not same(earlier[token].value, later[token].value))
    message = f"{token} is {earlier[token].value!r} elsewhere in the case"
    return Mismatch(later[token].path, token, later[token].value, message)
