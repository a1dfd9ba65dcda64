"""An assertion taken apart: each matcher in it, beside what is written for it and what it is given to compare."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from typing import Any, TypeAlias, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.fixture.problems import KeyPath
from conformkit.suites.openarmature.fixture.shapes import Either, Scalar
from conformkit.suites.openarmature.judge import lists, records
from conformkit.suites.openarmature.judge.claims import ClaimBlock, Restatement, as_matcher
from conformkit.suites.openarmature.judge.expectation import Asserted
from conformkit.suites.openarmature.judge.match import Matcher
from conformkit.suites.openarmature.judge.raised import Carries
from conformkit.suites.openarmature.judge.relations import CONTAINS
from conformkit.suites.openarmature.judge.rulebook import Rulebook
from conformkit.suites.openarmature.judge.states import StateSnapshot
from conformkit.suites.openarmature.judge.values import EXACT, SUB_KEYS, Data, Reading
from conformkit.suites.openarmature.judge.view import Missing, View

T = TypeVar("T")

_ABSENT = Missing()


class Check(Struct, frozen=True):
    matcher: Any
    written: Json
    observed: Json
    view: View
    rules: Rulebook
    path: KeyPath

    def by(self, matcher: Matcher, observed: Json) -> "Check":
        """The same written value, under another matcher."""
        return Check(matcher, self.written, observed, self.view, self.rules, self.path)

    def at(self, key: str | int, matcher: Matcher, observed: Json) -> "Check":
        return Check(matcher, self.written[key], observed, self.view, self.rules, (*self.path, key))

    def seeing(self, **changes: Json) -> "Check":
        return replace(self, view=replace(self.view, **changes))


Part: TypeAlias = list[Check]
"""One piece of a written value, against each observed value that it may be about."""


def check_of(asserted: Asserted, view: View, rules: Rulebook) -> Check:
    assertion = asserted.assertion
    return Check(assertion.matcher, asserted.written, assertion.reads.read(view), view, rules, asserted.path)


def rule_for(matcher: Matcher, rules: Mapping[type, T]) -> T | None:
    return next((rules[kind] for kind in type(matcher).__mro__ if kind in rules), None)


def parts_of(check: Check) -> Iterable[Part]:
    rule = rule_for(check.matcher, _PARTS)
    return rule(check) if rule else ()


def uses_sub_keys(check: Check) -> bool:
    return bool(check.written) and check.written.keys() <= SUB_KEYS.keys() and not isinstance(check.observed, dict)


def _member(record: Json, key: str) -> Json:
    return record[key] if isinstance(record, dict) and key in record else _ABSENT


def _keyed(check: Check, key: str, matcher: Matcher) -> Part:
    return [check.at(key, matcher, check.observed if isinstance(matcher, Reading) else _member(check.observed, key))]


def _items(check: Check) -> list[Json]:
    return check.observed if isinstance(check.observed, list) else []


def _in_order(check: Check, item: Matcher) -> Iterator[Part]:
    return ([check.at(index, item, seen)] for index, seen in enumerate(_items(check)[: len(check.written)]))


def _in_any_order(check: Check) -> Iterator[Part]:
    for index in range(len(check.written)):
        yield [check.at(index, check.matcher.item, seen) for seen in _items(check)]


def _data(check: Check) -> Iterable[Part]:
    if isinstance(check.written, list):
        return _in_order(check, check.matcher)
    if not isinstance(check.written, dict):
        return ()
    if uses_sub_keys(check):
        return ([_sub_key(check, key)] for key in check.written)
    return _members(check)


def _members(check: Check) -> Iterator[Part]:
    """The keys of a mapping whose matcher says how each is read."""
    record = check.observed if isinstance(check.observed, dict) else {}
    for key, written in check.written.items():
        yield [check.at(key, *check.matcher.reading(key, written, record, check.rules.version))]


def _sub_key(check: Check, key: str) -> Check:
    if key == "non_empty_string":
        return check.at(key, EXACT, check.observed != "" if isinstance(check.observed, str) else _ABSENT)
    parameters = check.view.observation.setup.get("parameters", {})
    return check.at(key, CONTAINS, [name for name, value in parameters.items() if value == check.observed])


def _record(check: Check) -> Iterator[Part]:
    if params := {key: check.written[key] for key in check.matcher.params if key in check.written}:
        check = check.seeing(params={**check.view.params, **params})
    for key, written in check.written.items():
        if (matcher := check.matcher.matcher_of(key) or check.rules.added_fields.get(key)) is None:
            yield []
        elif written is None and isinstance(check.observed, dict) and not isinstance(matcher, Reading):
            yield [check.at(key, _unset(matcher), check.observed.get(key))]
        else:
            yield _keyed(check, key, matcher)


@cache
def _unset(field: Matcher) -> Matcher:
    return records.Written(Either((field.shape, Scalar(type(None)))), EXACT)


def _by_name(check: Check) -> Iterator[Part]:
    for name in check.written:
        named = check.seeing(params={**check.view.params, "name": name})
        yield [named.at(name, check.matcher.item, _member(check.observed, name))]


def _state(check: Check) -> Iterator[Part]:
    for key in check.written:
        field, matcher = check.matcher.reading(key, check.observed, check.rules, check.view)
        yield [check.at(key, matcher, check.observed if field is None else _member(check.observed, field))]


def _claims(check: Check) -> Iterator[Part]:
    focused = check.seeing(focus=check.observed)
    for name in check.written:
        if (claim := check.rules.claim(name)) is None:
            yield []
        elif isinstance(claim, Restatement):
            yield [focused.at(name, EXACT, True)]  # What it restates holds, since the case passes.
        else:
            yield [focused.at(name, as_matcher(claim), check.observed)]


def _asked(check: Check) -> Iterator[Part]:
    view = replace(check.view, params={**check.view.params, "written": check.written})
    yield [check.by(check.matcher.matcher, check.matcher.query.read(view, check.observed))]


_PARTS: dict[type, Callable[[Check], Iterable[Part]]] = {
    records.Read: lambda c: [[c.by(c.matcher.matcher, c.matcher.query.read(c.view, c.observed))]],
    records.Asked: _asked,
    records.Written: lambda c: [[c.by(c.matcher.matcher, c.observed)]],
    records.Aligned: lambda c: [[c.by(c.matcher.matcher, c.matcher.arranged(c.written, c.observed))]],
    records.Revised: lambda c: [[c.by(c.matcher.as_of(c.rules.version), c.observed)]],
    records.Recursive: lambda c: [[c.by(c.matcher.resolve(), c.observed)]],
    records.Forms: lambda c: [[c.by(c.matcher.chosen(c.written), c.observed)]],
    records.Record: _record,
    records.ByName: _by_name,
    lists.Ordered: lambda c: _in_order(c, c.matcher.item),
    lists.Unordered: _in_any_order,
    lists.Subsequence: _in_any_order,
    lists.Each: lambda c: ([c.at(index, c.matcher.item, c.observed)] for index in range(len(c.written))),
    lists.Some: lambda c: [[c.by(c.matcher.item, seen) for seen in _items(c)]],
    lists.Every: lambda c: ([c.by(c.matcher.item, seen)] for seen in _items(c)),
    Data: _data,
    StateSnapshot: _state,
    Carries: _members,
    ClaimBlock: _claims,
}
