import pytest

from conformkit.suites.openarmature import edition
from conformkit.suites.openarmature.drivers.reference import play
from conformkit.suites.openarmature.fixture.errata import Caveat
from tests.running import driver_of
from tests.suites.openarmature.fixtures import GRAPH, PASSING, result_of


def test_a_failure_has_its_path_line_and_both_values(tmp_path):
    [failure] = result_of(tmp_path, GRAPH + "expected:\n  final_state:\n    n: 2\n").failures
    assert (failure.path, failure.line, failure.expected, failure.observed) == ("expected.final_state.n", 12, 2, 1)


@pytest.mark.parametrize(
    ("assertions", "verdict"),
    [
        ("", "unchecked"),
        ("expected: {}", "unchecked"),
        ("expected: {invariants: {}}", "unchecked"),
        ("expected: {final_state: {n: 1}, invariants: {made_up: true}}", "unchecked"),
        ("expected: {final_state: {n: 2}, invariants: {made_up: true}}", "failed"),
        ("expected: {final_state: {}}", "failed"),
        ("expected_error: {category: node_exception}", "failed"),
        ("expected: {invariants: {a_node_events_count: 2}}", "passed"),
        ("expected: {invariants: {a_node_fan_out_index_absent: false}}", "failed"),
        ("expected: {invariants: {nobody_node_fan_out_index_absent: true}}", "failed"),
        ("expected: {invariants: {inner_event_identities_unique: false}}", "failed"),
        ("expected: {final_state: {n: 1}, invariants: {graph_state_intact_after_timeout: true}}", "passed"),
        ("expected: {final_state: {n: 1}, invariants: {graph_state_intact_after_timeout: false}}", "failed"),
        ("expected: {execution_order: [a], invariants: {graph_state_intact_after_timeout: true}}", "unchecked"),
    ],
)
def test_a_case_passes_only_when_each_assertion_was_checked_and_held(tmp_path, assertions, verdict):
    assert result_of(tmp_path, GRAPH + assertions).verdict == verdict


def test_an_error_that_the_case_does_not_expect_fails_it(tmp_path):
    result = result_of(tmp_path, GRAPH.replace("update: {n: 1}", "raises: boom") + "expected: {execution_order: [a]}")
    assert result.verdict == "failed"
    assert "expects no error" in result.failures[0].message


@pytest.mark.parametrize(
    ("raises", "right", "wrong"),
    [
        ("boom", "node_exception", "provider_unavailable"),
        ("{message: boom, category: provider_unavailable}", "provider_unavailable", "node_exception"),
        ("{message: boom, cause: {category: provider_unavailable}}", "provider_unavailable", "node_exception"),
    ],
)
def test_an_error_has_one_category(tmp_path, raises, right, wrong):
    graph = GRAPH.replace("update: {n: 1}", f"raises: {raises}")
    verdicts = [result_of(tmp_path, f"{graph}expected_error: {{category: {each}}}").verdict for each in (right, wrong)]
    assert verdicts == ["passed", "failed"]


def test_each_run_of_a_repeated_case_is_judged(tmp_path):
    def drifts(scenario):
        observation = play(scenario)
        observation["reruns"][0]["steps"][0]["state"]["n"] = 7
        return observation

    def runs_once(scenario):
        return {**play(scenario), "reruns": []}

    drivers = ["reference", driver_of(drifts), driver_of(runs_once)]
    verdicts = [result_of(tmp_path, PASSING + "run_count: 2\n", driver=driver).verdict for driver in drivers]
    assert verdicts == ["passed", "failed", "failed"]


@pytest.mark.parametrize("observation", [{}, [], {"steps": []}, {"steps": [{"outcome": "fine"}]}])
def test_a_malformed_observation_is_the_drivers_error(tmp_path, observation):
    assert result_of(tmp_path, PASSING, driver=driver_of(lambda _: observation)).error.category == "driver_protocol"


def test_a_caveat_goes_with_one_verdict_and_does_not_change_it(tmp_path, monkeypatch):
    monkeypatch.setattr(edition, "caveats", lambda: [Caveat(("graph-engine/001-case",), "The prose allows any n.")])
    passed, failed = (result_of(tmp_path, PASSING.replace("state: {n: 1}", f"state: {{n: {n}}}")) for n in (1, 2))
    assert (passed.verdict, passed.remarks) == ("passed", ())
    assert (failed.verdict, failed.remarks) == ("failed", ("The prose allows any n.",))
