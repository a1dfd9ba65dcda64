"""How laws count. Each area tests what its own laws say."""

import json

import pytest

from conformkit.runner import Verdict
from conformkit.suites import BUILTIN, SPECS, load_cases
from conformkit.suites.openarmature.drivers import reference
from conformkit.suites.openarmature.edition import edition_of
from conformkit.suites.openarmature.judge.laws import StepLaw
from conformkit.suites.openarmature.scenario import NEWEST
from tests.running import conformkit, driver_of, run
from tests.suites.openarmature.fixtures import PASSING, write

LAW = "law:closing-event-follows-started"


def without_started_events(scenario):
    observation = reference.play(scenario)
    for step in observation["steps"]:
        step["events"] = [event for event in step["events"] if event.get("phase") != "started"]
    return observation


def test_a_broken_law_is_a_remark_on_a_public_case_and_a_failure_when_thorough(tmp_path):
    file, driver = write(tmp_path, PASSING), driver_of(without_started_events)
    [plain], [thorough] = (run(file, driver=driver, thorough=flag).values() for flag in (False, True))
    assert (plain.verdict, any(LAW in remark for remark in plain.remarks)) == (Verdict.PASSED, True)
    assert (thorough.verdict, LAW in {failure.path for failure in thorough.failures}) == (Verdict.FAILED, True)


def test_a_built_in_case_always_obeys_the_laws():
    [result] = run(k="graph-engine/001-a-first-fixture", driver=driver_of(without_started_events)).values()
    assert LAW in {failure.path for failure in result.failures}


@pytest.mark.parametrize("jobs", [1, 2])
def test_thorough_adds_the_built_in_cases_of_the_suites_capabilities_and_version(tmp_path, jobs):
    outcome = conformkit("run", write(tmp_path, PASSING), "--thorough", "--json=-", f"--jobs={jobs}")
    cases = json.loads(outcome.stdout)["cases"]
    assert {case["id"] for case in cases} == {
        "graph-engine/001-case",
        *run(BUILTIN / "openarmature/graph-engine", spec_version="0.109.0"),
    }
    assert (outcome.exit_code, {case["spec_version"] for case in cases}) == (0, {"0.109.0"})


def test_a_law_that_cannot_be_broken_survives_the_audit(monkeypatch):
    hollow = StepLaw("hollow", "graph-engine §6", "Holds.", ("events",), lambda step, view: step["events"][:0])
    real = next(law for law in SPECS["openarmature"].laws() if law.path == LAW)
    monkeypatch.setattr(edition_of(NEWEST).rulebook("graph-engine"), "laws", [real, hollow])
    cases = load_cases([BUILTIN / "openarmature/graph-engine"])[:2]
    found = SPECS["openarmature"].examiner().examine_laws(cases, driver_of(reference.play))
    assert [(type(each).__name__, each.path) for each in found] == [("Witness", LAW), ("Survivor", "law:hollow")]


def test_explain_knows_each_law_and_its_section():
    laws = SPECS["openarmature"].laws()
    assert len({law.name for law in laws}) == len(laws)
    assert "graph-engine §6" in conformkit("explain", LAW.removeprefix("law:")).stdout
