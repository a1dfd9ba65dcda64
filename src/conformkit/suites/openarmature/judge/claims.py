"""Named claims (§5.9), and the two ways to bind one: a predicate, or a restatement of another assertion."""

import re
from functools import cached_property

from msgspec.structs import replace

from conformkit.runner.driver import Json
from conformkit.runner.results import MUST_BE_ABSENT
from conformkit.suites.openarmature.fixture.problems import KeyPath, did_you_mean
from conformkit.suites.openarmature.fixture.shapes import ANYTHING, NamedClaims, Shape
from conformkit.suites.openarmature.judge.match import HELD, Claim, Match, Matcher, Site, all_of
from conformkit.suites.openarmature.judge.query import Query
from conformkit.suites.openarmature.judge.records import Read
from conformkit.suites.openarmature.judge.values import EXACT
from conformkit.suites.openarmature.judge.view import Missing, same
from conformkit.suites.openarmature.judge.wording import account_of

_ANY_VALUE = Missing("any value")


class Restatement(Matcher, frozen=True):
    """True when the case writes an assertion at a path like `pattern`, with `value` if one is given, and it holds.

    The pattern is matched against the end of the dotted path. `*` stands for one key or index, `**` for any number.
    """

    pattern: str
    value: Json = _ANY_VALUE

    def __str__(self) -> str:
        return f"`{self.pattern}`" if self.value is _ANY_VALUE else f"`{self.pattern}: {self.value!r}`"

    def match(self, expected: Json, observed: Json, site: Site) -> Match:
        """Checks nothing: the Expectation settles a restatement once the other assertions are judged."""
        return HELD

    def pins(self, path: KeyPath, written: Json) -> bool:
        if not self._regex.search(f".{'.'.join(map(str, path))}"):
            return False
        return self.value is _ANY_VALUE or same(self.value, written)

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        pieces = {"**": r"(?:\..*)?", "*": r"\.[^.]+"}
        return re.compile("".join(pieces.get(key, re.escape(f".{key}")) for key in self.pattern.split(".")) + "$")


restates = Restatement


def as_matcher(claim: Claim) -> Matcher:
    return Read(claim, EXACT) if isinstance(claim, Query) else claim


class ClaimBlock(Matcher, frozen=True):
    """A block of named claims. What the block is given to read is their `focus`, and their `it`."""

    @cached_property
    def shape(self) -> Shape:
        return NamedClaims(ANYTHING)

    def match(self, expected: Json, observed: Json, site: Site) -> Match:
        if isinstance(observed, Missing):
            return site.failed(expected, observed)
        site = site.seeing(focus=observed)
        return all_of(self._claim(name, written, site / name) for name, written in expected.items())

    def _claim(self, name: str, written: Json, site: Site) -> Match:
        claim = site.rules.claim(name)
        site.ledger.claims[site.path] = written
        if claim is None:
            hint = did_you_mean(name, site.rules.claims)
            site.ledger.unchecked[site.path] = f"No check is bound to `{name}`.{hint}"
            return HELD
        if not (matcher := as_matcher(claim)).shape.fits(written):
            return site.failed(written, Missing(f"{matcher.shape.wanted()} must be written for this claim"))
        match = matcher.match(written, site.view.focus, site)
        if not match.mismatches or match.mismatches[0].message == MUST_BE_ABSENT:
            return match
        first, *rest = match.mismatches
        account = account_of(name, matcher.query if isinstance(matcher, Read) else None, site.view, first.message)
        return Match((replace(first, message=account), *rest))


NAMED_CLAIMS = ClaimBlock()
