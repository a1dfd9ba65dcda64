import pytest

from conformkit.runner.driver import DriverInfo
from conformkit.suites.judgment_pack.drivers import reference
from conformkit.suites.judgment_pack.faults import FAULTS
from tests.packs import BUILTIN_ROWS, copy_corpus, edit_json
from tests.running import conformkit

ROW = "direct-exception-escalation-without-configuration"
OTHER = "applicability-unknown"


@pytest.fixture
def corpus(shared, tmp_path):
    return copy_corpus(shared, tmp_path)


def claim_with(fault, corpus):
    with next(each for each in FAULTS if each.name == fault).apply():
        return conformkit("claim", corpus)


@pytest.mark.parametrize(
    ("name", "version", "rows"), [("judgment-pack", "0.2.0-draft", 20), ("judgment-pack-0.6.0", "0.6.0", 103)]
)
def test_the_claim_names_the_versions_the_results_and_every_row(shared, name, version, rows):
    result = conformkit("claim", shared / "suites" / name)
    assert (result.exit_code, result.stderr) == (0, "")
    for part in (
        f"specVersion {version}",
        f"suiteVersion {version}",
        f"{rows} of {rows}",
        "Every row of that corpus version passed.",
    ):
        assert part in result.stdout


def test_a_failing_staged_row_is_a_warning_and_is_never_cited(corpus):
    result = claim_with("precedence-pack-extension-input", corpus)
    assert (result.exit_code, result.stdout) == (0, conformkit("claim", corpus).stdout)
    assert "staged::error-precedence-malformed-input-over-extension" in result.stderr


@pytest.mark.parametrize(
    ("errata", "excused"),
    [
        (f"## `0.2.0-draft`\n\n| Case | Issued |\n|-|-|\n| {OTHER} | 2026-09-01 |\n| `{ROW}` | 2026-10-01 |", True),
        (f"## `0.2.0-draft`\n\n### `{ROW}`\n\n- Issued: 2026-10-01\n\nUnlike {OTHER}, it is wrong.", True),
        (f"- suiteVersion: 0.2.0-draft\n- Case id: {ROW}\n- Issued: 2026-10-01\n- Defect: wrong", True),
        ("", False),
        (f"## `0.3.0-draft`\n\n| `{ROW}` | 2026-10-01 | wrong |", False),
        (f"## `0.2.0-draft`\n\nWe are looking into {ROW}.", False),
        (f"## `0.2.0-draft`\n\n| {OTHER} | 2026-10-01 | contradicts {ROW} |", False),
        (f"## `0.2.0-draft`\n\n| {ROW}-two | 2026-10-01 | wrong |", False),
        (f"## `0.2.0-draft`\n\n<!--\n| {ROW} | 2026-10-01 | wrong |\n-->", False),
    ],
)
def test_only_an_erratum_for_that_row_and_version_excuses_a_failure(corpus, errata, excused):
    (corpus / "errata.md").write_text(errata)
    result = claim_with("direct-request-needs-target", corpus)
    if excused:
        assert result.exit_code == 0
        assert "19 of 20" in result.stdout
        assert f"{ROW} (conformance/evaluation/errata.md, suiteVersion 0.2.0-draft, issued 2026-10-01)" in result.stdout
    else:
        assert (result.exit_code, result.stdout) == (1, "")
        assert f"the row {ROW} failed" in result.stderr


@pytest.mark.parametrize("change", [lambda rows: rows.pop(), lambda rows: rows[0].update(focus="reworded")])
def test_a_changed_corpus_blocks_the_claim(corpus, change):
    edit_json(corpus / "manifest.json", lambda manifest: change(manifest["cases"]))
    result = conformkit("claim", corpus)
    assert (result.exit_code, result.stdout) == (1, "")
    assert "the corpus has changed" in result.stderr


def test_a_claim_for_another_version_than_the_drivers_must_be_asked_for(corpus, monkeypatch):
    def of_one_version(name, version, specs, capabilities, follows):
        return DriverInfo(name, version, specs, capabilities)

    monkeypatch.setattr("conformkit.drivers.reference.DriverInfo", of_one_version)
    refused = conformkit("claim", corpus)
    assert (refused.exit_code, refused.stdout) == (1, "")
    assert "the driver targets 0.6.0, and the corpus is for 0.2.0-draft" in refused.stderr
    assert conformkit("claim", corpus, "--spec-version", "0.2.0-draft").exit_code == 0
    assert conformkit("claim", corpus, "--spec-version", "0.6.0").exit_code == 1


def test_a_partial_run_blocks_the_claim(corpus, monkeypatch):
    monkeypatch.setattr(reference, "CAPABILITIES", frozenset())
    result = conformkit("claim", corpus)
    assert (result.exit_code, result.stdout) == (1, "")
    assert "the run is partial" in result.stderr


def test_staged_and_own_rows_support_no_claim(corpus):
    for path in (corpus / "staged", BUILTIN_ROWS):
        result = conformkit("claim", path)
        assert (result.exit_code, result.stdout) == (1, "")
