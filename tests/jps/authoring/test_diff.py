from conformkit import jps
from conformkit.jps import authoring
from tests.packs import all_of, fact, pack, rule

DESK = {"kind": "queue", "name": "Desk"}


def band(low, high):
    return pack(all_of(fact("/n", "greater-than-or-equal", low), fact("/n", "less-than", high)))


def test_each_moved_bound_is_a_region():
    changes = authoring.diff(band("10", "20"), band("5", "20.5")).changes
    assert [(each.old.outcome_id, each.new.outcome_id, str(*each.region), each.facts) for each in changes] == [
        ("no", "yes", "/n is at least 5 and below 10", {"n": "5"}),
        ("no", "yes", "/n is at least 20 and below 20.5", {"n": "20"}),
    ]


def test_a_pack_that_is_written_otherwise_is_equivalent():
    outside = {"op": "any", "conditions": [fact("/n", "less-than", "10.0"), fact("/n", "greater-than-or-equal", "20")]}
    rewritten = pack(specVersion="0.6.0", rules=[rule("other", outside, "no")], fallbackOutcome="yes")
    assert authoring.diff(band("10", "20"), rewritten) == authoring.Diff((), (), ())


def test_a_renamed_target_is_a_change_though_no_disposition_shows_it():
    old, new = (pack(escalation={"triggers": ["unknown"], "target": DESK | {"name": name}}) for name in "AB")
    (change,) = authoring.diff(old, new).changes
    assert (change.old, change.facts) == (change.new, {})
    assert (change.old_targets, change.new_targets) == ((jps.Target("queue", "A"),), (jps.Target("queue", "B"),))


def test_a_target_and_one_route_to_it_hand_off_alike():
    old = pack(escalation={"triggers": ["unknown"], "target": DESK})
    new = pack(specVersion="0.3.0", escalation={"triggers": ["unknown"], "routes": [{"target": DESK}]})
    assert authoring.diff(old, new) == authoring.Diff((), (), ("every disposition gains the member handoff.routes",))


def test_an_example_names_evidence_that_one_pack_lacks_only_if_it_must():
    old, new = (
        pack(evidenceRequirements=[]),
        pack(evidenceRequirements=[{"id": "id", "description": "d", "required": True}]),
    )
    diff = authoring.diff(old, new)
    examples = {(each.new.reasons, str(each.evidence)) for each in diff.changes}
    assert examples == {(("unknown",), "{}"), (("missing-required-evidence",), "{'id': 'absent'}")}
    assert "newly declared" in diff.remarks[0]


def test_past_the_work_limit_it_says_so_and_tries_inputs():
    diff = authoring.diff(band("10", "20"), band("5", "20"), work=1)
    assert [(each.old.outcome_id, each.new.outcome_id, each.region) for each in diff.changes] == [("no", "yes", None)]
    assert "work limit" in diff.caveats[0]
