"""Matchers for written mappings, and those that choose what to read or which matcher applies."""

from collections.abc import Callable, Mapping
from functools import cached_property

from conformkit.runner.driver import Json
from conformkit.runner.versions import Dated, reaches
from conformkit.suites.openarmature.fixture.shapes import (
    DatedForm,
    Deferred,
    Either,
    Fields,
    MapOf,
    Shape,
    absence_subject,
    shape_of,
)
from conformkit.suites.openarmature.judge.match import HELD, Match, Matcher, Site, all_of, mapping
from conformkit.suites.openarmature.judge.query import Query
from conformkit.suites.openarmature.judge.values import EXACT, VALUE, Absent, Reading, member
from conformkit.suites.openarmature.judge.view import Missing, View


class Read(Reading, frozen=True):
    """Compares with what a query reads. Its `it` is the observed value, or for a key, the record around it."""

    query: Query
    matcher: Matcher = VALUE

    @cached_property
    def shape(self) -> Shape:
        return self.matcher.shape

    def match(self, expected: Json, observed: Json, site: Site) -> Match:
        if isinstance(observed, Missing):
            return site.failed(expected, observed)
        return self.matcher.match(expected, self.query.read(site.view, observed), site)

    def has(self, key: str, observed: Json, view: View) -> bool:
        return self.matcher.has(key, self.query.read(view, observed), view)


class Aligned(Matcher, frozen=True):
    """Compares with the observed value as `align` arranges it for the written one.

    It serves where a spec makes several values equivalent, and the fixture writes one of them (§8.4).
    """

    align: Callable[[Json, Json], Json]
    matcher: Matcher

    @cached_property
    def shape(self) -> Shape:
        return self.matcher.shape

    def arranged(self, expected: Json, observed: Json) -> Json:
        return observed if isinstance(observed, Missing) else self.align(expected, observed)

    def match(self, expected: Json, observed: Json, site: Site) -> Match:
        return self.matcher.match(expected, self.arranged(expected, observed), site)

    def has(self, key: str, observed: Json, view: View) -> bool:
        return self.matcher.has(key, self.arranged(view.params.get("subject") or {}, observed), view)


class Revised(Matcher, frozen=True):
    """A comparison that changed with a version, while what may be written for it did not."""

    version: str
    before: Matcher
    after: Matcher

    @cached_property
    def shape(self) -> Shape:
        return self.after.shape

    def as_of(self, version: str) -> Matcher:
        return self.after if reaches(version, self.version) else self.before

    def match(self, expected: Json, observed: Json, site: Site) -> Match:
        return self.as_of(site.rules.version).match_any(expected, observed, site)

    def has(self, key: str, observed: Json, view: View) -> bool:
        return self.as_of(view.scenario.spec_version).has(key, observed, view)


class Asked(Read, frozen=True):
    """A `Read` whose query also sees what is written for it, as `param("written")`."""

    def match(self, expected: Json, observed: Json, site: Site) -> Match:
        return super().match(expected, observed, site.seeing(params={**site.view.params, "written": expected}))


class Param(Reading, frozen=True):
    """A key that says what its siblings read, through `param(name)`.

    A wrong value must not make them hold vacuously, so its type is a Literal, or `among` lists the observed values
    that it may name.
    """

    type: object
    among: Query | None = None

    @cached_property
    def shape(self) -> Shape:
        return shape_of(self.type)

    def match(self, expected: Json, observed: Json, site: Site) -> Match:
        if self.among is None:
            return site.held()
        known = self.among.read(site.view, observed)
        return site.check(isinstance(known, list) and expected in known, expected, known, "it must name one of these")


