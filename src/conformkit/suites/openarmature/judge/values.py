"""The rules for comparing data: §8.4 and §5.10. Earlier versions differ only in null and absence."""

import re
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from functools import cached_property

from conformkit.runner.driver import Json
from conformkit.runner.results import MUST_BE_ABSENT
from conformkit.runner.versions import Dated
from conformkit.suites.openarmature.fixture.problems import did_you_mean
from conformkit.suites.openarmature.fixture.shapes import ABSENCE_FORMS, KEY_NAMES, Shape, absence_subject
from conformkit.suites.openarmature.judge.match import Bound, Match, Matcher, Site, all_of, mapping
from conformkit.suites.openarmature.judge.view import Missing, NotObserved, View, is_number, same
from conformkit.suites.openarmature.scenario import is_reference, resolve_reference

UUID4 = r"[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}"
UUID_HEX = r"[0-9a-f]{32}"
BINDING_TOKEN = re.compile(r"<(?:trace_id|span_id|corr_id|invocation_id|call_id|path|tool_name)_\w+>")

NULL_MATCHES_MISSING = Dated(since="0.120.0")
"""Before that, a written null needs a field that is present and null (proposal 0107)."""


def _text_like(pattern: str) -> Callable[[Json], bool]:
    return lambda value: isinstance(value, str) and re.fullmatch(pattern, value, re.DOTALL) is not None


def _is_timestamp(value: Json) -> bool:
    if is_number(value):
        return bool(value > 0)
    try:
        datetime.fromisoformat(value)
    except (TypeError, ValueError):
        return False
    return True


_non_empty = _text_like(".+")
FORMAT_TOKENS: dict[re.Pattern[str], Callable[[Json], bool]] = {
    re.compile("<uuid>"): _text_like(UUID4),
    re.compile(r"<uuid-hex(-[\w-]+)?>"): _text_like(UUID_HEX),
    re.compile("<any-string>"): _non_empty,
    re.compile("<timestamp>"): _is_timestamp,
}


def _non_empty_string(written: Json, observed: Json, site: Site) -> Match:
    holds = isinstance(observed, str) and written is _non_empty(observed)
    return site.check(holds, written, observed, "it must be text, empty only if `false` is written")


def _harness_parameterized(name: Json, observed: Json, site: Site) -> Match:
    injected = site.view.observation.setup.get("parameters", {})
    if not isinstance(name, str) or name not in injected:
        return site.failed(name, Missing(f"the driver gives no parameter `{name}`"))
    return site.check(same(injected[name], observed), injected[name], observed)


SUB_KEYS: dict[str, Callable[[Json, Json, Site], Match]] = {
    "non_empty_string": _non_empty_string,
    "harness_parameterized": _harness_parameterized,
}


class Data(Matcher, frozen=True):
    """Compares a value at every depth. Lists are complete and ordered.

    A mapping asserts the keys that it names; when `exact`, it names them all. When `typed`, a float does not pass for
    an integer, as in span attributes. `keys` gives other matchers to keys of those names, at any depth.

    Mappings are taken for records of the implementation's language, where a null field and a missing one are alike.
    In a JSON `document` they differ, as they do in what is exact or typed.
    """

    exact: bool = False
    typed: bool = False
    keys: Mapping[str, Matcher] = {}
    document: bool = False

    @property
    def keeps_nulls(self) -> bool:
        """Whether a null member is there."""
        return self.document or self.exact or self.typed

    def has(self, key: str, observed: Json, view: View) -> bool:
        return key in mapping(observed) if self.keeps_nulls else super().has(key, observed, view)

    def mistakes_type(self, expected: Json, observed: Json) -> bool:
        """An integer does pass for a float, since JavaScript and its OTLP exporter cannot write `0.0` but as `0`."""
        return self.typed and type(expected) is int and type(observed) is float

    def reading(self, key: str, written: Json, record: dict[str, Json], version: str) -> tuple[Matcher, Json]:
        """The matcher for a written key, and what it compares with."""
        if key not in self.keys and (subject := absence_in(key, version)) is not None:
            return Absent(self.keys.get(subject, self), subject), record
        if isinstance(matcher := self.keys.get(key, self), Reading):
            return matcher, record
        if written is None and not self.keeps_nulls and NULL_MATCHES_MISSING.stands_in(version):
            return EXACT, record.get(key)
        return matcher, member(record, key)

    def match(self, expected: Json, observed: Json, site: Site) -> Match:
        if isinstance(observed, Missing):
            return site.failed(expected, observed)
        if isinstance(expected, dict):
            return self._mapping(expected, observed, site)
        if isinstance(expected, list):
            return in_order(self, expected, observed, site)
        if isinstance(expected, str) and expected.startswith("<") and (token := _token(expected, observed, site)):
            return token
        if same(expected, observed) and self.mistakes_type(expected, observed):
            return site.failed(expected, observed, f"its type is {type(observed).__name__}")
        return site.check(same(expected, observed), expected, observed)

    def _mapping(self, expected: dict[str, Json], observed: Json, site: Site) -> Match:
        if expected and expected.keys() <= SUB_KEYS.keys() and not isinstance(observed, dict):
            return all_of(SUB_KEYS[key](written, observed, site / key) for key, written in expected.items())
        if not isinstance(observed, dict):
            return site.failed(expected, observed, "a mapping is due")
        return all_of(self._members(expected, observed, site)) if expected or self.exact else site.held()

    def _members(self, expected: dict[str, Json], observed: dict[str, Json], site: Site) -> Iterator[Match]:
        for key, written in expected.items():
            matcher, found = self.reading(key, written, observed, site.rules.version)
            yield matcher.match_any(written, found, site / key)
        if self.exact and (extra := [key for key in observed if key not in expected]):
            yield site.failed(expected, observed, f"it also has {', '.join(f'`{key}`' for key in extra)}")
        elif not expected:
            yield site.held()


