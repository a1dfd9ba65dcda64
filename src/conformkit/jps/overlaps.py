"""The advisory `JPS-RULES-OVERLAP` (§3.3.1): two rules that name different outcomes, and can be true together."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from operator import and_, or_
from typing import Any, ClassVar, Literal, NamedTuple

import msgspec
from msgspec import Struct

from conformkit.jps import pointers
from conformkit.jps.document import Comparison, Condition, PackDocument, RuleItem
from conformkit.jps.index import set_bits
from conformkit.jps.truth_sets import Box, Sample, Scale, TruthSets, hull, intersection
from conformkit.jps.values import Value, plain

_EFFECT = "Core §8 records conflict; the disposition is unresolved."
_SEVERITIES = {
    "exact": {"validate": "warning", "strict": "error", "publish": "block"},
    "not-excluded": {"validate": "warning", "strict": "warning", "publish": "warning"},
}


class _Interval(Struct, frozen=True, omit_defaults=True):
    """The decimals of the fact at `path` between two ends, of which one may be open."""

    path: str
    low: str | None = msgspec.field(default=None, name="from")
    has_low: bool | None = msgspec.field(default=None, name="fromInclusive")
    high: str | None = msgspec.field(default=None, name="to")
    has_high: bool | None = msgspec.field(default=None, name="toInclusive")

    def outsides(self) -> Iterator[Comparison]:
        """For each end, the comparison that holds beyond it."""
        if self.low is not None:
            operator = "less-than" if self.has_low else "less-than-or-equal"
            yield {"op": "fact", "path": self.path, "operator": operator, "value": self.low}
        if self.high is not None:
            operator = "greater-than" if self.has_high else "greater-than-or-equal"
            yield {"op": "fact", "path": self.path, "operator": operator, "value": self.high}


class Overlap(Struct, frozen=True, kw_only=True):
    """Two `rules`, by id in document order, whose `outcomes` differ and whose conditions can both be true.

    It is `exact` when the two conditions read one path between them, and no evidence. Then `witness` is a facts
    document that makes both true, and `region` gives all such values of the fact, where they are an interval or a list.
    Otherwise the overlap is only `not-excluded`. Giving the rule `rewritten` the condition `rewrite` ends it.
    """

    code: ClassVar[str] = "JPS-RULES-OVERLAP"
    certainty: Literal["exact", "not-excluded"]
    pointer: str
    rules: tuple[str, str]
    outcomes: tuple[str, str]
    region: dict[str, Any] | None = None
    witness: Any = None
    rewritten: str
    rewrite: dict[str, Any]

    def __str__(self) -> str:
        first, second = (f"{rule} ({outcome})" for rule, outcome in zip(self.rules, self.outcomes, strict=True))
        verb = "can both be true" if self.certainty == "exact" else "do not exclude each other"
        return f"the rules {first} and {second} {verb}. {_EFFECT}"

    def as_json(self) -> dict[str, Any]:
        """Plain data, in the form of a document manifest's `expectedAdvisories`."""
        return {
            "code": self.code,
            "certainty": self.certainty,
            "severity": dict(_SEVERITIES[self.certainty]),
            "path": self.pointer,
            "rules": [
                {"id": rule, "outcome": outcome} for rule, outcome in zip(self.rules, self.outcomes, strict=True)
            ],
            **({"overlap": self.region} if self.region else {}),
            **({"witnessFacts": self.witness} if self.certainty == "exact" else {}),
            "effect": _EFFECT,
            "suggestedRewrite": {"ruleId": self.rewritten, "when": self.rewrite},
        }


class _Rule(NamedTuple):
    """A rule as it is written, for the rewrite to keep its references, and its condition in the evaluation form."""

    written: RuleItem
    when: Condition


def find_overlaps(written: PackDocument, form: PackDocument) -> Iterator[Overlap]:
    """Every overlap of a pack and its evaluation form, in the order of their first and then their second rules."""
    rules = [_Rule(rule, twin["when"]) for rule, twin in zip(written["rules"], form["rules"], strict=True)]
    sets = TruthSets(rule.when for rule in rules)
    true = [sets.where(rule.when) for rule in rules]
    for first, second in _close_pairs([rule["outcome"] for rule in form["rules"]], true):
        if intersection(true[first], true[second]):
            yield _describe(f"/rules/{first}", rules[first], rules[second])


