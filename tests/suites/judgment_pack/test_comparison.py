import json
from collections import Counter
from random import Random

import pytest

from conformkit.compare.contest import Contest, generate_inputs
from conformkit.compare.staging import write_case
from conformkit.jps import ErrorClass, Reason
from conformkit.suites import SPECS
from conformkit.suites.judgment_pack.drivers import reference
from conformkit.suites.judgment_pack.faults import FAULTS
from tests.running import conformkit, driver_of, run

SPEC = SPECS["judgment-pack"]
comparison = SPEC.comparer("0.2.0-draft")


def planted(name):
    fault = next(fault for fault in FAULTS if fault.name == name)

    def play(scenario):
        with fault.apply():
            return reference.play(scenario)

    return driver_of(play, "judgment-pack")


def contest_with(wrong, count):
    contest = Contest([driver_of(reference.play, "judgment-pack"), wrong], lambda _: comparison, 60)
    return contest, contest.compare(generate_inputs("judgment-pack", comparison, 0, count))


def test_a_wrong_precedence_is_found_shrunk_and_staged(tmp_path):
    wrong = planted("precedence-pack-extension-input")
    contest, found = contest_with(wrong, 150)
    (group,) = found.groups
    assert group.example.kind == "malformed-input against unsupported-required-extension"

    home = write_case(contest.shrink(group, 2000).example, comparison, tmp_path)
    (row,) = json.loads((home / "cases.json").read_bytes())["cases"]
    shrunk = json.loads((home / row["pack"]).read_bytes())
    assert (len(shrunk["rules"]), len(shrunk["outcomes"]), shrunk["rules"][0]["when"]["op"]) == (1, 2, "literal")
    assert not shrunk.keys() & {"exceptions", "escalation", "applicability", "evidenceRequirements"}
    assert [each.verdict for driver in ("reference", wrong) for each in run(home, driver=driver).values()] == [
        "passed",
        "failed",
    ]
    assert "0 errors, 0 warnings" in conformkit("lint", home).output


@pytest.mark.parametrize(
    ("version", "fault"),
    [
        ("0.2.0-draft", "formats-not-asserted"),
        ("0.2.0-draft", "first-rule-wins"),
        ("0.2.0-draft", "unknown-fact-false"),
        ("0.2.0-draft", "pointer-to-array-length"),
        ("0.2.0-draft", "pointer-to-string-length"),
        ("0.2.0-draft", "pointer-to-prototype"),
        ("0.3.0", "route-filters-ignored"),
        ("0.3.0", "lone-surrogates-accepted"),
        ("0.6.0", "first-entry-only"),
        ("0.6.0", "true-equals-one"),
        ("0.6.0", "annotations-unchecked"),
    ],
)
def test_other_faults_are_found_too(version, fault):
    comparer = SPEC.comparer(version)
    contest = Contest([driver_of(reference.play, SPEC.name), planted(fault)], lambda _: comparer, 60)
    assert any(contest.compare([each]).groups for each in generate_inputs(SPEC.name, comparer, 0, 1000))


@pytest.mark.parametrize("version", ["0.2.0-draft", "0.6.0"])
def test_generated_inputs_reach_every_answer_and_each_stages_as_a_case_that_passes(tmp_path, version):
    comparison, seen = SPEC.comparer(version), Counter()
    for seed in range(200):
        scenario = comparison.generate(Random(seed))
        assert scenario == comparison.generate(Random(seed))
        observation = reference.play(scenario)
        answer = comparison.answer(scenario, observation)
        seen.update([answer.get("error"), *answer.get("disposition", {}).get("reasons", ())])
        for name, content in comparison.stage(scenario, observation, f"case-{seed}").items():
            (tmp_path / str(seed) / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / str(seed) / name).write_bytes(content)
    assert seen.keys() >= {*Reason, *ErrorClass} - {"resource-exhaustion"}
    assert Counter((each.verdict, each.spec_version) for each in run(tmp_path).values()) == {("passed", version): 200}
    assert ": 0 errors" in conformkit("lint", tmp_path).output


def test_messages_phases_and_the_order_of_a_set_are_no_disagreement():
    def answer(**observation):
        return comparison.answer({"task": "evaluate"}, observation)

    assert answer(error={"class": "a", "message": "m", "phase": "p"}) == answer(error={"class": "a"})
    assert answer(disposition={"reasons": ["a", "b"]}) == answer(disposition={"reasons": ["b", "a"]})
    assert answer(error={"class": "a"}) != answer(error={"class": "a"}, disposition={})
