"""`diff` on OpenArmature cases."""

import re
import shutil

import pytest
import yaml

from tests.changes.reviewing import diff, sides
from tests.suites.openarmature.fixtures import GRAPH, PASSING, write

RICH = GRAPH + "expected:\n  final_state: {n: 1}\n  execution_order: [a]\n"
STEPS = GRAPH + "invocations:\n  - {expected: {final_state: {n: 1}}}\n  - {expected: {outcome: completed}}\n"
SPAN = "{name: a, status: OK, attributes: {id: x-1, k: 2}, attributes_absent: [p, q]}"
SPANS = GRAPH + f"expected:\n  span_tree: [{SPAN}]\n"
DRAINED = GRAPH + "expected:\n  drain_summary: {undelivered_count_min: 3}\n"
CLAIMED = PASSING + "  invariants: {a_node_events_count: 2}\n"


def only_change(folder, old, new, *options, **where):
    [case] = diff(*sides(folder, old, new, **where), *options)["cases"]
    return case


def test_a_deleted_assertion_makes_a_case_weaker(tmp_path):
    case = only_change(tmp_path, RICH, RICH.replace("  final_state: {n: 1}\n", ""))
    assert (case["id"], case["change"], case["weaker"]) == ("graph-engine/001-case", "changed", True)
    assert case["differences"] == [
        {"path": "expected.final_state", "kind": "assertion", "old": {"n": 1}, "weaker": True}
    ]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (RICH, GRAPH),
        (RICH, RICH.replace("final_state: {n: 1}", "outcome: completed")),
        (STEPS, STEPS.replace("  - {expected: {final_state: {n: 1}}}\n", "")),
        (SPANS, SPANS.replace("status: OK, ", "")),
        (SPANS, SPANS.replace(", k: 2", "")),
        (SPANS, SPANS.replace("x-1", "<any-string>")),
        (SPANS.replace("x-1", "<uuid>"), SPANS.replace("x-1", "<any-string>")),
        (SPANS, SPANS.replace("[p, q]", "[q]")),
        (DRAINED, DRAINED.replace("min: 3", "min: 1")),
        (DRAINED.replace("_min", ""), DRAINED),
        (CLAIMED, PASSING),
        (CLAIMED, CLAIMED.replace("a_node_events_count", "nothing_checks_this")),
        (PASSING + "  loudness: 11\n", PASSING),
        (PASSING + "run_count: 3\n", PASSING + "run_count: 2\n"),
        (PASSING, PASSING + "requires_capability: {session_save_at_suspend: true}\n"),
        (PASSING, "a: [\n"),
    ],
)
def test_each_way_of_asking_less_is_weaker(tmp_path, old, new):
    assert only_change(tmp_path, old, new, "--spec-version=0.118.2", capability="observability")["weaker"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (GRAPH, RICH),
        (SPANS.replace("x-1", "<any-string>"), SPANS),
        (SPANS, SPANS.replace("[p, q]", "[p, q, r]")),
        (DRAINED, DRAINED.replace("min: 3", "min: 4")),
        (RICH, RICH.replace("{n: 1}", "{n: 2}")),
        (RICH, RICH.replace("[a]", "[]")),
        (RICH + "initial_state: {n: 0}\n", RICH),
        (SPANS, SPANS.replace(", k: 2", "").replace("[p, q]", "[p, q, k]")),
        (CLAIMED, CLAIMED.replace("a_node_events_count", "inner_event_count")),
        (CLAIMED, PASSING + "invariants: {a_node_events_count: 2}\n"),
    ],
)
def test_asking_more_or_something_else_is_not_weaker(tmp_path, old, new):
    assert not only_change(tmp_path, old, new, capability="observability")["weaker"]


def test_an_inserted_step_changes_no_other(tmp_path):
    new = STEPS.replace("invocations:\n", "invocations:\n  - {initial_state: {n: 5}}\n").replace("completed", "errored")
    changed = [(each["path"], each["kind"]) for each in only_change(tmp_path, STEPS, new)["differences"]]
    assert changed == [("invocations[0]", "input"), ("invocations[2].expected.outcome", "assertion")]


@pytest.mark.parametrize(("old", "new"), [("1", "true"), ("1", "1.0"), ("1", '"1"')])
def test_a_value_of_another_type_is_a_change(tmp_path, old, new):
    [difference] = only_change(tmp_path, *(PASSING + f"initial_state: {{n: {n}}}\n" for n in (old, new)))["differences"]
    assert difference["path"] == "initial_state.n"


def test_the_order_of_a_nodes_directives_is_a_change_and_that_of_other_keys_is_not(tmp_path):
    first, second = "    update: {n: 1}\n", "    update_pure: {n: 2}\n"
    old, new = (PASSING.replace(first, body) for body in (first + second, second + first))
    [difference] = only_change(tmp_path / "node", old, new)["differences"]
    assert (difference["kind"], difference["path"], difference["new"]) == (
        "order",
        "nodes.a",
        ["update_pure", "update"],
    )
    assert diff(*sides(tmp_path / "rest", RICH, yaml.safe_dump(yaml.safe_load(RICH))))["cases"] == []


def test_comments_descriptions_and_layout_are_no_change(tmp_path):
    old = GRAPH + "cases:\n  - name: one\n    description: It works.\n    expected: {final_state: {n: 1}}\n"
    new = {"cases": [{"description": "Reworded.", "name": "one", **yaml.safe_load(PASSING)}]}
    text = f"# A comment.\n---\n{yaml.safe_dump(new, default_flow_style=True)}".replace("\n", "\r\n")
    assert not any(diff(*sides(tmp_path, old, text.encode("utf-8-sig")))[name] for name in ("cases", "directives"))


