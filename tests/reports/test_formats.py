import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests import toy
from tests.running import conformkit
from tests.toy import FAILING, PASSING, toy_spec  # noqa: F401

CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")


def report(cases, option, *arguments):
    outcome = conformkit(
        "run", toy.write("a.toy", cases), "--driver", toy.driver(), option, "out", *arguments, color=True
    )
    return outcome, Path("out").read_text()


@pytest.mark.parametrize("text", ["\x1b[31mx\x00", "\x9b2J\r\u202e\ud800\uffff]]>"])
@pytest.mark.parametrize("option", ["--json", "--junit", "--html", "--markdown"])
def test_no_control_character_gets_into_a_report_or_the_terminal(text, option, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    case = {"scenario": {"say": {text: text}}, "expected": {text: [text]}, "errata": [text]}
    outcome, document = report({text: case, "lacking": {**PASSING, "needs": [text]}}, option)
    assert not CONTROL.search(outcome.output + document)
    assert f"FAILED a::{ascii(text)[1:-1]}" in outcome.output
    if option == "--junit":
        assert ElementTree.fromstring(document).find(".//testcase").get("name") == f"a::{ascii(text)[1:-1]}"
    if option == "--json":
        assert json.loads(document)["cases"][0]["id"] == f"a::{text}"
        assert not CONTROL.search(conformkit("report", "out", color=True).output)


def test_junit_skips_nothing_but_a_known_failure():
    entries = (f'[[failure]]\ncase = "a::{name}"\nassertions = ["n"]\nreason = "why"\n' for name in ("known", "gone"))
    Path("known.toml").write_text("format = 1\n" + "".join(entries))
    cases = {
        "good": PASSING,
        "bad": FAILING,
        "idle": {**PASSING, "expected": {}},
        "lacking": toy.acting("decline"),
        "crash": toy.acting("exit"),
        "known": FAILING,
    }
    root = ElementTree.fromstring(report(cases, "--junit", "--known-failures", "known.toml")[1])
    assert [[(child.tag, child.get("type")) for child in case] for case in root.iter("testcase")] == [
        [],
        [("failure", "failed")],
        [("failure", "unchecked")],
        [("failure", "unsupported")],
        [("error", "driver_crashed")],
        [("skipped", None)],
        [("failure", "stale")],
    ]
    assert [root.get(count) for count in ("tests", "failures", "errors", "skipped")] == ["7", "4", "1", "1"]


def test_markdown_keeps_a_name_inside_its_code_span():
    _, document = report({"`` <b>@all</b> [x](y)\n# z": FAILING}, "--markdown")
    assert "\n- ``` a::`` <b>@all</b> [x](y)\\n# z ``` `failed: n: expected 1, observed 2`\n" in document


def test_the_badge_gives_the_score_and_is_green_only_when_all_passed():
    whole, partial = (report({"one": PASSING, "two": case}, "--badge")[1] for case in (PASSING, toy.acting("decline")))
    assert [ElementTree.fromstring(svg).get("aria-label") for svg in (whole, partial)] == [
        "conformance: 2/2",
        "conformance: 1/2",
    ]
    assert "#1a7f4b" in whole
    assert "#1a7f4b" not in partial
