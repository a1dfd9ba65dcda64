import json

import pytest

from conformkit.runner import LoadOptions
from conformkit.suites.openarmature import suite
from tests.running import run
from tests.suites.openarmature.fixtures import GRAPH, PASSING, case_of, result_of, write

UNKNOWN, INVALID = "fixture_directive_unknown", "fixture_schema_invalid"
BAD = {
    "misspelt node directive": (PASSING.replace("update", "updtae"), UNKNOWN, 7, "Did you mean `update`?"),
    "misspelt assertion": (PASSING + "expected_eror: {category: x}\n", UNKNOWN, 12, "Did you mean `expected_error`?"),
    "misspelt sub-key": (PASSING.replace("default", "defualt"), UNKNOWN, 3, "Did you mean `default`?"),
    "misplaced assertion": (GRAPH + "execution_order: [a]\n", UNKNOWN, 10, "`execution_order` is not a case"),
    "misspelt event field": (
        GRAPH + "observers: [{name: o}]\nexpected:\n  observer_events: {o: [{node_nam: null}]}\n",
        UNKNOWN,
        12,
        "`node_nam` is not a key of `o`. Did you mean `node_name`?",
    ),
    "wrong type": (PASSING.replace("entry: a", "entry: [a]"), INVALID, 4, "must be text, but is a list"),
    "wrong assertion type": (GRAPH + "expected: {execution_order: a}\n", INVALID, 10, "must be a list"),
    "wrong reducer": (PASSING.replace("default: 0", "reducer: apend"), INVALID, 3, "`append`"),
    "wrong default": (PASSING.replace("default: 0", "default: x"), INVALID, 3, "is not of its type `int`"),
    "malformed type": (PASSING.replace("type: int", "type: list<int"), INVALID, 3, "`list<int`"),
    "edge to nothing": (PASSING.replace(", to: END", ""), INVALID, 9, "needs `to` or `condition`"),
    "unknown store": (PASSING + "checkpointer: in_memroy\n", "harness_primitive_missing", 12, "`in_memory`"),
    "too new": ("conformance_version: 0.110.0\nfuture: 1\n", "fixture_version_unsupported", 1, "v0.110.0"),
    "no version": (PASSING + "conformance_version: 1.5\n", INVALID, 12, "must be a version"),
    "indented with a tab": (PASSING.replace("    update", "\tupdate"), INVALID, 7, "spaces, not tabs"),
    "no mapping": ("- a\n", INVALID, 1, "a mapping of directives"),
    "no cases": ("cases: []\n", INVALID, 1, "at least one case"),
    "nothing to do": ("expected: {final_state: {}}\n", INVALID, 1, "does nothing"),
}


@pytest.mark.parametrize(("content", "category", "line", "words"), BAD.values(), ids=BAD)
def test_a_bad_fixture_gets_its_category_line_and_cause(tmp_path, content, category, line, words):
    broken = case_of(tmp_path, content)
    assert (broken.error.category, broken.line) == (category, line)
    assert words in broken.error.message


def test_other_files_and_cases_run_beside_a_bad_one(tmp_path):
    write(tmp_path, "a: [", name="001-broken.yaml")
    write(tmp_path, PASSING, name="002-fine.yml")
    write(tmp_path, PASSING + "cases:\n  - {name: bad, bogus: 1}\n  - {name: good}\n", name="003-mixed.yaml")
    assert {key: result.verdict for key, result in run(tmp_path).items()} == {
        "graph-engine/001-broken": "error",
        "graph-engine/002-fine": "passed",
        "graph-engine/003-mixed::bad": "error",
        "graph-engine/003-mixed::good": "passed",
    }


def test_a_second_case_of_one_name_is_an_error_that_stays_in_the_total(tmp_path):
    results = run(write(tmp_path, PASSING + "cases:\n  - {name: twin}\n  - {name: twin}\n"))
    assert [result.verdict for result in results.values()] == ["passed", "error"]


@pytest.mark.parametrize("version", ["0.48.0", "0.109.0"])
def test_a_version_up_to_ours_is_accepted(tmp_path, version):
    assert result_of(tmp_path, f"conformance_version: '{version}'\n{PASSING}").verdict == "passed"


def test_a_checkout_is_searched_only_in_its_conformance_folders(tmp_path):
    fixture = write(tmp_path / "spec", PASSING)
    (tmp_path / "mkdocs.yml").write_text("site_name: x")
    assert suite.discover(tmp_path) == [fixture]


@pytest.mark.parametrize(
    ("content", "capability"),
    [
        (PASSING, "graph-engine"),
        (PASSING + "checkpointer: in_memory\n", "pipeline-utilities"),
        (PASSING + "session_store: in_memory\nsession_id: s\n", "sessions"),
    ],
)
def test_a_loose_files_capability_is_inferred(tmp_path, content, capability):
    assert case_of(tmp_path, content, capability=None).id == f"{capability}/001-case"


def test_a_loose_files_capability_can_be_given(tmp_path):
    [case] = suite.load(write(tmp_path, PASSING, capability=None), LoadOptions(capability="suspension"))
    assert case.needs == {"suspension"}


def test_the_scenario_holds_no_expectation_name_or_description(tmp_path):
    steps = """\
name: secret_case
description: secret words
invocations:
  - {name: secret_step, expected: {final_state: {n: 424242}}}
  - {resume_invocation: <from secret_step suspended outcome>, expected_error: {category: secret_category}}
"""
    text = json.dumps(case_of(tmp_path, GRAPH + steps, name="001-secret.yaml").scenario)
    assert "secret" not in text
    assert "424242" not in text
    assert "<from step 0 suspended outcome>" in text


def test_a_nodes_directives_keep_their_order_through_json_with_sorted_keys(tmp_path):
    case = case_of(tmp_path, PASSING.replace("update: {n: 1}", "update_pure: {n: 2}\n    update: {n: 1}"))
    carried = json.loads(json.dumps(case.scenario, sort_keys=True))
    assert [each["name"] for each in carried["setup"]["nodes"]["a"]] == ["update_pure", "update"]
