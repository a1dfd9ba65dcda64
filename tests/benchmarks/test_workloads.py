"""The benchmark's workloads still run and give the right results. Nothing here depends on a time."""

import pytest

from benchmarks import plan, tables
from benchmarks.measuring import Cost, Job, Sources, WrongResult, compare, prepared
from benchmarks.workloads import graphs
from tests.needs import lacking
from tools.postgres import server_programs

SIZES = {"commands:unit": 495, "commands:run_cases": 1}
WORKLOADS = sorted(
    {plan.UNIT.workload, *(row.job.workload for row in (*plan.BUDGETS, *plan.WAITS, *plan.RACES, *plan.GROWTHS))}
)


@pytest.mark.parametrize("workload", WORKLOADS)
def test_a_workload_gives_its_expected_result(workload, shared):
    if "postgres" in workload and not server_programs():
        lacking("needs PostgreSQL's server")
    with prepared(Job(workload, SIZES.get(workload, 60)), Sources(shared / "suites")) as take_turn:
        assert take_turn(0).peak_bytes > 0


def test_each_job_has_a_process_of_its_own(tmp_path):
    small, large = compare([Job("packs:many_rules", 1), Job("packs:many_rules", 3000)], Sources(tmp_path), seconds=0)
    assert small.peak_bytes < large.peak_bytes


def test_a_wrong_result_gets_no_time(monkeypatch, tmp_path):
    async def skip_one(state):
        return {"count": state.count + 2}

    monkeypatch.setattr(graphs, "increment", skip_one)
    job = prepared(Job("armature:chain", 3), Sources(tmp_path))
    with job as take_turn, pytest.raises(WrongResult, match="armature:chain gave 6, not 3"):
        take_turn(0)


def costs(*seconds, megabytes=50):
    return lambda jobs: [Cost(each, megabytes * 10**6) for each in seconds]


def cells(table):
    return [[cell.strip(" \N{MULTIPLICATION SIGN}") for cell in line.split("|")[1:-1]] for line in list(table)[2:]]


def test_each_peer_is_held_to_its_own_target():
    rows = cells(tables.race_table(plan.RACES[:1], costs(0.001, 0.004, 0.012), lambda peer: True))
    assert [row[1:] for row in rows] == [
        ["10 µs a node", "`openarmature`", "40 µs", "4.0", "3", "met"],
        ["10 µs a node", "LangGraph", "120 µs", "12.0", "15", "**missed**"],
    ]


def test_an_absent_peer_is_not_reported_as_beaten():
    [row] = cells(tables.race_table(plan.RACES[-1:], costs(0.001), lambda peer: False))
    assert row[-1] == "not measured"


@pytest.mark.parametrize(
    ("seconds", "megabytes", "result"), [(4, 299, "met"), (4.5, 299, "**missed**"), (4, 300, "**missed**")]
)
def test_a_budget_is_of_both_time_and_memory(seconds, megabytes, result):
    [row] = cells(tables.budget_table(plan.BUDGETS[:1], costs(0.5, seconds, megabytes=megabytes)))
    assert row[-1] == result


@pytest.mark.parametrize(("seconds", "result"), [(4.9, "met"), (5, "**missed**")])
def test_a_wait_is_held_to_its_seconds(seconds, result):
    [row] = cells(tables.wait_table(plan.WAITS, costs(seconds)))
    assert row[-1] == result


def test_fixed_cost_does_not_flatter_growth():
    [row] = cells(tables.growth_table(plan.GROWTHS[:1], costs(1, 1.1, 11)))
    assert row[3] == "100.0"


@pytest.mark.parametrize(("shared_seconds", "result"), [(1.2, "met"), (1.4, tables.MISSED)])
def test_several_jobs_are_held_to_a_part_of_the_time_of_one(shared_seconds, result):
    [row] = cells(tables.sharing_table(plan.SHARINGS, costs(2, shared_seconds)))
    assert row[-1] == result
