import pytest

from conformkit.jps import authoring
from tests.packs import all_of, fact, pack, rule

GOLD_AND_SMALL = all_of(fact("/tier", "equals", "gold"), fact("/n", "less-than", "50"))


@pytest.mark.parametrize(
    ("facts", "evidence", "unreached"),
    [
        ({"tier": "gold", "n": "49"}, None, ["boundary"]),
        ({"tier": "gold", "n": "50.00"}, None, ["rule"]),
        ({"tier": "gold", "n": 50}, None, ["rule", "boundary"]),
        ({"tier": "iron", "n": "50"}, None, ["rule", "boundary"]),
        ({"tier": "gold", "n": "50", "off": True}, None, ["rule", "boundary"]),
        ({"tier": "gold", "n": "49"}, {"undeclared": "present"}, ["rule", "boundary"]),
    ],
)
def test_a_boundary_is_reached_only_where_it_decides(facts, evidence, unreached):
    document = pack(GOLD_AND_SMALL, applicability=fact("/off", "equals", False))
    coverage = authoring.coverage(document, [({"off": False} | facts, evidence)])
    assert [each.kind for each in coverage.unreached] == unreached


def test_one_bound_in_two_spellings_is_one_boundary():
    rules = [rule("a", fact("/n", "less-than", "50")), rule("b", fact("/n", "greater-than", "50.0"), "no")]
    coverage = authoring.coverage(pack(rules=rules), [({"n": "1"}, None), ({"n": "99"}, None)])
    (boundary,) = coverage.unreached
    assert (boundary.subject, boundary.bound, boundary.rules, boundary.facts) == ("/n", "50", ("a", "b"), {"n": "50"})
    assert coverage.totals == {"rule": 2, "exception": 0, "boundary": 1}
