from collections import Counter

import pytest
from msgspec.structs import replace

from conformkit import jps
from conformkit.drivers.in_process import InProcessDriver
from conformkit.runner import LoadOptions, run_case
from conformkit.suites import SPECS, load_cases
from conformkit.suites.judgment_pack.drivers.reference import play
from tests.packs import BUILTIN_ROWS, copy_corpus, edit_json, error_row, pack, row, write_json, write_manifest
from tests.running import conformkit, driver_of, run

SPEC = SPECS["judgment-pack"]


@pytest.fixture
def corpus(shared, tmp_path):
    return copy_corpus(shared, tmp_path, "judgment-pack-0.6.0")


def targeting(version, answer):
    """A driver that declares one version."""
    info = replace(driver_of(play, SPEC.name).info, specs={SPEC.name: version}, follows=())
    return InProcessDriver(info, {SPEC.name: answer})


def results_under(path, **options):
    reference = driver_of(play, SPEC.name)
    return [run_case(case, reference) for case in load_cases([path], LoadOptions(**options))]


def test_each_version_of_the_engine_has_an_edition():
    assert SPEC.versions == jps.SPEC_VERSIONS


@pytest.mark.parametrize("version", ["0.5.0", "0.6.0"])
def test_the_later_corpora_pass_and_are_counted_apart(corpus, version):
    for file in corpus.rglob("*.json"):
        for member in (b'Version": ', b'After": '):
            file.write_bytes(file.read_bytes().replace(member + b'"0.6.0"', member + f'"{version}"'.encode()))
    assert Counter((each.group, each.spec_version, each.verdict, each.remarks) for each in run(corpus).values()) == {
        ("jps released", version, "passed", ()): 103,
        ("jps staged", version, "passed", ()): 15,
    }


def test_the_corpus_of_0_3_0_is_the_first_one_declared_anew(shared, tmp_path):
    corpus = copy_corpus(shared, tmp_path)
    for file in (corpus / "manifest.json", *corpus.glob("packs/*")):
        redeclared = file.read_bytes().replace(b'Version": "0.2.0-draft"', b'Version": "0.3.0"')
        file.write_bytes(redeclared.replace(b'"research-preview"', b'"draft"'))
    assert "specVersion 0.3.0" in conformkit("claim", corpus / "manifest.json").stdout


@pytest.mark.parametrize(("file", "member"), [("manifest.json", "specVersion"), ("staged/cases.json", "stagedAfter")])
@pytest.mark.parametrize("selector", ["0.7.0", "0.4.0", "0.6", 6])
def test_no_row_of_an_unknown_version_runs(corpus, file, member, selector):
    edit_json(corpus / file, lambda manifest: manifest.update({member: selector}))
    (result,) = run(corpus / file).values()
    assert result.error.category == "fixture_version_unsupported"
    assert "0.2.0-draft, 0.3.0, 0.5.0, 0.6.0" in result.error.message


def test_a_manifest_is_not_run_as_another_version_than_it_tells(corpus):
    results = results_under(corpus, spec_version="0.5.0")
    assert [each.error.category for each in results] == ["fixture_version_unsupported"] * 2


def test_a_driver_without_the_version_passes_nothing_by_refusing_it(corpus):
    first_draft_only = targeting("0.2.0-draft", lambda scenario: play(scenario | {"spec_version": None}))
    results = run(corpus, driver=first_draft_only).values()
    assert {each.verdict for each in results} == {"unsupported"}
    assert all("targets 0.2.0-draft" in each.unsupported for each in results)


def test_a_driver_that_has_the_version_is_judged_whichever_it_targets(corpus):
    assert {each.verdict for each in run(corpus, driver=targeting("0.2.0-draft", play)).values()} == {"passed"}


def test_a_suite_admits_its_own_version_alone(tmp_path):
    refused = error_row("pack-not-conformant", id="two")
    file = write_manifest(tmp_path, row(), refused, with_pack=pack(specVersion="0.5.0"), specVersion="0.6.0")
    assert [each.verdict for each in run(file).values()] == ["failed", "passed"]


@pytest.mark.parametrize(
    ("entry", "selector", "header", "version", "verdict"),
    [
        (row(), "0.6.0", {}, "0.6.0", "passed"),
        (row(), "0.7.0", {}, "0.7.0", "error"),
        (error_row("pack-not-conformant"), "0.3.0", {}, "0.2.0-draft", "passed"),
        (error_row("pack-not-conformant"), "0.3.0", {"status": "staged"}, "0.3.0", "failed"),
    ],
)
def test_a_manifest_that_tells_no_version_has_that_of_its_packs(tmp_path, entry, selector, header, version, verdict):
    (result,) = run(write_manifest(tmp_path, entry, with_pack=pack(specVersion=selector), **header)).values()
    assert (result.spec_version, result.verdict) == (version, verdict)


def test_the_flag_names_the_version_of_a_manifest_that_tells_none(tmp_path):
    (result,) = results_under(write_manifest(tmp_path, error_row("pack-not-conformant")), spec_version="0.6.0")
    assert (result.spec_version, result.verdict) == ("0.6.0", "passed")


@pytest.mark.parametrize(
    ("target", "version", "held"),
    [
        ("0.1.0", "0.2.0-draft", {"routes-too-early", "value-sets-too-early"}),
        ("0.3.0", "0.3.0", {"nine-routes", "value-sets-too-early"}),
        ("0.5.0", "0.5.0", {"nine-routes", "reference-matches"}),
        ("0.7.0", "0.6.0", {"nine-routes", "reference-matches"}),
    ],
)
def test_the_built_in_rows_are_those_of_the_drivers_version_and_pass(target, version, held):
    results = results_under(BUILTIN_ROWS, targets=((SPEC.name, target),))
    assert {(each.group, each.spec_version, each.verdict, each.remarks) for each in results} == {
        ("jps documents", version, "passed", ()),
        ("jps own", version, "passed", ()),
    }
    names = {each.id.partition("::")[2] for each in results}
    assert names & {"routes-too-early", "value-sets-too-early", "nine-routes", "reference-matches"} == held
    assert not [name for name in names if "#" in name]


def test_a_checkout_yields_only_the_manifests_of_core(corpus):
    checkout = corpus.parent / "checkout"
    write_json(checkout / "schema/judgment-pack-core.schema.json", {})
    corpus.rename(write_json(checkout / "conformance/manifest.schema.json", {}).with_name("evaluation"))
    for folder, entry in (
        ("conformance/witness", {"expectedResult": "reading"}),
        ("conformance/evaluation/staged/disposition-negative", {"expectedKeyword": "minItems"}),
        ("tests/fixtures/historical-compatibility", row()),
    ):
        write_json(checkout / folder / "manifest.json", {"cases": [entry]})
    assert [file.name for file in SPEC.discover(checkout)] == ["manifest.json", "cases.json"]


def test_a_folder_of_ones_own_may_have_the_name_of_a_companion_spec(tmp_path):
    write_manifest(tmp_path / "conformance/policy", row())
    assert list(run(tmp_path)) == ["evaluation::one"]
