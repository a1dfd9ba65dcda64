import json
import shlex
from pathlib import Path

import jsonschema_rs
import pytest

from tests import toy
from tests.running import conformkit
from tests.toy import FAILING, PASSING, toy_spec  # noqa: F401


def run(*arguments, quirks=()):
    outcome = conformkit("run", *arguments, "--driver", toy.driver(*quirks), "--json", "run.json")
    outcome.report = json.loads(Path("run.json").read_text()) if outcome.exit_code != 2 else {"cases": []}
    outcome.verdicts = {case["id"]: case["verdict"] for case in outcome.report["cases"]}
    return outcome


@pytest.mark.parametrize(
    ("case", "verdict"),
    [
        (PASSING, "passed"),
        (FAILING, "failed"),
        ({**PASSING, "expected": {}}, "unchecked"),
        ({**PASSING, "needs": ["echo", "telepathy"]}, "unsupported"),
        (toy.acting("decline"), "unsupported"),
        (toy.acting("exit"), "error"),
    ],
)
def test_only_a_pass_gives_exit_status_0(case, verdict):
    outcome = run(toy.write("a.toy", {"one": case}))
    assert outcome.verdicts == {"a::one": verdict}
    assert outcome.report["summary"][verdict] == 1
    assert outcome.exit_code == (verdict != "passed")
    jsonschema_rs.validate(json.loads(conformkit("schema", "report").stdout), outcome.report)


def test_a_driver_that_answers_once_and_exits_costs_the_second_case():
    outcome = run(toy.write("a.toy", {"one": PASSING, "two": PASSING}), quirks=["once"])
    assert outcome.verdicts == {"a::one": "passed", "a::two": "error"}
    assert "2 cases: 1 passed, 1 error" in outcome.stdout
    assert outcome.exit_code == 1


def test_a_failure_is_shown_with_a_command_that_reruns_only_it():
    outcome = run(toy.write("my suite/a.toy", {"it's one": FAILING, "it's one more": FAILING}))
    assert "my suite/a.toy:2: n\n    expected: 1\n    observed: 2\n" in outcome.stdout
    command = next(line for line in outcome.stdout.splitlines() if "rerun:" in line)
    assert "1 case: 1 failed" in conformkit(*shlex.split(command)[2:]).stdout


def test_null_and_absence_stay_apart():
    case = {"scenario": {"say": {"there": None}}, "expected": {"there": 1, "gone": 1}}
    outcome = run(toy.write("a.toy", {"one": case}))
    there, gone = outcome.report["cases"][0]["failures"]
    assert there["observed"] is None
    assert "observed" not in gone
    assert "observed: (absent)" in outcome.stdout


def test_a_crash_of_a_loader_or_a_judge_costs_only_its_own_cases():
    toy.write("a.toy", {"lacks keys": {}})
    toy.write("b.toy", {"judge": {"scenario": {"say": []}, "expected": {"n": 1}}, "fine": PASSING})
    cases = run(".").report["cases"]
    assert [case["error"] and case["error"]["category"] for case in cases] == ["internal_error", "internal_error", None]


def test_a_file_runs_once_and_files_with_one_name_both_run():
    toy.write("x/a.toy", {"one": PASSING})
    toy.write("y/a.toy", {"one": FAILING})
    assert run("x", "x/a.toy", "y").verdicts == {"a::one": "passed", "a::one#2": "failed"}


@pytest.mark.parametrize(
    ("keywords", "names"),
    [
        (["RED"], ["red", "red fox"]),
        (["a::red"], ["red"]),
        (["fox and not red"], ["grey fox"]),
        (["grey or owl"], ["grey fox", "owl"]),
        (["owl", "a::red"], ["red", "owl"]),
    ],
)
def test_keywords_select_cases(keywords, names):
    suite = toy.write("a.toy", dict.fromkeys(["red", "red fox", "grey fox", "owl"], PASSING))
    assert list(run(suite, *(f"-k{keyword}" for keyword in keywords)).verdicts) == [f"a::{name}" for name in names]


