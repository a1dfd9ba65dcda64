"""Random small packs, and every input that could tell their conditions apart.

The inputs are written out by hand from the operands below, and owe nothing to the analysis.
"""

import copy
from decimal import Decimal
from itertools import product

from conformkit import jps
from conformkit.jps.authoring.regions import EvidenceClause
from conformkit.jps.formats import is_decimal
from tests.packs import fact, pack, rule

ABSENT = object()
ORDERINGS = ("less-than", "less-than-or-equal", "greater-than", "greater-than-or-equal")
REASONS = ["not-applicable", "missing-required-evidence", "unknown", "conflict", "no-match"]
TARGETS = [{"kind": "queue", "name": "Desk"}, {"kind": "human-role", "name": "Chief"}]
OUTCOMES = ["yes", "no", "maybe"]


class World:
    """What conditions may say of some paths, and facts documents of every kind that those can tell apart."""

    def __init__(self, operands, bounds, documents, evidence=()):
        self.operands, self.bounds, self.evidence = operands, bounds, evidence
        states = product(("present", "absent", "unknown"), repeat=len(evidence))
        self.inputs = [(facts, dict(zip(evidence, each, strict=True))) for each, facts in product(states, documents)]

    def condition(self, random, depth=2):
        roll = random.random()
        if depth and roll < 0.35:
            children = [self.condition(random, depth - 1) for _ in range(random.randint(1, 3))]
            return {"op": random.choice(["all", "all", "any"]), "conditions": children}
        if depth and roll < 0.45:
            return {"op": "not", "condition": self.condition(random, depth - 1)}
        if roll > 0.98:
            return {"op": "literal", "value": random.random() < 0.5}
        if roll > 0.85 and self.evidence:
            return {"op": "evidence-present", "evidenceRequirement": random.choice(self.evidence)}
        path = random.choice(list(self.operands))
        if path in self.bounds and random.random() < 0.7:
            return fact(path, random.choice(ORDERINGS), random.choice(self.bounds[path]))
        operator = random.choice(["equals", "equals", "not-equals", "in", "set"])
        if operator == "set":
            return {"op": "fact", "path": path, "operator": "in", "valueSet": f"set-{list(self.operands).index(path)}"}
        values = random.sample(self.operands[path], 2)
        return fact(path, operator, values if operator == "in" else values[0])

    def rule(self, random, name):
        return rule(name, self.condition(random), random.choice(OUTCOMES), random.choice(["ignore", "escalate"]))

    def exception(self, random, name, rules):
        effect = random.choice(
            [
                {"effect": "escalate"},
                {"effect": "force-outcome", "outcome": random.choice(OUTCOMES)},
                {"effect": "suppress-rule", "targetRule": random.choice(rules)["id"]},
            ]
        )
        unknown = random.choice(["ignore", "ignore", "escalate"])
        return {"id": name, "description": "d", "when": self.condition(random, 1), "onUnknown": unknown, **effect}

    def pack(self, random):
        rules = [self.rule(random, f"r{index}") for index in range(random.randint(1, 4))]
        document = pack(
            specVersion="0.6.0",
            outcomes=[{"id": name, "label": name} for name in OUTCOMES],
            evidenceRequirements=[
                {"id": name, "description": "d", "required": random.random() < 0.4} for name in self.evidence
            ],
            rules=rules,
            exceptions=[self.exception(random, f"e{index}", rules) for index in range(random.choice([0, 0, 1, 2]))],
            valueSets=[
                {"id": f"set-{index}", "entries": [{"value": value} for value in random.sample(values, 2)]}
                for index, values in enumerate(self.operands.values())
            ],
            escalation=_escalation(random),
        )
        if random.random() < 0.6:
            del document["fallbackOutcome"]
        if random.random() < 0.25:
            document["applicability"] = self.condition(random, 1)
        return document

    def edited(self, random, document):
        """The pack with one part taken from another, or rewritten so that it means the same."""
        edited, other = copy.deepcopy(document), self.pack(random)
        chosen = random.choice(edited["rules"])
        match random.choice(["rule", "rule", "added", "member", "member", "negated", "shuffled"]):
            case "rule":
                name = random.choice(["when", "outcome", "onUnknown"])
                chosen[name] = other["rules"][0][name]
            case "added":
                edited["rules"].append(self.rule(random, "added"))
            case "member":
                other["exceptions"] = [self.exception(random, "e", edited["rules"])]
                name = random.choice(sorted((edited.keys() | other.keys()) & _SWAPPED))
                edited.pop(name, None)
                edited |= {name: other[name]} if name in other else {}
            case "negated":
                chosen["when"] = {"op": "not", "condition": {"op": "not", "condition": chosen["when"]}}
            case "shuffled":
                random.shuffle(edited["rules"])
        return edited


