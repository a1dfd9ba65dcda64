"""The kit's side of protocol 2: what it sends a driver with few features, and what it makes of the answers."""

import json
import re

import pytest

from conformkit.runner import Case, LoadOptions
from conformkit.suites import BUILTIN, load_cases
from conformkit.suites.openarmature import planning
from conformkit.suites.openarmature.drivers.reference import play, play_plan
from tests.guides import ROOT
from tests.running import driver_of, run
from tests.suites.openarmature.fixtures import GRAPH, PASSING, case_of, result_of

EVERY_FEATURE = {name for name in planning.features() if not name.startswith("service:")}
DERIVED = {"channel:execution_order", "channel:invocation_id", "channel:correlation_id"}
ORDERED = PASSING + "  execution_order: [a]\n"


def only_what_is_asked(plan):
    answer = json.loads(json.dumps(play_plan(json.loads(json.dumps(plan)))))
    setup, *steps = (
        {name: value for name, value in record.items() if name in plan["record"]}
        for record in (answer["setup"], *answer["steps"])
    )
    return {"setup": setup, "steps": steps}


def driver_with(features=EVERY_FEATURE, send=only_what_is_asked):
    return driver_of(lambda scenario: planning.observe(scenario, features, send))


def test_a_driver_that_records_only_what_a_plan_lists_passes_the_built_in_suite():
    results = run(BUILTIN / "openarmature", driver=driver_with())
    assert [key for key, result in results.items() if result.verdict not in ("passed", "inapplicable")] == []


def test_the_order_and_the_ids_that_the_kit_derives_are_those_that_a_probe_sees(shared):
    folders = [shared / "suites/openarmature/spec" / name for name in ("graph-engine", "pipeline-utilities")]
    derived = 0
    for case in (case for case in load_cases(folders, LoadOptions()) if isinstance(case, Case)):
        answers = []

        def send(plan, answers=answers):
            answers.append(
                play_plan(
                    {
                        **plan,
                        "record": [*plan["record"], "execution_order"],
                        "blank": {**plan["blank"], "execution_order": []},
                    }
                )
            )
            return answers[-1]

        observation = planning.observe(case.scenario, EVERY_FEATURE - DERIVED, send)
        for step, probed in zip(observation["steps"], answers[0]["steps"], strict=False):
            for name in step.keys() & probed.keys() & {"execution_order", "invocation_id", "correlation_id"}:
                assert step[name] == probed[name], (case.id, name)
            derived += "execution_order" in step
    assert derived > 150


def test_a_case_that_needs_an_undeclared_feature_is_unsupported_and_is_not_sent(tmp_path):
    result = result_of(tmp_path, PASSING, driver=driver_with(EVERY_FEATURE - {"op:write", "node:function"}, None))
    assert (result.verdict, result.lacks) == ("unsupported", ("node:function", "op:write"))


@pytest.mark.parametrize(
    ("fixture", "undeclared", "verdict", "lacks"),
    [
        (PASSING, {"channel:events", "channel:node_runs", *DERIVED}, "passed", ()),
        (PASSING, {"channel:state"}, "unsupported", ("channel:state",)),
        (GRAPH + "expected:\n  final_state: {n: 2}\n", {"channel:events"}, "failed", ()),
        (ORDERED, {"channel:events", *DERIVED}, "passed", ()),
        (ORDERED, {"channel:node_runs", *DERIVED}, "passed", ()),
        (PASSING + "  execution_order: [a, a]\n", DERIVED, "failed", ()),
        (ORDERED, {"channel:events", "channel:node_runs", *DERIVED}, "unsupported", ("channel:execution_order",)),
    ],
)
def test_an_undeclared_channel_matters_only_to_a_case_that_asserts_it(tmp_path, fixture, undeclared, verdict, lacks):
    result = result_of(tmp_path, fixture, driver=driver_with(EVERY_FEATURE - undeclared))
    assert (result.verdict, result.lacks) == (verdict, lacks)


