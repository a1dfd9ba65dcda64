"""Evaluating a Plan's expressions, and making the errors that it raises."""

import builtins
import copy
from collections.abc import Mapping
from contextvars import ContextVar
from functools import lru_cache
from typing import Any

from conformkit.suites.openarmature.plan.surroundings import Migration
from conformkit.suites.openarmature.plan.values import (
    Choice,
    Chunks,
    Expression,
    Fail,
    Failure,
    Field,
    Kept,
    Member,
    Place,
    Test,
    Text,
    Value,
    WholeState,
)
from conformkit.suites.openarmature.player.probes import lineage
from conformkit.suites.openarmature.player.stage import Site

KEPT: ContextVar[object] = ContextVar("kept", default=None)


def evaluate(expression: Expression, state: Any, site: Site) -> Any:
    """`state` is a state of the implementation, or for a migration the mapping that was stored."""
    match expression:
        case Value(value):
            return copy.deepcopy(value)
        case Field():
            return _field(expression, state, site)
        case WholeState():
            return state.model_dump(mode="json")
        case Member(of, key, otherwise):
            if isinstance(mapping := evaluate(of, state, site), Mapping) and key in mapping:
                return mapping[key]
            if otherwise is None:
                site.stage.refuse(f"`{site.name}` reads `{key}` of `{mapping!r}`, which lacks it.")
            return evaluate(otherwise, state, site)
        case Choice(test, then, otherwise):
            return evaluate(then if holds(test, state, site) else otherwise, state, site)
        case Text(parts):
            return "".join(str(evaluate(part, state, site)) for part in parts)
        case Chunks(of, size):
            return max(1, len(evaluate(of, state, site)) // size)
        case Place("attempt"):
            return site.stage.api.context.current_attempt_index()
        case Place(of):
            return site.stage.index if of == "step" else lineage(site.stage)[0]
        case Kept():
            return KEPT.get()
        case Fail(error):
            raise error_of(error)


def evaluate_all(expressions: Mapping[str, Expression], state: Any, site: Site) -> dict[str, Any]:
    return {name: evaluate(expression, state, site) for name, expression in expressions.items()}


def holds(test: Test, state: Any, site: Site) -> bool:
    value = evaluate(test.value, state, site)
    return any(value == each and isinstance(value, bool) == isinstance(each, bool) for each in test.among)


def migrated(migration: Migration, state: dict[str, Any], site: Site) -> dict[str, Any]:
    if migration.error:
        raise error_of(migration.error)
    return {**state, **evaluate_all(migration.update, state, site)}


def error_of(failure: Failure) -> Exception:
    error = _error_class(failure.type)(failure.message)
    marks = {"category": failure.category, "transient": failure.transient}
    vars(error).update({name: mark for name, mark in marks.items() if mark is not None})
    error.__cause__ = error_of(failure.cause) if failure.cause else None
    if failure.cyclic:
        last: BaseException = error
        while last.__cause__ is not None:
            last = last.__cause__
        last.__cause__ = error
    return error


def _field(field: Field, state: Any, site: Site) -> Any:
    value = state[field.name] if isinstance(state, Mapping) else getattr(state, field.name)
    if (field.times, field.plus) == (1, 0):
        return value
    if type(value) not in (int, float):
        site.stage.refuse(f"`{site.name}` multiplies `{value!r}`, which is no number.")
    return value * field.times + field.plus


@lru_cache(maxsize=256)
def _error_class(name: str) -> type[Exception]:
    """It derives from Python's error of that name, if one takes a message.

    Its text is the message, even as a `KeyError`.
    """
    known = getattr(builtins, name, None)
    fits = (
        isinstance(known, type)
        and issubclass(known, Exception)
        and not issubclass(known, UnicodeError | ExceptionGroup)
    )
    namespace = {"__module__": "builtins", "__str__": Exception.__str__, "category": None}
    return type(name, (known if fits else Exception,), namespace)  # type: ignore[arg-type]
