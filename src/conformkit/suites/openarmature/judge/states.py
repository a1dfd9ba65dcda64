"""Matching a state snapshot, which is exact (§5.8) but for the records in it and the keys derived from it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import TypeAlias

from conformkit.runner.driver import Json
from conformkit.runner.versions import Dated
from conformkit.suites.openarmature.fixture.shapes import ANYTHING, MapOf, Shape
from conformkit.suites.openarmature.judge.match import Match, Matcher, Rules, Site, all_of
from conformkit.suites.openarmature.judge.values import EXACT, Absent, absence_in, member
from conformkit.suites.openarmature.judge.view import View


class DerivedKey(Dated, frozen=True):
    """A key that names no state field, but a reading of one: the field is the first group of `pattern`."""

    pattern: str
    matcher: Matcher


class RecordType(Dated, frozen=True):
    """A declared field type that holds records of a spec, which match by the keys named (§8.4)."""

    pattern: str
    matcher: Matcher


class RecordField(Dated, frozen=True):
    """Like `RecordType`, for the fields that the case names under this key, such as `errors_field`."""

    named_by: str
    matcher: Matcher

    def covers(self, field: str, setup: Json) -> bool:
        if isinstance(setup, dict) and setup.get(self.named_by) == field:
            return True
        children = setup.values() if isinstance(setup, dict) else setup if isinstance(setup, list) else ()
        return any(self.covers(field, child) for child in children)


StateRule: TypeAlias = DerivedKey | RecordType | RecordField


def read_key(rules: Iterable[StateRule], key: str, state: Mapping[str, Json], view: View) -> tuple[str, Matcher]:
    """The field that a written key is about, and the matcher that compares the two."""
    setup = view.scenario.setup
    declared = setup.get("state", {}).get("fields", {}).get(key, {}).get("type", "")
    for rule in rules:
        if isinstance(rule, RecordType) and re.fullmatch(rule.pattern, declared):
            return key, rule.matcher
        if isinstance(rule, RecordField) and _holds_records(state.get(key)) and rule.covers(key, setup):
            return key, rule.matcher
        if isinstance(rule, DerivedKey) and key not in state and (derived := re.fullmatch(rule.pattern, key)):
            return derived[1], rule.matcher
    return key, EXACT


class StateSnapshot(Matcher, frozen=True):
    """A whole state: every field must be named."""

    @cached_property
    def shape(self) -> Shape:
        return MapOf(ANYTHING)

    def match(self, expected: Json, observed: Json, site: Site) -> Match:
        if not isinstance(observed, dict) or not isinstance(expected, dict):
            return site.failed(expected, observed, "a state is due")
        return all_of(self._fields(expected, observed, site))

    def reading(self, key: str, state: dict[str, Json], rules: Rules, view: View) -> tuple[str | None, Matcher]:
        """The field that a written key asserts, and its matcher. An absence form asserts no field's value."""
        if subject := absence_in(key, rules.version):
            return None, Absent(rules.state_reading(subject, state, view)[1], subject)
        return rules.state_reading(key, state, view)

    def _fields(self, expected: dict[str, Json], observed: dict[str, Json], site: Site) -> Iterator[Match]:
        named = set()
        for key, written in expected.items():
            name, matcher = self.reading(key, observed, site.rules, site.view)
            named.add(name)
            yield matcher.match_any(written, observed if name is None else member(observed, name), site / key)
        if extra := [name for name in observed if name not in named]:
            yield site.failed(expected, observed, f"the state also has {', '.join(f'`{name}`' for name in extra)}")
        elif not expected:
            yield site.held()


def _holds_records(value: Json) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and bool(value))


STATE = StateSnapshot()
