"""A conforming pack, compiled into the stages that resolution goes through."""

from collections.abc import Callable, Sequence
from typing import Literal, TypeAlias

from msgspec import Struct

from conformkit.jps.conditions import Test, children
from conformkit.jps.limits import Limits
from conformkit.jps.structure import EFFECT_TARGETS
from conformkit.jps.values import Value, size

Part: TypeAlias = Literal["applicability", "evidence", "exception", "rule"]
Compiler: TypeAlias = Callable[[Part, str | None, Value], Test]
"""Makes the test for one condition, given the part of the pack and the id that it belongs to."""


class Rule(Struct, frozen=True, gc=False):
    id: str
    test: Test
    escalates_unknown: bool
    outcome: str


class PackException(Struct, frozen=True):
    """`target` is the rule that is suppressed, or the outcome that is forced."""

    test: Test
    escalates_unknown: bool
    effect: str
    target: str


class Program(Struct, frozen=True, kw_only=True):
    """`overruns` maps a part to the limit that evaluating it would pass."""

    applicability: Test
    required_evidence: Test
    exceptions: Sequence[PackException]
    rules: Sequence[Rule]
    fallback: str | None
    triggers: frozenset[str]
    overruns: dict[Part, str]


def compile_program(pack: Value, limits: Limits, compiler: Compiler) -> Program:
    applicability = pack.get("applicability", {"op": "literal", "value": True})
    required = required_evidence(pack)
    exceptions, rules = pack.get("exceptions", ()), pack["rules"]
    conditions: dict[Part, Sequence[Value]] = {
        "applicability": [applicability],
        "evidence": required["conditions"],
        "exception": [exception["when"] for exception in exceptions],
        "rule": [rule["when"] for rule in rules],
    }
    return Program(
        applicability=compiler("applicability", None, applicability),
        required_evidence=compiler("evidence", None, required),
        exceptions=[_exception(exception, compiler) for exception in exceptions],
        rules=[_rule(rule, compiler) for rule in rules],
        fallback=pack.get("fallbackOutcome"),
        triggers=frozenset(pack.get("escalation", {}).get("triggers", ())),
        overruns=overruns(conditions, limits),
    )


def required_evidence(pack: Value) -> Value:
    """§8 step 2 is a conjunction: one absent requirement outweighs any that are unknown."""
    ids = [each["id"] for each in pack.get("evidenceRequirements", ()) if each["required"]]
    return {"op": "all", "conditions": [{"op": "evidence-present", "evidenceRequirement": each} for each in ids]}


def _exception(exception: Value, compiler: Compiler) -> PackException:
    test, effect = compiler("exception", exception["id"], exception["when"]), exception["effect"]
    return PackException(test, exception["onUnknown"] == "escalate", effect, exception.get(EFFECT_TARGETS[effect], ""))


def _rule(rule: Value, compiler: Compiler) -> Rule:
    test = compiler("rule", rule["id"], rule["when"])
    return Rule(rule["id"], test, rule["onUnknown"] == "escalate", rule["outcome"])


def overruns(parts: dict[Part, Sequence[Value]], limits: Limits) -> dict[Part, str]:
    """A part is charged in full before it runs, so that the order of its items never decides an error (§4)."""
    work = 0
    for part, conditions in parts.items():
        cost, widest = _measure(conditions)
        work += cost
        if widest > limits.collection_size:
            return {part: f"a collection of {widest:,} items is over the limit of {limits.collection_size:,}"}
        if work > limits.work:
            return {part: f"{work:,} units of work are over the limit of {limits.work:,}"}
    return {}


def _measure(conditions: Sequence[Value]) -> tuple[int, int]:
    """The work that these conditions can take, and the largest collection that they go through."""
    reached = list(conditions)
    work, widest = 0, len(reached)
    for condition in reached:
        if "path" in condition:
            collection = condition["value"]
            work += condition["path"].count("/")
            if type(collection) not in (list, dict):
                work += 1
                continue
            work += size(collection)
        else:
            reached += (collection := children(condition))
        if len(collection) > widest:
            widest = len(collection)
    return work + len(reached), widest
