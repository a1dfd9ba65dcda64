"""Whether a written value plainly contradicts an observed one. No matcher is asked: each class has a rule here.

The rules are sure only of a contradiction. Where they cannot tell, as with a token, they find none.
"""

import json
import re
from collections.abc import Callable
from functools import cache

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.audit.checks import Check, Part, parts_of, rule_for, uses_sub_keys
from conformkit.suites.openarmature.judge import lists, records, relations
from conformkit.suites.openarmature.judge.raised import Carries
from conformkit.suites.openarmature.judge.relations import JsonText
from conformkit.suites.openarmature.judge.states import StateSnapshot
from conformkit.suites.openarmature.judge.values import BINDING_TOKEN, Absent, Data
from conformkit.suites.openarmature.judge.view import Missing, NotObserved

# Each kind of token, and values that it must not match.
_TOKENS: dict[re.Pattern[str], tuple[Json, ...]] = {
    re.compile("<uuid>"): ("", "00000000-0000-1000-8000-000000000000"),
    re.compile(r"<uuid-hex(-[\w-]+)?>"): ("", "00000000-0000-4000-8000-000000000000"),
    re.compile("<timestamp>"): ("", "yesterday"),
    re.compile("<any-string>"): ("",),
    re.compile("<(invocation_id )?from .*>"): ("",),
    BINDING_TOKEN: ("",),
}


def unlike_token(written: Json) -> tuple[Json, ...]:
    """Values that contradict a token. There are none for what is no token."""
    if not (isinstance(written, str) and written.startswith("<")):
        return ()
    return next((values for token, values in _TOKENS.items() if token.fullmatch(written)), ())


def contradicts(check: Check) -> bool:
    if isinstance(check.observed, Missing) or not check.matcher.shape.fits(check.written):
        return True
    return (rule_for(check.matcher, _RULES) or _in_some_part)(check)


def _in_some_part(check: Check) -> bool:
    return any(all(map(contradicts, part)) for part in parts_of(check))


def _differ(left: Json, right: Json) -> bool:
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() != right.keys() or any(_differ(left[key], right[key]) for key in left)
    if isinstance(left, list | tuple) and isinstance(right, list | tuple):
        return len(left) != len(right) or any(map(_differ, left, right))
    return bool(left != right) or isinstance(left, bool) != isinstance(right, bool)


def _data(check: Check) -> bool:
    written, observed = check.written, check.observed
    if isinstance(written, list):
        return _ordered(check)
    if isinstance(written, dict):
        if uses_sub_keys(check):
            return _in_some_part(check)
        return _mapping(check) or (check.matcher.exact and any(key not in written for key in observed))
    if unlike := unlike_token(written):
        return observed is None or observed in unlike
    return _differ(written, observed) or check.matcher.mistakes_type(written, observed)


def _mapping(check: Check) -> bool:
    return not isinstance(check.observed, dict) or _in_some_part(check)


def _state(check: Check) -> bool:
    if _mapping(check):
        return True
    named = {check.rules.state_reading(key, check.observed, check.view)[0] for key in check.written}
    return any(field not in named for field in check.observed)


def _miscounted(check: Check) -> bool:
    return not isinstance(check.observed, list) or len(check.observed) != len(check.written)


def _ordered(check: Check) -> bool:
    return _miscounted(check) or _in_some_part(check)


def _unordered(check: Check) -> bool:
    return _miscounted(check) or not _can_pair(list(parts_of(check)))


def _can_pair(entries: list[Part]) -> bool:
    """Whether each entry can have an item of its own that it does not contradict, by augmenting paths."""
    holder: dict[int, int] = {}
    suits = cache(lambda entry, item: not contradicts(entries[entry][item]))

    def seat(entry: int, tried: set[int]) -> bool:
        for item in sorted(range(len(entries)), key=holder.__contains__):
            if item not in tried and suits(entry, item):
                tried.add(item)
                if item not in holder or seat(holder[item], tried):
                    holder[item] = entry
                    return True
        return False

    return all(seat(entry, set()) for entry in range(len(entries)))


def _subsequence(check: Check) -> bool:
    reached = -1
    for part in parts_of(check):
        reached = next((item for item in range(reached + 1, len(part)) if not contradicts(part[item])), -1)
        if reached < 0:
            return True
    return False


def _limit(check: Check) -> bool:
    if not isinstance(check.observed, int | float):
        return True
    return bool(check.observed > check.written if check.matcher.upper else check.observed < check.written)


def _membership(check: Check) -> bool:
    if isinstance(check.observed, list):
        found = not all(_differ(check.written, item) for item in check.observed)
    else:
        found = isinstance(check.observed, str | dict) and isinstance(check.written, str)
        found = found and check.written in check.observed
    return found is not check.matcher.present


def _absence(check: Check) -> bool:
    try:
        return any(check.matcher.finds(name, check.observed, check.view) for name in check.written)
    except NotObserved:
        return True


def _json_text(check: Check) -> bool:
    try:
        return _differ(json.loads(check.written), json.loads(check.observed))
    except (TypeError, ValueError):
        return bool(check.written != check.observed)


def _param(check: Check) -> bool:
    if check.matcher.among is None:
        return False
    known = check.matcher.among.read(check.view, check.observed)
    return not isinstance(known, list) or all(_differ(check.written, each) for each in known)


_RULES: dict[type, Callable[[Check], bool]] = {
    Data: _data,
    Absent: _absence,
    StateSnapshot: _state,
    Carries: _mapping,
    JsonText: _json_text,
    records.Record: lambda check: check.observed is None or _in_some_part(check),
    records.ByName: _mapping,
    records.Param: _param,
    lists.Ordered: _ordered,
    lists.Unordered: _unordered,
    lists.Subsequence: _subsequence,
    lists.Every: lambda check: not check.observed or _in_some_part(check),
    relations.Limit: _limit,
    relations.Membership: _membership,
    relations.OneOf: lambda check: all(_differ(each, check.observed) for each in check.written),
}
