import json

import pytest

from tests.packs import YES, edit_json, fact, pack, row, rule, write_json, write_manifest
from tests.running import conformkit, run

DESK = {"kind": "queue", "name": "Desk"}
HANDED_OFF = {
    "kind": "unresolved",
    "reasons": ["unknown"],
    "handoff": {"state": "requested", "triggeredBy": ["unknown"]},
}
PACK = pack(
    specVersion="0.6.0",
    rules=[rule(), rule("small", fact("/n", "less-than", "5"), on_unknown="ignore")],
    escalation={"triggers": ["unknown"], "target": DESK},
)


def matrix_row(**members):
    return row(**{"pack": ...} | members)


def write_project(folder, *rows, document=PACK, entry=(), **members):
    write_json(folder / "packs/p.pack.json", document)
    write_json(folder / "packs/p.matrix.json", {"matrixVersion": "3", "cases": rows or [matrix_row()]})
    packs = {"p": {"path": "packs/p.pack.json", "matrix": "packs/p.matrix.json", **dict(entry)}}
    return write_json(folder / "jpack.json", {"configVersion": "3", "packs": packs} | members)


def verdicts(*paths, **options):
    return {name: result.verdict for name, result in run(*paths, **options).items()}


@pytest.mark.parametrize("path", ["", "jpack.json", "packs", "packs/p.matrix.json"])
def test_each_way_to_name_a_project_runs_its_rows_once(tmp_path, path):
    refused = matrix_row(
        id="two", expectedDisposition=..., expectedErrorClass="malformed-input", evidenceAvailability=[]
    )
    write_project(tmp_path, matrix_row(cites=[], origin="history"), refused, audit={"dir": "audit"})
    edit_json(tmp_path / "packs/p.matrix.json", lambda matrix: matrix.pop("matrixVersion"))
    assert verdicts(tmp_path / path) == {"p::one": "passed", "p::two": "passed"}


def test_a_project_leaves_out_a_matrix_that_it_does_not_name_but_no_manifest(tmp_path):
    write_project(tmp_path)
    write_json(tmp_path / "old.matrix.json", {"cases": [matrix_row()]})
    write_manifest(tmp_path / "own", row())
    (tmp_path / "manifest.json").touch()
    assert sorted(verdicts(tmp_path).values()) == ["error", "passed", "passed"]


@pytest.mark.parametrize(
    ("facts", "disposition", "target", "verdict"),
    [
        ({}, HANDED_OFF, DESK, "passed"),
        ({}, HANDED_OFF, DESK | {"name": "desk"}, "failed"),
        ({}, HANDED_OFF, None, "failed"),
        ({"a": 1}, YES, None, "passed"),
        ({"a": 1}, YES, DESK, "failed"),
        ({"a": 1}, HANDED_OFF, DESK, "failed"),
        ({}, HANDED_OFF, DESK | {"more": 1}, "error"),
    ],
)
def test_a_row_may_assert_the_handoff_target(tmp_path, facts, disposition, target, verdict):
    write_project(tmp_path, matrix_row(facts=facts, expectedDisposition=disposition, expectedHandoffTarget=target))
    assert verdicts(tmp_path) == {"p::one": verdict}


@pytest.mark.parametrize("target", [DESK, None])
def test_a_pack_with_routes_has_no_one_target(tmp_path, target):
    routed = HANDED_OFF | {"handoff": HANDED_OFF["handoff"] | {"routes": [DESK]}}
    rows = [matrix_row(id=name, facts={}, expectedDisposition=routed) for name in ("plain", "target")]
    document = PACK | {"escalation": {"triggers": ["unknown"], "routes": [{"target": DESK}]}}
    write_project(tmp_path, rows[0], rows[1] | {"expectedHandoffTarget": target}, document=document)
    assert verdicts(tmp_path) == {"p::plain": "passed", "p::target": "failed"}


def test_the_audit_contradicts_an_asserted_target(tmp_path):
    write_project(tmp_path, matrix_row(facts={}, expectedDisposition=HANDED_OFF, expectedHandoffTarget=DESK))
    asserted = conformkit("audit", tmp_path)
    write_project(tmp_path, matrix_row(facts={}, expectedDisposition=HANDED_OFF))
    mutants = [int(each.stdout.splitlines()[-1].split()[0]) for each in (asserted, conformkit("audit", tmp_path))]
    assert (asserted.exit_code, mutants[0] - mutants[1]) == (0, 3)


NOT_CONFORMANT = matrix_row(expectedDisposition=..., expectedErrorClass="pack-not-conformant")


