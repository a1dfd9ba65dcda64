"""Reducers: how a node's update to a field joins the value already there (graph-engine §2)."""

import reprlib
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Any

from msgspec import Struct

from conformkit.armature.graph.errors import CompileError


@dataclass(frozen=True, slots=True)
class Reducer:
    """A pure function of the prior value and an update. Attach one to a field with `Annotated[list[str], append]`.

    A plain function of two arguments may stand in the same place. The flags describe the canonical reducers.
    """

    name: str
    reduce: Callable[[Any, Any], Any]
    idempotent: bool = True
    """Merging a field's own value into it changes nothing."""
    itemwise: type | None = None
    """`list` or `dict`, if the update is one and the result is made of its items and the prior's, unchanged."""
    nested: bool = False
    """The update is a list of values of the field's own type."""

    def __call__(self, prior: Any, update: Any) -> Any:
        """The field's value after `update` is joined to `prior`. A built-in one raises `TypeError` for a wrong type."""
        return self.reduce(prior, update)


def _list(value: Any, role: str) -> list[Any]:
    if not isinstance(value, list):
        raise TypeError(f"{role} must be a list, not {type(value).__name__} {reprlib.repr(value)}")
    return value


def _mapping(value: Any, role: str) -> Mapping[Any, Any]:
    if not isinstance(value, Mapping):
        raise TypeError(f"{role} must be a mapping, not {type(value).__name__} {reprlib.repr(value)}")
    return value


def _last_write_wins(prior: Any, update: Any) -> Any:
    return update


def _append(prior: Any, update: Any) -> list[Any]:
    return _list(prior, "the prior value") + _list(update, "the update")


def _merge(prior: Any, update: Any) -> dict[Any, Any]:
    return {**_mapping(prior, "the prior value"), **_mapping(update, "the update")}


def _concat_flatten(prior: Any, update: Any) -> list[Any]:
    return _append(prior, [item for part in _list(update, "the update") for item in _list(part, "each item")])


def _merge_all(prior: Any, update: Any) -> dict[Any, Any]:
    merged = dict(_mapping(prior, "the prior value"))
    for part in _list(update, "the update"):
        merged.update(_mapping(part, "each item"))
    return merged


last_write_wins = Reducer("last_write_wins", _last_write_wins)
append = Reducer("append", _append, idempotent=False, itemwise=list)
merge = Reducer("merge", _merge, itemwise=dict)
concat_flatten = Reducer("concat_flatten", _concat_flatten, idempotent=False, nested=True)
merge_all = Reducer("merge_all", _merge_all, idempotent=False, nested=True)


def bounded_append(max_len: int) -> Reducer:
    """Append, and keep the last `max_len` items. An empty update leaves even a longer list as it is.

    Raises `CompileError` if `max_len` is below 1.
    """
    if type(max_len) is not int or max_len < 1:
        raise CompileError("reducer_configuration_invalid", f"bounded_append needs a max_len of 1 or more: {max_len!r}")

    def reduce(prior: Any, update: Any) -> list[Any]:
        joined = _append(prior, update)
        return joined[-max_len:] if update else joined

    return Reducer("bounded_append", reduce, idempotent=False, itemwise=list)


def dedupe_append(key: Callable[[Any], Hashable] | None = None) -> Reducer:
    """Append the items whose key is new. Without `key`, an item is its own key."""
    key_of = _key_function("dedupe_append", (lambda item: item) if key is None else key)

    def reduce(prior: Any, update: Any) -> list[Any]:
        merged = list(_list(prior, "the prior value"))
        seen = set(map(key_of, merged))
        for item in _list(update, "the update"):
            if (item_key := key_of(item)) not in seen:
                seen.add(item_key)
                merged.append(item)
        return merged

    return Reducer("dedupe_append", reduce, itemwise=list)


def merge_by_key(key: Callable[[Any], Hashable]) -> Reducer:
    """Replace the last item that has the same key, in place, or else append."""
    key_of = _key_function("merge_by_key", key)

    def reduce(prior: Any, update: Any) -> list[Any]:
        merged = list(_list(prior, "the prior value"))
        places = {key_of(item): place for place, item in enumerate(merged)}
        for item in _list(update, "the update"):
            place = places.setdefault(key_of(item), len(merged))
            merged[place : place + 1] = [item]
        return merged

    return Reducer("merge_by_key", reduce, itemwise=list)


def _key_function(reducer: str, key: Callable[[Any], Hashable]) -> Callable[[Any], Hashable]:
    if not callable(key):
        raise CompileError("reducer_configuration_invalid", f"{reducer} needs a function as its key, not {key!r}")
    return key


class InTurn(Struct, frozen=True):
    """Several updates to one field, which its reducer is to take one after another."""

    updates: tuple[Any, ...]


def combine(reducer: Reducer, updates: list[Any]) -> Any:
    """One update that has the effect of these, in order. Where that is a plain value, merging it takes one pass."""
    if len(updates) == 1 or reducer is last_write_wins:
        return updates[-1]
    if (reducer.itemwise is list or reducer.nested) and all(isinstance(update, list) for update in updates):
        return concat_flatten([], updates)
    if reducer is merge and all(isinstance(update, Mapping) for update in updates):
        return merge_all({}, updates)
    return InTurn(tuple(updates))
