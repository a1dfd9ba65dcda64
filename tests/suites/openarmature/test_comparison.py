import json
from random import Random

import pytest
import yaml

from conformkit.compare.contest import Contest, Input, generate_inputs
from conformkit.compare.staging import write_case
from conformkit.suites import SPECS
from conformkit.suites.openarmature.drivers import reference
from tests.running import conformkit, driver_of, run

COMPARER = SPECS["openarmature"].comparer("0.109.0")


def reading(written, as_if):
    """A wrong implementation, which treats one thing in a Scenario as if another were written."""
    return driver_of(lambda scenario: reference.play(json.loads(json.dumps(scenario).replace(written, as_if))))


def contest(other):
    return Contest([driver_of(reference.play), other], lambda _: COMPARER, 60)


def test_generated_graphs_all_play_and_their_result_does_not_vary():
    result = contest(driver_of(reference.play)).compare(generate_inputs("openarmature", COMPARER, 1, 40))
    assert (result.agreed, result.skipped, result.groups) == (40, {}, [])


def test_generated_graphs_compile_and_end_in_both_ways():
    observations = [reference.play(COMPARER.generate(Random(seed))) for seed in range(40)]
    assert not any("compile_error" in seen["setup"] for seen in observations)
    assert {seen["steps"][0]["outcome"] for seen in observations} == {"completed", "errored"}


@pytest.mark.parametrize(
    ("written", "as_if", "kind"),
    [
        ('"reducer": "merge"', '"reducer": "last_write_wins"', "state.tags"),
        ('"multiplier": 2', '"multiplier": 3', "state.n"),
    ],
)
def test_a_planted_fault_is_found_shrunk_and_written_as_a_fixture_that_catches_it(written, as_if, kind, tmp_path):
    wrong = reading(written, as_if)
    groups = contest(wrong).compare(generate_inputs("openarmature", COMPARER, 1, 40)).groups
    group = contest(wrong).shrink(next(group for group in groups if group.example.kind.startswith(kind)), 500)
    folder = write_case(group.example, COMPARER, tmp_path)
    fixture = yaml.safe_load(next(folder.rglob("*.yaml")).read_text())
    assert len(fixture["nodes"]) <= 2
    assert len(fixture["state"]["fields"]) == 1
    assert [result.verdict for driver in ("reference", wrong) for result in run(folder, driver=driver).values()] == [
        "passed",
        "failed",
    ]


def test_an_empty_observation_does_not_agree():
    empty = driver_of(lambda scenario: {"steps": [{} for _ in scenario["steps"]]})
    assert contest(empty).compare(generate_inputs("openarmature", COMPARER, 1, 5)).agreed == 0


@pytest.mark.parametrize(("ids", "agreed"), [("cdc", 1), ("cdd", 0)])
def test_only_which_ids_are_equal_is_compared_and_no_time(ids, agreed):
    def tracing(letters, time):
        events = [{"type": "Mine", "trace": letter * 32, "time_ns": time} for letter in letters]
        return driver_of(lambda _: {"steps": [{"events": events}]})

    given = Input("mine", "openarmature", {"steps": [{}]}, frozenset())
    assert Contest([tracing("aba", 1), tracing(ids, 2)], lambda _: COMPARER, 60).compare([given]).agreed == agreed


def test_the_reference_agrees_with_itself_on_telemetry(shared):
    outcome = conformkit("compare", "--driver=reference", shared / "suites/openarmature/spec/observability", "-k/09")
    assert outcome.exit_code == 0, outcome.output
