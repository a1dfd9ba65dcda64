"""Forms and combinations of directives that the adapter spec allows, and that no public fixture uses."""

import pytest

from tests.suites.openarmature.fixtures import GRAPH, PASSING, chain, result_of, verdict

INT, LIST = {"type": "int", "default": 0}, {"type": "list", "default": [], "reducer": "append"}
XY = {"fields": {"x": INT, "y": INT}}
RETRY = {"type": "retry", "max_attempts": 2}
ISOLATION = {"type": "failure_isolation", "degraded_update": {}, "event_name": "caught"}
CAUSE = {"category": "low", "message": "deep"}


def fan_out_over(items, subgraph, **options):
    fan_out = {"items_field": "x", "item_field": "x", "collect_field": "y", "target_field": "y", **options}
    state = {"fields": {"x": {"type": "list", "default": items}, "y": LIST}}
    return chain(state, each={"fan_out": {"subgraph": subgraph, **fan_out}})


@pytest.mark.parametrize(
    ("node", "caught"),
    [
        ({"raises": "top", "cause": CAUSE}, CAUSE),
        ({"raises": ""}, {"message": ""}),
        ({"raises": {"exception_kind": "ValueError", "category": "low"}}, {"category": "low"}),
        ({"flaky": {"failure_sequence": [{"message": "top"}], "cause": CAUSE}}, CAUSE),
        ({"flaky": {"fail_first_invocation_only": True, "category": "low"}}, {"category": "low"}),
    ],
)
def test_a_mock_raises_all_that_is_written_of_its_error(tmp_path, node, caught):
    case = chain(XY, a={"middleware": [ISOLATION], **node}) | {"expected": {"caught_exception": caught}}
    assert verdict(tmp_path, case) == "passed"


@pytest.mark.parametrize(
    ("failure", "attempts"),
    [
        ({"transient": False, "category": "provider_unavailable"}, 2),
        ({"transient": False}, 1),
        ({"transient": True, "category": "low"}, 2),
        ({"transient": True, "category": "provider_authentication"}, 1),
    ],
)
def test_a_category_that_the_spec_classifies_outweighs_the_transient_flag(tmp_path, failure, attempts):
    case = chain(XY, a={"middleware": [ISOLATION, RETRY], "flaky": {"failure_sequence": [failure, failure]}})
    assert verdict(tmp_path, case | {"invariants": {"a_node_events_count": 2 * attempts}}) == "passed"


def test_each_instance_of_each_invocation_has_its_own_failures(tmp_path):
    flaky = {"fail_count_per_idx": 1, "success_compute": {"y": "x"}}
    subgraphs = {"leaf": chain(XY, w={"middleware": [RETRY], "flaky_by_index": flaky}), "row": fan_out_over([], "leaf")}
    two_attempts_each = {"invariants": {"w_node_events_count": 16}}
    case = fan_out_over([[1, 2], [3, 4]], "row") | {"subgraphs": subgraphs, "invocations": [two_attempts_each] * 2}
    assert verdict(tmp_path, case) == "passed"


def test_an_item_selects_its_instance_from_within_a_nested_subgraph(tmp_path):
    subgraphs = {
        "deep": chain(XY, w={"flaky_by_index": {"fail_when_idx": 2, "success_compute": {"y": "x"}}}),
        "leaf": chain(XY, s={"subgraph": "deep", "inputs": {"x": "x"}}),
    }
    case = fan_out_over([1, 2, 3], "leaf", error_policy="collect") | {"subgraphs": subgraphs}
    assert verdict(tmp_path, case | {"expected": {"final_state": {"x": [1, 2, 3], "y": [1, 3]}}}) == "passed"


def test_a_crash_that_never_came_fails_the_case(tmp_path):
    case = fan_out_over([1], "leaf") | {
        "subgraphs": {"leaf": chain(XY, w={"update": {"y": 7}})},
        "checkpointer": "in_memory",
        "resume": {"from_first_run": True, "expected": {"final_state": {"x": [1], "y": [7]}}},
    }
    for index, due in [(0, "passed"), (1, "failed")]:
        crash = {"after_fan_out_instance": {"node": "each", "index": index}}
        assert verdict(tmp_path, case | {"crash_injection": crash}) == due


@pytest.mark.parametrize(
    ("resumed", "due"), [("ghost", "passed"), ("<from previous suspended outcome>", "failed"), ("<any id>", "error")]
)
def test_a_placeholder_for_no_invocation_is_not_taken_for_an_unknown_id(tmp_path, resumed, due):
    resume = f"checkpointer: in_memory\ninvoke: {{resume_invocation: {resumed}}}\n"
    assert verdict(tmp_path, GRAPH + resume + "expected_error: {category: checkpoint_not_found}\n") == due