class Reading(Matcher, frozen=True):
    """A matcher that is given the whole record around its key, and finds in it what to compare."""


class Absent(Reading, frozen=True):
    """An absence form (§8.4): the listed keys are not in the mapping at `subject`, or without one, in the record.

    `within` is that mapping's own matcher, which knows what it means to have a key. The mapping itself must be there.
    """

    within: Matcher
    subject: str = ""

    @cached_property
    def shape(self) -> Shape:
        return KEY_NAMES

    def finds(self, name: str, record: Json, view: View) -> bool:
        """Whether the key is there. Raises `NotObserved` when its mapping is not."""
        inside = self.subject and not isinstance(self.within, Reading)
        return self.within.has(name, member(mapping(record), self.subject) if inside else record, view)

    def match(self, expected: Json, observed: Json, site: Site) -> Match:
        try:
            found = [self.finds(name, observed, site.view) for name in expected]
        except NotObserved as error:
            return site.failed(expected, Missing(str(error)))
        shown = observed.get(self.subject, observed) if isinstance(observed, dict) else observed
        return all_of(
            (site / index).check(not found[index], name, shown, MUST_BE_ABSENT) for index, name in enumerate(expected)
        )


def absence_in(key: str, version: str) -> str | None:
    """The subject of a key that is an absence form in that version."""
    subject = absence_subject(key)
    return subject if subject is not None and ABSENCE_FORMS.stands_in(version) else None


def member(record: dict[str, Json], key: str) -> Json:
    """A key's value, or a `Missing` that suggests what was meant."""
    return record[key] if key in record else Missing(f"there is no `{key}`.{did_you_mean(key, record)}")


def in_order(item: Matcher, expected: list[Json], observed: Json, site: Site) -> Match:
    """A list of observed items is complete (§8.4)."""
    if not isinstance(observed, list):
        return site.failed(expected, observed, "a list is due")
    if len(expected) != len(observed):
        return site.failed(expected, observed, f"it has {len(observed)} item(s), not {len(expected)}")
    if not expected:
        return site.held()
    return all_of(item.match_any(entry, observed[index], site / index) for index, entry in enumerate(expected))


def _token(token: str, observed: Json, site: Site) -> Match | None:
    for pattern, accepts in FORMAT_TOKENS.items():
        if pattern.fullmatch(token):
            return site.check(accepts(observed), token, observed)
    if is_reference(token):
        target = resolve_reference(token, site.view.observation.steps[: site.view.scope])
        return site.check(bool(target) and target == observed, token, observed, f"that id is {target!r}")
    if not BINDING_TOKEN.fullmatch(token):
        return None
    if observed is None or observed == "":
        return site.failed(token, observed, "an id is due")
    held = site.held()
    return Match((), ({token: Bound(observed, site.path)},)) if token in site.ledger.repeated else held


EXACT = Data(exact=True)

VERBATIM = dict.fromkeys(("raw", "arguments", "parsed", "extras", "request_params", "request_extras"), EXACT)
"""Fields that copy the case's own inputs or a provider's reply, where an extra key is a defect (§8.4)."""

VALUE = Data(keys=VERBATIM)
"""For plain values, and records of the implementation's own language."""

DOCUMENT = Data(keys=VERBATIM, document=True)
"""For JSON that matches by named keys, such as a Langfuse observation's `metadata`."""
