"""Joining what a resumed invocation changed in a session with what other turns saved while it was away."""

from collections.abc import Mapping
from typing import Any

from conformkit.armature._stored import is_same
from conformkit.armature.graph.reducers import Reducer, concat_flatten, last_write_wins, merge_all


class Diverged(Exception):
    """Both sides changed a field, and its reducer does not say how to keep both changes."""


def rebase(reducer: Reducer, base: Any, ours: Any, theirs: Any, *, strict: bool) -> Any:
    """The value of a field that went from `base` to `ours` here, and from `base` to `theirs` in the store.

    What we added goes through the reducer, on top of theirs. Under `last_write_wins` ours stands, unless `strict`.
    """
    if is_same(theirs, base):
        return ours
    if is_same(ours, base):
        return theirs
    if reducer is last_write_wins and not strict:
        return ours
    added = _added(reducer, base, ours)
    return reducer(theirs, [added] if reducer.nested else added)


def keeps_additions(reducer: Reducer, base: Any, theirs: Any, replacement: Any) -> bool:
    """Whether a list or a mapping that takes the place of `theirs` still has all that was added to `base`."""
    if reducer is last_write_wins or is_same(theirs, base):
        return True
    if isinstance(theirs, list) and isinstance(replacement, list):
        return is_same(replacement[: len(theirs)], theirs)
    if isinstance(theirs, dict) and isinstance(replacement, dict):
        return all(
            key in replacement and is_same(replacement[key], theirs[key]) for key in _changed(base or {}, theirs)
        )
    return True


def _changed(base: Mapping[Any, Any], later: Mapping[Any, Any]) -> dict[Any, Any]:
    return {key: value for key, value in later.items() if key not in base or not is_same(value, base[key])}


def _added(reducer: Reducer, base: Any, ours: Any) -> Any:
    """An update that would have taken the field from `base` to `ours`."""
    if reducer.itemwise is dict or reducer is merge_all:
        if base.keys() <= ours.keys():
            return _changed(base, ours)
    elif reducer.itemwise is list and reducer.idempotent:
        return [item for item in ours if item not in base]
    elif reducer.itemwise is list or reducer is concat_flatten:
        # A bounded list has dropped its oldest items, so what it kept of `base` is some tail of that.
        for dropped in range(len(base) + 1 if reducer.name == "bounded_append" else 1):
            if is_same(ours[: len(base) - dropped], base[dropped:]):
                return ours[len(base) - dropped :]
    raise Diverged