def test_a_resume_needs_no_initial_state(tmp_path):
    resume = {"resume_invocation": "<from previous suspended outcome>", "signal_payload": {}}
    case = chain({"fields": {"n": {"type": "int"}}}, a={"suspend_with_descriptor": {"signal_id": "s"}})
    steps = [{"initial_state": {"n": 1}}, resume | {"expected": {"final_state": {"n": 1}}}]
    assert verdict(tmp_path, case | {"invocations": steps}, "suspension") == "passed"


@pytest.mark.parametrize("value", ['"1"', "true"])
def test_a_value_of_another_type_is_not_converted_to_fit(tmp_path, value):
    assert verdict(tmp_path, PASSING.replace("update: {n: 1}", f"update: {{n: {value}}}")) == "failed"


@pytest.mark.parametrize(
    "assertion",
    [
        "observers: [{name: o, target: a}]\nexpected: {observer_events: {o: [{node_name: a}, {node_name: a}]}}",
        "observers: [{name: o, behavior: otel}]\nexpected: {otel_spans: {o: {status: OK}}}",
        "observers: [{name: o, enable_metrics: false}]\nexpected: {metrics: []}",
        "checkpointer: in_memory\nexpected: {checkpointer_assertions: {record_type: checkpoint}}",
    ],
)
def test_general_directives_work_in_any_capability(tmp_path, assertion):
    two_nodes = GRAPH.replace("edges:", "  b: {}\nedges:\n  - {from: b, to: END}").replace("a, to: END", "a, to: b")
    assert verdict(tmp_path, two_nodes + assertion, "graph-engine") == "passed"


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (PASSING + "observers: [{name: o}, {name: o}]", "2 observers are named `o`"),
        (PASSING + "observers: [{name: o, attach: invocation, target: inner}]", "can only be `outer`"),
        (PASSING.replace("END}", "b, condition: {if_field: n, equals: 1, then: END, else: END}}"), "has no effect"),
        (PASSING.replace("update:", "flaky: {}\n    update:"), "never fails"),
    ],
)
def test_what_cannot_be_played_as_written_is_refused(tmp_path, content, words):
    error = result_of(tmp_path, content).error
    assert error.category == "fixture_schema_invalid"
    assert words in error.message


def test_one_provider_serves_health_checks_and_a_call_with_its_own_classifier(tmp_path):
    case = """\
    mock_provider:
      health_endpoint: {body: {data: [{id: test-model}]}}
      responses: [{status: 503}, {status: 401}]
    calls:
      - {operation: ready, expected: {success: true}}
      - {operation: ready, expected: {success: true}}
      - messages: [{role: user, content: Hi}]
        retry: {max_attempts: 2, classifier: {transient_categories: [provider_rate_limit]}}
        expected: {raises: {category: provider_unavailable}}
    """
    assert verdict(tmp_path, case, "llm-provider") == "passed"


def test_a_manager_needs_no_block_of_its_own(tmp_path):
    case = """\
    backends: [{name: b, prompts: [{name: p, version: v1, template: Hi}]}]
    calls: [{target: {manager: true}, operation: fetch, name: p, expected: {prompt: {version: v1}}}]
    """
    assert verdict(tmp_path, case, "prompt-management") == "passed"


@pytest.mark.parametrize(("order", "seen"), [(1, {"k": 1}), (-1, {})])
def test_a_subgraph_runs_in_document_order_among_its_nodes_directives(tmp_path, order, seen):
    state = {"fields": {"seen": {"type": "dict", "default": {}}}}
    node = dict([("augment_metadata", {"k": 1}), ("subgraph", "inner")][::order])
    case = chain(state, a=node) | {"subgraphs": {"inner": chain(state, b={"capture_invocation_metadata_into": "seen"})}}
    assert verdict(tmp_path, case | {"expected": {"final_state": {"seen": seen}}}) == "passed"


@pytest.mark.parametrize(("completed", "outcome"), [(True, "completed"), (False, "suspended")])
def test_a_node_that_is_not_marked_completed_suspends_again(tmp_path, completed, outcome):
    case = chain(XY, a={"suspend_with_descriptor": {"signal_id": "s", "mark_node_completed": completed}})
    resume = {"resume_invocation": "<from previous suspended outcome>", "signal_payload": {}}
    assert verdict(tmp_path, case | {"invocations": [{}, resume | {"expected": {"outcome": outcome}}]}) == "passed"
