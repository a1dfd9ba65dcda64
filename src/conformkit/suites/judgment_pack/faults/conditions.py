"""Faults in interpreting conditions (§7)."""

import operator
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import Any

from conformkit.audit.faults import Apply, Fault, around, entries
from conformkit.jps import conditions, pointers
from conformkit.jps.conditions import FORMS, OPERATORS, PRESENCE, Inputs, Test, Truth
from conformkit.jps.formats import is_decimal
from conformkit.jps.values import Number, Value

_ORDERINGS: dict[str, Callable[[Any, Any], bool]] = {
    "greater-than": operator.gt,
    "greater-than-or-equal": operator.ge,
    "less-than": operator.lt,
    "less-than-or-equal": operator.le,
}


def _boundary(name: str) -> Fault:
    other = name.removesuffix("-or-equal") if name.endswith("-or-equal") else f"{name}-or-equal"
    return Fault(f"{name}-boundary", f"Reads {name} as {other}.", entries(OPERATORS, {name: OPERATORS[other]}))


def _ordering_by(key: Callable[[Decimal], Any]) -> Apply:
    def holds(order: Callable[[Any, Any], bool], value: Decimal, bound: Decimal) -> bool:
        return order(key(value), key(bound))

    wrong = {name: partial(conditions.ordering, partial(holds, order)) for name, order in _ORDERINGS.items()}
    return entries(OPERATORS, wrong)


def _equality_by(key: Callable[[Value], object]) -> Apply:
    wrong: dict[str, Callable[[Value, Value], bool]] = {
        "equals": lambda operand, value: key(operand) == key(value),
        "not-equals": lambda operand, value: key(operand) != key(value),
        "in": lambda operand, value: key(value) in map(key, operand),
    }
    return entries(OPERATORS, {name: partial(conditions.equality, holds) for name, holds in wrong.items()})


def _unknown_as(truth: bool, table: dict[str, Any], name: str) -> Apply:
    compile_real = table[name]

    def compile_wrong(*arguments: Any) -> Test:
        test = compile_real(*arguments)
        return lambda inputs: truth if (found := test(inputs)) is None else found

    return entries(table, {name: compile_wrong})


def _weak(name: str) -> Apply:
    """Weak three-valued logic, in which one unknown child makes the whole unknown."""
    compile_real = FORMS[name]

    def compile_wrong(condition: Value) -> Test:
        whole, parts = compile_real(condition), [conditions.compile_condition(each) for each in condition["conditions"]]

        def test(inputs: Inputs) -> Truth:
            return None if any(part(inputs) is None for part in parts) else whole(inputs)

        return test

    return entries(FORMS, {name: compile_wrong})


def _selecting(change: Callable[[Value], Value]) -> Apply:
    return around(conditions, "select", lambda select, facts, steps: change(select(facts, steps)))


def _indexing_strings(select: Callable[..., Value], facts: Value, steps: pointers.Steps) -> Value:
    for step in steps:
        facts = select(list(facts) if isinstance(facts, str) else facts, [step])
    return facts


def _with_built_ins(built_ins: Callable[[Value], dict[str, Value]]) -> Apply:
    """Let a pointer reach the members that a host language gives a value, where the value has none of that name."""

    def wrong(select: Callable[..., Value], facts: Value, steps: pointers.Steps) -> Value:
        for step in steps:
            found = select(facts, [step])
            facts = built_ins(facts).get(step[0], found) if found is pointers.MISSING else found
        return facts

    return around(conditions, "select", wrong)


def _length_of(kind: type[list[Value] | str]) -> Apply:
    return _with_built_ins(lambda value: {"length": Number(Decimal(len(value)))} if isinstance(value, kind) else {})


def _number_as_decimal(as_decimal: Callable[..., Decimal | None], value: Value, inputs: Inputs) -> Decimal | None:
    return value.exact if isinstance(value, Number) else as_decimal(value, inputs)


