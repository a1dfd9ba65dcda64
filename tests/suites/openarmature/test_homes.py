"""Which directives a run recognizes (proposal 0120)."""

import shutil

import pytest

from conformkit.runner import BrokenCase, LoadOptions
from conformkit.suites import BUILTIN, load_cases
from tests.running import run
from tests.suites.openarmature.fixtures import PASSING, case_of, result_of, write

UNKNOWN, MISSING = "fixture_directive_unknown", "harness_primitive_missing"
INVENTED = PASSING.replace("update:", "shout: n\n    update:")
BORROWED = PASSING.replace("update:", "sleep_ms: 1\n    update:")
DEFINITIONS = [
    "- `shout`: turns a field to upper case.",
    "* **`shout: <field>`** — turns a field to upper case.",
    "`whisper` / `shout` change a field's case.",
    "Some words first. The `nodes.<name>.shout` key is loud.",
    "shout: turns a field to upper case",
    "  - shout (on a node) -- turns a field to upper case",
    "| `shout` | node | Upper case |",
    "## `shout`",
    "### shout\n\nTurns a field to upper case.",
    "This suite introduces `shout` for nodes.",
    "Each node's `shout` takes a field.",
    "Write `shout: <field>` on a node.",
    "```yaml\nnodes:\n  a: {shout: n}\n```",
    "Harness note: nodes may `shout`",
    "Harness note: shout turns a field to upper case.",
    "Conformance harness contract:\n\n- Nodes may `shout` or not.",
]
MENTIONS = [
    "This fixture uses `shout` once.",
    "See the `shout` directive in fixture 900.",
    "It is like the fixture that sets\n`shout` on a node.",
    "It sets `shout: n` and ends.",
    "Nodes shout.",
    "## shout and whisper",
    "- `shout`",
    "- `shouting`: something else.",
    "Harness note: nothing.\n\nThe fixture then has `shout` too.",
]


def header(text):
    return "".join(f"# {line}\n" for line in text.split("\n"))


def readme(folder, text, capability="graph-engine"):
    return write(folder, text, name="README.md", capability=capability)


@pytest.mark.parametrize(
    ("text", "category"), [*((text, MISSING) for text in DEFINITIONS), *((text, UNKNOWN) for text in MENTIONS)]
)
def test_a_definition_is_told_from_a_mention(tmp_path, text, category):
    assert case_of(tmp_path / "header", header(text) + INVENTED).error.category == category
    readme(tmp_path / "readme", text.encode())
    assert case_of(tmp_path / "readme", INVENTED).error.category == category


def test_an_unimplemented_directive_says_where_it_is_defined_and_how_to_supply_it(tmp_path):
    write(tmp_path, header("A guide.\n\n" + DEFINITIONS[0]) + PASSING, name="002-other.yaml")
    message = case_of(tmp_path, INVENTED).error.message
    assert "002-other.yaml:3" in message
    assert "--plugin" in message


def test_a_note_survives_a_byte_order_mark_windows_line_ends_and_a_document_marker(tmp_path):
    text = "---\n" + header("Intro.\n\n" + DEFINITIONS[0]) + INVENTED
    assert case_of(tmp_path, text.replace("\n", "\r\n").encode("utf-8-sig")).error.category == MISSING


def test_a_description_an_inline_comment_and_another_directory_are_no_home(tmp_path):
    write(tmp_path, DEFINITIONS[0], name="001-case.md")
    readme(tmp_path, DEFINITIONS[0], capability="sessions")
    assert case_of(tmp_path, INVENTED + header(DEFINITIONS[0])).error.category == UNKNOWN


def test_a_link_out_of_the_suite_is_not_read(tmp_path):
    (outside := tmp_path / "outside.md").write_text(f"## 5. Vocabulary\n\n{DEFINITIONS[0]}")
    fixture = write(tmp_path / "spec", INVENTED)
    (fixture.parent / "README.md").symlink_to(outside)
    (tmp_path / "spec" / "conformance-adapter").mkdir()
    (tmp_path / "spec" / "conformance-adapter" / "spec.md").symlink_to(outside)
    assert case_of(tmp_path / "spec", INVENTED).error.category == UNKNOWN


def test_another_directorys_directive_runs_once_a_note_here_defines_it(tmp_path):
    assert result_of(tmp_path, BORROWED).error.category == UNKNOWN
    readme(tmp_path, "- `sleep_ms`: waits.")
    assert result_of(tmp_path, BORROWED, strict_homes=True).verdict == "passed"


def test_a_new_fixture_may_use_its_directorys_legacy_directives_unless_homes_are_strict(tmp_path):
    assert result_of(tmp_path, BORROWED, capability="pipeline-utilities").verdict == "passed"
    assert result_of(tmp_path, BORROWED, capability="pipeline-utilities", strict_homes=True).error.category == UNKNOWN


def test_a_note_does_not_excuse_a_directive_in_the_wrong_place(tmp_path):
    error = case_of(tmp_path, header("- `sleep_ms`: waits.") + PASSING + "sleep_ms: 1\n").error
    assert error.category == UNKNOWN
    assert "belongs at the node position" in error.message


def test_a_directive_of_a_later_adapter_spec_is_unimplemented(tmp_path):
    (tmp_path / "conformance-adapter").mkdir()
    (tmp_path / "conformance-adapter" / "spec.md").write_text(f"## 5. Vocabulary\n\n### 5.16 Noise\n\n{DEFINITIONS[0]}")
    error = case_of(tmp_path, INVENTED).error
    assert error.category == MISSING
    assert "§5.16" in error.message


def test_strict_homes_on_the_public_corpus(shared):
    spec, strict = shared / "suites" / "openarmature" / "spec", LoadOptions(strict_homes=True)
    refused = {case.id: case.error for case in load_cases([spec], strict) if isinstance(case, BrokenCase)}
    assert {error.category for error in refused.values()} == {UNKNOWN}
    for_span_tree = {key: error for key, error in refused.items() if "`span_tree`" in error.message}
    assert {key.partition("::")[0] for key in for_span_tree} == {"sessions/012-session-observability"}
    assert all("`log_records`" in each.message and "`emits_log`" in each.message for each in for_span_tree.values())
    files = [*spec.glob("graph-engine/conformance/001-*.yaml"), *spec.glob("observability/conformance/135-*.yaml")]
    assert [result.verdict for result in run(*files, strict_homes=True).values()] == ["passed"] * 3


@pytest.mark.parametrize("pattern", ["observability/*/002-*", "sessions/*/012-*", "prompt-management/*/004-*"])
def test_a_fixture_copied_alone_keeps_its_verdict(shared, tmp_path, pattern):
    [original] = (shared / "suites" / "openarmature" / "spec").glob(f"{pattern}.yaml")
    copy = shutil.copy(original, tmp_path / "mine.yaml")
    for strict in (False, True):
        before, after = (run(file, strict_homes=strict).values() for file in (original, copy))
        assert [result.verdict for result in after] == [result.verdict for result in before]


def test_the_built_in_suite_loads_under_strict_homes():
    cases = load_cases([BUILTIN / "openarmature"], LoadOptions(strict_homes=True))
    assert [case.error.message for case in cases if isinstance(case, BrokenCase)] == []
