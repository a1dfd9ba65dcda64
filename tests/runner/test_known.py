import tomllib
from pathlib import Path

import pytest

from tests import toy
from tests.running import conformkit
from tests.toy import FAILING, PASSING, toy_spec  # noqa: F401

KNOWN = Path("known.toml")
ENTRY = '[[failure]]\ncase = "a::bad"\nassertions = ["n"]\nreason = "Counts from zero."\n'


def run(cases, *arguments, path="suite"):
    toy.write("suite/a.toy", cases)
    return conformkit("run", path, "--driver", toy.driver(), *arguments)


def check(cases, *arguments, text=f"format = 1\n{ENTRY}", encoding="utf-8", **settings):
    KNOWN.write_bytes(text.encode(encoding))
    return run(cases, "--known-failures", KNOWN, *arguments, **settings)


def test_a_listed_failure_is_excused_and_still_counted():
    outcome = check({"bad": FAILING, "good": PASSING})
    assert outcome.exit_code == 0
    assert "1 passed, 1 failed (1 known)" in outcome.stdout


@pytest.mark.parametrize(
    ("cases", "words"),
    [
        ({"bad": PASSING}, "a::bad: it passes now"),
        ({"bad": {**FAILING, "expected": {"n": 1, "m": 1}}}, "listed as failed (n), but is failed (m, n)"),
        ({"bad": toy.acting("exit")}, "but is error (driver_crashed)"),
        ({"good": PASSING}, "a::bad: no such case"),
        ({"bad": FAILING, "worse": FAILING}, "FAILED a::worse"),
    ],
)
def test_anything_else_fails_the_run(cases, words):
    outcome = check(cases)
    assert outcome.exit_code == 1
    assert words in outcome.stdout


@pytest.mark.parametrize("selection", [["-k", "good"], ["--shard", "2/2"]])
def test_a_case_that_is_not_selected_is_not_missing(selection):
    assert check({"bad": FAILING, "good": PASSING}, *selection).exit_code == 0


def test_a_run_of_part_of_the_suite_does_not_miss_the_rest():
    toy.write("suite/b.toy", {"good": PASSING})
    text = f'format = 1\nsuite = ["suite"]\n{ENTRY}'
    assert check({"bad": FAILING}, text=text, path="suite/b.toy").exit_code == 0
    assert check({"good": PASSING}, text=text).exit_code == 1


def test_a_list_written_from_a_run_excuses_that_run():
    cases = {
        'a "name"\x7f\x1b\n😀': FAILING,
        "crash": toy.acting("exit"),
        "lacking": toy.acting("decline"),
        "idle": {**PASSING, "expected": {}},
        "good": PASSING,
    }
    assert run(cases, "--write-known-failures", KNOWN).exit_code == 1
    assert "(4 known)" in run(cases, "--known-failures", KNOWN).stdout


def test_updating_a_list_keeps_reasons_and_the_entries_that_did_not_run():
    KNOWN.write_text("format = 1\n" + "".join(ENTRY.replace("bad", name) for name in ("bad", "fixed", "gone", "idle")))
    cases = {"bad": FAILING, "fixed": PASSING, "idle": PASSING, "new": FAILING}
    run(cases, "--write-known-failures", KNOWN, "-k", "not idle")
    assert {entry["case"]: entry["reason"] for entry in tomllib.loads(KNOWN.read_text())["failure"]} == {
        "a::bad": "Counts from zero.",
        "a::idle": "Counts from zero.",
        "a::new": "n: expected 1, observed 2",
    }


def test_a_list_saved_by_windows_is_read():
    assert (
        check({"bad": FAILING}, text=f"format = 1\n{ENTRY}".replace("\n", "\r\n"), encoding="utf-8-sig").exit_code == 0
    )
    assert "Save it as UTF-8" in check({"bad": FAILING}, encoding="utf-16").stderr


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("format = 2\nnew = true", "has format 2"),
        (ENTRY, "no `format`"),
        ("format = 1\n[[failure]\n", "line 2"),
        (f"format = 1\n{ENTRY}{ENTRY}", "a::bad is there twice"),
        (f"format = 1\n{ENTRY}".replace("reason", "raeson"), "unknown field `raeson`"),
        (f"format = 1\n{ENTRY}".replace('["n"]', "[]"), "names no `assertions`"),
        (f"format = 1\n{ENTRY}".replace("Counts from zero.", ""), "gives no `reason`"),
    ],
)
def test_a_bad_list_is_refused(text, words):
    outcome = check({"bad": FAILING}, text=text)
    assert outcome.exit_code == 2
    assert words in outcome.stderr


PATTERN = 'format = 1\n[[failure]]\ncase = "a::later/*"\nverdict = "unsupported"\nreason = "Not yet."\n'
LACKING = {**PASSING, "needs": ["later"]}


@pytest.mark.parametrize(
    ("cases", "status", "words"),
    [
        ({"later/[1]": LACKING, "later/2": LACKING, "later/3": PASSING}, 0, "2 unsupported (2 known)"),
        ({"later/1": LACKING, "later/2": FAILING}, 1, "FAILED a::later/2"),
        ({"later/1": LACKING, "other": LACKING}, 1, "2 unsupported (1 known)"),
        ({"later/1": PASSING}, 1, "a::later/*: none of its cases is unsupported now"),
        ({"good": PASSING}, 1, "a::later/*: no such case"),
    ],
)
def test_a_pattern_excuses_only_its_unsupported_cases(cases, status, words):
    outcome = check(cases, text=PATTERN)
    assert (outcome.exit_code, words in outcome.stdout) == (status, True)


def test_a_pattern_is_not_stale_for_the_cases_that_did_not_run():
    assert check({"later/1": PASSING, "later/2": LACKING}, "-k", "later/1", text=PATTERN).exit_code == 0


def test_a_pattern_for_failures_is_refused():
    outcome = check({"bad": FAILING}, text=f"format = 1\n{ENTRY}".replace("a::bad", "a/*"))
    assert (outcome.exit_code, "only the verdict `unsupported`" in outcome.stderr) == (2, True)


def test_a_capability_that_a_driver_lacks_is_written_as_one_line_and_goes_when_it_comes():
    def entries(later):
        run({"later/1": later, "later/2": later, "now/1": LACKING, "now/2": PASSING}, "--write-known-failures", KNOWN)
        return {entry["case"]: entry["reason"] for entry in tomllib.loads(KNOWN.read_text())["failure"]}

    assert entries(LACKING) == dict.fromkeys(["a::later/*", "a::now/1"], "the driver does not declare later")
    KNOWN.write_text(KNOWN.read_text().replace("the driver does not declare later", "Not yet."))
    assert entries(LACKING) == dict.fromkeys(["a::later/*", "a::now/1"], "Not yet.")
    assert entries(PASSING).keys() == {"a::now/1"}