class Record(Matcher, frozen=True):
    """A mapping with a closed set of keys, each of which asserts only when it is written.

    In a record of the implementation's own language an unset field may be null or missing, so here a written null
    matches both (§8.4). A misspelt key cannot hide behind that, since it is refused on loading.
    So is a key outside its `dates`. The absence forms need no field: every record takes them.
    """

    fields: Mapping[str, Matcher]
    required: tuple[str, ...] = ()
    dates: Mapping[str, Dated] = {}
    unset_if_empty: tuple[str, ...] = ()

    @cached_property
    def shape(self) -> Shape:
        return self._keys

    @cached_property
    def _keys(self) -> Fields:
        shapes = {key: matcher.shape for key, matcher in self.fields.items()}
        return Fields(shapes, frozenset(self.required), self.dates, asserted=True)

    def matcher_of(self, key: str) -> Matcher | None:
        """The matcher of a field or of an absence form."""
        if not self._keys.takes_absence(key):
            return self.fields.get(key)
        subject = absence_subject(key)
        return Absent(self.fields[subject], subject) if subject else Absent(self)

    def has(self, key: str, observed: Json, view: View) -> bool:
        record, field = mapping(observed), self.fields.get(key)
        if key in self.unset_if_empty:
            return bool(record.get(key))
        derived = field.query.read(view, record) if isinstance(field, Read) else None
        return record.get(key) is not None or not (derived is None or isinstance(derived, Missing))

    @cached_property
    def params(self) -> tuple[str, ...]:
        return tuple(key for key, matcher in self.fields.items() if isinstance(matcher, Param))

    def match(self, expected: Json, observed: Json, site: Site) -> Match:
        if observed is None or isinstance(observed, Missing):
            return site.failed(expected, observed, "a record is due")
        if params := {key: expected[key] for key in self.params if key in expected}:
            site = site.seeing(params={**site.view.params, **params})
        if not expected:
            return site.held()
        return all_of(self._field(key, written, observed, site) for key, written in expected.items())

    def _field(self, key: str, written: Json, observed: Json, site: Site) -> Match:
        if (matcher := self.matcher_of(key) or site.rules.added_fields.get(key)) is None:
            return (site / key).failed(written, Missing(f"`{key}` is not a key of this record"))
        if isinstance(matcher, Reading):
            return matcher.match_any(written, observed, site / key)
        if not isinstance(observed, dict):
            return (site / key).failed(written, observed, "a record is due")
        if written is None:
            return (site / key).check(observed.get(key) is None, None, observed.get(key))
        return matcher.match_any(written, member(observed, key), site / key)


def plain(*names: str) -> dict[str, Matcher]:
    """Fields of a `Record` that compare as they are."""
    return dict.fromkeys(names, VALUE)


class ByName(Matcher, frozen=True):
    """A mapping whose keys the author chose, such as observers. Each must be observed. An empty one checks nothing.

    The key is `param("name")` to the queries below.
    """

    item: Matcher = VALUE

    @cached_property
    def shape(self) -> Shape:
        return MapOf(self.item.shape)

    def match(self, expected: Json, observed: Json, site: Site) -> Match:
        if not isinstance(observed, dict):
            return site.failed(expected, observed, "a mapping is due")
        return all_of(self._entry(name, written, observed, site) for name, written in expected.items())

    def _entry(self, name: str, written: Json, observed: dict[str, Json], site: Site) -> Match:
        inner = (site / name).seeing(params={**site.view.params, "name": name})
        return self.item.match(written, member(observed, name), inner)


class Forms(Matcher, frozen=True):
    """The first matcher whose shape fits the written value, such as a scalar form and a list form."""

    forms: tuple[Matcher, ...]

    @cached_property
    def shape(self) -> Either:
        return Either(tuple(form.shape for form in self.forms))

    def chosen(self, expected: Json) -> Matcher | None:
        index = self.shape.choose(expected)
        return None if index is None else self.forms[index]

    def match(self, expected: Json, observed: Json, site: Site) -> Match:
        if (form := self.chosen(expected)) is None:
            return site.failed(expected, observed, f"{self.shape.wanted()} must be written")
        return form.match(expected, observed, site)

    def has(self, key: str, observed: Json, view: View) -> bool:
        return any(form.has(key, observed, view) for form in self.forms if form.shape.fits({}))


def any_form(*forms: Matcher) -> Forms:
    return Forms(forms)


class Written(Matcher, frozen=True):
    """A matcher whose written value must be of a Python type, such as `int` or a Literal."""

    type: object
    matcher: Matcher = VALUE

    @cached_property
    def shape(self) -> Shape:
        return shape_of(self.type)

    def match(self, expected: Json, observed: Json, site: Site) -> Match:
        return self.matcher.match(expected, observed, site)

    def has(self, key: str, observed: Json, view: View) -> bool:
        return self.matcher.has(key, observed, view)


def retired(name: str, matcher: Matcher, until: str, replacement: str) -> Written:
    """One of several forms of a value, which is refused from a version on."""
    return Written(DatedForm(lambda: matcher.shape, name, Dated(until=until, replacement=replacement)), matcher)


class Recursive(Matcher, frozen=True):
    """A matcher that contains itself, as a span does its children."""

    resolve: Callable[[], Matcher]

    @cached_property
    def shape(self) -> Shape:
        return Deferred(lambda: self.resolve().shape)

    def match(self, expected: Json, observed: Json, site: Site) -> Match:
        return self.resolve().match(expected, observed, site)

    def has(self, key: str, observed: Json, view: View) -> bool:
        return self.resolve().has(key, observed, view)


class Remark(Reading, frozen=True):
    """A key that is written like an assertion, but asserts nothing. Its case is `unchecked`."""

    def match(self, expected: Json, observed: Json, site: Site) -> Match:
        return HELD


REMARK = Remark()
TEXT = Written(str)
INTEGER = Written(int)
BOOLEAN = Written(bool)
ONCE_EXACT = Revised("0.120.0", EXACT, VALUE)
"""For data that earlier fixtures mean as a whole, but which is not among the exact positions of §8.4."""
