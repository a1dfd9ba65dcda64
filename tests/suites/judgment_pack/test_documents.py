"""What the document corpora have from 0.3.0 on: advisories, several diagnostics, and profiles."""

import pytest

from conformkit import jps
from conformkit.runner import LoadOptions
from conformkit.suites import SPECS
from tests.packs import fact, pack, rule, write_manifest
from tests.running import conformkit, driver_of, run

SPEC = SPECS["judgment-pack"]
BANDS = pack(
    specVersion="0.6.0",
    rules=[rule("low", fact("/a", "greater-than", "1")), rule("high", fact("/a", "greater-than", "5"), "no")],
)
(OVERLAP,) = (each.as_json() for each in jps.load_pack(BANDS).overlaps())
VALID = {"result": "valid", "layer": "semantic"}
DECLINED = {
    "result": "unsupported",
    "layer": "structural",
    "diagnostics": [{"code": "profile-unsupported", "profile": "extended"}],
}


def manifest(folder, document=BANDS, header=None, **members):
    entry = {"id": "one", "path": "packs/p.json", "layer": "semantic", "expectedResult": "valid"} | members
    return write_manifest(folder, entry, with_pack=document, specVersion=document["specVersion"], **header or {})


def result_of(file, observation=None):
    (result,) = run(file, driver=driver_of(lambda _: observation, SPEC.name) if observation else "reference").values()
    return result


def lint(file):
    return [finding.rule for finding in SPEC.suite(LoadOptions()).lint([file])]


@pytest.mark.parametrize(
    ("expected", "verdict", "remarks", "is_clean"),
    [
        ([OVERLAP], "passed", 0, True),
        ([OVERLAP | {"rules": OVERLAP["rules"][::-1]}], "passed", 0, True),
        ([OVERLAP | {"witnessFacts": {"a": "99"}}], "passed", 1, True),
        ([OVERLAP | {"witnessFacts": {"a": "2"}}], "passed", 1, False),
        ([], "failed", 0, False),
        ([OVERLAP, OVERLAP], "failed", 0, False),
        ([OVERLAP | {"certainty": "not-excluded"}], "failed", 0, False),
        ([OVERLAP | {"overlap": OVERLAP["overlap"] | {"fromInclusive": True}}], "failed", 0, False),
        ([OVERLAP | {"rules": OVERLAP["rules"][:1] * 2}], "failed", 0, False),
    ],
)
def test_advisories_are_compared_and_linted(tmp_path, expected, verdict, remarks, is_clean):
    file = manifest(tmp_path, expectedAdvisories=expected)
    result = result_of(file)
    assert (result.verdict, len(result.remarks)) == (verdict, remarks)
    assert lint(file) == ([] if is_clean else ["jps-advisories"])


def test_a_validator_need_not_look_for_overlaps_but_one_that_does_must_find_them(tmp_path):
    file = manifest(tmp_path, expectedAdvisories=[OVERLAP])
    silent = result_of(file, VALID)
    assert silent.verdict == "passed"
    assert "not compared" in silent.remarks[0]
    assert result_of(file, VALID | {"advisories": []}).verdict == "failed"


def test_the_audit_can_make_each_part_of_an_advisory_fail(tmp_path):
    audit = conformkit("audit", manifest(tmp_path, expectedAdvisories=[OVERLAP]), "--only", "checks")
    assert (audit.exit_code, "12 mutants tried" in audit.output) == (0, True)


def test_each_of_several_diagnostics_is_looked_for(tmp_path):
    found = [{"code": "JPS-STRUCTURE-MIN-LENGTH", "path": path} for path in ("/title", "/description")]
    expectation = {"expectedResult": "invalid", "expectedDiagnostic": found[0], "expectedDiagnostics": found}
    file = manifest(tmp_path, BANDS | {"title": "", "description": ""}, layer="structural", **expectation)
    assert (result_of(file).remarks, lint(file)) == ((), [])
    partial = result_of(file, {"result": "invalid", "layer": "structural", "diagnostics": found[:1]})
    assert (partial.verdict, len(partial.remarks)) == ("passed", 1)


def test_a_member_of_a_later_version_is_refused_with_that_version(tmp_path):
    error = result_of(manifest(tmp_path, pack(), expectedAdvisories=[])).error
    assert (error.category, "came with 0.3.0" in error.message) == ("fixture_directive_unknown", True)
    assert lint(manifest(tmp_path, pack(), {"readerProfiles": ["base"]})) == ["jps-shape"]


@pytest.mark.parametrize(
    ("profile", "observation", "verdict"),
    [
        ("extended", VALID, "passed"),
        ("extended", DECLINED, "unsupported"),
        ("extended", DECLINED | {"diagnostics": [*DECLINED["diagnostics"], {"code": "more"}]}, "failed"),
        ("base", DECLINED, "failed"),
    ],
)
def test_a_reader_may_decline_the_extended_profile_alone(tmp_path, profile, observation, verdict):
    assert result_of(manifest(tmp_path, BANDS | {"profile": profile}), observation).verdict == verdict


@pytest.mark.parametrize(
    ("profiles", "verdict"), [(["base", "extended"], "passed"), (["base"], "unsupported"), ("extended", "error")]
)
def test_a_document_is_run_only_under_the_manifests_profiles(tmp_path, profiles, verdict):
    file = manifest(tmp_path, BANDS | {"profile": "extended"}, {"readerProfiles": profiles})
    assert result_of(file).verdict == verdict
