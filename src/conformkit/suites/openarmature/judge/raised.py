"""Reading a raised error from its cause chain (pipeline-utilities §6.4; the category rule of §5.8)."""

from functools import cached_property

from conformkit.runner.driver import Json
from conformkit.runner.versions import Dated
from conformkit.suites.openarmature.fixture.problems import KeyPath
from conformkit.suites.openarmature.fixture.shapes import ANYTHING, DatedForm, ListOf, MapOf, Reader, Shape
from conformkit.suites.openarmature.judge.lists import Each
from conformkit.suites.openarmature.judge.match import Match, Matcher, Site, all_of
from conformkit.suites.openarmature.judge.query import it
from conformkit.suites.openarmature.judge.records import BOOLEAN, Written, any_form
from conformkit.suites.openarmature.judge.relations import CONTAINS
from conformkit.suites.openarmature.judge.values import VALUE, absence_in, member


def _speaking_link(error: Json) -> Json:
    failures = [link for link in error["chain"] if not link["carrier"]]
    return next((link for link in failures if link["category"]), (failures or error["chain"])[0])


def _category(error: Json) -> Json:
    return _speaking_link(error)["category"] or error["chain"][0]["category"]


def _exposed(error: Json) -> dict[str, Json]:
    return {name: value for link in reversed(error["chain"]) for name, value in link["fields"].items()}


# Each of these takes an error as its `it`.
category = it.map(_category).named("category")
message = it.map(_speaking_link)["message"].named("message")
own_category = it["chain"][0]["category"].named("own_category")
origin = it["chain"][-1].named("origin")
raised_from = it["chain"].where(it.contains("node"))[0]["node"].named("raised_from")
exposed = it.map(_exposed).named("exposed")
"""The fields that the error's links expose. The outermost link has the last word."""


class _Mentioned(ListOf, frozen=True):
    def _read_inside(self, value: Json, path: KeyPath, reader: Reader) -> Json:
        if not value:
            reader.invalid(path, f"`{path[-1]}` must list at least one text, or it asserts nothing.")
        return super()._read_inside(value, path, reader)


_SUBSTRING = Written(str, CONTAINS)
_LISTED = DatedForm(lambda: _Mentioned(_SUBSTRING.shape), "A list of mentions", Dated(since="0.119.0"))
MENTIONS = any_form(_SUBSTRING, Written(_LISTED, Each(_SUBSTRING)))
"""A text that a field contains, or several that it contains all of."""


class _Flavored(MapOf, frozen=True):
    def _read_inside(self, value: Json, path: KeyPath, reader: Reader) -> Json:
        flavors = {"present": BOOLEAN.shape, "mentions": MENTIONS.shape}
        shapes = {key: flavors.get(key.rpartition("_")[2], self.item) for key in value}
        return {key: shapes[key].read(item, (*path, key), reader) for key, item in value.items()}


class Carries(Matcher, frozen=True):
    """§5.13: each key is a field that the error exposes, alone or with `_present` or `_mentions` after it."""

    @cached_property
    def shape(self) -> Shape:
        return _Flavored(ANYTHING)

    def match(self, expected: Json, observed: Json, site: Site) -> Match:
        if not isinstance(observed, dict):
            return site.failed(expected, observed)
        return all_of(self._key(key, written, observed, site / key) for key, written in expected.items())

    def reading(self, key: str, written: Json, fields: dict[str, Json], version: str) -> tuple[Matcher, Json]:
        """The matcher for a written key, and what it compares with."""
        name, _, flavor = key.rpartition("_")
        if flavor == "present":
            return VALUE, fields[name] is not None if name in fields else member(fields, name)
        if flavor == "mentions":
            return MENTIONS, member(fields, name)
        return (
            VALUE.reading(key, written, fields, version) if absence_in(key, version) else (VALUE, member(fields, key))
        )

    def _key(self, key: str, written: Json, fields: dict[str, Json], site: Site) -> Match:
        matcher, observed = self.reading(key, written, fields, site.rules.version)
        return matcher.match_any(written, observed, site)


CARRIES = Carries()
