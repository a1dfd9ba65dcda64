"""A failed claim in plain words: what its query asks, and where the Observation departs from that."""

import json
from collections import Counter
from collections.abc import Iterator

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.judge.query import Query, it
from conformkit.suites.openarmature.judge.view import Missing, View

_MOST_FINDINGS = 4
_MOST_VALUES = 3
_LONGEST_VALUE = 200

# By the name of a query's method. `{0}` is the query that it was called on, and the rest are its arguments.
_PHRASES = {
    "and": "{0} and {1}",
    "or": "({0} or {1})",
    "not": "it is not so that {0}",
    "otherwise": "{0}",
    "then": "{1}, of {0}",
    "where": "those of {0} where {1}",
    "each": "{1} of each of {0}",
    "without": "{0} without {1}",
    "flatten": "the items of {0}",
    "distinct": "the different ones of {0}",
    "sorted": "{0}, sorted",
    "nonempty": "{0}",
    "agreed": "{0}",
    "only": "the only one of {0}",
    "count": "the number of {0}",
    "all": "for all of {0}, {1}",
    "any": "for one of {0}, {1}",
    "none": "for none of {0}, {1}",
    "all_same": "{0} are all the same",
    "all_distinct": "{0} all differ",
    "ascending": "{0} never decrease",
    "strictly_ascending": "{0} increase",
    "equals": "{0} is {1}",
    "differs_from": "{0} differs from {1}",
    "contains": "{0} contains {1}",
    "lacks": "{0} lacks {1}",
    "at_least": "{0} is at least {1}",
    "at_most": "{0} is at most {1}",
    "matches": "{0} matches {1}",
}
_PER_ITEM = ("where", "each", "all", "any", "none")


def account_of(name: str, query: Query | None, view: View, message: str) -> str:
    """Why the claim of this name is not as the case writes it, in a few lines. `message` is its matcher's."""
    lines = [f"The claim: {name.replace('_', ' ')}."]
    findings = [] if query is None else list(dict.fromkeys(_findings(query, view, view.focus, decisive=True)))
    if query is not None:
        lines += [f"It checks: {words(_unnamed(query))}.", *findings[:_MOST_FINDINGS]]
    is_told = not message or (findings and message.endswith("selects nothing"))
    return "\n".join(lines if is_told else [*lines, message])


def words(operand: object) -> str:
    """A query or a value, as part of a sentence."""
    if not isinstance(operand, Query):
        return _shown(operand)
    method, parts = operand.method, operand.parts
    if method in (None, "named"):
        return "it" if operand is it else f"`{operand.text}`"
    if method in ("at", "is_set"):
        return _member(*parts) + (" is set" if method == "is_set" else "")
    if method == "where":
        return _PHRASES[method].format(words(parts[0]), " and ".join(map(words, parts[1:])))
    if method in _PHRASES:
        return _PHRASES[method].format(*map(words, parts))
    return f"the {method.replace('_', ' ')} of {' and '.join(words(each) for each in parts if isinstance(each, Query))}"


def _member(of: object, key: object) -> str:
    ordinals: dict[object, str] = {0: "the first", 1: "the second", -1: "the last"}
    name = f"`{key}`" if isinstance(key, str) else ordinals.get(key) or f"item {words(key)}"
    return name if of is it else f"{name} of {words(of)}"


def _unnamed(query: Query) -> Query:
    return _unnamed(query.parts[0]) if query.method == "named" else query


def _findings(query: Query, view: View, item: Json, *, decisive: bool = False) -> Iterator[str]:
    """What was observed where the query went wrong, the deepest cause first.

    Every selection that came up empty is told. So are the values compared, if the query is `decisive` for the claim.
    """
    method, value = query.method, query.read(view, item)
    parts = [each for each in query.parts if isinstance(each, Query)]
    if method in _PER_ITEM:
        yield from _findings(parts[0], view, item)
        if isinstance(items := parts[0].read(view, item), list) and items:
            yield from _among(query, value, items, view)
    elif method == "then":
        yield from _findings(parts[0], view, item)
        if not isinstance(inner := parts[0].read(view, item), Missing):
            yield from _findings(parts[1], view, inner, decisive=decisive)
    elif method in ("and", "or", "not", "named"):
        if method == "and" and value is not True:
            parts = [next(each for each in parts if each.read(view, item) is not True)]
        for part in parts:
            yield from _findings(part, view, item, decisive=decisive)
    else:
        for part in parts:
            yield from _findings(part, view, item)
        if decisive and isinstance(value, bool) and parts and method != "is_set":
            yield from (f"Observed: {words(part)} is {_shown(part.read(view, item))}." for part in parts)


def _among(query: Query, value: Json, items: list[Json], view: View) -> Iterator[str]:
    """What the items were like, for a selection that none of them is in, or a quantifier that does not hold."""
    source, *tests = query.parts
    if (query.method, value) in (("where", []), ("any", False)):
        if causes := [finding for test in tests for finding in _findings(test, view, items[0])]:
            yield from causes
            return
        seen = Counter(_as_tested(item, tests) for item in items).most_common(_MOST_VALUES)
        wanted, found = " and ".join(map(words, tests)), "; ".join(f"{times} with {text}" for text, times in seen)
        yield f"Among {len(items)} of {words(source)} there is none where {wanted}. Observed: {found}."
    elif query.method != "where" and (value is False or isinstance(value, Missing)):
        due = query.method == "all"
        for number, item in enumerate(items, start=1):
            found = tests[0].read(view, item)
            if isinstance(found, Missing) or (value is False and found is not due):
                yield from _findings(tests[0], view, item)
                yield f"Number {number} of {len(items)} in {words(source)} has {_as_tested(item, tests)}."
                return


def _as_tested(item: Json, tests: list[Query]) -> str:
    """The fields of the item that the tests look at."""
    names = dict.fromkeys(name for test in tests for name in _fields(test))
    if not (names and isinstance(item, dict)):
        return f"the value {_shown(item)}"
    return ", ".join(f"`{name}` {_shown(item[name])}" if name in item else f"no `{name}`" for name in names)


def _fields(query: Query) -> Iterator[str]:
    if query.method in ("at", "is_set") and query.parts[0] is it and isinstance(query.parts[1], str):
        yield query.parts[1]
    for part in query.parts[:1] if query.method in (*_PER_ITEM, "then") else query.parts:
        yield from _fields(part) if isinstance(part, Query) else ()


def _shown(value: object) -> str:
    text = "not there" if isinstance(value, Missing) else json.dumps(value, ensure_ascii=False, default=repr)
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"
