"""Assertions on a provider's requests and responses, against observations that are wrong on purpose."""

import json

import pytest

from conformkit.armature import llm
from conformkit.runner import Verdict
from conformkit.suites.openarmature.drivers.reference import play
from tests.running import driver_of, run
from tests.suites.openarmature.fixtures import result_of

HI = [{"role": "user", "content": "Hi"}]
BODY = {"model": "test-model", "messages": HI}
ANSWER = {"id": "c1", "choices": [{"message": {"role": "assistant", "content": "Hello"}, "finish_reason": "stop"}]}
MOCK = {"mock_provider": {"responses": [{"status": 200, "body": ANSWER}] * 2}}
CALL = {"operation": "complete", "messages": HI}
ONE_CALL = MOCK | {"call": CALL}
REFUSED = {"expected": {"raises": {"category": "provider_invalid_request"}}}


@pytest.fixture
def verdicts(tmp_path):
    """The verdict on what the reference does, and then on the same with `spoil` applied to its last step."""

    def both(fixture, spoil):
        def spoiled(scenario):
            observation = play(scenario)
            spoil(observation["steps"][-1])
            return observation

        drivers = (driver_of(play), driver_of(spoiled))
        return [result_of(tmp_path, fixture, capability="llm-provider", driver=each).verdict for each in drivers]

    return both


def sending(change):
    def spoil(step):
        request = step["wire_requests"][-1]
        change(request["body"])
        request["content"] = json.dumps(request["body"])

    return spoil


def sending_text(old, new):
    def spoil(step):
        request = step["wire_requests"][-1]
        request["content"] = request["content"].replace(old, new)

    return spoil


WRONG_BODIES = {
    "an extra key": sending(lambda body: body.update(stream=False)),
    "an extra null": sending(lambda body: body.update(tools=None)),
    "an extra key in a message": sending(lambda body: body["messages"][0].update(name="me")),
    "a missing key": sending(lambda body: body.pop("seed")),
    "true for 1": sending(lambda body: body.update(seed=True)),
    "an extra message": sending(lambda body: body["messages"].append(HI[0])),
    "a repeated member": sending_text('"seed":1', '"seed":2,"seed":1'),
    "a second request": lambda step: step["wire_requests"].append(step["wire_requests"][0]),
    "no request": lambda step: step["wire_requests"].clear(),
    "no watch on the wire": lambda step: step.pop("wire_requests"),
}


@pytest.mark.parametrize("spoil", WRONG_BODIES.values(), ids=WRONG_BODIES)
def test_a_wire_body_is_exact(verdicts, spoil):
    fixture = MOCK | {"call": CALL | {"config": {"seed": 1}}, "expected_wire_request": BODY | {"seed": 1}}
    assert verdicts(fixture, spoil) == ["passed", "failed"]


@pytest.mark.parametrize("text", ["", None, 7])
def test_the_wildcard_stands_only_for_a_text(verdicts, text):
    fixture = ONE_CALL | {"expected_wire_request": BODY | {"messages": [{"role": "user", "content": "*"}]}}
    assert verdicts(fixture, sending(lambda body: body["messages"][0].update(content=text))) == ["passed", "failed"]


@pytest.mark.parametrize("arguments", ['{"a":1,"b":3}', '{"a":1,"b":2,"c":3}', {"a": 1, "b": 2}])
def test_tool_arguments_compare_as_the_json_in_a_text(verdicts, arguments):
    asked = {"role": "assistant", "tool_calls": [{"id": "x", "name": "f", "arguments": {"a": 1, "b": 2}}]}
    result = {"role": "tool", "tool_call_id": "x", "content": "3"}
    on_wire = {"id": "x", "type": "function", "function": {"name": "f", "arguments": '{"b": 2, "a": 1}'}}
    messages = [*HI, {"role": "assistant", "content": None, "tool_calls": [on_wire]}, result]
    fixture = MOCK | {"call": CALL | {"messages": [*HI, asked, result]}}
    spoil = sending(lambda body: body["messages"][1]["tool_calls"][0]["function"].update(arguments=arguments))
    assert verdicts(fixture | {"expected_wire_request": BODY | {"messages": messages}}, spoil) == ["passed", "failed"]


