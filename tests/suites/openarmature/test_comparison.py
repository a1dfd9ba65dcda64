import copy
import json
import uuid
from random import Random

import pytest
import yaml

from conformkit.compare.contest import Contest, Input, generate_inputs
from conformkit.compare.staging import write_case
from conformkit.runner import LoadOptions
from conformkit.suites import SPECS, load_cases
from conformkit.suites.openarmature.drivers import reference
from tests.running import conformkit, driver_of, run

COMPARER = SPECS["openarmature"].comparer("0.109.0")


def reading(written, as_if):
    """A wrong implementation, which treats one thing in a Scenario as if another were written."""
    return driver_of(lambda scenario: reference.play(json.loads(json.dumps(scenario).replace(written, as_if))))


def contest(other):
    return Contest([driver_of(reference.play), other], lambda _: COMPARER, 60)


def test_generated_graphs_all_play_and_their_result_does_not_vary():
    result = contest(driver_of(reference.play)).compare(generate_inputs("openarmature", COMPARER, 1, 40))
    assert (result.agreed, result.skipped, result.groups) == (40, {}, [])


def test_generated_graphs_compile_and_end_in_both_ways():
    observations = [reference.play(COMPARER.generate(Random(seed))) for seed in range(40)]
    assert not any("compile_error" in seen["setup"] for seen in observations)
    assert {seen["steps"][0]["outcome"] for seen in observations} == {"completed", "errored"}


@pytest.mark.parametrize(
    ("written", "as_if", "kind"),
    [
        ('"reducer": "merge"', '"reducer": "last_write_wins"', "state.tags"),
        ('"multiplier": 2', '"multiplier": 3', "state.n"),
    ],
)
def test_a_planted_fault_is_found_shrunk_and_written_as_a_fixture_that_catches_it(written, as_if, kind, tmp_path):
    wrong = reading(written, as_if)
    groups = contest(wrong).compare(generate_inputs("openarmature", COMPARER, 1, 40)).groups
    group = contest(wrong).shrink(next(group for group in groups if group.example.kind.startswith(kind)), 500)
    folder = write_case(group.example, COMPARER, tmp_path)
    fixture = yaml.safe_load(next(folder.rglob("*.yaml")).read_text())
    assert len(fixture["nodes"]) <= 2
    assert len(fixture["state"]["fields"]) == 1
    assert [result.verdict for driver in ("reference", wrong) for result in run(folder, driver=driver).values()] == [
        "passed",
        "failed",
    ]


def test_an_empty_observation_does_not_agree():
    empty = driver_of(lambda scenario: {"steps": [{} for _ in scenario["steps"]]})
    assert contest(empty).compare(generate_inputs("openarmature", COMPARER, 1, 5)).agreed == 0


CALLING = """
mock_llm:
  - {status: 200, body: {id: one, choices: [{message: {content: Hi}, finish_reason: stop}]}}
  - {status: 429, body: {error: {message: Later}}}
state: {fields: {text: {type: string, default: ""}, time: {type: int, default: null}}}
entry: a
nodes:
  a: {calls_llm: {messages: [{role: user, content: Hello}], stores_response_in: text}}
  b: {calls_llm: {messages: [{role: user, content: Again}], stores_response_in: text}}
edges: [{from: a, to: b}, {from: b, to: END}]
observers: [{name: seen, attach: graph, target: outer, behavior: record}]
expected_error: {category: provider_rate_limit, raised_from: b}
"""


@pytest.fixture(scope="module")
def agrees_after(tmp_path_factory):
    """Whether two drivers agree on two LLM calls, if one's step differs from the other's by an edit."""
    file = tmp_path_factory.mktemp("compared") / "900-calling.yaml"
    file.write_text(CALLING)
    (case,) = load_cases([file], LoadOptions(capability="observability"))
    seen = reference.play(case.scenario)

    def agrees(edit, **members):
        edited = copy.deepcopy(seen) | members
        edit(edited["steps"][0])
        drivers = [driver_of(lambda _: seen), driver_of(lambda _: edited)]
        result = Contest(drivers, lambda _: COMPARER, 60).compare([Input("", case.spec, case.scenario, frozenset())])
        assert not result.skipped
        assert not any(group.example.second.error for group in result.groups)
        return result.agreed == 1

    return agrees


def event(step, kind):
    return next(each for each in step["events"] if each["type"] == kind)


OPEN = {
    "a channel that one driver does not watch": lambda step: step.pop("spans"),
    "null against absent": lambda step: event(step, "LlmCompletionEvent").pop("branch_name"),
    "a time": lambda step: event(step, "LlmCompletionEvent").update(latency_ms=1e6),
    "another id": lambda step: event(step, "LlmCompletionEvent").update(call_id=str(uuid.uuid4())),
    "a field of the implementation's own": lambda step: event(step, "LlmFailedEvent").update(region="eu"),
    "an event of its own": lambda step: step["events"].append({"type": "OtherEvent", "name": "Mine"}),
    "an error's message": lambda step: event(step, "LlmFailedEvent").update(error_message="Too soon"),
    "the client's headers": lambda step: step["wire_requests"][0]["headers"].update({"user-agent": "node"}),
    "the order in which spans end": lambda step: step["spans"].reverse(),
}
FIXED = {
    "a channel that is watched and empty": lambda step: step["spans"].clear(),
    "no error": lambda step: step.pop("error"),
    "null against absent in a state": lambda step: step["observer_events"]["seen"][0]["pre_state"].pop("time"),
    "null against absent in a body": lambda step: step["wire_requests"][0]["body"].update(seed=None),
    "one id for two calls": lambda step: event(step, "LlmFailedEvent").update(
        call_id=event(step, "LlmCompletionEvent")["call_id"]
    ),
    "an event's field": lambda step: event(step, "LlmCompletionEvent").pop("response_id"),
    "the order of requests": lambda step: step["wire_requests"].reverse(),
    "a request's route": lambda step: step["wire_requests"][0].update(url="http://mock.invalid/v2"),
    "a span's attribute": lambda step: step["spans"][0]["attributes"].pop("gen_ai.system"),
    "a span's parent": lambda step: step["spans"][0].update(parent_span_id=step["spans"][-1]["span_id"]),
}


@pytest.mark.parametrize("difference", OPEN)
def test_what_the_spec_leaves_open_is_no_disagreement(agrees_after, difference):
    assert agrees_after(OPEN[difference])


@pytest.mark.parametrize("difference", FIXED)
def test_what_the_spec_fixes_is_a_disagreement(agrees_after, difference):
    assert not agrees_after(FIXED[difference])


def test_a_channel_that_a_driver_was_never_asked_for_is_not_compared(agrees_after):
    assert agrees_after(lambda step: step.update(state={}), unrecorded=["state"])


def test_the_reference_agrees_with_itself_on_telemetry(shared):
    outcome = conformkit("compare", "--driver=reference", shared / "suites/openarmature/spec/observability", "-k/09")
    assert outcome.exit_code == 0, outcome.output
