"""The forms of proposal 0127 hold, fail and are refused as §8.4 says."""

import json

import pytest
from click.testing import CliRunner

from conformkit.cli import main

CASE = """
state: {fields: {v: {type: int, default: 0}}}
entry: a
nodes: {a: {update: {v: 1}}}
edges: [{from: a, to: END}]
session_store: in_memory
session_id: ann
observers: [{name: obs, attach: graph, target: outer, behavior: record}]
expected: {%s}
"""


@pytest.mark.parametrize(
    ("written", "version", "verdict"),
    [
        ("observer_events: {obs: [{absent_keys: [post_state]}, {absent_keys: [error]}]}", "0.121.0", "passed"),
        ("observer_events: {obs: [{}, {absent_keys: [post_state]}]}", "0.121.0", "failed"),
        ("observer_events: {obs: [{}, {absent_keys: [error]}]}", "0.118.2", "error"),
        ("final_state_absent_keys: [w]", "0.121.0", "passed"),
        ("final_state_absent_keys: [v]", "0.121.0", "failed"),
        ("final_state: {v: '*'}", "0.121.0", "error"),
        ("entry_state: {v: 0}, store_after: {ann: {state: {v: 1}}}", "0.121.0", "passed"),
        ("store_after: {ann: null}", "0.121.0", "failed"),
        ("store_after: {misspelt: null}", "0.121.0", "failed"),
        ("saved_session_assertions: {excludes_fields: [w]}", "0.121.0", "error"),
    ],
)
def test_a_form_gets_the_verdict_of_its_edition(tmp_path, written, version, verdict):
    fixture, report = tmp_path / "spec/sessions/conformance/900-form.yaml", tmp_path / "report.json"
    fixture.parent.mkdir(parents=True)
    fixture.write_text(CASE % written)
    CliRunner().invoke(main, ["run", str(fixture), "--spec-version", version, "--json", str(report)])
    assert [case["verdict"] for case in json.loads(report.read_text())["cases"]] == [verdict]