def _close_pairs(outcomes: Sequence[str], true: Sequence[Sequence[Box]]) -> Iterator[tuple[int, int]]:
    """The pairs with different outcomes that no single fact keeps apart. In a large table those are few.

    A set of rules is an integer, with a bit for each.
    """
    hulls = {position: hull(boxes) for position, boxes in enumerate(true) if boxes}
    by_outcome: dict[str, int] = defaultdict(int)
    by_name: dict[str, int] = defaultdict(int)
    by_sample: dict[tuple[str, int], int] = defaultdict(int)
    for position, box in hulls.items():
        by_outcome[outcomes[position]] |= 1 << position
        for name, samples in box.items():
            by_name[name] |= 1 << position
            for sample in set_bits(samples):
                by_sample[name, sample] |= 1 << position
    possible = sum(by_outcome.values())
    for position, box in hulls.items():
        close = possible & ~by_outcome[outcomes[position]]
        for name, samples in box.items():
            close &= reduce(or_, (by_sample[name, sample] for sample in set_bits(samples)), ~by_name[name])
        yield from ((position, position + 1 + later) for later in set_bits(close >> position + 1))


def _describe(pointer: str, first: _Rule, second: _Rule) -> Overlap:
    """The sets are worked out anew for the pair, so that no other rule's operand shows in the answer."""
    sets = TruthSets([first.when, second.when])
    is_exact = len(sets.scales) <= 1 and not sets.reads_evidence
    region = interval = None
    witness: Value = {} if is_exact else None
    if is_exact and sets.scales:
        ((path, scale),) = sets.scales.items()
        shared = _samples_where(sets, first.when) & _samples_where(sets, second.when)
        samples = [scale.samples[position] for position in set_bits(shared)]
        interval = _interval(path, scale, shared)
        region = msgspec.to_builtins(interval) if interval else _shared_values(path, samples)
        witness = _facts_with(path, min(samples, key=_oddness).value)
    kept, rewritten = (first, second) if _second_yields(sets, first.when, second.when, interval) else (second, first)
    return Overlap(
        certainty="exact" if is_exact else "not-excluded",
        pointer=pointer,
        rules=(first.written["id"], second.written["id"]),
        outcomes=(first.written["outcome"], second.written["outcome"]),
        region=region,
        witness=plain(witness),
        rewritten=rewritten.written["id"],
        rewrite=plain(_rewrite(sets, rewritten, kept, interval)),
    )


def _samples_where(sets: TruthSets, condition: Condition) -> int:
    """The samples that make a condition true, for sets that have one path."""
    ((path, scale),) = sets.scales.items()
    return sum(box.get(path, (1 << len(scale.samples)) - 1) for box in sets.where(condition))


def _interval(path: str, scale: Scale, shared: int) -> _Interval | None:
    """None unless the samples are all the decimals of one interval that has an end, and nothing else."""
    if not (stretches := [found for position in set_bits(shared) if (found := scale.samples[position].stretch)]):
        return None
    low, high = stretches[0].low, stretches[-1].high
    has_low = None if low is None else stretches[0].is_point
    has_high = None if high is None else stretches[-1].is_point
    interval = _Interval(path, low, has_low, high, has_high)
    within = [scale.where(outside, False) for outside in interval.outsides()]
    return interval if within and reduce(and_, within) == shared else None


def _shared_values(path: str, samples: Sequence[Sample]) -> dict[str, Any] | None:
    if any(sample.stretch for sample in samples):
        return None
    return {"path": path, "sharedValues": [plain(sample.value) for sample in samples]}


def _oddness(sample: Sample) -> bool:
    """The best witness is a value that the pack itself mentions."""
    return sample.stretch is not None and not sample.stretch.is_point


def _facts_with(path: str, value: Value) -> Value:
    for name, _ in reversed(pointers.parse(path)):
        value = {name: value}
    return value


def _second_yields(sets: TruthSets, first: Condition, second: Condition, interval: _Interval | None) -> bool:
    """Which rule to rewrite: never the only one that would have nothing left, and of two bands the lower."""
    first_survives = sets.where({"op": "all", "conditions": [first, {"op": "not", "condition": second}]})
    second_survives = sets.where({"op": "all", "conditions": [second, {"op": "not", "condition": first}]})
    if first_survives and second_survives and interval:
        return next(set_bits(_samples_where(sets, second))) < next(set_bits(_samples_where(sets, first)))
    return bool(second_survives and not first_survives)


def _rewrite(sets: TruthSets, rule: _Rule, other: _Rule, interval: _Interval | None) -> Condition:
    """The rule's condition, and one more bound if that removes just the overlap. Otherwise `not` of the other's."""
    exclusion: Condition = {"op": "not", "condition": other.written["when"]}
    for bound in interval.outsides() if interval else ():
        own = _samples_where(sets, rule.when)
        if own & _samples_where(sets, bound) == own & ~_samples_where(sets, other.when) != 0:
            exclusion = bound
    when = rule.written["when"]
    return {"op": "all", "conditions": [*(when["conditions"] if when["op"] == "all" else [when]), exclusion]}
