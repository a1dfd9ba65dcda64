"""On small packs, the analysis says just what evaluating every input does."""

from itertools import combinations
from random import Random

import pytest

from conformkit import jps
from conformkit.jps import authoring
from tests.jps.authoring.small_packs import OUTCOMES, WORLDS, lies_in, seeded, true_items


def of_kind(lint, *kinds):
    return [finding for finding in lint.findings if finding.rule in kinds]


@pytest.mark.parametrize(("name", "seed"), seeded(40))
def test_lint_misses_nothing_and_invents_nothing(name, seed):
    world = WORLDS[name]
    document = world.pack(Random(seed))
    loaded, lint = jps.load_pack(document), authoring.lint(document)
    outcomes = {rule["id"]: rule["outcome"] for rule in document["rules"]}
    runs = [(each, loaded.evaluate(*each), true_items(loaded, *each)) for each in world.inputs]
    assert lint.caveats == ()

    pairs = {pair for *_, true in runs for pair in combinations(sorted(true & outcomes.keys()), 2)}
    overlaps = of_kind(lint, "overlap")
    assert sorted(each.rules for each in overlaps) == sorted((a, b) for a, b in pairs if outcomes[a] != outcomes[b])
    for overlap in overlaps:
        assert true_items(loaded, overlap.facts, overlap.evidence) >= set(overlap.rules)
        assert lies_in(overlap.region, overlap.facts, overlap.evidence)
        assert all(true >= set(overlap.rules) for each, _, true in runs if lies_in(overlap.region, *each))

    gaps = of_kind(lint, "gap")
    assert all(loaded.evaluate(gap.facts, gap.evidence).reasons == ("no-match",) for gap in gaps)
    for each, disposition, _ in runs:
        assert any(lies_in(gap.region, *each) for gap in gaps) == ("no-match" in disposition.reasons), each

    live = set().union(*(true for *_, true in runs))
    items = {item["id"] for item in document["rules"] + document["exceptions"]}
    assert {each.subject for each in of_kind(lint, "dead-rule", "dead-exception")} == items - live

    given = {disposition.outcome_id for _, disposition, _ in runs}
    assert {each.subject for each in of_kind(lint, "unused-outcome")} == set(OUTCOMES) - given

    where = {rule: {index for index, (*_, true) in enumerate(runs) if rule in true} for rule in live & outcomes.keys()}
    covered = {
        rule
        for rule in where
        for other in where
        if outcomes[rule] == outcomes[other] and (where[rule] < where[other] or where[rule] == where[other] > set())
        if where[rule] != where[other] or other < rule
    }
    assert {each.subject for each in of_kind(lint, "redundant-rule")} == covered


def answer(loaded, facts, evidence):
    disposition = loaded.evaluate(facts, evidence)
    return summary(disposition, loaded.handoff_targets(disposition))


def summary(disposition, targets):
    return disposition.outcome_id, disposition.reasons, disposition.handoff.triggered_by, targets


@pytest.mark.parametrize(("name", "seed"), seeded(60))
def test_diff_misses_nothing_and_invents_nothing(name, seed):
    world, random = WORLDS[name], Random(seed)
    document = world.pack(random)
    old, new = map(jps.load_pack, (document, world.edited(random, document) if seed % 6 else world.pack(random)))
    diff = authoring.diff(old, new)
    assert diff.caveats == ()
    changes = [
        (each, (summary(each.old, each.old_targets), summary(each.new, each.new_targets))) for each in diff.changes
    ]
    for change, answers in changes:
        assert (answer(old, change.facts, change.evidence), answer(new, change.facts, change.evidence)) == answers
        assert lies_in(change.region, change.facts, change.evidence)
    for each in world.inputs:
        before, after = answer(old, *each), answer(new, *each)
        reported = {answers for change, answers in changes if lies_in(change.region, *each)}
        assert reported == ({(before, after)} if before != after else set()), each


@pytest.mark.parametrize(("name", "seed"), seeded(15))
def test_coverage_lists_what_no_input_made_true_and_its_examples_reach_it(name, seed):
    world, random = WORLDS[name], Random(seed)
    document = world.pack(random)
    loaded, inputs = jps.load_pack(document), random.sample(world.inputs, 3)
    unreached = authoring.coverage(loaded, inputs).unreached
    items = {item["id"] for item in document["rules"] + document["exceptions"]}
    reached = set().union(*(true_items(loaded, *each) for each in inputs))
    assert {each.subject for each in unreached if each.kind != "boundary"} == items - reached

    examples = [(each.facts, each.evidence) for each in unreached if each.evidence is not None]
    beyond_reach = tuple(each for each in unreached if each.evidence is None)
    assert authoring.coverage(loaded, inputs + examples).unreached == beyond_reach
    assert authoring.coverage(loaded, world.inputs).unreached == beyond_reach