_SWAPPED = {"applicability", "evidenceRequirements", "exceptions", "valueSets", "escalation", "fallbackOutcome"}


def _escalation(random):
    triggers = random.sample(REASONS, random.randint(1, 4))
    if random.random() < 0.5:
        return {"triggers": triggers, "target": random.choice(TARGETS)}
    filters = [random.choice([{}, {"triggers": [random.choice(triggers)]}]) for _ in range(random.randint(1, 2))]
    return {"triggers": triggers, "routes": [{"target": random.choice(TARGETS), **each} for each in filters]}


def objects(**members):
    """Every object that has one of the values for each member, or lacks it."""
    choices = product(*([*values, ABSENT] for values in members.values()))
    return [{name: value for name, value in zip(members, each, strict=True) if value is not ABSENT} for each in choices]


_DECIMALS = ["-7", "-1", "-1.00", "0", "1", "1.0", "1.00", "1.25", "1.5", "1.50", "9", "01", 1]
_INNER = [*objects(x=[1, "5", "4", "6", None], **{"0": [True, 0]}), [], [True], [True, 0], [0], "s", "t"]

WORLDS = {
    "flat": World(
        {"/n": ["1", "1.0", "1.5", 1], "/t": ["a", True, None]},
        {"/n": ["-1", "1", "1.0", "1.50"]},
        objects(n=_DECIMALS, t=["a", "b", True, False, None]),
        evidence=["form"],
    ),
    "nested": World(
        {"/o": [{"x": 1}, {"x": "5"}, {}, [True], "s"], "/o/x": [1, None], "/o/0": [True, 0], "/t": ["a", "b"]},
        {"/o/x": ["5"]},
        objects(
            o=[*_INNER, *objects(x=[1, "5", "4", "6", None, "?"], z=[1], **{"0": [True, 0, "?"]})], t=["a", "b", "c"]
        ),
    ),
    "evidence": World({"/t": ["a", "b"]}, {}, objects(t=["a", "b", "c"]), evidence=["form", "photo"]),
    "root": World(
        {"": [{"a": {"b": 1}}, {}, 1], "/a": [{"b": 2}, 1], "/a/b": [1, 2]},
        {},
        [1, 2, *objects(a=[1, 2, *objects(b=[1, 2, 3], z=[1])], z=[1])],
    ),
}


def seeded(count):
    return [(name, seed) for name in WORLDS for seed in range(count)]


def lies_in(region, facts, evidence):
    """Read a region as its documentation says."""
    return all(
        evidence.get(clause.evidence, "unknown") in clause.states
        if isinstance(clause, EvidenceClause)
        else _admits(clause, select(facts, clause.path))
        for clause in region
    )


def select(value, path):
    for name in path.split("/")[1:]:
        members = dict(zip(map(str, range(len(value))), value, strict=True)) if isinstance(value, list) else value
        value = members.get(name, ABSENT) if isinstance(members, dict) else ABSENT
    return value


def _admits(clause, value):
    if value is ABSENT:
        return clause.missing
    if repr(value) in map(repr, (*clause.values, *clause.excluded)):
        return repr(value) in map(repr, clause.values)
    if clause.spans is not None and isinstance(value, str) and is_decimal(value):
        return any(_between(span, Decimal(value)) for span in clause.spans)
    return clause.other


def _between(span, number):
    tests = zip((span.above, span.at_least, span.below, span.at_most), ("gt", "ge", "lt", "le"), strict=True)
    return all(getattr(number, f"__{name}__")(Decimal(bound)) for bound, name in tests if bound)


def true_items(loaded: jps.Pack, facts, evidence):
    """The rules and exceptions that the evaluator comes to, and finds true."""
    return {step.id for step in loaded.explain(facts, evidence).steps if step.id and step.result == "true"}