FAULTS = (
    *map(_boundary, _ORDERINGS),
    Fault("decimals-through-floats", "Orders decimals as binary floats.", _ordering_by(float)),
    Fault("decimals-as-text", "Orders decimals by code point.", _ordering_by(str)),
    Fault("decimals-rounded", "Orders decimals at a precision of 28 digits.", _ordering_by(operator.pos)),
    Fault(
        "numbers-ordered",
        "Orders a JSON number as if it were a decimal.",
        around(conditions, "as_decimal", _number_as_decimal),
    ),
    Fault(
        "lax-decimal-grammar",
        "Orders a fact that has an exponent.",
        around(conditions, "is_decimal", lambda holds, text: holds(text.partition("e")[0]) and text[-1].isdigit()),
    ),
    Fault(
        "decimal-aware-equality",
        'Finds "1.0" equal to "1.00".',
        _equality_by(lambda value: [Decimal(value)] if isinstance(value, str) and is_decimal(value) else value),
    ),
    Fault("true-equals-one", "Finds true equal to 1.", _equality_by(lambda v: v.exact if isinstance(v, Number) else v)),
    Fault(
        "numbers-by-spelling",
        "Finds 1 unequal to 1.0.",
        _equality_by(lambda v: repr(v) if isinstance(v, Number) else v),
    ),
    Fault(
        "member-order-matters",
        "Finds objects unequal when their members are in another order.",
        _equality_by(lambda value: tuple(value.items()) if isinstance(value, dict) else value),
    ),
    Fault(
        "item-order-ignored",
        "Compares arrays as sets.",
        _equality_by(lambda value: sorted(value, key=repr) if isinstance(value, list) else value),
    ),
    Fault("unknown-fact-false", "Takes a fact condition that is unknown for false.", _unknown_as(False, FORMS, "fact")),
    Fault("not-unknown-true", "Negates unknown to true.", _unknown_as(True, FORMS, "not")),
    Fault(
        "not-equals-missing-true",
        "Finds a missing fact unequal to anything.",
        _unknown_as(True, OPERATORS, "not-equals"),
    ),
    Fault("unknown-evidence-absent", "Takes unknown evidence for absent.", entries(PRESENCE, {"unknown": False})),
    Fault("weak-all", "Lets an unknown child of `all` outweigh a false one.", _weak("all")),
    Fault("weak-any", "Lets an unknown child of `any` outweigh a true one.", _weak("any")),
    Fault(
        "literal-always-true", "Ignores the value of a literal.", entries(FORMS, {"literal": lambda _: lambda _: True})
    ),
    Fault(
        "null-as-missing",
        "Takes a null fact for a missing one.",
        _selecting(lambda v: pointers.MISSING if v is None else v),
    ),
    Fault(
        "missing-as-null", "Takes a missing fact for null.", _selecting(lambda v: None if v is pointers.MISSING else v)
    ),
    Fault(
        "pointer-indexes-strings",
        "Lets a pointer index into a string.",
        around(conditions, "select", _indexing_strings),
    ),
    Fault("pointer-to-array-length", "Lets a pointer read an array's `length`.", _length_of(list)),
    Fault("pointer-to-string-length", "Lets a pointer read a string's `length`.", _length_of(str)),
    Fault(
        "pointer-to-prototype",
        "Lets a pointer read an object's `__proto__`.",
        _with_built_ins(lambda value: {"__proto__": {}} if isinstance(value, dict) else {}),
    ),
    Fault(
        "pointer-counts-from-the-end",
        "Reads -1 as an array's last index.",
        _with_built_ins(lambda value: {"-1": value[-1]} if isinstance(value, list) and value else {}),
    ),
    Fault(
        "pointer-leading-zero",
        "Reads 01 as an array index.",
        around(pointers, "array_index", lambda index, token: index(token.lstrip("0") or token)),
    ),
    Fault(
        "pointer-unescape-order",
        "Unescapes ~0 before ~1, so that ~01 becomes a slash.",
        around(pointers, "unescape", lambda _, token: token.replace("~0", "~").replace("~1", "/")),
    ),
)
