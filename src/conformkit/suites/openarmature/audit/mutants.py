"""Wrong versions of an assertion. A rule for each matcher class proposes them, whether or not they contradict."""

import json
import math
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, pairwise

from msgspec import Struct
from msgspec.structs import replace

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.audit import edits
from conformkit.suites.openarmature.audit.checks import Check, parts_of, rule_for
from conformkit.suites.openarmature.audit.contradiction import contradicts, unlike_token
from conformkit.suites.openarmature.audit.edits import UNHEARD_OF, Edit
from conformkit.suites.openarmature.fixture.problems import KeyPath
from conformkit.suites.openarmature.fixture.shapes import Shape
from conformkit.suites.openarmature.judge import lists, records, relations
from conformkit.suites.openarmature.judge.claims import ClaimBlock
from conformkit.suites.openarmature.judge.expectation import descend
from conformkit.suites.openarmature.judge.raised import Carries
from conformkit.suites.openarmature.judge.relations import JsonText
from conformkit.suites.openarmature.judge.states import StateSnapshot
from conformkit.suites.openarmature.judge.values import Absent, Data

# The categories that a lenient judge is likeliest to take for any other.
_CATEGORIES = ("node_exception", "provider_unavailable")
_LONG_LIST = 32


class Visit(Struct, frozen=True):
    """A check on the way down an assertion. `shape` is what the loader lets one write at its path.

    Its mutants are judged as part of `whole`. That is the assertion, but for most items of a long list, the item.
    """

    check: Check
    shape: Shape
    whole: Check


def walk(visit: Visit) -> Iterator[Visit]:
    """The check and all within it, each against an observed value that it does not contradict."""
    yield visit
    check, walked = visit.check, set()
    for part in parts_of(check):
        inner = part[0] if len(part) == 1 else next((each for each in part if not contradicts(each)), None)
        if inner and inner.path not in walked:
            walked.add(inner.path)
            yield from walk(_into(visit, inner, alone=len(part) == 1))


def proposals(visit: Visit) -> Iterable[Edit]:
    rule = rule_for(visit.check.matcher, _RULES)
    return rule(visit.check, visit.shape) if rule else ()


def _into(outer: Visit, inner: Check, *, alone: bool) -> Visit:
    if inner.path == outer.check.path:
        return Visit(inner, outer.shape, outer.whole)
    key = inner.path[-1]
    shape = edits.inside(outer.shape, key)
    by_itself = alone and isinstance(key, int) and not _is_sampled(key, outer.check.written)
    return Visit(inner, inner.matcher.shape if type(shape) is Shape else shape, inner if by_itself else outer.whole)


