import pytest

from conformkit import jps
from conformkit.runner import LoadOptions
from conformkit.suites import SPECS
from tests.packs import (
    BUILTIN_ROWS,
    REQUIRES_EXTENSION,
    YES,
    copy_corpus,
    edit_json,
    error_row,
    pack,
    row,
    write_json,
    write_manifest,
)

SPEC = SPECS["judgment-pack"]
ADMISSION_CLASSES = list(jps.ErrorClass)[:3]


def lint(path):
    return [finding.rule.removeprefix("jps-") for finding in SPEC.suite(LoadOptions()).lint(SPEC.discover(path))]


@pytest.fixture
def corpus(shared, tmp_path):
    return copy_corpus(shared, tmp_path)


def test_the_public_corpora_and_the_built_in_rows_are_clean_without_any_evaluation(shared, monkeypatch):
    monkeypatch.delattr(jps.Pack, "__init__")
    assert lint(shared / "suites/judgment-pack") == lint(shared / "suites/judgment-pack-0.6.0") == []
    for version in SPEC.versions:
        assert not list(SPEC.suite(LoadOptions(spec_version=version)).lint(SPEC.discover(BUILTIN_ROWS)))


@pytest.mark.parametrize("index", range(5))
def test_relabelling_a_staged_row_is_an_error(corpus, index):
    file, findings = corpus / "staged/cases.json", []
    for label in ADMISSION_CLASSES:
        edit_json(file, lambda staged, label=label: staged["cases"][index].update(expectedErrorClass=label))
        findings.append(lint(file))
    assert sorted(findings) == [[], ["error-class"], ["error-class"]]


def first_row(**members):
    return lambda manifest: manifest["cases"][0].update(members)


@pytest.mark.parametrize(
    ("file", "change", "rules"),
    [
        ("manifest.json", first_row(focus="reworded"), {"release-changed"}),
        ("manifest.json", lambda manifest: manifest["cases"].pop(0), {"release-changed"}),
        ("manifest.json", lambda manifest: manifest.update(label="final"), {"release-changed"}),
        ("packs/decimal-threshold-fee.json", lambda pack: pack.update(title="t"), {"release-changed"}),
        ("staged/cases.json", lambda staged: staged.update(suiteVersion="0.2.0-draft"), {"staged-version"}),
        ("staged/cases.json", first_row(id="applicability-unknown"), {"duplicate-id"}),
        ("staged/cases.json", lambda staged: staged["cases"][0].pop("origin"), {"shape"}),
        ("staged/cases.json", first_row(evidenceAvailability={"intake-form": "yes"}), {"shape"}),
        ("staged/cases.json", first_row(pack="../packs/decimal-threshold-fee.json"), {"pack-path"}),
        ("staged/packs/data-request-intake-triage.json", lambda pack: pack.update(title="t"), {"staged-copy"}),
        ("staged/packs/error-single-outcome.json", lambda pack: pack.update(title=""), {"several-faults"}),
        ("staged/packs/error-single-outcome.json", lambda pack: pack.update(fallbackOutcome="x"), {"several-faults"}),
        ("../manifest.json", first_row(layer="semantic"), {"document-result"}),
    ],
)
def test_a_break_of_the_corpus_is_found(corpus, file, change, rules):
    edit_json(corpus / file, change)
    assert set(lint(corpus.parent)) == rules


def first_pair(**members):
    return lambda manifest: manifest["pairs"][0].update(members)


def named_row(name, **members):
    return lambda manifest: next(each for each in manifest["cases"] if each["id"] == name).update(members)


def handoff_of(name, change):
    return lambda staged: change(
        next(each for each in staged["cases"] if each["id"] == name)["expectedDisposition"]["handoff"]
    )


