import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

from conformkit.runner import LoadOptions
from conformkit.suites import BUILTIN, SPECS
from tests.suites.openarmature.fixture.test_homes import BORROWED, DEFINITIONS, INVENTED, header, readme
from tests.suites.openarmature.fixtures import GRAPH, PASSING, write

SPEC = SPECS["openarmature"]
GUIDE = Path(__file__).parents[3] / "docs" / "lint.md"
HOMELESS = {"undefined-directive", "foreign-directive", "legacy-directive", "legacy-foreign-directive"}
PROMOTED = {
    *("mock_embedding", "mock_rerank", "tei_embedding_provider", "cohere_rerank_provider", "typed_observers"),
    *("expected_wire_request", "expected_wire_request_absent_keys", "expected_wire_headers", "expected_error"),
    *("contains_event", "cause", "calls_embed", "calls_rerank"),
}
BAD = {
    "undefined-directive": (INVENTED, 7),
    "foreign-directive": (PASSING + "  span_tree: []\n", 12),
    "legacy-directive": (PASSING + "run_count: 2\n", 12),
    "doubtful-home": (header("`sleep_ms` is not defined anywhere.") + BORROWED, 8),
    "unimplemented-directive": (header(DEFINITIONS[0]) + INVENTED, 8),
    "note-only-directive": (header("- `sleep_ms`: waits.") + BORROWED, 1),
    "two-homes": (header("- `update`: also this.") + PASSING, 1),
    "unbound-claim": (header("On made_up.") + PASSING + "invariants: {made_up: true}\n", 13),
    "undocumented-claim": (PASSING + "invariants: {inner_attempt_indices_seen: [0]}\n", 12),
    "order-dependent-node": (PASSING.replace("update:", "update_pure: {n: 2}\n    update:"), 7),
    "ambiguous-scalar": (PASSING + "description: on\n", 12),
    "asserts-nothing": (GRAPH + "invariants: {}\n", 1),
    "duplicate-case-name": (PASSING + "cases:\n  - {name: twin}\n  - {name: twin}\n", 14),
    "invalid-fixture": ("a: [\n", 2),
    "unsupported-version": (PASSING + "conformance_version: 9.0.0\n", 12),
    "missing-primitive": (PASSING + "checkpointer: redis\n", 12),
}


def lint(path, **options):
    return list(SPEC.suite(LoadOptions(**options)).lint(SPEC.discover(path)))


def findings_for(folder, content, **options):
    write(folder, "What it is for.", name="001-case.md")
    write(folder, content)
    return lint(folder, **options)


@pytest.fixture(scope="module")
def corpus(shared):
    return shared / "suites" / "openarmature"


@pytest.fixture(scope="module")
def public(corpus):
    return lint(corpus)


@pytest.mark.parametrize("rule", BAD)
def test_each_rule_finds_its_fault_and_nothing_else(tmp_path, rule):
    content, line = BAD[rule]
    assert [(finding.rule, finding.line) for finding in findings_for(tmp_path, content)] == [(rule, line)]


def test_a_sound_fixture_has_no_finding(tmp_path):
    independent = PASSING.replace("update:", "augment_metadata: {n: 2}\n    update:")
    assert findings_for(tmp_path, independent + "invariants: {a_node_events_count: 2}\ndescription: 'on'\n") == []


def test_all_faults_are_reported_at_once_and_a_shared_one_only_once(tmp_path):
    content = INVENTED.replace("entry: a", "entry: [a]") + "cases:\n  - {name: a, checkpointer: x}\n  - {name: b}\n"
    rules = [finding.rule for finding in findings_for(tmp_path, content)]
    assert rules == ["invalid-fixture", "undefined-directive", "missing-primitive"]


def test_a_file_linted_alone_is_compared_with_its_directory(tmp_path):
    write(tmp_path, PASSING, name="001-other.yaml")
    assert {finding.rule for finding in lint(write(tmp_path, PASSING))} == {"duplicate-number", "missing-description"}


@pytest.mark.parametrize("value", ["no", "y", "Off", "1e-3", "2026-01-01", "010", "0o7", "1_000", "12:30", "="])
def test_values_that_the_two_yamls_read_differently_are_found(tmp_path, value):
    [finding] = findings_for(tmp_path, PASSING + f"caller_metadata: {{n: n, a: 1.5, b: null, key: {value}}}\n")
    assert (finding.rule, finding.subject) == ("ambiguous-scalar", value)


@pytest.mark.parametrize(
    ("directory", "rule"), [("graph-engine", "unimplemented-directive"), ("sessions", "foreign-directive")]
)
def test_only_its_own_directorys_note_clears_an_invented_directive(tmp_path, directory, rule):
    readme(tmp_path, f"A guide.\n\n{DEFINITIONS[0]}", capability=directory)
    write(tmp_path, PASSING, capability="sessions")
    [finding] = [each for each in findings_for(tmp_path, INVENTED) if each.subject == "shout"]
    assert finding.rule == rule
    assert f"README.md:3: {DEFINITIONS[0]}" in finding.message


def test_strict_homes_make_a_legacy_directive_an_error(tmp_path):
    [finding] = findings_for(tmp_path, PASSING + "run_count: 2\n", strict_homes=True)
    assert finding.severity == "error"