def _is_sampled(index: int, items: list[Json]) -> bool:
    """To judge a whole list again for each of its items would take time that grows with the square of its length."""
    return len(items) <= _LONG_LIST or index in (0, len(items) // 2, len(items) - 1)


def _other_values(path: KeyPath, written: Json, shape: Shape) -> Iterator[Json]:
    if listed := edits.choices(shape):
        yield from listed
    elif isinstance(written, bool):
        yield from (not written, int(written))
    elif isinstance(written, int | float):
        yield written + 1
        yield from [bool(written)] if written in (0, 1) else [float(written)] if isinstance(written, int) else []
    elif isinstance(written, str):
        yield UNHEARD_OF if unlike_token(written) else f"{written}x"
        yield from _CATEGORIES if "category" in str(path[-1]) else ()
    yield edits.example(shape) if written is None else None


def _scalar(path: KeyPath, written: Json, shape: Shape) -> Iterator[Edit]:
    """Values of a type that the loader refuses are left out, since they would tell nothing of the judge."""
    for other in _other_values(path, written, shape):
        if shape.fits(other) and (other != written or type(other) is not type(written)):
            yield edits.change(path, written, other)


def _list(path: KeyPath, written: list[Json], shape: Shape) -> Iterator[Edit]:
    yield edits.appending(path, written, written[-1] if written else edits.example(edits.inside(shape, 0)))
    yield from (edits.removal((*path, index)) for index in range(len(written)) if _is_sampled(index, written))
    unlike = (index for index, (one, other) in enumerate(pairwise(written)) if one != other)
    yield from (edits.swap(path, written, index, index + 1) for index in islice(unlike, 1))


def _entries(check: Check, shape: Shape) -> Iterator[Edit]:
    return _list(check.path, check.written, shape)


def _misspellings(check: Check, _: Shape) -> Iterator[Edit]:
    for key in check.written:
        misspelt = {f"{each}x" if each == key else each: value for each, value in check.written.items()}
        yield Edit(check.path, misspelt, f"has `{key}x` for `{key}`")


def _mapping(check: Check, shape: Shape) -> Iterator[Edit]:
    yield from _misspellings(check, shape)
    absent = edits.inside(shape, UNHEARD_OF)
    values = (None, edits.example(absent))
    yield from (edits.addition((*check.path, UNHEARD_OF), value) for value in values if absent.fits(value))


def _whole_mapping(check: Check, shape: Shape) -> Iterator[Edit]:
    yield from _mapping(check, shape)
    yield from (edits.removal((*check.path, key)) for key in check.written)


def _record(check: Check, shape: Shape) -> Iterator[Edit]:
    yield from _misspellings(check, shape)
    for key, field in () if check.written else check.matcher.fields.items():
        yield edits.addition((*check.path, key), edits.example(field.shape))


def _data(check: Check, shape: Shape) -> Iterator[Edit]:
    if isinstance(check.written, dict):
        return (_whole_mapping if check.matcher.exact else _mapping)(check, shape)
    return (_list if isinstance(check.written, list) else _scalar)(check.path, check.written, shape)


def _at_every_depth(path: KeyPath, written: Json, shape: Shape) -> Iterator[Edit]:
    """For a matcher that takes a written value whole."""
    if isinstance(written, list):
        yield from _list(path, written, shape)
    elif isinstance(written, dict):
        yield edits.addition((*path, UNHEARD_OF), None)
    else:
        yield from _scalar(path, written, shape)
        return
    for key, inner in written.items() if isinstance(written, dict) else enumerate(written):
        yield from _at_every_depth((*path, key), inner, edits.inside(shape, key))


def _past_the_limit(check: Check, shape: Shape) -> Iterator[Edit]:
    direction = -1 if check.matcher.upper else 1
    barely = math.nextafter(check.observed, direction * math.inf)
    yield edits.change(check.path, check.written, barely if shape.fits(barely) else check.observed + direction)


def _membership(check: Check, shape: Shape) -> Iterator[Edit]:
    if check.matcher.present:
        return _at_every_depth(check.path, check.written, shape)
    members = [check.observed[-8:]] if isinstance(check.observed, str) else list(check.observed)
    fitting = [member for member in members if shape.fits(member)]
    return (edits.change(check.path, check.written, member) for member in fitting[-1:])


def _present_keys(check: Check, _: Shape) -> Iterator[Edit]:
    """Each key that must be absent, in turn replaced by one that is there."""
    keys = (path[-1] for path, _ in descend(check.observed, ()) if path)
    present = next((key for key in keys if isinstance(key, str) and contradicts(replace(check, written=[key]))), None)
    for index, name in enumerate(check.written if present else ()):
        yield edits.change((*check.path, index), name, present)


def _not_listed(check: Check, _: Shape) -> Iterator[Edit]:
    others = [each for each in check.written if each != check.observed]
    yield Edit(check.path, others or [UNHEARD_OF], f"lacks {edits.shown(check.observed)}")


def _json_text(check: Check, _: Shape) -> Iterator[Edit]:
    yield edits.change(check.path, check.written, json.dumps({UNHEARD_OF: None}))
    yield edits.change(check.path, check.written, f"{check.written}x")


_RULES: dict[type, Callable[[Check, Shape], Iterable[Edit]]] = {
    Data: _data,
    Absent: _present_keys,
    StateSnapshot: _whole_mapping,
    Carries: _mapping,
    ClaimBlock: _misspellings,
    JsonText: _json_text,
    records.Record: _record,
    records.ByName: _mapping,
    records.Param: lambda check, shape: _at_every_depth(check.path, check.written, shape),
    lists.Ordered: _entries,
    lists.Unordered: _entries,
    lists.Subsequence: _entries,
    relations.Limit: _past_the_limit,
    relations.Membership: _membership,
    relations.OneOf: _not_listed,
}