@pytest.mark.parametrize(
    ("rows", "members", "cause"),
    [
        ([], {"configVersion": "99"}, '`configVersion` is "99"'),
        ([], {"graph": {}}, 'did you mean "graphs"'),
        ([], {"packs": []}, "Expected `object`"),
        ([], {"entry": {"matrx": "m.json"}}, 'did you mean "matrix"'),
        ([], {"entry": {"matrix": None}}, "nothing to test"),
        ([], {"entry": {"matrix": "absent.json"}}, "cannot be read"),
        ([], {"entry": {"path": "../p.json"}}, "outside"),
        ([row()], {}, "names no pack"),
        ([matrix_row(expectedHandoffTaget=None)], {}, 'did you mean "expectedHandoffTarget"'),
        ([NOT_CONFORMANT | {"expectedHandoffTarget": None}], {}, "goes only with"),
        ([NOT_CONFORMANT], {"document": PACK | {"specVersion": "9.0.0"}}, 'specVersion "9.0.0"'),
    ],
)
def test_what_is_wrong_with_a_project_is_an_error_that_names_it(tmp_path, rows, members, cause):
    (result,) = run(write_project(tmp_path, *rows, **members)).values()
    assert (result.verdict, cause in result.error.message) == ("error", True), result.error
    assert conformkit("lint", tmp_path).exit_code == 1


def test_graph_rows_are_unsupported_with_one_message(tmp_path):
    write_project(tmp_path, graphs={"flow": {"path": "g.json", "rows": "g.rows.json"}})
    rows = [{"id": name, "inputs": {}, "expectedDisposition": YES} for name in "ab"]
    write_json(tmp_path / "g.rows.json", {"graphMatrixVersion": "1", "cases": rows})
    assert verdicts(tmp_path) == {"p::one": "passed", "graphs/flow::a": "unsupported", "graphs/flow::b": "unsupported"}
    result = conformkit("pack", "test", tmp_path)
    assert (result.exit_code, result.stdout.count("graphs belong to")) == (1, 1)
    assert conformkit("pack", "test", tmp_path, "-k", "not graphs/").exit_code == 0
    linted = conformkit("lint", tmp_path)
    assert (linted.exit_code, "Read as judgment-pack 0.6.0" in linted.stdout) == (0, True)


@pytest.mark.parametrize("command", [("pack", "test"), ("run",)])
def test_the_report_names_what_no_row_reaches_with_a_row_that_would(tmp_path, command):
    write_project(tmp_path, entry={"expectedVersion": "0.9.0"})
    result = conformkit(*command, tmp_path, "--json", tmp_path / "report.json")
    report = json.loads((tmp_path / "report.json").read_text())
    (coverage,) = report["coverage"]
    assert (result.exit_code, report["format"], report["summary"]["passed"]) == (0, 1, 1)
    assert [(each["kind"], each["name"]) for each in coverage["unreached"]] == [
        ("rule", "small"),
        ("boundary", "/n at 5 (small)"),
    ]
    assert "p: its rows reach 1 of 2 rules, 0 of 1 boundaries\n  no row reaches rule small\n" in result.stdout
    assert "expects version 0.9.0" in result.stdout
    assert conformkit("report", tmp_path / "report.json").exit_code == 0

    rows = [matrix_row(id=each["kind"], **json.loads(each["example"])) for each in coverage["unreached"]]
    write_project(tmp_path, *rows)
    assert "2 of 2 rules, 1 of 1 boundaries" in conformkit(*command, tmp_path).stdout
    assert "reach" not in conformkit(*command, tmp_path, "-k", "boundary").stdout


def test_a_pack_without_a_matrix_is_not_passed_over_in_silence(tmp_path, monkeypatch):
    edit_json(write_project(tmp_path), lambda project: project["packs"].update(q={"path": "packs/p.pack.json"}))
    monkeypatch.chdir(tmp_path)
    assert "q: it has no matrix" in conformkit("pack", "test").stdout


def test_a_matrix_alone_is_held_to_the_pack_that_is_named(tmp_path):
    matrix = write_json(tmp_path / "rows/m.json", {"matrixVersion": "1", "cases": [matrix_row()]})
    assert "give its pack with --pack" in conformkit("pack", "test", matrix).stdout
    for document, status in ((PACK, 0), (pack(fact(value=2)), 1)):
        file = write_json(tmp_path / "proposal.json", document)
        assert conformkit("pack", "test", matrix, "--pack", file).exit_code == status


def test_no_report_takes_the_place_of_a_project(tmp_path):
    assert conformkit("pack", "test", tmp_path, "--json", write_project(tmp_path)).exit_code == 2
