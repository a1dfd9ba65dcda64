"""A conforming pack, compiled into the stages that resolution goes through."""

from collections.abc import Callable, Sequence, Set
from typing import Literal, TypeAlias

from msgspec import Struct

from conformkit.jps.conditions import Inputs, Test
from conformkit.jps.document import (
    Condition,
    EscalationObject,
    ExceptionItem,
    Junction,
    PackDocument,
    RuleItem,
    children,
)
from conformkit.jps.escalation import Route, read_routes
from conformkit.jps.limits import Limits
from conformkit.jps.values import descendants

Part: TypeAlias = Literal["applicability", "evidence", "exception", "rule"]
Compiler: TypeAlias = Callable[[Part, str | None, Condition], Test]
"""Makes the test for one condition, given the part of the pack and the id that it belongs to."""

_ALWAYS: Condition = {"op": "literal", "value": True}
_NO_ESCALATION: EscalationObject = {"triggers": []}


class Rule(Struct, frozen=True, gc=False):
    """A rule whose condition has been compiled to `test`."""

    id: str
    test: Test
    escalates_unknown: bool
    outcome: str


class PackException(Struct, frozen=True):
    """A compiled exception. `target` is the rule that is suppressed, or the outcome that is forced."""

    test: Test
    escalates_unknown: bool
    effect: str
    target: str


class Program(Struct, frozen=True, kw_only=True):
    """All that resolution needs of a pack. `overruns` maps a part to the limit that evaluating it would pass."""

    applicability: Test
    required_evidence: Test
    exceptions: Sequence[PackException]
    rules: Sequence[Rule]
    fallback: str | None
    triggers: frozenset[str]
    routes: Sequence[Route] | None
    overruns: dict[Part, str]
    shortlist: Callable[[Inputs, Set[str]], Sequence[Rule]] | None = None
    """Given the inputs and the suppressed ids, fewer rules that give the same result as all of them."""


def compile_program(pack: PackDocument, limits: Limits, compiler: Compiler) -> Program:
    """Compile a pack's evaluation form (§8.5), which is also what the work is charged on (§10)."""
    escalation = pack.get("escalation", _NO_ESCALATION)
    applicability = pack.get("applicability", _ALWAYS)
    required = required_evidence(pack)
    exceptions, rules = pack.get("exceptions", ()), pack["rules"]
    conditions: dict[Part, Sequence[Condition]] = {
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
        triggers=frozenset(escalation["triggers"]),
        routes=read_routes(escalation),
        overruns=overruns(conditions, limits),
    )


def required_evidence(pack: PackDocument) -> Junction:
    """§8 step 2 is a conjunction: one absent requirement outweighs any that are unknown."""
    ids = [each["id"] for each in pack.get("evidenceRequirements", ()) if each["required"]]
    return {"op": "all", "conditions": [{"op": "evidence-present", "evidenceRequirement": each} for each in ids]}


def _exception(exception: ExceptionItem, compiler: Compiler) -> PackException:
    test = compiler("exception", exception["id"], exception["when"])
    target = exception.get("targetRule") or exception.get("outcome", "")
    return PackException(test, exception["onUnknown"] == "escalate", exception["effect"], target)


def _rule(rule: RuleItem, compiler: Compiler) -> Rule:
    test = compiler("rule", rule["id"], rule["when"])
    return Rule(rule["id"], test, rule["onUnknown"] == "escalate", rule["outcome"])


def overruns(parts: dict[Part, Sequence[Condition]], limits: Limits) -> dict[Part, str]:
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


def _measure(conditions: Sequence[Condition]) -> tuple[int, int]:
    """The work that these conditions can take, and the largest collection that they go through."""
    reached = list(conditions)
    work, widest = 0, len(reached)
    sizes: dict[int, int] = {}  # References to one value set share an array. Each is charged, but it is counted once.
    for condition in reached:
        if condition["op"] == "fact":
            collection = condition["value"]
            work += condition["path"].count("/")
            if type(collection) not in (list, dict):
                work += 1
                continue
            if id(collection) not in sizes:
                sizes[id(collection)] = len(descendants(collection))
            work += sizes[id(collection)]
        else:
            reached += (collection := children(condition))
        if len(collection) > widest:
            widest = len(collection)
    return work + len(reached), widest