def test_a_file_that_does_not_load_answers_to_the_name_of_its_case():
    Path("a.toy").touch()
    assert run("a.toy", "-k", "a::one").verdicts == {"a": "error"}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["a.toy", "absent"], "absent: No such file"),
        (["a.toy", "empty"], "empty: no case found"),
        (["a.toy", "-k", "one", "-k", "typo"], "'typo' matches none"),
        (["a.toy", "-k", "not (one or two)"], "has a bracket"),
        (["a.toy", "--shard", "3/2"], "not I/N"),
        (["a.toy", "--timeout", "nan"], "--timeout"),
        (["a.toy", "--plugin", "absent"], "plug-in `absent` cannot be imported"),
        (["a.toy", "--junit", "a.toy/report.xml"], "cannot be written"),
        (["a.toy", "--junit", "run.json"], "same file"),
    ],
)
def test_what_cannot_run_gives_exit_status_2(arguments, words):
    toy.write("a.toy", {"one": PASSING})
    Path("empty").mkdir()
    outcome = run(*arguments)
    assert outcome.exit_code == 2
    assert words in outcome.stderr


def test_a_driver_that_never_starts_is_reported_once():
    outcome = run(toy.write("a.toy", {"one": PASSING, "two": PASSING}), "--jobs", 2, quirks=["stillborn"])
    assert outcome.exit_code == 2
    assert outcome.output.count("no licence file") == 1


def test_jobs_use_several_processes_and_keep_the_order():
    cases = {str(number): {"scenario": {}, "expected": {"pid": 0}} for number in range(200)}
    results = run(toy.write("a.toy", cases), "--jobs", 3, quirks=["pid"]).report["cases"]
    assert [result["id"] for result in results] == [f"a::{name}" for name in cases]
    assert len({result["failures"][0]["observed"] for result in results}) > 1


def test_errata_are_counted_and_named():
    outcome = run(toy.write("a.toy", {"one": {**PASSING, "errata": ["a typo"]}, "two": PASSING}))
    assert "1 case ran with an erratum\n  a::one\n" in outcome.stdout


def test_a_case_that_was_not_played_did_not_run_with_its_erratum():
    outcome = run(toy.write("a.toy", {"one": {**PASSING, "errata": ["a typo"], "needs": ["wings"]}}))
    assert "1 unsupported" in outcome.stdout
    assert "erratum" not in outcome.stdout


def test_a_report_on_standard_output_has_it_to_itself():
    outcome = conformkit("run", toy.write("a.toy", {"one": PASSING}), "--driver", toy.driver(), "--json", "-")
    assert json.loads(outcome.stdout)["summary"]["passed"] == 1
    assert "1 passed" in outcome.stderr


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_a_terminal_gets_colour_unless_it_asks_for_none(no_color, coloured):
    suite = toy.write("a.toy", {"one": FAILING})
    outcome = conformkit("run", suite, "--driver", toy.driver(), color=True, env={"NO_COLOR": no_color})
    assert ("\x1b[" in outcome.stdout) is coloured


def test_defaults_come_from_the_nearest_pyproject_and_flags_override_them(monkeypatch):
    toy.write("suite/a.toy", {"one": PASSING, "two": PASSING})
    Path("pyproject.toml").write_text(f"[tool.conformkit]\npaths = ['suite']\ndriver = {json.dumps(toy.driver())}")
    Path("below").mkdir()
    monkeypatch.chdir("below")
    assert "2 cases: 2 passed" in conformkit("run").stdout
    assert "1 passed, 1 error" in conformkit("run", "--driver", toy.driver("once")).stdout


@pytest.mark.parametrize(
    ("text", "encoding", "words"),
    [
        ("[tool.conformkit]\njbos = 2", "utf-8", "unknown field `jbos`"),
        ("[tool.conformkit]\njobs = 2", "utf-16", "Save it as UTF-8"),
        ("[conformkit]\njobs = 2", "utf-8", "write [tool.conformkit]"),
        ("tool = 'conformkit'", "utf-8", "got `str` - at `$.tool`"),
    ],
)
def test_defaults_that_cannot_be_read_are_refused(text, encoding, words):
    Path("pyproject.toml").write_text(text, encoding=encoding)
    outcome = conformkit("run")
    assert outcome.exit_code == 2
    assert words in outcome.stderr
