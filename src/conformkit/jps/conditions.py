"""Three-valued conditions (§7), compiled to functions."""

import operator
from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import partial
from typing import TypeAlias

from msgspec import Struct

from conformkit.jps import pointers
from conformkit.jps.document import Comparison, Condition, Constant, Junction, Negation, Presence
from conformkit.jps.formats import is_decimal
from conformkit.jps.pointers import MISSING, select
from conformkit.jps.values import Value

Truth: TypeAlias = bool | None
"""None is `unknown`."""

PRESENCE: dict[str, Truth] = {"present": True, "absent": False, "unknown": None}


class Inputs(Struct, gc=False):
    """What one evaluation reads. `decimals` holds each string once parsed, however many conditions order it."""

    facts: Value
    evidence: Mapping[str, str]
    decimals: dict[str, Decimal | None] = {}


Test: TypeAlias = Callable[[Inputs], Truth]


def compile_condition(condition: Condition) -> Test:
    """The function that gives a condition's truth. The condition is from an evaluation form, so it has no reference."""
    return FORMS[condition["op"]](condition)


def literal(condition: Constant) -> Test:
    value = condition["value"]
    return lambda inputs: value


def junction(decisive: bool, condition: Junction) -> Test:
    """§7.1 and §7.2: one `decisive` child settles it, even beside an unknown one."""
    tests = [compile_condition(child) for child in condition["conditions"]]

    def test(inputs: Inputs) -> Truth:
        result: Truth = not decisive
        for child in tests:
            truth = child(inputs)
            if truth is decisive:
                return decisive
            if truth is None:
                result = None
        return result

    return test


def negation(condition: Negation) -> Test:
    """§7.3: what is unknown stays unknown."""
    child = compile_condition(condition["condition"])
    return lambda inputs: None if (truth := child(inputs)) is None else not truth


def evidence_present(condition: Presence) -> Test:
    """§7.5: a requirement that the evidence does not name is unknown."""
    name = condition["evidenceRequirement"]
    return lambda inputs: PRESENCE[inputs.evidence.get(name, "unknown")]


def fact(condition: Comparison) -> Test:
    """§7.4: the comparison is unknown if its path selects nothing."""
    return OPERATORS[condition["operator"]](pointers.parse(condition["path"]), condition["value"])


def equality(holds: Callable[[Value, Value], bool], steps: pointers.Steps, operand: Value) -> Test:
    """A test of the fact at `steps`, by `holds(operand, fact)`. Any two values can be compared so."""
    return _Equality(holds, steps, operand).test


def ordering(holds: Callable[[Decimal, Decimal], bool], steps: pointers.Steps, operand: str) -> Test:
    """A test of the fact at `steps`, by `holds(fact, operand)`. It is unknown for a fact that is no decimal."""
    return _Ordering(holds, steps, Decimal(operand)).test


# A large pack is mostly comparisons. As closures, each would give the garbage collector five objects to go through.
class _Equality(Struct, frozen=True, gc=False):
    holds: Callable[[Value, Value], bool]
    steps: pointers.Steps
    operand: Value

    def test(self, inputs: Inputs) -> Truth:
        value = select(inputs.facts, self.steps)
        return None if value is MISSING else self.holds(self.operand, value)


class _Ordering(Struct, frozen=True, gc=False):
    holds: Callable[[Decimal, Decimal], bool]
    steps: pointers.Steps
    bound: Decimal

    def test(self, inputs: Inputs) -> Truth:
        value = as_decimal(select(inputs.facts, self.steps), inputs)
        return None if value is None else self.holds(value, self.bound)


def as_decimal(value: Value, inputs: Inputs) -> Decimal | None:
    """§7.4: only a string in the decimal grammar has an order. A JSON number has none."""
    if type(value) is not str:
        return None
    if value not in inputs.decimals:
        inputs.decimals[value] = Decimal(value) if is_decimal(value) else None
    return inputs.decimals[value]


FORMS: dict[str, Callable[[Value], Test]] = {
    "literal": literal,
    "all": partial(junction, False),
    "any": partial(junction, True),
    "not": negation,
    "fact": fact,
    "evidence-present": evidence_present,
}
OPERATORS: dict[str, Callable[[pointers.Steps, Value], Test]] = {
    "equals": partial(equality, operator.eq),
    "not-equals": partial(equality, operator.ne),
    "in": partial(equality, operator.contains),
    "greater-than": partial(ordering, operator.gt),
    "greater-than-or-equal": partial(ordering, operator.ge),
    "less-than": partial(ordering, operator.lt),
    "less-than-or-equal": partial(ordering, operator.le),
}
