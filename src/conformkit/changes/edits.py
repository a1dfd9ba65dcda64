"""The edits that turn one parsed document into another."""

from collections.abc import Collection, Hashable, Iterator
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import TypeAlias

from msgspec import UNSET, Struct

from conformkit.runner.driver import Json

Pointer: TypeAlias = tuple[str | int, ...]
"""The keys and list indices that lead from a document's root to one value."""

# The number of pairs of items up to which a list's changed items are paired by likeness, and not by position.
_PAIRS_WEIGHED = 2_500


class Edit(Struct, frozen=True):
    """One value that was added, removed or replaced. The side that lacks it has `UNSET`.

    It has a path on each side, since the items of a list shift. In one that `reorders` a mapping, the values are keys.
    """

    old_path: Pointer
    new_path: Pointer
    old: Json = UNSET
    new: Json = UNSET
    reorders: bool = False


def edits_between(old: Json, new: Json, ordered: Collection[Pointer] = ()) -> list[Edit]:
    """The order of a mapping's keys counts only at those paths of the old document that are `ordered`."""
    return list(_refined(Edit((), (), old, new), ordered))


def leaves(value: Json, path: Pointer = ()) -> Iterator[tuple[Pointer, Json]]:
    """The scalars and the empty collections in a value."""
    if value and isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, (*path, key))
    else:
        yield path, value


def value_at(document: Json, path: Pointer) -> Json:
    for key in path:
        document = document[key]
    return document


def fingerprint(value: Json) -> Hashable:
    """Equal for equal values. Unlike in Python, `true`, `1` and `1.0` differ, and NaN is itself."""
    if isinstance(value, dict):
        return frozenset((key, fingerprint(item)) for key, item in value.items())
    return tuple(map(fingerprint, value)) if isinstance(value, list) else repr(value)


def _refined(edit: Edit, ordered: Collection[Pointer]) -> Iterator[Edit]:
    old, new = edit.old, edit.new
    if isinstance(old, dict) and isinstance(new, dict):
        before, after = [key for key in old if key in new], [key for key in new if key in old]
        if before != after and edit.old_path in ordered:
            yield Edit(edit.old_path, edit.new_path, before, after, reorders=True)
        for key in old | new:
            member = Edit((*edit.old_path, key), (*edit.new_path, key), old.get(key, UNSET), new.get(key, UNSET))
            yield from _refined(member, ordered)
    elif isinstance(old, list) and isinstance(new, list):
        for i, j in _aligned(old, new):
            paths = (*edit.old_path, (j if i is None else i) or 0), (*edit.new_path, (i if j is None else j) or 0)
            yield from _refined(Edit(*paths, UNSET if i is None else old[i], UNSET if j is None else new[j]), ordered)
    elif fingerprint(old) != fingerprint(new):
        yield edit


def _aligned(old: list[Json], new: list[Json]) -> Iterator[tuple[int | None, int | None]]:
    """The indices of the items that stand for each other, so that one inserted item changes no other."""
    matcher = SequenceMatcher(None, list(map(fingerprint, old)), list(map(fingerprint, new)))
    for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        yield from _paired(old, range(old_start, old_end), new, range(new_start, new_end))


def _paired(old: list[Json], these: range, new: list[Json], those: range) -> Iterator[tuple[int | None, int | None]]:
    """Where the number of items changed, the two that are most alike are paired first."""
    if len(these) == len(those) or not 0 < len(these) * len(those) <= _PAIRS_WEIGHED:
        yield from zip_longest(these, those)
        return
    before, after = ({i: set(map(repr, leaves(items[i]))) for i in run} for items, run in ((old, these), (new, those)))
    i, j = max(((i, j) for i in these for j in those), key=lambda pair: len(before[pair[0]] & after[pair[1]]))
    yield from _paired(old, range(these.start, i), new, range(those.start, j))
    yield i, j
    yield from _paired(old, range(i + 1, these.stop), new, range(j + 1, those.stop))
