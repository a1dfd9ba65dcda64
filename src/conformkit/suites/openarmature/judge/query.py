"""Queries: small composable readings of a Scenario and an Observation.

Assertions use them to say what they read, and a claim's predicate is one. A query that finds nothing to read raises
`NotObserved`, and so does a quantifier over an empty selection. Wherever a method takes a value, it takes a query too.
"""

import json
import re
from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import Any, TypeAlias

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.judge.view import Missing, NotObserved, View, holds, is_number, same

Key: TypeAlias = "str | int | Query"
_MALFORMED = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError, StopIteration)


class Query:
    """`it` is the item at hand: the one that `where`, `each` or a quantifier offers, or that a matcher is given.

    A query that is made of others keeps the `method` that made it and its `parts`, by which a failure is explained.
    """

    __slots__ = ("_read", "method", "parts", "text")

    def __init__(self, text: str, read: Callable[[View, Json], Json], method: str | None = None, *parts: Any) -> None:
        self.text = text
        self.method = method
        self.parts = parts
        self._read = read

    def __call__(self, view: View, it: Json = None) -> Json:
        return self._read(view, it)

    def __repr__(self) -> str:
        return self.text

    def __bool__(self) -> bool:
        raise TypeError("Combine queries with &, | and ~")

    def read(self, view: View, it: Json = None) -> Json:
        """The value, or a `Missing` that says why there is none."""
        try:
            return self._read(view, it)
        except NotObserved as error:
            return Missing(str(error))

    def named(self, text: str) -> "Query":
        return Query(text, self._read, "named", self)

    def map(self, function: Callable[..., Json], *operands: Any, name: str | None = None) -> "Query":
        """Apply a pure function to this value and the operands. Data that it cannot digest is not observed."""
        method = name or function.__name__.lstrip("_")
        text = f"{self.text}.{method}({', '.join(map(repr, operands))})"

        def read(view: View, it: Json) -> Json:
            arguments = [self._read(view, it), *(_value(operand, view, it) for operand in operands)]
            try:
                return function(*arguments)
            except _MALFORMED as error:
                raise NotObserved(f"{text} cannot be read: {error!r}") from None

        return Query(text, read, method, self, *operands)

    def _over(
        self, method: str, fold: Callable[[list[Json], View], Json], *tests: "Query", some: bool = False
    ) -> "Query":
        def read(view: View, it: Json) -> Json:
            items = self._read(view, it)
            if not isinstance(items, list):
                raise NotObserved(f"{self.text} is not a list")
            if some and not items:
                raise NotObserved(f"{self.text} selects nothing")
            return fold(items, view)

        return Query(f"{self.text}.{method}({', '.join(map(repr, tests))})", read, method, self, *tests)

    # Going into a value

    def __getitem__(self, key: Key) -> "Query":
        def read(view: View, it: Json) -> Json:
            value, name = self._read(view, it), _value(key, view, it)
            try:
                if isinstance(value, dict | list):
                    return value[name]
            except (LookupError, TypeError):
                pass
            raise NotObserved(f"{self.text} has no `{name}`")

        return Query(f"{self.text}[{key!r}]", read, "at", self, key)

    def __iter__(self) -> Any:
        raise TypeError("A query is not iterable; use `each`")

    def otherwise(self, default: Any) -> "Query":
        """For a field that the spec lets an implementation leave out. Never for a whole channel."""

        def read(view: View, it: Json) -> Json:
            value = self.read(view, it)
            return _value(default, view, it) if isinstance(value, Missing) else value

        return Query(f"{self.text}.otherwise({default!r})", read, "otherwise", self, default)

    def then(self, inner: "Query") -> "Query":
        """`inner`, with this value as its `it`."""
        return Query(
            f"{self.text}.then({inner})", lambda view, it: inner(view, self._read(view, it)), "then", self, inner
        )

    def keys(self) -> "Query":
        return self.map(lambda mapping: list(mapping.keys()), name="keys")

    def values(self) -> "Query":
        return self.map(lambda mapping: list(mapping.values()), name="values")

    def without_nulls(self) -> "Query":
        """A record's fields that are set."""
        return self.map(lambda record: {k: v for k, v in record.items() if v is not None}, name="without_nulls")

    def json(self) -> "Query":
        return self.map(json.loads, name="json")

    # Selecting from a list

    def where(self, test: "Query | Mapping[str, Any] | None" = None, /, **fields: Any) -> "Query":
        """The items that pass the test and have these field values. An item that lacks what is asked is left out."""
        wanted = {**test, **fields} if isinstance(test, Mapping) else fields
        tests = [it[key].equals(value) for key, value in wanted.items()] + ([test] if isinstance(test, Query) else [])
        return self._over(
            "where",
            lambda items, view: [item for item in items if all(each.read(view, item) is True for each in tests)],
            *tests,
        )

    def each(self, inner: "Query | str") -> "Query":
        """`inner`, or the field of that name, of every item."""
        query = it[inner] if isinstance(inner, str) else inner
        return self._over("each", lambda items, view: [query(view, item) for item in items], query)

    def without(self, others: "Query") -> "Query":
        """The items that are not among the others."""
        return self.map(lambda items, gone: [item for item in items if not holds(gone, item)], others, name="without")

    def flatten(self) -> "Query":
        return self.map(lambda lists: [item for inner in lists for item in inner], name="flatten")

    def distinct(self) -> "Query":
        """The different items, in order of first appearance."""
        return self._over("distinct", lambda items, _: _distinct(items))

    def sorted(self) -> "Query":
        return self.map(sorted)

    def nonempty(self) -> "Query":
        return self._over("nonempty", lambda items, _: items, some=True)

    def only(self) -> "Query":
        """The item of a list that has exactly one."""
        return self.map(_only)

    def common(self) -> "Query":
        """The value that all items share."""
        return self.distinct().only().named(f"{self.text}.common()")

    def agreed(self) -> "Query":
        """Like `common`, but where the items differ it is the list of them, so that a failure shows them."""
        return self.nonempty().distinct().map(lambda found: found[0] if len(found) == 1 else found, name="agreed")

    def count(self) -> "Query":
        return self.map(len, name="count")

    # Testing a list

    def all(self, test: "Query") -> "Query":
        return self._over("all", lambda items, view: all(_true(test, view, i) for i in items), test, some=True)

    def any(self, test: "Query") -> "Query":
        return self._over(
            "any", lambda items, view: any(test.read(view, item) is True for item in items), test, some=True
        )

    def none(self, test: "Query") -> "Query":
        return self._over("none", lambda items, view: not any(_true(test, view, i) for i in items), test, some=True)

    def all_same(self) -> "Query":
        return self._over("all_same", lambda items, _: len(_distinct(items)) == 1, some=True)

    def all_distinct(self) -> "Query":
        return self._over("all_distinct", lambda items, _: len(_distinct(items)) == len(items), some=True)

    def ascending(self, *, strictly: bool = False) -> "Query":
        return self.nonempty().map(
            lambda items: all(a < b if strictly else a <= b for a, b in pairwise(items)),
            name="strictly_ascending" if strictly else "ascending",
        )

    # Testing a value

    def equals(self, other: Any) -> "Query":
        return self.map(same, other, name="equals")

    def differs_from(self, other: Any) -> "Query":
        return self.map(lambda left, right: not same(left, right), other, name="differs_from")

    def contains(self, member: Any) -> "Query":
        """A substring of a text, a key of a mapping, or an item of a list."""
        return self.map(holds, member, name="contains")

    def lacks(self, member: Any) -> "Query":
        return self.map(lambda container, wanted: not holds(container, wanted), member, name="lacks")

    def is_set(self, key: Key) -> "Query":
        """Whether a record's field is present and not null (§8.4)."""
        return self.map(lambda record, name: record.get(name) is not None, key, name="is_set")

    def at_least(self, bound: Any) -> "Query":
        return self.map(lambda value, least: is_number(value) and value >= least, bound, name="at_least")

    def at_most(self, bound: Any) -> "Query":
        return self.map(lambda value, most: is_number(value) and value <= most, bound, name="at_most")

    def matches(self, pattern: str) -> "Query":
        return self.map(lambda text, regex: bool(re.fullmatch(regex, text)), pattern, name="matches")

    def __and__(self, other: "Query") -> "Query":
        return Query(
            f"({self} & {other})", lambda view, it: _true(self, view, it) and _true(other, view, it), "and", self, other
        )

    def __or__(self, other: "Query") -> "Query":
        return Query(
            f"({self} | {other})", lambda view, it: _true(self, view, it) or _true(other, view, it), "or", self, other
        )

    def __invert__(self) -> "Query":
        return Query(f"~{self}", lambda view, it: not _true(self, view, it), "not", self)


it = Query("it", lambda _, item: item)


def together(*operands: Any) -> Query:
    """A list of the operands' values."""
    text = f"[{', '.join(map(repr, operands))}]"
    return Query(text, lambda view, item: [_value(operand, view, item) for operand in operands], "list", *operands)


def _value(operand: Any, view: View, item: Json) -> Json:
    return operand(view, item) if isinstance(operand, Query) else operand


def _true(test: Query, view: View, item: Json) -> bool:
    if not isinstance(result := test(view, item), bool):
        raise NotObserved(f"{test} is not a boolean")
    return result


def _distinct(items: list[Json]) -> list[Json]:
    found: list[Json] = []
    for item in items:
        if not any(same(item, earlier) for earlier in found):
            found.append(item)
    return found


def _only(items: list[Json]) -> Json:
    if len(items) != 1:
        raise NotObserved(f"there are {len(items)} where one is due")
    return items[0]