def test_no_absence_holds_for_want_of_a_channel(shared):
    folder = shared / "suites/openarmature/spec/observability"
    results = run(folder, k="otel", driver=driver_with(EVERY_FEATURE - {"channel:spans"}))
    assert {result.verdict for result in results.values()} <= {"unsupported", "passed"}
    with_no_spans = driver_of(
        lambda scenario: {
            **(seen := play(scenario)),
            "steps": [{k: v for k, v in step.items() if k != "spans"} for step in seen["steps"]],
        }
    )
    needing = {key for key, result in run(folder, k="otel", driver=with_no_spans).items() if result.failures}
    assert len(needing) > 30
    assert {results[key].lacks for key in needing} == {("channel:spans",)}


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda step: step["events"][1].pop("type"), "`type` - at `$.steps[0].events[1]`"),
        (lambda step: step["events"][0].update(type="nodeEvent"), "'nodeEvent' - at `$.steps[0].events[0].type`"),
        (lambda step: step["events"][0].update(step="0"), "at `$.steps[0].events[0].step`"),
        (lambda step: step["events"][0].pop("phase"), "`phase` - at `$.steps[0].events[0]`"),
        (lambda step: step.update(state=[]), "at `$.steps[0].state`"),
        (lambda step: step.pop("node_runs"), "`node_runs` is due even if it is empty"),
        (lambda step: step.pop("outcome"), "`outcome` - at `$.steps[0]`"),
        (lambda step: step.pop("state"), "needs its `state`"),
        (lambda step: step.update(outcome="errored"), "needs its `error`"),
    ],
)
def test_an_answer_that_does_not_fit_is_a_fault_of_the_driver_at_its_path(tmp_path, change, words):
    def send(plan):
        answer = only_what_is_asked(plan)
        change(answer["steps"][0])
        return answer

    error = result_of(tmp_path, PASSING, driver=driver_with(send=send)).error
    assert (error.category, words in error.message) == ("driver_protocol", True)


@pytest.mark.parametrize("event", [{"type": "MetadataAugmentationEvent"}, {"type": "OtherEvent", "name": "Heartbeat"}])
def test_only_a_node_event_has_to_say_where_it_is_from(tmp_path, event):
    def send(plan):
        answer = only_what_is_asked(plan)
        answer["steps"][0].setdefault("events", []).append(event)
        return answer

    assert result_of(tmp_path, PASSING, driver=driver_with(send=send)).verdict == "passed"


@pytest.mark.parametrize("answer", [None, [], {}, {"steps": []}, {"steps": [{}, {}]}, {"steps": [], "setup": None}])
def test_what_is_no_answer_is_a_fault_of_the_driver(tmp_path, answer):
    assert result_of(tmp_path, PASSING, driver=driver_with(send=lambda _: answer)).error.category == "driver_protocol"


def test_a_driver_that_declares_everything_and_does_nothing_passes_nothing(shared):
    def idle(plan):
        return {"steps": [{**plan["blank"], "outcome": "completed"} for _ in plan["steps"]]}

    results = run(shared / "suites/openarmature", driver=driver_with(send=idle))
    assert [key for key, result in results.items() if result.verdict == "passed"] == []


def test_a_null_for_an_optional_member_is_refused_with_the_remedy(tmp_path):
    link = {"type": "E", "category": None, "message": "", "carrier": False, "fields": {}, "node": None}
    driver = driver_with(send=lambda _: {"setup": {"compile_error": {"chain": [link]}}, "steps": []})
    message = result_of(tmp_path, PASSING, driver=driver).error.message
    assert "chain[0].node`. A member that is optional and has no value is left out" in message


def test_the_first_driver_of_the_docs_gets_the_plan_that_they_show_and_passes_with_their_answer(tmp_path):
    blocks = re.findall(r"```json\n(.*?)```", (ROOT / "docs" / "plans.md").read_text("utf-8"), re.DOTALL)
    features, shown, answer = map(json.loads, blocks[:3])
    fixture = ORDERED + "initial_state: {n: 5}\n"
    sent = planning.plan(case_of(tmp_path, fixture).scenario, features)
    assert is_part_of({**shown, "spec_version": sent["spec_version"]}, sent)
    assert result_of(tmp_path, fixture, driver=driver_with(features, lambda _: answer)).verdict == "passed"


def is_part_of(part, whole):
    if isinstance(part, dict):
        return all(is_part_of(value, whole[name]) for name, value in part.items())
    if isinstance(part, list):
        return len(part) == len(whole) and all(map(is_part_of, part, whole))
    return part == whole
