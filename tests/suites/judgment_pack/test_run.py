import base64
import json
from collections import Counter

import pytest

from conformkit.runner import LoadOptions, run_case
from conformkit.suites import load_cases
from tests.packs import (
    BUILTIN_ROWS,
    YES,
    copy_corpus,
    edit_json,
    error_row,
    fact,
    pack,
    row,
    write_json,
    write_manifest,
)
from tests.running import driver_of, run


def judged(tmp_path, entry, observation):
    (result,) = run(write_manifest(tmp_path, entry), driver=driver_of(lambda _: observation, "judgment-pack")).values()
    return result


def test_the_public_corpora_pass_and_are_counted_apart(shared):
    results = run(shared / "suites/judgment-pack").values()
    assert Counter((each.id.partition("::")[0], each.group, each.verdict, each.remarks) for each in results) == {
        ("documents", "jps documents", "passed", ()): 54,
        ("evaluation", "jps released", "passed", ()): 20,
        ("staged", "jps staged", "passed", ()): 5,
    }


@pytest.mark.parametrize(
    "observation", [{}, None, {"disposition": None}, {"disposition": {}}, {"error": {"class": ""}}]
)
def test_an_empty_answer_passes_nothing(observation):
    results = run(BUILTIN_ROWS, driver=driver_of(lambda _: observation, "judgment-pack"))
    assert {each.verdict for each in results.values()} <= {"failed", "error"}


def test_an_edited_row_no_longer_counts_as_released(shared, tmp_path):
    corpus = copy_corpus(shared, tmp_path)
    edit_json(corpus / "manifest.json", lambda manifest: manifest["cases"][0]["facts"].update(extra=1))
    groups = Counter(each.group for each in run(corpus / "manifest.json").values())
    assert groups == {"jps released": 19, "jps own": 1}


def test_a_disposition_where_an_error_is_due_fails_and_says_so(tmp_path):
    for observation in ({"disposition": YES}, {"disposition": YES, "error": {"class": "malformed-input"}}):
        (failure,) = judged(tmp_path, error_row("malformed-input"), observation).failures
        assert "a disposition was given where an error is due" in failure.message
        assert "expectedErrorClass" in (tmp_path / "cases.json").read_text().splitlines()[failure.line - 1]


@pytest.mark.parametrize(
    ("stated", "reported", "verdict"),
    [
        (..., "evaluation", "passed"),
        ("preflight", "preflight", "passed"),
        ("preflight", "evaluation", "failed"),
        ("preflight", None, "unchecked"),
    ],
)
def test_a_phase_is_checked_only_where_the_row_states_one(tmp_path, stated, reported, verdict):
    entry = error_row("malformed-input", expectedErrorPhase=stated)
    assert judged(tmp_path, entry, {"error": {"class": "malformed-input", "phase": reported}}).verdict == verdict


@pytest.mark.parametrize(
    ("change", "verdict"),
    [
        ({"reasons": ["unknown", "conflict"]}, "passed"),
        ({"reasons": ["conflict", "unknown", "unknown"]}, "failed"),
        ({"reasons": ["conflict"]}, "failed"),
        ({"outcomeId": None}, "failed"),
        ({"handoff": {"state": "none", "triggeredBy": []}}, "failed"),
    ],
)
def test_a_disposition_matches_exactly_but_for_the_order_of_its_sets(tmp_path, change, verdict):
    expected = {"kind": "unresolved", "reasons": ["conflict", "unknown"], "handoff": {"state": "none"}}
    assert judged(tmp_path, row(expectedDisposition=expected), {"disposition": expected | change}).verdict == verdict


def test_sets_out_of_order_break_a_law_which_built_in_rows_are_held_to(tmp_path):
    expected = {"kind": "unresolved", "reasons": ["conflict", "unknown"], "handoff": {"state": "none"}}
    observation = {"disposition": expected | {"reasons": ["unknown", "conflict"]}}
    (remark,) = judged(tmp_path, row(expectedDisposition=expected), observation).remarks
    assert "fails under --thorough" in remark
    (case,) = load_cases([tmp_path], LoadOptions(thorough=True))
    (failure,) = run_case(case, driver_of(lambda _: observation, "judgment-pack")).failures
    assert failure.path == "law:disposition-sets-are-sorted"
    assert all(case.held_to_laws for case in load_cases([BUILTIN_ROWS]))


