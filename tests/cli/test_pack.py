import io
import json
import tracemalloc

import pytest

from conformkit import jps
from conformkit.jps.batch import evaluate_batch, read_lines
from tests.packs import EXTENSION, REQUIRES_EXTENSION, YES, fact, pack, rule, write_json
from tests.running import conformkit


@pytest.fixture
def sound(tmp_path):
    return write_json(tmp_path / "sound.json", pack())


def test_validate_gives_file_and_line_and_goes_on(tmp_path, sound):
    broken = write_json(tmp_path / "broken.json", pack(title="", **{"\x1b[31m": 1}))
    result = conformkit("pack", "validate", broken, sound, color=True)
    assert result.exit_code == 1
    assert f"{broken}:5: JPS-STRUCTURE-MINLENGTH at /title: " in result.stdout
    assert "at /\\x1b[31m" in result.stdout
    assert "valid" in result.stdout.splitlines()[-1]


def test_validate_checks_the_other_files_when_one_is_missing(tmp_path, sound):
    result = conformkit("pack", "validate", tmp_path / "absent.json", sound, "--json")
    assert (result.exit_code, json.loads(result.stdout)["result"]) == (2, "valid")
    assert "absent.json: cannot be read" in result.stderr


def test_validate_takes_supported_extensions(tmp_path):
    file = write_json(tmp_path / "p.json", pack(**REQUIRES_EXTENSION))
    assert conformkit("pack", "validate", file).exit_code == 1
    assert conformkit("pack", "validate", file, "--supported-extension", EXTENSION).exit_code == 0


def test_evaluate_prints_text_or_json(sound):
    arguments = ("pack", "evaluate", sound, "--facts", "-")
    assert conformkit(*arguments, input='{"a": 1}').stdout == "outcome: yes (Yes)\n"
    assert json.loads(conformkit(*arguments, "--json", input='{"a": 1}').stdout) == {"disposition": YES}


def test_explain_names_the_missing_fact(sound):
    result = conformkit("pack", "evaluate", sound, "--facts", "-", "--explain", input="{}")
    assert result.exit_code == 0
    assert result.stdout.startswith("unresolved: unknown\n")
    assert 'unknown  rule r\n           fact "/a" is missing' in result.stdout


def test_an_error_names_the_file_at_fault_and_prints_no_disposition(tmp_path, sound):
    evidence = write_json(tmp_path / "evidence.json", {"form": "yes"})
    result = conformkit("pack", "evaluate", sound, "--facts", "-", "--evidence", evidence, input="{}")
    assert (result.exit_code, result.stdout) == (1, "")
    assert f"{evidence}:2: " in result.stderr
    assert "malformed-input" in result.stderr


@pytest.mark.parametrize("options", [(), ("--facts", "-", "--batch", "x"), ("--facts", "-", "--evidence", "-")])
def test_bad_usage_is_refused(sound, options):
    assert conformkit("pack", "evaluate", sound, *options).exit_code == 2


def test_a_bad_line_of_a_batch_gets_its_error_and_the_rest_go_on(sound):
    lines = [
        b'\xef\xbb\xbf{"id": "first", "facts": {"a": 1}}\r',
        b"",
        b"{",
        b'{"a": 1}',
        b'{"facts": {"a": 1, "a": 1}}',
        b'{"facts": "\xff"}',
        b'{"facts": ' + b"[" * 200_000,
        b'{"facts": {}, "evidence": null}',
        b'{"facts": "a lone \\ud800"}',
        b'{"facts": {"a": 1.000000000000000000001}, "evidence": {"form": "absent"}}',
    ]
    result = conformkit("pack", "evaluate", sound, "--batch", "-", input=b"\n".join(lines))
    first, *bad, root, last = map(json.loads, result.stdout.splitlines())
    assert result.exit_code == 1
    assert first == {"line": 1, "id": "first", "disposition": YES}
    assert [(each["line"], each["error"]["class"]) for each in bad] == [(n, "malformed-input") for n in range(3, 9)]
    assert (root["disposition"]["kind"], last["disposition"]["outcomeId"]) == ("unresolved", "no")


def test_a_batch_keeps_neither_its_lines_nor_the_whole_of_a_long_one():
    stream = io.BytesIO(b'{"facts": {"a": 1}}\n' * 2000 + b" " * 2_000_000 + b'x\n{"facts": {"a": 2}}')
    lines = evaluate_batch(read_lines(stream, jps.Limits(document_bytes=1000)), jps.load_pack(pack()).evaluate)
    tracemalloc.start()
    try:
        long, last = (line for line in lines if line.number > 2000)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert ("over the limit" in long.answer.message, last.answer.outcome_id) == (True, "no")
    assert peak < 200_000