@pytest.mark.parametrize(
    "assertion",
    [{"expected_wire_request_absent_keys": ["seed"]}, {"expected_wire_request_checks": {"seed_absent": True}}],
)
@pytest.mark.parametrize("spoil", [sending(lambda body: body.update(seed=None)), WRONG_BODIES["no request"]])
def test_an_absent_key_is_not_null_and_needs_a_request(verdicts, assertion, spoil):
    assert verdicts(ONE_CALL | assertion, spoil) == ["passed", "failed"]


def test_header_names_match_in_any_case_and_values_exactly(verdicts):
    fixture = ONE_CALL | {"expected_wire_headers": {"Content-Type": "application/json"}}

    def spoil(step):
        step["wire_requests"][0]["headers"]["content-type"] = "Application/JSON"

    assert verdicts(fixture, spoil) == ["passed", "failed"]


def test_identical_bytes_are_more_than_equal_values(verdicts):
    fixture = MOCK | {"calls": [CALL, CALL], "expected_wire_bytes_identical": {"calls": [0, 1]}}
    assert verdicts(fixture, sending_text(":", ": ")) == ["passed", "failed"]


@pytest.mark.parametrize("calls", [[], [0], [1, 1]])
def test_a_call_is_not_compared_with_itself(tmp_path, calls):
    fixture = MOCK | {"calls": [CALL, CALL], "expected_wire_bytes_identical": {"calls": calls}}
    assert "two different" in result_of(tmp_path, fixture, capability="llm-provider").error.message


def test_a_request_before_a_pre_send_rejection_fails(verdicts):
    fixture = {"mock_provider": {"responses": []}, "call": CALL | {"tool_choice": "required"}} | REFUSED
    request = {"operation": "llm", "method": "POST", "url": "/", "headers": {}, "content": "{}", "body": {}}
    assert verdicts(fixture, lambda step: step["wire_requests"].append(request | {"reply": None})) == [
        "passed",
        "failed",
    ]


def test_running_out_of_replies_is_no_category_that_a_case_can_expect(tmp_path):
    fixture = {"call": CALL, "expected": {"raises": {"category": "provider_unavailable"}}}
    failures = result_of(tmp_path, fixture, capability="llm-provider").failures
    assert "the mock has no reply" in failures[0].message


@pytest.mark.parametrize(
    "change",
    [
        lambda response: response["raw"].update(id="another"),
        lambda response: response["message"].update(content=[{"type": "thinking", "text": "Hello"}]),
        lambda response: response["message"].update(tool_calls=[{"id": "x"}]),
        lambda response: response["usage"].update(total_tokens=0),
    ],
    ids=["rewritten raw", "reasoning for text", "a tool call for none", "zero for unreported"],
)
def test_a_response_is_held_to_what_is_written(verdicts, change):
    written = {
        "message": {"content": "Hello", "tool_calls": None},
        "usage": {"total_tokens": None},
        "raw_check": {"required_keys": ["id"]},
    }
    fixture = ONE_CALL | {"expected": {"response": written}}
    assert verdicts(fixture, lambda step: change(step["llm_responses"][0])) == ["passed", "failed"]


def test_a_retry_that_rewrites_the_callers_messages_has_not_only_appended(verdicts):
    mock = {"mock_provider": {"responses": [{"status": 503}, {"body": ANSWER}]}}
    attempts = {"expected": {"wire_requests": [{"appended_messages": []}] * 2}}
    spoil = sending(lambda body: body["messages"][0].update(content="Hi. Try harder."))
    assert verdicts(mock | {"call": CALL | {"retry": {"max_attempts": 2}}} | attempts, spoil) == ["passed", "failed"]


def test_only_a_malformed_message_may_be_refused_as_it_is_built(shared, monkeypatch):
    def refuse(*_, **__):
        raise TypeError("no message can be built")

    for kind in (llm.SystemMessage, llm.UserMessage, llm.AssistantMessage, llm.ToolMessage):
        monkeypatch.setattr(kind, "__init__", refuse)
    results = run(shared / "suites/openarmature/spec/llm-provider", thorough=True)
    passed = [case for case, result in results.items() if result.verdict is Verdict.PASSED]
    built_nothing = ("ready", "longer_name")
    numbers = [case.split("/")[1][:3] for case in passed if not any(each in case for each in built_nothing)]
    assert sorted(numbers) == ["003", "003", "014", "015", "017", "018", "019", "020"]
