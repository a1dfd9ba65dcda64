"""`diff` on Judgment Pack rows."""

import json
import shutil

import pytest

from tests import packs
from tests.changes.reviewing import diff

ROW = {"id": "one", "pack": "pack.json", "facts": {"a": 1}, "expectedDisposition": packs.YES, "focus": "Why."}
REFUSED = {"id": "one", "pack": "pack.json", "factsText": "{", "expectedErrorClass": "malformed-input"}


def manifest(folder, row, pack=None, indent=None):
    folder.mkdir()
    (folder / "pack.json").write_text(json.dumps(pack or packs.pack(), indent=indent, sort_keys=bool(indent)))
    (folder / "cases.json").write_text(json.dumps({"cases": [row]}, indent=indent, sort_keys=bool(indent)))
    return folder


def test_layout_and_descriptions_are_no_change(tmp_path):
    assert (
        diff(manifest(tmp_path / "old", ROW), manifest(tmp_path / "new", ROW | {"focus": "So."}, indent=3))["cases"]
        == []
    )


def test_a_changed_pack_changes_its_rows(tmp_path):
    new = manifest(tmp_path / "new", ROW | {"facts": {"a": 2}}, packs.pack(packs.fact(value=2)))
    [case] = diff(manifest(tmp_path / "old", ROW), new)["cases"]
    assert [(each["path"], each["old"], each["new"]) for each in case["differences"]] == [
        ("pack.rules[0].when.value", 1, 2),
        ("facts.a", 1, 2),
    ]


@pytest.mark.parametrize(
    ("old", "new", "weaker"),
    [
        (REFUSED | {"expectedErrorPhase": "preflight"}, REFUSED, True),
        (REFUSED, REFUSED | {"factsText": "{{"}, False),
        (REFUSED | {"expectedErrorPhase": "preflight"}, ROW, False),
        (
            ROW,
            ROW | {"expectedDisposition": {"kind": "not-applicable", "reasons": [], "handoff": {"state": "none"}}},
            False,
        ),
    ],
)
def test_a_row_is_weaker_only_when_it_drops_a_detail(tmp_path, old, new, weaker):
    [case] = diff(manifest(tmp_path / "old", old), manifest(tmp_path / "new", new))["cases"]
    assert case["weaker"] is weaker


@pytest.mark.parametrize(
    ("change", "edit"),
    [
        ("changed", lambda rows: rows[0].update(facts={"other": 1})),
        ("removed", lambda rows: rows.pop(0)),
        ("added", lambda rows: rows.append(rows[0] | {"id": "late"})),
    ],
)
def test_any_change_to_a_frozen_release_is_an_error(shared, tmp_path, change, edit):
    released = shared / "suites/judgment-pack/conformance/evaluation"
    copy = shutil.copytree(released, tmp_path / "evaluation", copy_function=shutil.copyfile)
    document = json.loads((copy / "manifest.json").read_bytes())
    edit(document["cases"])
    (copy / "manifest.json").write_text(json.dumps(document))
    review = diff(released, copy)
    [case], [error] = review["cases"], review["errors"]
    assert (case["change"], error["id"]) == (change, case["id"])
    assert "frozen" in error["message"]


def test_a_row_of_ones_own_is_not_frozen(tmp_path):
    review = diff(
        manifest(tmp_path / "old", ROW), manifest(tmp_path / "new", ROW | {"facts": {}}), "--driver=reference"
    )
    assert review["errors"] == []
    assert review["verdicts"] == [{"id": "evaluation::one", "old": "passed", "new": "failed"}]


def test_a_manifest_that_neither_side_can_read_is_a_notice(tmp_path):
    for side in ("old", "new"):
        (manifest(tmp_path / side, ROW) / "cases.json").write_text("{")
    review = diff(tmp_path / "old", tmp_path / "new")
    assert (review["cases"], review["notices"]) == (
        [],
        ["cases.json can be read on neither side, so it is not compared."],
    )
