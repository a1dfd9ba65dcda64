from collections import Counter
from decimal import Decimal
from itertools import product
from random import Random

import pytest

from conformkit import jps
from tests.packs import fact, pack, rule

OPERANDS = ("1", "1.0", "2", "x", 1, True)
# A value of each kind that conditions on these operands, and on the bounds 1 and 2, can tell apart.
VALUES = (*OPERANDS, "0", "1.00", "1.5", "2.0", "3", "y")
ORDERINGS = ("less-than", "less-than-or-equal", "greater-than", "greater-than-or-equal")


def rivals(first, second, **members):
    rules = [rule("first", first, "yes", "ignore"), rule("second", second, "no", "ignore")]
    return jps.load_pack(pack(specVersion="0.6.0", rules=rules, **members))


def both(*conditions):
    return {"op": "all", "conditions": list(conditions)}


def condition(random, paths, depth=2):
    path = random.choice(paths)
    match random.randrange(9 if depth else 5):
        case 0 | 1:
            return fact(path, random.choice(ORDERINGS), random.choice(["1", "2"]))
        case 2:
            return fact(path, random.choice(["equals", "not-equals"]), random.choice(OPERANDS))
        case 3:
            return fact(path, "in", random.sample(OPERANDS, 2))
        case 4 if random.random() < 0.3:
            return {"op": "literal", "value": random.random() < 0.7}
        case 5:
            return {"op": "not", "condition": condition(random, paths, depth - 1)}
        case 6 | 7 | 8:
            children = [condition(random, paths, depth - 1) for _ in range(2)]
            return {"op": random.choice(["all", "any"]), "conditions": children}
    return condition(random, paths, depth)


def conflicts(loaded, facts):
    return jps.Reason.CONFLICT in loaded.evaluate(facts).reasons


def is_in(region, value):
    if "sharedValues" in region:
        return repr(value) in map(repr, region["sharedValues"])
    if not isinstance(value, str) or value.isalpha():
        return False
    low, exact, high = Decimal(region.get("from", "-inf")), Decimal(value), Decimal(region.get("to", "inf"))
    return (low < exact or (low == exact and region["fromInclusive"])) and (
        exact < high or (exact == high and region["toInclusive"])
    )


@pytest.mark.parametrize("names", ["a", "ab"])
def test_an_overlap_is_reported_exactly_when_some_facts_conflict_and_its_rewrite_ends_that(names):
    random, seen = Random(0), Counter()
    inputs = [dict(zip(names, values, strict=True)) for values in product(VALUES, repeat=len(names))]
    for _ in range(400):
        whens = {name: condition(random, [f"/{each}" for each in names]) for name in ("first", "second")}
        loaded = rivals(**whens)
        conflicting = [conflicts(loaded, facts) for facts in inputs]
        found = next(loaded.overlaps(), None)
        assert (found is not None) == any(conflicting), whens
        seen[found and found.certainty] += 1
        if found is None:
            continue
        if found.certainty == "exact":
            assert conflicts(loaded, found.witness), whens
        if found.region:
            assert [is_in(found.region, facts[found.region["path"][1:]]) for facts in inputs] == conflicting, whens
        mended = rivals(**whens | {found.rewritten: found.rewrite})
        assert not any(conflicts(mended, facts) for facts in inputs), whens
        assert list(mended.overlaps()) == []
    assert seen[None] > 30
    assert seen["exact"] > 30
    assert (seen["not-excluded"] > 30) == (names == "ab")


@pytest.mark.parametrize("order", [1, -1])
def test_the_lower_of_two_bands_gets_an_upper_bound(order):
    low, high = (fact("/n/0", "greater-than-or-equal", bound) for bound in ("5", "8.50"))
    (found,) = rivals(*(low, high)[::order]).overlaps()
    assert found.as_json() == {
        "code": "JPS-RULES-OVERLAP",
        "certainty": "exact",
        "severity": {"validate": "warning", "strict": "error", "publish": "block"},
        "path": "/rules/0",
        "rules": [{"id": "first", "outcome": "yes"}, {"id": "second", "outcome": "no"}],
        "overlap": {"path": "/n/0", "from": "8.50", "fromInclusive": True},
        "witnessFacts": {"n": {"0": "8.50"}},
        "effect": "Core §8 records conflict; the disposition is unresolved.",
        "suggestedRewrite": {
            "ruleId": "first" if order == 1 else "second",
            "when": both(low, fact("/n/0", "less-than", "8.50")),
        },
    }


def test_a_reference_is_read_as_its_values_and_kept_in_the_rewrite():
    reference = {"op": "fact", "path": "/a", "operator": "in", "valueSet": "s"}
    sets = [{"id": "s", "entries": [{"value": "x"}, {"value": 1.0}]}]
    (found,) = rivals(fact(value=1), reference, valueSets=sets).overlaps()
    assert found.region == {"path": "/a", "sharedValues": [1]}
    assert (found.rewritten, found.rewrite) == ("second", both(reference, {"op": "not", "condition": fact(value=1)}))


def test_evidence_can_exclude_an_overlap_but_never_makes_one_exact():
    present = {"op": "evidence-present", "evidenceRequirement": "form"}
    assert list(rivals(present, {"op": "not", "condition": present}).overlaps()) == []
    (found,) = rivals(present, fact()).overlaps()
    assert (found.certainty, found.as_json()["severity"]["strict"]) == ("not-excluded", "warning")
    assert not {"overlap", "witnessFacts"} & found.as_json().keys()


def test_only_the_overlapping_pairs_of_a_large_table_are_reported():
    rules = [rule(f"r{n}", fact(value=n), "yes" if n % 2 else "no") for n in range(2000)]
    rules.append(rule("late", fact("/a", "in", [3, 4, 1500]), "yes"))
    found = jps.load_pack(pack(rules=rules)).overlaps()
    assert [(each.pointer, each.rules) for each in found] == [
        ("/rules/4", ("r4", "late")),
        ("/rules/1500", ("r1500", "late")),
    ]


def test_conditions_too_tangled_to_work_out_are_not_excluded():
    tangle = both(*({"op": "any", "conditions": [fact(f"/a{n}"), fact(f"/b{n}")]} for n in range(40)))
    assert [each.certainty for each in rivals(tangle, tangle).overlaps()] == ["not-excluded"]
