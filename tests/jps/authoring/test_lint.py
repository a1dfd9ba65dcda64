import json
from decimal import Decimal
from random import Random

import pytest

from conformkit import jps
from conformkit.jps import authoring
from tests.packs import EXTENSION, REQUIRES_EXTENSION, all_of, fact, pack, rule, without_fallback


def found(document, kind, **options):
    return [each for each in authoring.lint(document, **options).findings if each.rule == kind]


def regions(findings):
    return [" and ".join(map(str, each.region)) for each in findings]


def test_a_sound_pack_has_no_finding():
    assert authoring.lint(pack(evidenceRequirements=[])) == authoring.Lint((), ())


def test_each_hole_between_bands_is_a_gap_of_its_own():
    middle = all_of(fact("/n", "greater-than", "10"), fact("/n", "less-than-or-equal", "49.99"))
    bands = [fact("/n", "less-than", "10"), middle, fact("/n", "greater-than-or-equal", "50")]
    gaps = found(without_fallback(*bands), "gap")
    assert regions(gaps) == ["/n is exactly 10", "/n is above 49.99 and below 50"]
    assert [each.facts for each in gaps] == [{"n": "10"}, {"n": "49.995"}]


def test_an_ignored_unknown_is_a_gap():
    halves = [rule(name, fact("/n", name, "5"), on_unknown="ignore") for name in ("less-than", "greater-than-or-equal")]
    gaps = found(without_fallback(rules=halves), "gap")
    assert (regions(gaps), gaps[0].facts) == (["/n is not a decimal string or missing"], {})


def test_another_spelling_of_a_named_decimal_is_a_gap():
    document = without_fallback(
        fact("/n", "less-than", "5"), fact("/n", "equals", "5"), fact("/n", "greater-than", "5")
    )
    (gap,) = found(document, "gap")
    assert (regions([gap]), gap.facts) == (['/n is exactly 5, but not "5"'], {"n": "5.0"})


def test_an_overlap_has_its_line_ordinary_facts_and_the_advisory():
    rules = [rule("x", fact("/on", "equals", True), "no"), rule("low", fact("/n", "less-than", "50"))]
    document = pack(rules=[rule("other", fact("/items/0/sku", "equals", "A"), "no"), *rules])
    overlap = found(json.dumps(document, indent=1), "overlap")[1]
    assert (overlap.rules, overlap.pointer, overlap.disposition.reasons) == (("x", "low"), "/rules/1", ("conflict",))
    assert '"id": "x"' in json.dumps(document, indent=1).splitlines()[overlap.line]
    assert overlap.facts == {"items": [{"sku": "A"}], "on": True, "n": "49"}
    assert overlap.advisory == list(jps.load_pack(document).overlaps())[1].as_json()


def test_an_example_keeps_numbers_that_no_float_holds():
    tiny, bound = Decimal("1.00000000000000000000000000000001"), "0." + "0" * 60
    when = all_of(
        fact("/a", "equals", tiny), fact("/n", "greater-than", bound + "1"), fact("/n", "less-than", bound + "2")
    )
    (overlap,) = found(pack(rules=[rule("a", when), rule("b", when, "no")]), "overlap")
    assert overlap.facts == {"a": tiny, "n": bound + "15"}


def exception(effect, **members):
    return {"id": "e", "description": "d", "when": fact(), "effect": effect, "onUnknown": "ignore", **members}


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (pack(all_of(fact("/a", "equals", 1), fact("/a/b", "equals", 1))), "no facts make"),
        (pack(fact("/a" * 5000)), "no facts make"),
        (pack(applicability=fact(value=2)), "does not apply"),
        (pack(exceptions=[exception("escalate")]), "decides first"),
        (pack(exceptions=[exception("suppress-rule", targetRule="r")]), "suppressed"),
    ],
)
def test_a_dead_rule_is_told_why(document, cause):
    (dead,) = found(document, "dead-rule")
    assert (dead.rules, cause in dead.message) == (("r",), True)


