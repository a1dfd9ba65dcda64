"""`conformkit coverage`, and the OpenArmature ledger that it reads."""

import json
import shutil

import pytest

from conformkit.coverage.ledger import read_ledger
from conformkit.runner import LoadOptions
from conformkit.suites import BUILTIN, SPECS, load_cases
from tests.running import conformkit

SPEC = SPECS["openarmature"]


def requirements(checkout):
    return json.loads(conformkit("coverage", checkout, "--json=-").stdout)["requirements"]


@pytest.fixture
def chat(shared, tmp_path):
    """A checkout that holds one capability, to be changed."""
    return shutil.copytree(shared / "suites/openarmature/spec/harness-chat", tmp_path / "spec/harness-chat")


def test_every_must_is_classified_and_nine_in_ten_of_those_that_show_are_pinned(shared):
    outcome = conformkit("coverage", shared / "suites/openarmature", "--json=-", "--fail-under=90")
    found = json.loads(outcome.stdout)["requirements"]
    assert (outcome.exit_code, len(found)) == (0, 872)
    assert [each["digest"] for each in found if not each["classified"]] == []


def test_every_case_and_law_in_the_ledger_exists(shared):
    cases = load_cases([shared / "suites/openarmature", BUILTIN / "openarmature"], LoadOptions(spec_version="0.109.0"))
    cases += load_cases([BUILTIN / "openarmature"])
    known = {name for case in cases for name in (case.id, case.id.partition("::")[0])}
    entries = [entry for entries in read_ledger(SPEC.ledger).values() for entry in entries]
    assert {name for entry in entries for name in entry.cases} - known == set()
    assert {name for entry in entries for name in entry.laws} - {law.name for law in SPEC.laws()} == set()


def test_a_reworded_sentence_turns_open_and_no_other_does(chat, tmp_path):
    before = requirements(tmp_path)
    must = next(each for each in before[::-1] if each["status"] == "pinned" and each["text"].count("MUST") == 1)
    lines = (chat / "spec.md").read_text().splitlines(keepends=True)
    lines[must["line"] - 1] = lines[must["line"] - 1].replace("MUST", "MUST always", 1)
    (chat / "spec.md").write_text("".join(lines))

    changed = [
        (new["line"], new["status"]) for old, new in zip(before, requirements(tmp_path), strict=True) if old != new
    ]
    assert changed == [(must["line"], "open")]
    assert conformkit("coverage", tmp_path).exit_code == 0
    assert conformkit("coverage", tmp_path, "--fail-under=100").exit_code == 1


def test_a_must_whose_cases_are_gone_turns_open(chat, tmp_path):
    only_public = [each for each in requirements(tmp_path) if each["cases"] and not each["built_in"] + each["laws"]]
    shutil.rmtree(chat / "conformance")
    opened = [each["digest"] for each in requirements(tmp_path) if each["status"] == "open"]
    assert opened == [each["digest"] for each in only_public] != []


def test_explain_takes_a_section(chat, tmp_path):
    must = next(each for each in requirements(tmp_path) if each["cases"])
    shown = conformkit("explain", f"harness-chat §{must['section']}", tmp_path).stdout
    assert must["cases"][0].partition("::")[0] in shown


def test_a_folder_without_prose_is_refused(tmp_path):
    outcome = conformkit("coverage", tmp_path)
    assert (outcome.exit_code, "no prose found" in outcome.stderr) == (2, True)
