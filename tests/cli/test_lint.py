import json
from pathlib import Path

import pytest

from tests import toy
from tests.running import conformkit
from tests.toy import toy_spec  # noqa: F401


def lint(findings, *arguments, file="a.toy"):
    return conformkit("lint", toy.write(file, findings), *arguments)


@pytest.mark.parametrize(("severity", "status"), [("error", 1), ("warning", 0), ("note", 0)])
def test_only_an_error_gives_exit_status_1(severity, status):
    assert lint([[severity, "x"]]).exit_code == status


def test_the_default_is_a_digest_and_the_other_formats_are_whole():
    findings = [["warning", "often"]] * 30 + [["warning", str(n)] for n in range(20)] + [["error", "twice"]] * 2
    digest = lint(findings, "--json", "lint.json").stdout
    assert "a.toy:1: warning toy_warning (and 29 more places)\n  about often" in digest
    assert "and 18 more of toy_warning" in digest
    assert digest.count("about twice") == 2
    assert digest.endswith("1 file: 2 errors, 50 warnings, 0 notes\n")
    assert lint(findings, "--format", "full").stdout.count("about") == 52
    assert len(json.loads(Path("lint.json").read_text())["findings"]) == 52


def test_a_finding_cannot_break_out_of_its_github_annotation():
    output = lint([["note", "100%\n::error::forged"]], "--format", "github", file="a,b.toy").stdout
    assert output.splitlines()[0] == (
        "::notice file=a%2Cb.toy,line=1,title=toy_note::about 100%25%0A::error::forged%0AStop asking for notes."
    )


@pytest.mark.parametrize(
    ("arguments", "tally"),
    [
        (["--select", "toy_note,toy_warning"], "0 errors, 1 warning, 1 note"),
        (["--select", "toy_*", "--ignore", "toy_note"], "1 error, 1 warning, 0 notes"),
        (["--ignore", "toy_eror"], "`toy_eror` is not a lint rule"),
    ],
)
def test_rules_can_be_selected_and_ignored(arguments, tally):
    assert tally in lint([["error", "x"], ["warning", "x"], ["note", "x"]], *arguments).output
