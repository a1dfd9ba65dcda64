import json
import os
import re
import time

from conformkit.runner import pool
from tests import toy
from tests.running import conformkit
from tests.toy import FAILING, PASSING, engine, suite, toy_spec  # noqa: F401


def report_of(*arguments):
    return json.loads(conformkit("run", ".", "--json=-", *arguments).stdout)


def categories(report):
    return [case["error"]["category"] if case["error"] else case["verdict"] for case in report["cases"]]


def test_any_number_of_jobs_gives_the_same_report():
    for name in ("a/one", "b/one", "b/two"):
        toy.write(f"{name}.toy", {f"case {n}": FAILING if n % 3 else PASSING for n in range(7)})
    toy.write("empty.toy", {}).write_text("")
    reports = [report_of(f"--jobs={jobs}") for jobs in (1, 2, 5)]
    for case in (case for report in reports for case in report["cases"]):
        del case["seconds"]
    assert reports[0] == reports[1] == reports[2]
    assert len({case["id"] for case in reports[0]["cases"]}) == 22


def test_a_worker_that_dies_or_is_stuck_costs_one_case(monkeypatch):
    def echo(scenario):
        while scenario.get("act") == "stay":
            try:
                time.sleep(60)
            except BaseException:
                continue
        return os._exit(1) if scenario.get("act") == "die" else scenario["say"]

    monkeypatch.setattr(engine, "echo", echo)
    monkeypatch.setattr(pool, "_GRACE_SECONDS", 1)
    cases = {"a": PASSING, "b": toy.acting("die"), "c": PASSING, "d": toy.acting("stay"), "e": PASSING}
    toy.write("a.toy", cases)
    found = categories(report_of("--jobs=2", "--timeout=1"))
    assert found == ["passed", "driver_crashed", "passed", "driver_timeout", "passed"]


def test_a_judgment_that_never_ends_is_that_cases_error(monkeypatch):
    judge = suite.Expected.judge

    def backtracking(self, observation):
        re.match(r"(\w+\s?)+\[truncated", "word" * 99 * (observation["n"] - 1))
        return judge(self, observation)

    monkeypatch.setattr(suite.Expected, "judge", backtracking)
    toy.write("a.toy", {"endless": FAILING, "next": PASSING})
    assert categories(report_of("--timeout=1")) == ["internal_error", "passed"]