def test_a_key_beside_cases_counts_for_the_cases_that_it_reaches(tmp_path):
    cases = "cases:\n  - {name: one}\n  - {name: two, initial_state: {n: 9}, expected: {outcome: completed}}\n"
    old, new = (PASSING + f"initial_state: {{n: {n}}}\n" + cases for n in (1, 2))
    assert only_change(tmp_path / "input", old, new)["id"].endswith("::one")
    changes = diff(*sides(tmp_path / "assertion", old, old.replace("expected:\n  final_state: {n: 1}\n", "")))["cases"]
    assert [case["weaker"] for case in changes] == [True, True]


def test_a_renamed_case_says_which_one_it_was(tmp_path):
    added, removed = diff(*sides(tmp_path, *(PASSING + f"cases: [{{name: {name}}}]\n" for name in "ab")))["cases"]
    assert (added["change"], added["same_as"], removed["change"]) == ("added", removed["id"], "removed")


def test_a_case_that_no_longer_loads_is_an_error(tmp_path):
    review = diff(*sides(tmp_path, PASSING, PASSING.replace("update", "updtae")))
    assert "Did you mean `update`" in review["errors"][0]["message"]
    assert {each["name"]: each["change"] for each in review["directives"]} == {"updtae": "added", "update": "removed"}


def test_a_file_that_neither_side_can_read_is_not_passed_over_in_silence(tmp_path):
    assert "neither side" in diff(*sides(tmp_path, "a: [\n", "b: [\n"))["notices"][0]


def test_a_new_case_that_runs_on_a_loose_mention_says_so(tmp_path):
    new = "# `sleep_ms` is not defined anywhere.\n" + PASSING.replace("update:", "sleep_ms: 1\n    update:")
    assert "--strict-homes" in only_change(tmp_path, PASSING, new)["remarks"][0]


def test_a_driver_shows_the_verdicts_that_flip(tmp_path):
    old, new = sides(tmp_path, PASSING, PASSING.replace("final_state: {n: 1}", "final_state: {n: 2}"))
    for side, count in ((old, 1), (new, 7)):
        write(side / "spec", PASSING.replace("{n: 1}", f"{{n: {count}}}"), name="002-still-passes.yaml")
    write(new / "spec", PASSING, name="003-new.yaml")
    assert diff(old, new)["verdicts"] is None
    assert diff(old, new, "--driver=reference")["verdicts"] == [
        {"id": "graph-engine/001-case", "old": "passed", "new": "failed"},
        {"id": "graph-engine/003-new", "old": None, "new": "passed"},
    ]


def test_an_erratum_lapses_when_its_case_changes_and_not_when_it_is_reworded(shared, tmp_path):
    [file] = (shared / "suites/openarmature/spec/observability/conformance").glob("088-*.yaml")
    text, where = file.read_text(encoding="utf-8"), {"name": file.name, "capability": "observability"}
    reworded = text.replace("description: |\n", "description: |\n      In other words.\n")
    assert reworded != text
    assert diff(*sides(tmp_path / "words", text.encode(), reworded.encode(), **where))["lapsed_errata"] == []
    changed = (text + "\ncaller_correlation_id: other\n").encode()
    [lapsed] = diff(*sides(tmp_path / "input", text.encode(), changed, **where))["lapsed_errata"]
    assert lapsed["id"].startswith("observability/088-")


def test_what_changed_between_two_public_releases(shared):
    review = diff(shared / "suites/openarmature", shared / "suites/openarmature-0.118.2")
    numbers = {
        change: {re.match(r"[\w-]+/\d+", case["id"])[0] for case in review["cases"] if case["change"] == change}
        for change in ("added", "changed", "removed")
    }
    assert numbers["added"] - {"observability/028", "observability/098", "retrieval-provider/053"} == {
        "conformance-adapter/001",
        *(f"observability/{number}" for number in (158, 159, 160)),
        *(f"retrieval-provider/0{number}" for number in (54, 55, 56)),
    }
    assert numbers["changed"] >= {f"observability/{number}" for number in ("098", "137", "138", "150", "151")}
    assert (numbers["removed"], review["errors"]) == (set(), [])
    assert [case["id"][:17] for case in review["cases"] if case["weaker"]] == ["observability/157"]
    added = {each["name"] for each in review["directives"] if each["change"] == "added"}
    assert added >= {
        "requires_capability",
        "otel_observer",
        "metadata_absent",
        "message_repeat",
        "await_event_delivery",
    }


def test_public_fixtures_without_their_comments_and_layout_are_no_difference(shared, tmp_path):
    original = shared / "suites/openarmature/spec/retrieval-provider"
    for side in ("old", "new"):
        shutil.copytree(original, tmp_path / side / original.name, copy_function=shutil.copyfile)
    for file in (tmp_path / "new").rglob("*.yaml"):
        file.write_text(yaml.safe_dump(yaml.load(file.read_bytes(), yaml.CSafeLoader), sort_keys=False))
    review = diff(tmp_path / "old", tmp_path / "new")
    assert (review["cases"], review["directives"], review["errors"]) == ([], [], [])
    assert "expected_wire_url" in {each["name"] for each in review["comments"]}
