"""The matcher for a text that holds JSON, whose spacing and key order are the writer's own (proposal 0127 §1.1)."""

import json
from functools import cached_property

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.judge.match import Match, Matcher, Site
from conformkit.suites.openarmature.judge.view import same
from conformkit.suites.openarmature.shapes import Scalar, Shape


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
