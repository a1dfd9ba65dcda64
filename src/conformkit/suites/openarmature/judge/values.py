"""The rules for comparing data: §5.10, and §1 of proposal 0127 where v0.109.0 is silent."""

import re
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.fixture.problems import did_you_mean
from conformkit.suites.openarmature.judge.match import Bound, Match, Matcher, Site, all_of
from conformkit.suites.openarmature.judge.view import Missing, is_number, same
from conformkit.suites.openarmature.scenario import is_reference, resolve_reference

UUID4 = r"[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}"
UUID_HEX = r"[0-9a-f]{32}"
BINDING_TOKEN = re.compile(r"<(?:trace_id|span_id|corr_id|invocation_id|call_id|path|tool_name)_\w+>")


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
    """Compares a value at every depth. Lists are complete and ordered, and null matches only a null that is present.

    A mapping asserts the keys that it names; when `exact`, it names them all. When `typed`, an integer is not a float,
    as in span attributes. `keys` gives other matchers to keys of those names, at any depth.
    """

    exact: bool = False
    typed: bool = False
    keys: Mapping[str, Matcher] = {}

    def match(self, expected: Json, observed: Json, site: Site) -> Match:
        if isinstance(observed, Missing):
            return site.failed(expected, observed)
        if isinstance(expected, dict):
            return self._mapping(expected, observed, site)
        if isinstance(expected, list):
            return in_order(self, expected, observed, site)
        if isinstance(expected, str) and expected.startswith("<") and (token := _token(expected, observed, site)):
            return token
        if self.typed and same(expected, observed) and type(expected) is not type(observed):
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
            yield match_member(self.keys.get(key, self), key, written, observed, site)
        if self.exact and (extra := [key for key in observed if key not in expected]):
            yield site.failed(expected, observed, f"it also has {', '.join(f'`{key}`' for key in extra)}")
        elif not expected:
            yield site.held()


class Reading(Matcher, frozen=True):
    """A matcher that is given the whole record around its key, and finds in it what to compare."""


def match_member(matcher: Matcher, key: str, written: Json, record: dict[str, Json], site: Site) -> Match:
    if isinstance(matcher, Reading):
        return matcher.match_any(written, record, site / key)
    return matcher.match_any(written, member(record, key), site / key)


def member(record: dict[str, Json], key: str) -> Json:
    return record[key] if key in record else Missing(f"there is no `{key}`.{did_you_mean(key, record)}")


def in_order(item: Matcher, expected: list[Json], observed: Json, site: Site) -> Match:
    """A list of observed items is complete (proposal 0127 §1.2)."""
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
    if not _non_empty(observed):
        return site.failed(token, observed, "an id is due")
    held = site.held()
    return Match((), ({token: Bound(observed, site.path)},)) if token in site.ledger.repeated else held


EXACT = Data(exact=True)

VERBATIM = dict.fromkeys(("raw", "arguments", "parsed", "extras", "request_params", "request_extras"), EXACT)
"""Fields that copy the case's own inputs or a provider's reply, where an extra key is a defect (0127 §1.3)."""

VALUE = Data(keys=VERBATIM)
