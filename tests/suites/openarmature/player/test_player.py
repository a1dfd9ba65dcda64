import pytest
import yaml

from tests.suites.openarmature.fixtures import GRAPH, chain, result_of

RAISES = "expected_error: {category: node_exception}\n"


@pytest.mark.parametrize(
    ("node", "words"),
    [
        ("update_from_field: {n: m}", "reads `m`, which its state lacks"),
        ("subgraph: nowhere", "`nowhere`, which is not declared"),
        ("inputs: {n: n}", "`inputs` has no effect"),
    ],
)
def test_a_fixtures_own_fault_is_never_taken_for_the_expected_error(tmp_path, node, words):
    result = result_of(tmp_path, GRAPH.replace("update: {n: 1}", node) + RAISES)
    assert result.error.category == "fixture_schema_invalid"
    assert words in result.error.message


def test_an_initial_state_that_does_not_fit_is_the_fixtures_fault(tmp_path):
    assert "`m`" in result_of(tmp_path, GRAPH + "initial_state: {m: 1}\n" + RAISES).error.message


def test_a_subgraph_that_contains_itself_is_refused(tmp_path):
    inner = "subgraph: {name: loop, state: {fields: {}}, entry: b, nodes: {b: {subgraph: loop}}}\n"
    result = result_of(tmp_path, inner + GRAPH.replace("update: {n: 1}", "subgraph: loop") + RAISES)
    assert "contains itself" in result.error.message


def test_a_graph_that_never_ends_is_that_cases_error(tmp_path):
    endless = GRAPH.replace("to: END", "to: a") + "expected: {final_state: {n: 1}}\n"
    assert result_of(tmp_path, endless, timeout=0.5).error.category == "driver_timeout"


def test_a_graph_that_never_ends_is_stopped_before_its_records_fill_the_memory(tmp_path):
    endless = GRAPH.replace("to: END", "to: a").replace("int, default: 0", "string, default: ''")
    fixture = endless.replace("{n: 1}", f"{{n: {'x' * 100_000}}}") + "expected: {execution_order: [a]}\n"
    assert "Does its graph ever end?" in result_of(tmp_path, fixture).error.message


def test_a_fan_out_too_wide_to_record_is_refused(tmp_path):
    inner = "subgraph: {name: s, state: {fields: {n: {type: int}}}, entry: b, nodes: {b: {update: {}}}}\n"
    fan_out = "fan_out: {subgraph: s, count: 1000000000000, collect_field: n, target_field: n}"
    result = result_of(tmp_path, inner + GRAPH.replace("update: {n: 1}", fan_out) + RAISES)
    assert "the limit is 100,000" in result.error.message


def test_a_sleep_takes_no_real_time(tmp_path):
    slow = GRAPH.replace("update:", "sleep_ms: 3600000\n    update:") + "expected: {final_state: {n: 1}}\n"
    assert result_of(tmp_path, slow, capability="pipeline-utilities").verdict == "passed"


@pytest.mark.parametrize(
    ("directives", "seen"),
    [
        ("augment_metadata: {k: 1}, capture_invocation_metadata_into: seen", "{k: 1}"),
        ("capture_invocation_metadata_into: seen, augment_metadata: {k: 1}", "{}"),
        ("update: {seen: {k: 2}}, capture_invocation_metadata_into: seen", "{}"),
        ("capture_invocation_metadata_into: seen, update: {seen: {k: 2}}", "{k: 2}"),
    ],
)
@pytest.mark.parametrize("form", ["{%s}", "{per_attempt_behavior: [{attempt: 0, %s}]}"])
def test_directives_run_in_document_order(tmp_path, form, directives, seen):
    fixture = f"""
        state: {{fields: {{seen: {{type: dict, default: {{k: 0}}}}}}}}
        entry: a
        nodes: {{a: {form % directives}}}
        edges: [{{from: a, to: END}}]
        expected: {{final_state: {{seen: {seen}}}}}
    """
    assert result_of(tmp_path, fixture, capability="observability").verdict == "passed"


def test_a_checkpointed_fan_out_of_500_items_passes(tmp_path):
    numbers = {"type": "list<int>", "default": list(range(500))}
    fan_out = {
        "subgraph": "each",
        "items_field": "items",
        "item_field": "n",
        "collect_field": "n",
        "target_field": "got",
    }
    fixture = {
        "subgraph": {"name": "each", **yaml.safe_load(GRAPH)},
        **chain({"fields": {"items": numbers, "got": numbers}}, all={"fan_out": fan_out}),
        "checkpointer": "in_memory",
        "expected": {"final_state": {"items": numbers["default"], "got": [1] * 500}},
    }
    assert result_of(tmp_path, fixture, capability="pipeline-utilities").verdict == "passed"