def test_the_public_corpus_has_no_error_and_warnings_only_for_the_legacy_list(public):
    rules = {finding.rule for finding in public if finding.severity != "note"}
    assert rules == {"legacy-directive", "legacy-foreign-directive"}


def test_span_tree_is_at_home_in_observability_and_foreign_in_sessions(public):
    found = {each.rule: each for each in public if each.subject == "span_tree"}
    assert Counter(each.rule for each in public if each.subject == "span_tree") == Counter(found.keys())
    assert found.keys() == {"legacy-foreign-directive", "note-only-directive", "shared-directive"}
    assert Path(found["legacy-foreign-directive"].file).name == "012-session-observability.yaml"
    assert "only in another directory, observability" in found["legacy-foreign-directive"].message
    assert "001-otel-basic-trace.yaml:31" in found["note-only-directive"].message


def test_labels_and_promoted_directives_are_not_reported(public, corpus):
    fixtures = corpus.glob("spec/prompt-management/conformance/*.yaml")
    labels = {(str(file), label) for file in fixtures for label in re.findall(r"capture_as: (\w+)", file.read_text())}
    outside = [each for each in public if each.rule in {*HOMELESS, "note-only-directive"}]
    assert len(labels) > 10
    assert not {(each.file, each.subject) for each in public} & labels
    assert not {each.subject for each in outside} & PROMOTED


def test_words_and_asides_in_public_headers_are_no_homes(public):
    homes = {each.subject for each in public if each.rule == "two-homes" or "only home" in each.message}
    assert not homes & {"invariants", "messages", "tools", "tool_choice", "name", "initial_state"}
    [misplaced] = [each for each in public if each.subject == "on_other_indices"]
    assert "defined for another position: inside `conditional_suspend`" in misplaced.message


def test_the_audit_lists_what_proposal_0107_lifted_once_that_is_taken_out_again(corpus, tmp_path):
    text = (corpus / "spec/conformance-adapter/spec.md").read_text(encoding="utf-8")
    for start, end in (
        ("**Typed-event collector", "### 5.6"),
        ("- **`caught_exception", "### 5.9"),
        ("### 5.15", "## 6."),
    ):
        text = text[: text.index(start)] + text[text.index(end, text.index(start)) :]
    write(tmp_path / "spec", text.encode(), name="../spec.md", capability="conformance-adapter")
    for directory in ("retrieval-provider", "pipeline-utilities"):
        shutil.copytree(corpus / "spec" / directory, tmp_path / "spec" / directory, copy_function=shutil.copyfile)
    listed = {each.subject for each in lint(tmp_path) if each.rule == "note-only-directive"}
    assert listed >= PROMOTED - {"expected_error"} | {
        "caught_exception",
        *(f"no_{x}_request_issued" for x in ("embed", "rerank")),
    }


def test_two_homes_name_what_only_one_of_them_says(tmp_path):
    prose = "## 5. Vocabulary\n\n### 5.1 Nodes\n\n- `update: {field, mode}`: it MUST write.\n"
    write(tmp_path, prose, name="../spec.md", capability="conformance-adapter")
    found = findings_for(tmp_path, header("- `update: {field}`: it MAY write.") + PASSING)
    [message] = [each.message for each in found if each.rule == "two-homes"]
    assert message.endswith("Only §5.1 has: keys mode; words MUST\nOnly the note has: words MAY")


def test_homes_come_from_the_suites_own_text(corpus, tmp_path):
    [original] = corpus.glob("spec/observability/conformance/002-*.yaml")
    fixture = write(tmp_path / "spec", original.read_bytes(), capability="observability")
    assert not [finding for finding in lint(fixture) if finding.severity == "error"]
    spec = Path(shutil.copytree(corpus / "spec" / "conformance-adapter", tmp_path / "spec" / "conformance-adapter"))
    assert {finding.subject for finding in lint(fixture) if finding.severity == "error"} == {"span_tree"}
    text = (spec / "spec.md").read_text().replace("`execution_order:", "`span_tree:").replace("initial_state", "gone")
    (spec / "spec.md").unlink()
    (spec / "spec.md").write_text(text)
    assert {finding.subject for finding in lint(fixture) if finding.severity == "error"} == {"initial_state"}


def test_errata_are_notes_and_without_them_the_faults_are_errors(corpus):
    [fixture] = corpus.glob("spec/sessions/conformance/011-*.yaml")
    assert [each.severity for each in lint(fixture) if each.rule == "erratum-applied"] == ["note"]
    assert "error" in {each.severity for each in lint(fixture, errata=False)}


def test_the_built_in_suite_has_no_error_or_warning():
    assert [finding for finding in lint(BUILTIN / "openarmature") if finding.severity != "note"] == []


def test_the_guide_lists_every_rule_with_its_severity():
    section = GUIDE.read_text(encoding="utf-8").partition("## Judgment Pack")[0]
    listed = re.findall(r"^\| `([\w-]+)` \| (error|warning|note) \|", section, re.MULTILINE)
    assert set(listed) == {(rule.name, rule.severity) for rule in SPEC.rules()}