def test_a_csv_batch_is_answered_as_its_json_lines_are(tmp_path, sound):
    (tmp_path / "export.CSV").write_text("id;/a\nfirst;1\n\nsecond;one\n")
    result = conformkit("pack", "evaluate", sound, "--batch", tmp_path / "export.CSV")
    first, second = map(json.loads, result.stdout.splitlines())
    assert (result.exit_code, first) == (1, {"line": 2, "id": "first", "disposition": YES})
    assert (second["line"], second["id"], second["error"]["class"]) == (4, "second", "malformed-input")
    assert "unknown in every row: evidence:form" in result.stderr
    refused = conformkit("pack", "evaluate", sound, "--batch", "-", "--csv", input="b\n1\n")
    assert (refused.exit_code, refused.stdout, "header" in refused.stderr) == (2, "", True)


@pytest.mark.parametrize(
    ("option", "name", "advice"),
    [
        ("--batch", "export.csv", "these columns are not read: Form (signed)"),
        ("--batch", "export.txt", "if it is a table, give --csv"),
        ("--batch", "export.XLSX", "save its sheet as CSV"),
        ("--facts", "export.csv", "Give a table as --batch"),
    ],
)
def test_a_table_that_is_not_read_as_meant_says_what_to_do(tmp_path, sound, option, name, advice):
    (tmp_path / name).write_text("id,/a,Form (signed)\nfirst,1,yes\n")
    assert advice in conformkit("pack", "evaluate", sound, option, tmp_path / name).stderr


def test_testing_without_a_project_names_the_other_ways(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = conformkit("pack", "test")
    assert (result.exit_code, "a matrix with --pack" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("condition", "value", "hint"),
    [
        (fact(value=True), "true", "a string never equals true"),
        (fact("/a", "in", ["4", "5"]), 5, 'a number never equals "5"'),
        (fact("/a", "not-equals", 1), None, "null never equals the number 1"),
        (fact(value=True), False, None),
        (fact("/a", "not-equals", None), "x", None),
    ],
)
def test_explain_points_out_a_type_that_cannot_match(condition, value, hint):
    (cause,) = jps.load_pack(pack(condition)).explain({"a": value}).steps[-1].causes
    assert cause.partition(", whose type cannot match: ")[2] == (hint or "")


DESK, CHIEF = {"kind": "queue", "name": "Desk\x1b"}, {"kind": "human-role", "name": "Chief"}


@pytest.mark.parametrize(
    ("recipients", "targets"),
    [({"target": DESK}, [DESK]), ({"routes": [{"target": DESK}, {"target": CHIEF}]}, [DESK, CHIEF])],
)
def test_evaluate_names_who_gets_the_handoff(tmp_path, recipients, targets):
    file = write_json(
        tmp_path / "p.json", pack(specVersion="0.3.0", escalation={"triggers": ["unknown"], **recipients})
    )
    arguments = ("pack", "evaluate", file, "--facts", "-")
    lines = conformkit(*arguments, input="{}").stdout.splitlines()
    assert lines[2:] == ['  to queue "Desk\\x1b"', '  to human-role "Chief"'][: len(targets)]
    assert json.loads(conformkit(*arguments, "--json", input="{}").stdout)["handoff_targets"] == targets


def test_labels_are_shown_as_the_authors_and_cannot_reorder_a_line(tmp_path):
    def labelled(item, label):
        return item | {"extensions": {"org.judgmentpack.annotations": {"team": label}}}

    yes, no = pack()["outcomes"]
    document = pack(specVersion="0.6.0", outcomes=[labelled(yes, "\u05d0"), no], rules=[labelled(rule(), "risk")])
    file = write_json(tmp_path / "p.json", labelled(document, "all"))
    lines = conformkit("pack", "evaluate", file, "--facts", "-", "--explain", input='{"a": 1}').stdout.splitlines()
    assert (lines[1], lines[-1].strip()) == ('  author\'s labels: team = "\\u05d0"', 'author\'s labels: team = "risk"')
    assert conformkit("pack", "validate", file).stdout.endswith('valid\n  author\'s labels: team = "all"\n')


@pytest.mark.parametrize(("path", "certainty", "strictly"), [("/a", "exact", 1), ("/b", "not-excluded", 0)])
def test_validate_warns_of_an_overlap_and_strictly_refuses_an_exact_one(tmp_path, path, certainty, strictly):
    file = write_json(tmp_path / "p.json", pack(specVersion="0.6.0", rules=[rule(), rule("s", fact(path), "no")]))
    result = conformkit("pack", "validate", file)
    assert (result.exit_code, f"warning JPS-RULES-OVERLAP ({certainty}) at /rules/0" in result.stdout) == (0, True)
    assert json.loads(conformkit("pack", "validate", file, "--json").stdout)["advisories"][0]["certainty"] == certainty
    assert conformkit("pack", "validate", file, "--strict").exit_code == strictly
