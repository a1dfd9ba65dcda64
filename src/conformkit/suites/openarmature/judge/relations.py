"""Matchers whose written value is not the observed one, but a bound, a part, an encoding or something absent."""

import json
from functools import cached_property

from conformkit.runner.driver import Json
from conformkit.runner.results import MUST_BE_ABSENT
from conformkit.suites.openarmature.fixture.shapes import ANYTHING, ListOf, Scalar, Shape
from conformkit.suites.openarmature.judge.match import Match, Matcher, Site
from conformkit.suites.openarmature.judge.view import holds, is_number, same


class Limit(Matcher, frozen=True):
    """An inclusive bound on a number."""

    upper: bool

    @cached_property
    def shape(self) -> Shape:
        return Scalar(float)

    def match(self, expected: Json, observed: Json, site: Site) -> Match:
        within = is_number(observed) and (observed <= expected if self.upper else observed >= expected)
        return site.check(within, expected, observed, f"it must be at {'most' if self.upper else 'least'} that")


class Membership(Matcher, frozen=True):
    """The written value is, or is not, a substring of the observed text, a key of a mapping or an item of a list."""

    present: bool

    def match(self, expected: Json, observed: Json, site: Site) -> Match:
        comparable = isinstance(observed, list) or (isinstance(observed, str | dict) and isinstance(expected, str))
        holds_as_written = comparable and holds(observed, expected) == self.present
        return site.check(
            holds_as_written, expected, observed, "it must be present" if self.present else MUST_BE_ABSENT
        )


class OneOf(Matcher, frozen=True):
    """The observed value is one of those listed."""

    @cached_property
    def shape(self) -> Shape:
        return ListOf(ANYTHING)

    def match(self, expected: Json, observed: Json, site: Site) -> Match:
        return site.check(any(same(each, observed) for each in expected), expected, observed, "one of these is due")


AT_LEAST = Limit(upper=False)
AT_MOST = Limit(upper=True)
CONTAINS = Membership(present=True)
LACKS = Membership(present=False)
ONE_OF = OneOf()


class JsonText(Matcher, frozen=True):
    """Both texts decode to the same value."""

    @cached_property
    def shape(self) -> Shape:
        return Scalar(str)

    def match(self, expected: Json, observed: Json, site: Site) -> Match:
        try:
            holds = same(json.loads(expected), json.loads(observed))
        except (TypeError, ValueError, RecursionError):
            holds = expected == observed
        return site.check(holds, expected, observed)


JSON_TEXT = JsonText()
