"""What the laws and claims on graphs, pipelines and harnesses let through, and what they do not."""

import pytest

from conformkit.runner import Verdict
from conformkit.suites import BUILTIN, SPECS
from conformkit.suites.openarmature.drivers.reference import play
from tests.running import driver_of, run
from tests.suites.openarmature.fixtures import GRAPH, result_of

FAULTS = {fault.name: fault for fault in SPECS["openarmature"].faults()}


def public(shared, keywords, **options):
    [result] = run(shared / "suites/openarmature", k=keywords, **options).values()
    return result


def built_in(keywords, driver="reference"):
    [result] = run(BUILTIN / "openarmature", k=keywords, driver=driver).values()
    return result


def changed(change):
    """The reference driver, with each step of its answers changed."""

    def answer(scenario):
        observation = play(scenario)
        for step in observation["steps"]:
            change(step)
        return observation

    return driver_of(answer)


@pytest.mark.parametrize("fixture", ["harness/003", "harness/006", "harness-chat/005"])
def test_a_harness_that_returns_an_hour_late_has_blocked(shared, fixture):
    with FAULTS["harness-waits-for-the-signal"].apply():
        result = public(shared, fixture)
    assert result.failures
    assert all("not_block" in failure.path for failure in result.failures)


def test_an_engine_need_not_save_the_session_when_it_suspends(shared):
    with FAULTS["session-unsaved-at-suspend"].apply():
        results = [public(shared, "harness-chat/005"), built_in("suspension/002")]
    assert [result.verdict for result in results] == [Verdict.PASSED] * 2


def test_an_isolated_branch_need_not_be_named_by_its_event(shared):
    def unname(step):
        for event in (event for event in step["events"] if event["type"] == "FailureIsolatedEvent"):
            event["branch_name"] = None

    assert public(shared, "pipeline-utilities/075", driver=changed(unname)).verdict is Verdict.PASSED


def test_a_recovered_attempt_may_complete_with_either_outcome(shared):
    def recover(step):
        for event in (event for event in step["events"] if event.get("error")):
            event |= {"error": None, "post_state": step["state"]}

    results = [public(shared, "pipeline-utilities/006", driver=each) for each in ("reference", changed(recover))]
    assert [result.verdict for result in results] == [Verdict.PASSED] * 2


@pytest.mark.parametrize(
    ("message", "verdict"),
    [("concatFlatten failed on `notes`", Verdict.PASSED), ("concatFlatten failed", Verdict.FAILED)],
)
def test_a_reducer_error_may_name_its_source_in_its_message_and_in_any_casing(message, verdict):
    def reword(step):
        link = step["error"]["chain"][0]
        link |= {"message": message, "fields": {"recoverable_state": link["fields"]["recoverable_state"]}}

    assert built_in("concat_flatten_and_a_flat_list", changed(reword)).verdict is verdict


def test_an_ill_typed_initial_state_is_a_slip_unless_the_case_expects_its_refusal(tmp_path):
    case = GRAPH + "initial_state: {n: one}\n"
    slip = result_of(tmp_path, case + "expected: {final_state: {n: 1}}")
    meant = result_of(tmp_path, case + "expected_error: {category: state_validation_error}")
    assert (slip.error.category, slip.line, meant.verdict) == ("fixture_schema_invalid", 10, Verdict.PASSED)
    assert "`n`: Input should be a valid integer" in slip.error.message


@pytest.mark.parametrize(
    ("directives", "complaint"),
    [
        ("mutating_observer: lgo", "No observer is named `lgo`"),
        ("observer_handover: {leaving: log, joining: scoped}", "must be attached to the outer graph"),
    ],
)
def test_an_observer_that_cannot_do_what_it_is_asked_is_refused(tmp_path, directives, complaint):
    notes = "# `mutating_observer` and `observer_handover` name observers.\n"
    observers = "observers: [{name: log}, {name: scoped, attach: invocation}]\n"
    result = result_of(tmp_path, f"{notes}{GRAPH}{observers}{directives}\nexpected: {{outcome: completed}}")
    assert complaint in result.error.message
