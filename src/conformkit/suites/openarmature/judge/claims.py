"""Named claims (§5.9), and the two ways to bind one: a predicate, or a restatement of another assertion."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import TypeAlias

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.areas import modules_of
from conformkit.suites.openarmature.judge.match import HELD, Match, Matcher, Site, all_of
from conformkit.suites.openarmature.judge.query import Query
from conformkit.suites.openarmature.judge.records import Read
from conformkit.suites.openarmature.judge.values import EXACT
from conformkit.suites.openarmature.judge.view import Missing, View, same
from conformkit.suites.openarmature.problems import KeyPath, did_you_mean
from conformkit.suites.openarmature.shapes import ANYTHING, NamedClaims, Shape

_ANY_VALUE = Missing("any value")


@dataclass(frozen=True)
class Restatement:
    """True when the case writes an assertion at a path like `pattern`, with `value` if one is given, and it holds.

    The pattern is matched against the end of the dotted path. `*` stands for one key or index, `**` for any number.
    """

    pattern: str
    value: Json = field(default_factory=lambda: _ANY_VALUE)

    def __str__(self) -> str:
        return f"`{self.pattern}`" if self.value is _ANY_VALUE else f"`{self.pattern}: {self.value!r}`"

    def pins(self, path: KeyPath, written: Json) -> bool:
        if not self._regex.search(f".{'.'.join(map(str, path))}"):
            return False
        return self.value is _ANY_VALUE or same(self.value, written)

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        pieces = {"**": r"(?:\..*)?", "*": r"\.[^.]+"}
        return re.compile("".join(pieces.get(key, re.escape(f".{key}")) for key in self.pattern.split(".")) + "$")


restates = Restatement

Claim: TypeAlias = Query | Matcher | Restatement
"""A query's value must equal the written one. A matcher, usually a `Read`, compares the two in its own way."""


@dataclass(frozen=True)
class ClaimTable:
    """`families` binds names that follow a pattern, such as `<node>_node_events_count`, from the pattern's groups."""

    named: dict[str, Claim]
    families: Mapping[str, Callable[..., Claim]]

    def find(self, name: str) -> Claim | None:
        if name in self.named:
            return self.named[name]
        matches = ((re.fullmatch(pattern, name), bind) for pattern, bind in self.families.items())
        return next((bind(*match.groups()) for match, bind in matches if match), None)


@cache
def claims_of(capability: str) -> ClaimTable:
    """The canonical claims, and those of the capability's own package, which take precedence."""
    named: dict[str, Claim] = {}
    families: dict[str, Callable[..., Claim]] = {}
    for package in ("canonical", capability.replace("-", "_")):
        own: dict[str, Claim] = {}
        for module in modules_of(f"conformkit.suites.openarmature.claims.{package}"):
            if twice := own.keys() & module.CLAIMS.keys():
                raise ValueError(f"{module.__name__} binds {sorted(twice)} again")
            own |= module.CLAIMS
            families = {**getattr(module, "FAMILIES", {}), **families}
        named |= own
    return ClaimTable(named, families)


def binding_of(name: str, view: View) -> Claim | None:
    """A plug-in's binding goes before the kit's own."""
    added: Mapping[str, Claim] = view.params.get("added_claims", {})
    return added[name] if name in added else claims_of(view.scenario.capability).find(name)


def as_matcher(claim: Query | Matcher) -> Matcher:
    return Read(claim, EXACT) if isinstance(claim, Query) else claim


class Claims(Matcher, frozen=True):
    """A block of named claims. What the block is given to read is their `focus`, and their `it`.

    Restatements are only noted here: the Expectation settles them once the other assertions are judged.
    """

    @cached_property
    def shape(self) -> Shape:
        return NamedClaims(ANYTHING)

    def match(self, expected: Json, observed: Json, site: Site) -> Match:
        if isinstance(observed, Missing):
            return site.failed(expected, observed)
        site = site.seeing(focus=observed)
        return all_of(self._claim(name, written, site / name) for name, written in expected.items())

    def _claim(self, name: str, written: Json, site: Site) -> Match:
        claim = binding_of(name, site.view)
        site.ledger.claims[site.path] = written
        if claim is None:
            hint = did_you_mean(name, claims_of(site.view.scenario.capability).named)
            site.ledger.unchecked[site.path] = f"No check is bound to `{name}`.{hint}"
        elif isinstance(claim, Restatement):
            site.ledger.restatements[site.path] = claim
        elif (matcher := as_matcher(claim)).shape.fits(written):
            return matcher.match(written, site.view.focus, site)
        else:
            return site.failed(written, Missing(f"{matcher.shape.wanted()} must be written for this claim"))
        return HELD


CLAIMS = Claims()
