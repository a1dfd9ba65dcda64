import json
from pathlib import Path

from tests import toy
from tests.running import conformkit
from tests.toy import PASSING, toy_spec  # noqa: F401


def compare(first, second, *arguments):
    drivers = ["--driver", toy.driver(first), "--driver", toy.driver(second)]
    outcome = conformkit("compare", *drivers, "--json", "compare.json", *arguments)
    outcome.report = json.loads(Path("compare.json").read_text())
    return outcome


def test_drivers_that_agree_give_exit_status_0():
    outcome = compare("steady", "steady", "--generate", 20)
    assert (outcome.exit_code, outcome.report["summary"]) == (0, {"agreed": 20, "disagreed": 0, "skipped": 0})


def test_a_disagreement_is_grouped_shrunk_and_written_as_a_case_that_tells_the_two_apart():
    outcome = compare("steady", "superstitious", "--generate", 40, "--out", "found")
    (group,) = outcome.report["disagreements"]
    assert len(group["origins"]) > 1
    assert group["scenario"] == {"say": {"items": [13]}}
    assert outcome.exit_code == 1
    assert conformkit("run", "found", "--driver", toy.driver()).exit_code == 0
    assert conformkit("run", "found", "--driver", toy.driver("superstitious")).exit_code == 1


def test_the_seed_decides_the_inputs():
    def origins(seed):
        report = compare("steady", "superstitious", "--generate", 40, "--seed", seed).report
        return [origin.split()[-1] for origin in report["disagreements"][0]["origins"]]

    assert origins(1) == origins(1) != origins(2)


def test_an_earlier_finding_is_not_overwritten():
    for _ in range(2):
        compare("steady", "superstitious", "--generate", 40, "--out", "found")
    assert sorted(folder.name for folder in Path("found").iterdir()) == ["fewer-items", "fewer-items-2"]


def test_a_crash_is_never_agreement():
    suite = toy.write("a.toy", {"one": toy.acting("exit")})
    assert compare("steady", "plain", suite).report["disagreements"][0]["kind"] == "an answer against driver_crashed"
    assert compare("plain", "plain", suite).exit_code == 1


def test_a_comparison_of_nothing_is_no_success():
    outcome = compare("plain", "plain", toy.write("a.toy", {"one": {**PASSING, "needs": ["telepathy"]}}))
    assert outcome.exit_code == 2
    assert outcome.report["skipped"] == {"the driver does not declare telepathy": 1}
