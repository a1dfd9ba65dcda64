"""An index that spares resolution the rules which cannot matter, in a pack that has many.

A rule is false if any comparison that it requires is false. So the rules that require the same kind of comparison of
the same fact form a *sieve*, which one look-up of that fact goes through. A set of rules is an integer, with a bit for
each. The rules that pass every sieve are tested as usual, and work is charged as if all were (§10).
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence, Set
from decimal import Decimal
from functools import partial
from itertools import accumulate, islice
from operator import or_
from typing import TypeAlias

from msgspec.structs import replace

from conformkit.jps import pointers
from conformkit.jps.conditions import Inputs, as_decimal
from conformkit.jps.document import Comparison, Condition, PackDocument
from conformkit.jps.program import Program, Rule
from conformkit.jps.values import Value

_BLOCK = 1024
"""Rules are indexed this many at a time. One set of all of them, for each operand, would take quadratic memory."""

_FEWEST_IN_A_SIEVE = 8
"""Fewer rules are tested about as quickly as they are sifted."""

_Operands: TypeAlias = Mapping[int, Value]
"""The operand that each rule of a sieve compares with, by the rule's bit."""

_LookUp: TypeAlias = Callable[[Value, Inputs], int | None]
"""From a fact to the rules whose comparison it makes true. None if it makes them all unknown."""


def indexed(program: Program, pack: PackDocument) -> Program:
    """The program of this evaluation form, with an index if it has enough alike rules to gain by one."""
    if program.overruns:
        return program
    conditions = [rule["when"] for rule in pack["rules"]]
    blocks = [
        _Block(program.rules[start : start + _BLOCK], conditions[start : start + _BLOCK])
        for start in range(0, len(conditions), _BLOCK)
    ]
    return replace(program, shortlist=partial(_shortlist, blocks)) if any(each.sieves for each in blocks) else program


def set_bits(bits: int) -> Iterator[int]:
    """The position of each bit that is set, lowest first."""
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest


class _Block:
    """The sieves of some consecutive rules. Each has a fact's path, its look-up, and the rules that are not in it."""

    def __init__(self, rules: Sequence[Rule], conditions: Sequence[Condition]) -> None:
        self._rules = rules
        self._all = (1 << len(rules)) - 1
        self._escalating = sum(1 << position for position, rule in enumerate(rules) if rule.escalates_unknown)
        self.sieves = [
            (pointers.parse(path), _LOOK_UPS[operator](operands), self._all - sum(operands))
            for (path, operator), operands in _alike(conditions).items()
            if len(operands) >= _FEWEST_IN_A_SIEVE
        ]

    def shortlist(self, inputs: Inputs, suppressed: Set[str]) -> list[Rule]:
        """The rules that may be true, and one that escalates an unknown if any other does. One is as good as all."""
        not_false = maybe_true = self._all
        for steps, look_up, outside in self.sieves:
            passing = look_up(pointers.select(inputs.facts, steps), inputs)
            if passing is None:
                maybe_true &= outside
            else:
                not_false &= outside | passing
        rules = [self._rules[position] for position in set_bits(not_false & maybe_true)]
        if doubtful := not_false & ~maybe_true & self._escalating:
            others = (self._rules[position] for position in set_bits(doubtful))
            rules += islice((rule for rule in others if rule.id not in suppressed and rule.test(inputs) is None), 1)
        return rules


def _shortlist(blocks: Sequence[_Block], inputs: Inputs, suppressed: Set[str]) -> list[Rule]:
    return [rule for block in blocks for rule in block.shortlist(inputs, suppressed)]


def _alike(conditions: Sequence[Condition]) -> Mapping[tuple[str, str], _Operands]:
    """The required comparisons, by path and operator. `equals` counts as `in` with one item."""
    groups: dict[tuple[str, str], dict[int, Value]] = defaultdict(dict)
    for position, condition in enumerate(conditions):
        for comparison in _required(condition):
            operator, operand = comparison["operator"], comparison["value"]
            if operator == "equals":
                operator, operand = "in", [operand]
            if operator in _LOOK_UPS and (operator != "in" or all(map(_is_scalar, operand))):
                groups[comparison["path"], operator][1 << position] = operand
    return groups


def _required(condition: Condition) -> Iterator[Comparison]:
    """The comparisons without which a condition cannot be true."""
    if condition["op"] == "fact":
        yield condition
    elif condition["op"] == "all":
        for child in condition["conditions"]:
            yield from _required(child)


def _is_scalar(value: Value) -> bool:
    return type(value) is not list and type(value) is not dict


def _by_value(operands: _Operands) -> _LookUp:
    rules: dict[Hashable, int] = {}
    for bit, items in operands.items():
        for item in items:
            rules[item] = rules.get(item, 0) | bit
    return lambda fact, inputs: None if fact is pointers.MISSING else rules.get(fact, 0) if _is_scalar(fact) else 0


def _by_bound(bisect: Callable[[list[Decimal], Decimal], int], operands: _Operands, *, holds_above: bool) -> _LookUp:
    """The sorted bounds are cut at the fact. The comparisons that hold are those on one side of the cut."""
    ordered = sorted((Decimal(bound), bit) for bit, bound in operands.items())
    bounds = [bound for bound, _ in ordered]
    before_cut = list(accumulate((bit for _, bit in ordered), or_, initial=0))
    passing = before_cut if holds_above else [before_cut[-1] ^ rules for rules in before_cut]
    return lambda fact, inputs: None if (exact := as_decimal(fact, inputs)) is None else passing[bisect(bounds, exact)]


_LOOK_UPS: dict[str, Callable[[_Operands], _LookUp]] = {
    "in": _by_value,
    "greater-than": partial(_by_bound, bisect_left, holds_above=True),
    "greater-than-or-equal": partial(_by_bound, bisect_right, holds_above=True),
    "less-than": partial(_by_bound, bisect_right, holds_above=False),
    "less-than-or-equal": partial(_by_bound, bisect_left, holds_above=False),
}
