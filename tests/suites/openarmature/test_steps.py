"""Which steps a case takes, in which order, and which of them each assertion reads."""

import pytest

from tests.suites.openarmature.fixtures import GRAPH, PASSING, chain, result_of, verdict

LOG = {"fields": {"log": {"type": "list", "default": [], "reducer": "append"}}}
TWO_NODES = chain(LOG, a={"update": {"log": ["a"]}}, b={"update": {"log": ["b"]}}) | {"checkpointer": "in_memory"}
CRASH = {"crash_injection": {"after_node": "a"}}


@pytest.mark.parametrize(("start", "due"), [("second", "passed"), ("first", "failed")])
def test_a_resume_goes_on_with_the_invocation_that_holds_it(tmp_path, start, due):
    crashing = CRASH | {
        "resume": {"from_first_run": True, "expected": {"final_state": {"log": [start, "a", "b"]}}},
        "initial_state": {"log": ["second"]},
        "expected": {"saved_record_assertions": {"state": {"log": ["second", "a"]}}},
    }
    assert verdict(tmp_path, TWO_NODES | {"invocations": [{"initial_state": {"log": ["first"]}}, crashing]}) == due


def test_a_resume_follows_the_invocation_wherever_it_is_written(tmp_path):
    resume = {"resume": {"from_first_run": True, "expected": {"execution_order": ["b"]}}}
    assert verdict(tmp_path, resume | TWO_NODES | CRASH | {"invoke": {}}) == "passed"


@pytest.mark.parametrize("placeholder", ["<from previous errored outcome>", "<from try errored outcome>"])
def test_a_placeholder_may_stand_for_an_invocation_that_raised(tmp_path, placeholder):
    graph = chain(LOG, a={}, b={"flaky": {"fail_first_invocation_only": True}}) | {"checkpointer": "in_memory"}
    steps = [
        {"name": "try", "expected": {"outcome": "errored"}},
        {"resume_invocation": placeholder, "expected": {"execution_order": ["b"]}},
    ]
    assert verdict(tmp_path, graph | {"invocations": steps}) == "passed"


def test_a_cases_steps_replace_those_beside_the_cases(tmp_path):
    case = {"name": "once", "invoke": {}, "expected": {"execution_order": ["a", "b"]}}
    assert verdict(tmp_path, TWO_NODES | {"invoke": {}, "cases": [case]}) == "passed"


def test_a_case_may_not_need_a_later_version_either(tmp_path):
    result = result_of(tmp_path, PASSING + "cases: [{name: new, conformance_version: 9.0.0}]")
    assert result.error.category == "fixture_version_unsupported"


def test_the_outcome_of_the_last_step_excuses_no_earlier_error(tmp_path):
    graph = chain(LOG, a={"flaky": {"fail_first_invocation_only": True}})
    assert verdict(tmp_path, graph | {"invocations": [{}, {}], "expected": {"outcome": "completed"}}) == "failed"


def test_a_mock_without_a_reply_is_not_the_expected_error(tmp_path):
    embeds = GRAPH.replace("update: {n: 1}", "calls_embed: {input: [a]}")
    assert verdict(tmp_path, embeds + "expected_error: {category: node_exception}", "retrieval-provider") == "failed"


@pytest.mark.parametrize(("node", "count", "due"), [("a-1", 2, "passed"), ("a-2", 0, "failed")])
def test_only_a_node_that_exists_has_its_events_counted(tmp_path, node, count, due):
    case = chain(LOG, **{"a-1": {}}) | {"invariants": {f"{node}_node_events_count": count}}
    assert verdict(tmp_path, case) == due


@pytest.mark.parametrize(("node", "due"), [("skipped", "passed"), ("a", "failed"), ("skiped", "failed")])
def test_only_a_node_that_exists_can_be_without_events(tmp_path, node, due):
    route = {"if_field": "log", "equals": [], "then": "END", "else": "skipped"}
    edges = [{"from": "a", "condition": route}, {"from": "skipped", "to": "END"}]
    case = chain(LOG, a={}, skipped={}) | {"edges": edges, "invariants": {"no_events_for_node": node}}
    assert verdict(tmp_path, case, "graph-engine") == due


def test_a_compile_error_may_be_written_under_expected(tmp_path):
    case = GRAPH.replace("entry: a\n", "") + "expected: {expected_compile_error: no_declared_entry}"
    assert verdict(tmp_path, case, "graph-engine") == "passed"


@pytest.mark.parametrize("key", ["messages", "messages_history_contains"])
@pytest.mark.parametrize(("content", "due"), [("Hi", "passed"), ("Bye", "failed")])
def test_a_chats_final_state_has_each_of_its_forms(tmp_path, key, content, due):
    state = {"fields": {"messages": {"type": "list<ChatMessage>", "default": [], "reducer": "append"}}}
    turn = {"session_id": "s", "user_message": {"role": "user", "content": "Hi"}}
    turn["expected"] = {"final_state": {key: [{"role": "user", "content": content}]}}
    case = chain(state, a={}) | {"harness": {"mode": "sessioned"}, "session_store": "in_memory", "chat_turns": [turn]}
    assert verdict(tmp_path, case, "harness-chat") == due


@pytest.mark.parametrize(
    ("first_run", "due"), [({"outcome": "errored"}, "passed"), ({"outcome": "completed"}, "failed")]
)
def test_beside_a_resumes_own_assertions_the_cases_are_on_the_first_run(tmp_path, first_run, due):
    graph = chain(LOG, a={}, b={"flaky": {"fail_first_invocation_only": True}}) | {"checkpointer": "in_memory"}
    resume = {"from_first_run": True, "expected": {"execution_order": ["b"]}}
    assert verdict(tmp_path, graph | {"expected": first_run, "resume": resume}) == due
