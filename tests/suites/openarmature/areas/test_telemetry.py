"""Spans, logs and metrics that are wrong in one way each do not pass."""

import pytest

from conformkit.suites import BUILTIN, load_cases
from conformkit.suites.openarmature.drivers.reference import play
from tests.running import driver_of, run
from tests.suites.openarmature.fixtures import GRAPH, result_of

MESSAGES = "openarmature.llm.input.messages"


def span(step, name):
    return next(each for each in step["spans"] if each["name"] == name)


def llm_spans(step):
    return [each for each in step["spans"] if each["name"] == "openarmature.llm.complete"]


def add_span(**changes):
    def corrupt(step):
        step["spans"].append({**step["spans"][0], "span_id": "f" * 16, **changes})

    return corrupt


def rewrite_messages(change):
    def corrupt(step):
        attributes = llm_spans(step)[0]["attributes"]
        attributes[MESSAGES] = change(attributes[MESSAGES])

    return corrupt


def swap(key, items):
    def corrupt(step):
        first, second, *_ = items(step)
        first[key], second[key] = second[key], first[key]

    return corrupt


def leak_image(step):
    url = step["wire_requests"][0]["body"]["messages"][0]["content"][1]["image_url"]["url"]
    rewrite_messages(lambda text: text.replace('"detail"', f'"url":"{url}","detail"'))(step)


def end_late(step):
    span(step, "fraud_check")["end_time"] += 10**10


def garble_tool_payloads(step):
    attributes = span(step, "openarmature.tool.call")["attributes"]
    attributes.update(dict.fromkeys(["openarmature.tool.call.arguments", "openarmature.tool.call.result"], '"garbage"'))


def deliver_nothing(step):
    step["events"].clear()
    step["observer_queries"][0]["value"] = {"total": 0, "breakdown": {}}


def add_token_failure(step):
    step["events"].append({"type": "OtherEvent", "name": "LlmTokenFailedEvent"})


FAULTS = {
    "a dispatch span that ends long after its node's": ("038", end_late),
    "garbage for a tool's arguments and result": ("097", garble_tool_payloads),
    "no event for a queryable observer": ("048", deliver_nothing),
    "an event for a stream's failure": ("114", add_token_failure),
    "a span in a stray trace": ("001", add_span(trace_id="f" * 32)),
    "a span that is its own parent": ("001", add_span(parent_span_id="f" * 16)),
    "a span exported twice": ("001", lambda step: step["spans"].append(step["spans"][0])),
    "a double for an integer": (
        "001",
        lambda step: span(step, "b")["attributes"].update({"openarmature.node.step": 1.0}),
    ),
    "no exception event": ("003", lambda step: span(step, "fail_node")["events"].clear()),
    "a payload over its cap": ("014", rewrite_messages(lambda text: text.replace("x", "xx", 1))),
    "a payload cut elsewhere": ("014", rewrite_messages(lambda text: text[1:])),
    "a payload without its marker": ("014", rewrite_messages(lambda text: text[:-30])),
    "image bytes in a payload": ("015", leak_image),
    "a repeated measurement": ("088", lambda step: step["metrics"].append(step["metrics"][0])),
    "an extra dimension": ("088", lambda step: step["metrics"][0]["dimensions"].update(call_id="1")),
    "calls under each other's instances": ("133", swap("parent_span_id", llm_spans)),
    "calls under each other's branches": ("152", swap("parent_span_id", llm_spans)),
    "logs in each other's spans": ("010", swap("span_id", lambda step: step["log_records"])),
    "spans that differ between runs": ("011", lambda step: step["spans"][0]["attributes"].update(salt=1)),
}


@pytest.mark.parametrize(("number", "corrupt"), FAULTS.values(), ids=FAULTS)
def test_a_fault_in_the_telemetry_fails_the_case(shared, number, corrupt):
    def faulty(scenario):
        observation = play(scenario)
        corrupt(observation["steps"][0])
        return observation

    [file] = shared.glob(f"suites/openarmature/spec/observability/conformance/{number}-*.yaml")
    first, *_ = run(file, driver=driver_of(faulty)).values()
    assert first.verdict == "failed"


def loosen(step):
    rewrite_messages(lambda text: text.replace('":', '": '))(step)


def repeat_a_node(step):
    step["spans"].append({**span(step, "idle"), "span_id": "f" * 16})


def move_the_call_to_the_first_attempt(step):
    llm_spans(step)[1]["parent_span_id"] = span(step, "work")["span_id"]


def cut_early(step):
    rewrite_messages(lambda text: text[:100] + text[text.index("…") :])(step)


def record_another_message(step):
    span(step, "verify")["events"][0]["attributes"]["exception.message"] = "node_exception"


def drop_a_result_of_zero(step):
    del span(step, "openarmature.tool.call")["attributes"]["openarmature.tool.call.result"]


def drop_an_output_of_zero(step):
    step["langfuse_traces"][0]["observations"][1]["children"][0]["output"] = None


def give_the_generation_to_the_first_attempt(step):
    step["langfuse_traces"][0]["observations"][1]["children"][0]["metadata"]["attempt_index"] = 0


@pytest.mark.parametrize(
    ("case", "corrupt", "law"),
    [
        ("808", loosen, "span-payload-is-canonical"),
        ("807", loosen, "span-payload-is-canonical"),
        ("807", cut_early, "span-payload-is-whole-or-cut"),
        ("815", repeat_a_node, "each-attempt-has-its-span"),
        ("816", move_the_call_to_the_first_attempt, "each-call-has-its-span"),
        ("816", give_the_generation_to_the_first_attempt, "each-call-has-its-observation"),
        ("100", record_another_message, "failed-span-records-its-exception"),
        ("912", drop_a_result_of_zero, "span-payload-is-whole-or-cut"),
        ("912", drop_an_output_of_zero, "observation-payloads-follow-the-flag"),
    ],
)
def test_a_law_holds_spans_to_what_no_assertion_says(case, corrupt, law):
    [file] = BUILTIN.glob(f"openarmature/observability/conformance/{case}-*.yaml")
    first, *_ = load_cases([file])
    observation = play(first.scenario)
    corrupt(observation["steps"][0])
    assert f"law:{law}" in {breach.path for breach in first.expectation.judge(observation).breaches}


@pytest.mark.parametrize(("status", "verdict"), [(", status: ERROR", "passed"), ("", "failed")])
def test_a_span_tree_excuses_an_error_only_by_stating_it(tmp_path, status, verdict):
    graph = GRAPH.replace("update: {n: 1}", "raises: boom")
    tree = f"expected: {{span_tree: [{{name: openarmature.invocation{status}}}]}}"
    assert result_of(tmp_path, graph + tree, capability="observability").verdict == verdict