@pytest.mark.parametrize(
    ("file", "change", "rules"),
    [
        ("manifest.json", first_pair(basis="optional-extension"), {"pair"}),
        ("manifest.json", first_pair(basis="supported-extension-set"), {"pair"}),
        ("manifest.json", first_pair(cases=["applicability-unknown", "ghost"]), {"pair"}),
        ("manifest.json", first_pair(cases=["annotations-malformed-tab", "annotations-listed-as-required"]), {"pair"}),
        ("manifest.json", first_pair(basis="likeness"), {"shape"}),
        ("manifest.json", lambda manifest: manifest["pairs"].append(manifest["pairs"][0] | {"id": "again"}), {"pair"}),
        ("manifest.json", named_row("annotations-inert-outcome-changed", facts={}), {"pair"}),
        ("packs/inert-changed.json", lambda pack: pack.update(version="9.0.0"), {"pair"}),
        ("packs/vendor-optional.json", lambda pack: pack.update(title="t"), {"pair"}),
        ("manifest.json", lambda manifest: manifest["ownEvaluationForm"].pop(), {"own-form"}),
        ("manifest.json", lambda m: m["ownEvaluationForm"].append("packs/inert-annotated.json"), {"own-form"}),
        (
            "staged/cases.json",
            handoff_of("routes-fan-out", lambda each: each["routes"].reverse()),
            {"illegal-disposition"},
        ),
        (
            "staged/cases.json",
            handoff_of("routes-no-selection", lambda each: each.pop("routes")),
            {"illegal-disposition"},
        ),
        (
            "staged/cases.json",
            handoff_of("routes-legacy-target-bytes", lambda each: each.update(routes=[])),
            {"illegal-disposition"},
        ),
    ],
)
def test_a_break_of_the_later_corpus_is_found(shared, tmp_path, file, change, rules):
    corpus = copy_corpus(shared, tmp_path, "judgment-pack-0.6.0")
    edit_json(corpus / file, change)
    found = set(lint(corpus))
    assert found - {"release-changed"} == rules
    assert ("release-changed" in found) != file.startswith("staged")


def test_a_staged_file_cannot_become_a_release_by_changing_its_header(corpus):
    file = corpus / "staged/cases.json"
    edit_json(
        file, lambda staged: (staged.pop("stagedAfter"), staged.update(status="final", suiteVersion="0.2.0-draft"))
    )
    assert lint(corpus) == ["staged-version"]


def test_line_ends_and_a_byte_order_mark_are_no_change(corpus):
    for file in [corpus / "manifest.json", *corpus.glob("packs/*")]:
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert lint(corpus) == []


def test_an_unused_pack_is_found(corpus):
    write_json(corpus / "staged/packs/spare.json", pack())
    assert lint(corpus) == ["unused-pack"]


def unresolved(*reasons, **handoff):
    return row(expectedDisposition={"kind": "unresolved", "reasons": reasons, "handoff": handoff or {"state": "none"}})


@pytest.mark.parametrize(
    ("entry", "rule"),
    [
        (row(), None),
        (unresolved("conflict", "unknown", state="requested", triggeredBy=["conflict"]), None),
        (error_row("resource-exhaustion"), None),
        (error_row("com.example.timeout"), None),
        (error_row("malformed-input", facts=..., factsText="{"), None),
        (error_row("timeout"), "shape"),
        (row(expectedErrorClass="malformed-input"), "shape"),
        *((error_row(label), "error-class") for label in ADMISSION_CLASSES),
        (row(evidenceAvailability={"ghost": "present"}), "error-class"),
        (error_row("resource-exhaustion", evidenceAvailability={"ghost": "present"}), "error-class"),
        (error_row("resource-exhaustion", expectedErrorPhase="preflight"), "error-class"),
        (row(expectedDisposition=YES | {"outcomeId": "ghost"}), "illegal-disposition"),
        (row(expectedDisposition=YES | {"outcomeId": None}), "illegal-disposition"),
        (row(expectedDisposition=YES | {"reasons": ["unknown"]}), "illegal-disposition"),
        (unresolved(), "illegal-disposition"),
        (unresolved("conflict"), "illegal-disposition"),
        (unresolved("no-match"), "illegal-disposition"),
        (unresolved("missing-required-evidence"), "illegal-disposition"),
        (unresolved("unknown", state="requested", triggeredBy=["unknown"]), "illegal-disposition"),
        (unresolved("unknown", "conflict", state="requested", triggeredBy=["conflict"]), "illegal-disposition"),
    ],
)
def test_an_expectation_is_held_to_the_rows_own_inputs(tmp_path, entry, rule):
    escalating = pack(escalation={"triggers": ["conflict"], "target": {"kind": "queue", "name": "n"}})
    assert lint(write_manifest(tmp_path, entry, with_pack=escalating)) == ([rule] if rule else [])


def test_rows_of_ones_own_may_copy_the_released_header(tmp_path):
    entry = error_row("unsupported-required-extension")
    assert lint(write_manifest(tmp_path, entry, with_pack=pack(**REQUIRES_EXTENSION), suiteVersion="0.2.0-draft")) == []