def test_unused_declarations_and_repeated_values_are_named():
    evidence = [
        {"id": name, "description": "d", "required": name == "due"} for name in ("due", "cited", "read", "idle")
    ]
    sets = [
        {"id": "used", "entries": [{"value": 1}, {"value": "1"}, {"value": 1.0}]},
        {"id": "spare", "entries": [{"value": 1}]},
    ]
    when = all_of(
        {"op": "evidence-present", "evidenceRequirement": "read"},
        {"op": "fact", "path": "/a", "operator": "in", "valueSet": "used"},
    )
    rules = [rule(when=when) | {"evidenceRequirementRefs": ["cited"]}]
    lint = authoring.lint(pack(specVersion="0.6.0", evidenceRequirements=evidence, valueSets=sets, rules=rules))
    assert [(each.rule, each.subject, each.pointer) for each in lint.findings] == [
        ("unused-evidence", "idle", "/evidenceRequirements/3"),
        ("repeated-value", "used", "/valueSets/0/entries/2"),
        ("unused-value-set", "spare", "/valueSets/1"),
        ("mixed-types", "/a", "/rules/0"),
    ]


@pytest.mark.parametrize(
    ("second", "is_mixed"),
    [
        (fact("/a", "equals", 5), True),
        (fact("/a", "in", ["x", True]), True),
        (fact("/a/b", "equals", "x"), True),
        (fact("/a", "not-equals", None), False),
        (fact("/a", "equals", "n/a"), False),
        (fact("/ab", "equals", 5), False),
    ],
)
def test_a_path_should_have_one_type(second, is_mixed):
    document = pack(rules=[rule("first", fact("/a", "less-than", "5")), rule("second", second)])
    assert [each.subject for each in found(document, "mixed-types")] == ["/a"] * is_mixed


def test_samples_show_a_misspelt_and_a_mistyped_path():
    document = pack(all_of(fact("/order/totl"), fact("/order/total", "less-than", "5"), fact("/vip", "equals", True)))
    samples = [{"order": {"total": 3, "totals": 1}, "vip": None}, '{"vip": false}']
    absent, mistyped = authoring.lint(document, samples=samples).findings[-2:]
    assert (absent.rule, absent.subject, mistyped.rule) == ("absent-path", "/order/totl", "mistyped-path")
    assert 'did you mean "/order/totals"' in absent.message
    assert "the number 3" in mistyped.message


def tangle(rules):
    """Each rule is three of twenty flags, taken at random, so no order of the facts keeps the sets small."""
    random = Random(1)
    flags = (
        [fact(f"/f{n}", "equals", random.random() < 0.5) for n in random.sample(range(20), 3)] for _ in range(rules)
    )
    return without_fallback(*(all_of(*each) for each in flags))


def test_past_the_work_limit_it_says_so_and_still_finds_a_common_gap():
    lint = authoring.lint(tangle(20), work=2000)
    (gap,) = (each for each in lint.findings if each.rule == "gap")
    assert (gap.region, jps.evaluate(tangle(20), gap.facts).reasons) == (None, ("no-match",))
    assert any("work limit of 2,000 steps" in each and "gaps" in each for each in lint.caveats)


@pytest.mark.parametrize("work", [1, 30, 100, 300, 1000])
def test_a_lint_that_is_cut_short_invents_nothing_and_is_never_called_exact(work):
    whole, cut = (authoring.lint(tangle(6), **options) for options in ({}, {"work": work}))
    kinds = [{(each.rule, each.rules, each.subject) for each in lint.findings} for lint in (cut, whole)]
    assert kinds[0] <= kinds[1]
    assert cut.caveats or cut == whole


def test_a_required_extension_makes_it_inexact():
    (caveat,) = authoring.lint(pack(**REQUIRES_EXTENSION)).caveats
    assert EXTENSION in caveat


def test_an_example_that_the_evaluator_refuses_is_no_finding():
    lint = authoring.lint(jps.load_pack(without_fallback(fact()), limits=jps.Limits(work=2)))
    assert "gap" not in [each.rule for each in lint.findings]
    assert "resource-exhaustion" in lint.caveats[0]


def test_more_facts_than_python_has_stack_frames():
    (gap,) = found(without_fallback({"op": "any", "conditions": [fact(f"/f{n}") for n in range(1500)]}), "gap")
    assert (len(gap.region), set(gap.facts.values())) == (1500, {0})