@pytest.mark.parametrize(
    ("layer", "code", "verdict", "remarks"),
    [("structural", "A", "passed", 0), ("structural", "B", "passed", 1), ("semantic", "A", "failed", 0)],
)
def test_a_document_is_judged_by_result_and_layer(tmp_path, layer, code, verdict, remarks):
    entry = {"id": "one", "path": "packs/p.json", "layer": "structural", "expectedResult": "invalid"}
    observation = {"result": "invalid", "layer": layer, "diagnostics": [{"code": code, "path": ""}]}
    result = judged(tmp_path, entry | {"expectedDiagnostic": {"code": "A", "path": ""}}, observation)
    assert (result.verdict, len(result.remarks)) == (verdict, remarks)


def test_embedded_numbers_reach_the_driver_as_written(tmp_path):
    file = write_manifest(tmp_path, row(facts={"a": "N"}), with_pack=pack(fact(operator="not-equals")))
    file.write_text(file.read_text().replace('"N"', "1.00000000000000000001"))
    assert run(file)["evaluation::one"].verdict == "passed"


def test_null_evidence_is_supplied_and_omitted_evidence_is_not(tmp_path):
    supplied, omitted = load_cases([write_manifest(tmp_path, row(evidenceAvailability=None), row(id="two"))])
    assert base64.b64decode(supplied.scenario["evidence"]) == b"null"
    assert omitted.scenario.keys() == {"task", "pack", "facts", "supported_extensions"}


@pytest.mark.parametrize(
    ("entry", "category", "said"),
    [
        (row(expectedErrorClass="malformed-input"), "fixture_schema_invalid", "exactly one of"),
        (row(expectedDisposition=...), "fixture_schema_invalid", "exactly one of"),
        (row(expectedErrorPhase="preflight"), "fixture_schema_invalid", "goes only with"),
        (row(facts=...), "fixture_schema_invalid", "`facts`"),
        (row(factsText="{}"), "fixture_schema_invalid", "`facts`"),
        (row(workBudget=0), "fixture_schema_invalid", "workBudget"),
        (row(evidenceAvailabilty={}), "fixture_directive_unknown", 'did you mean "evidenceAvailability"'),
        (row(pack="packs/absent.json"), "fixture_schema_invalid", "cannot be read"),
        (row(pack="packs"), "fixture_schema_invalid", "not a regular file"),
        (row(pack="a\x00b"), "fixture_schema_invalid", "not a usable path"),
        (row(pack="../outside.json"), "fixture_schema_invalid", "outside"),
        (row(pack="link.json"), "fixture_schema_invalid", "outside"),
        (7, "fixture_schema_invalid", "Expected `object`"),
    ],
)
def test_a_bad_row_is_an_error_and_the_others_still_run(tmp_path, entry, category, said):
    file = write_manifest(tmp_path / "suite", entry, row(id="sound"))
    file.with_name("link.json").symlink_to(write_json(tmp_path / "outside.json", pack()))
    bad, sound = run(file).values()
    assert (bad.verdict, bad.error.category, sound.verdict) == ("error", category, "passed")
    assert said in bad.error.message


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"", "empty"),
        (b'{"cases": ["\\ud800"]}', "lone surrogate"),
        (b'{"cases": []}', "at least one case"),
        (b'{"cases": [], "cases": []}', "written twice"),
        (b"[" * 200_000, "deeper"),
        (b'{"specVersion": "0.4.0", "cases": [1]}', "0.4.0"),
        (json.dumps(pack()).encode(), "looks like a pack"),
        (json.dumps({"cases": [row()]}).encode("utf-16"), "UTF-8"),
    ],
    ids=range(8),
)
def test_a_manifest_that_cannot_be_read_stays_in_the_total(tmp_path, content, said):
    (tmp_path / "manifest.json").write_bytes(content)
    (result,) = run(tmp_path).values()
    assert said in result.error.message


def test_a_folder_yields_manifests_of_any_name_and_no_other_json(tmp_path):
    write_manifest(tmp_path, row()).rename(tmp_path / "mine.json")
    write_json(tmp_path / "report.json", {"cases": [{"failures": [{"path": "expectedErrorClass"}]}]})
    write_json(tmp_path / "site/manifest.json", {"name": "A site", "icons": []})
    assert list(run(tmp_path)) == ["evaluation::one"]
