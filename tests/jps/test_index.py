"""A loaded pack goes through its index, and `jps.evaluate` through every rule."""

from collections import Counter
from random import Random

import pytest

from conformkit import jps
from conformkit.jps import conditions
from tests.packs import fact, pack, rule

ORDERINGS = ("less-than", "less-than-or-equal", "greater-than", "greater-than-or-equal")
DECIMALS = ("-1", "0", "1", "1.0", "2", "2.5", "3")
VALUES = (*DECIMALS, *"stuvwxyz", 1, 1.0, 2, True, False, None, [1], {"k": 1})


def comparison(random, path, operator):
    if operator in ORDERINGS:
        return fact(path, operator, random.choice(DECIMALS))
    return fact(path, operator, random.sample(VALUES, 2) if operator == "in" else random.choice(VALUES))


def table(random):
    """Most rules share some columns, as in a real table. A few have other shapes, and a few are suppressed."""
    columns = [("/a", "equals"), ("/b", random.choice(ORDERINGS)), (random.choice(["/a", "/b", "/c"]), "in")]
    rules = []
    escalating = random.choice([0, 0.1, 1])
    for number in range(random.randint(10, 30)):
        parts = [comparison(random, *column) for column in columns[: random.randint(2, 3)]]
        if random.random() < 0.3:
            parts.append(comparison(random, random.choice(["/b", "/c"]), random.choice([*ORDERINGS, "not-equals"])))
        when = {"op": "any" if random.random() < 0.02 else "all", "conditions": parts}
        if random.random() < 0.1:
            when = {"op": "all", "conditions": [when]}
        on_unknown = "escalate" if random.random() < escalating else "ignore"
        rules.append(rule(f"r{number}", when, random.choice(["yes", "maybe"]), on_unknown))
    waiver = {"description": "d", "when": {"op": "literal", "value": True}, "effect": "suppress-rule"}
    waivers = [
        waiver | {"id": each["id"], "targetRule": each["id"], "onUnknown": "ignore"}
        for each in rules[: random.randint(0, 5)]
    ]
    outcomes = [{"id": name, "label": name} for name in ("yes", "no", "maybe")]
    return pack(rules=rules, exceptions=waivers, outcomes=outcomes)


def outcome_of(evaluate, *inputs, **options):
    try:
        return evaluate(*inputs, **options)
    except jps.EvaluationError as error:
        return str(error)


def test_the_index_gives_the_dispositions_and_the_errors_of_the_plain_walk():
    random, seen = Random(0), Counter()
    for _ in range(60):
        document, limits = table(random), jps.Limits(work=random.choice([250, 10_000, 10_000]))
        loaded = jps.load_pack(document, limits=limits)
        for _ in range(30):
            facts = {name: random.choice(random.choice([DECIMALS, VALUES])) for name in "abc" if random.random() < 0.9}
            found = outcome_of(loaded.evaluate, facts)
            assert found == outcome_of(jps.evaluate, document, facts, limits=limits), (document, facts)
            seen["exhausted" if isinstance(found, str) else found.outcome_id or "+".join(found.reasons)] += 1
    assert all(seen[each] > 20 for each in ("yes", "no", "unknown", "conflict", "exhausted")), seen


def tiers(count):
    def when(tier):
        return {"op": "all", "conditions": [fact("/total", "less-than", "50"), fact("/tier", value=tier)]}

    return pack(rules=[rule(f"r{tier}", when(tier)) for tier in range(count)])


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        ({"tier": 1023, "total": "1"}, "yes"),
        ({"tier": 1024, "total": "1"}, "yes"),
        ({"tier": 2099, "total": "50"}, "no"),
        ({"total": "1"}, None),
    ],
)
def test_few_rules_of_a_large_table_are_tested(monkeypatch, facts, expected):
    loaded, selected, select = jps.load_pack(tiers(2100)), [], conditions.select
    monkeypatch.setattr(conditions, "select", lambda *arguments: selected.append(arguments) or select(*arguments))
    assert loaded.evaluate(facts).outcome_id == expected
    assert len(selected) <= 12


def test_rules_that_the_index_spares_are_still_charged():
    work = 1 + 100 * 7
    assert jps.load_pack(tiers(100), limits=jps.Limits(work=work)).evaluate({"tier": 0, "total": "1"}).outcome_id
    with pytest.raises(jps.EvaluationError, match=f"{work} units"):
        jps.load_pack(tiers(100), limits=jps.Limits(work=work - 1)).evaluate({"tier": 0, "total": "1"})
