"""Prompt, session, suspension and harness fixtures, against observations that are wrong on purpose, and bad input."""

import pytest

from conformkit.suites.openarmature.drivers.reference import play
from tests.running import driver_of, run
from tests.suites.openarmature.fixtures import GRAPH, result_of


def setting(*path, to):
    def spoil(steps):
        *route, key = path
        for each in route:
            steps = steps[each]
        steps[key] = to(steps[key]) if callable(to) else to

    return spoil


def with_beta_completed(events):
    beta = next(event for event in events if event.get("branch_name") == "beta")
    return [*events, beta | {"phase": "completed"}]


SAVE = {"operation": "save", "session_id": "s", "record": None, "requested_by": None}
WRONG = {
    "prompt-management/006": (setting(1, "prompt_result", "rendered_hash", to="other"), "fields_must_match"),
    "prompt-management/008": (setting(0, "backend_calls", "secondary", to=1), "secondary_backend_call_count"),
    "prompt-management/011": (setting(3, "prompt_group", "members", to=lambda m: m[::-1]), "member_order_preserved"),
    "prompt-management/037": (setting(0, "prompt", "token_budget", "unknown", to=5), "token_budget"),
    "sessions/004": (setting(1, "node_runs", 0, "state", "summary", to=""), "projected_field_persists"),
    "sessions/006": (setting(0, "session_operations", to=lambda calls: [*calls, SAVE]), "no_auto_save_on_end"),
    "sessions/010": (setting(0, "node_runs", 0, "state", "summary", to="x"), "does_not_see_session_state"),
    "suspension/005": (setting(1, "node_runs", 0, "node", to="inner_pre"), "resume_re_enters_at_inner_post"),
    "suspension/008": (setting(0, "events", to=with_beta_completed), "siblings_cancelled"),
    "harness/006": (setting(0, "subscriptions", to=[]), "signal_subscription_registered"),
    "harness/008": (setting(0, "invoke_calls", to=lambda calls: calls * 2), "harness_auto_retried"),
    "harness-chat/006": (setting(1, "listener_calls", to=lambda calls: calls * 2), "listener_fires_exactly_once"),
    "harness-chat/008": (setting(0, "session_operations", to=lambda calls: [*calls, SAVE]), "session_state_preserved"),
}


@pytest.mark.parametrize("fixture", WRONG)
def test_a_wrong_observation_fails_the_assertion_about_it(shared, fixture):
    spoil, assertion = WRONG[fixture]

    def spoiled(scenario):
        observation = play(scenario)
        spoil(observation["steps"])
        return observation

    [file] = (shared / "suites/openarmature/spec").glob(f"{fixture.replace('/', '/conformance/')}-*.yaml")
    [result] = run(file, driver=driver_of(spoiled)).values()
    assert any(assertion in failure.path for failure in result.failures)


PROMPTS = {"backends": [{"name": "local", "prompts": [{"name": "p", "version": "1", "template": "Hi"}]}], "manager": {}}
GET = {"target": "manager", "operation": "get", "name": "p"}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (GET | {"target": {"backend": "locl"}, "operation": "fetch"}, "Did you mean `local`?"),
        (GET | {"target": {"backend": "local"}}, "must be a manager"),
        (GET | {"target": "secondary_manager"}, "no manager `secondary_manager`"),
        (GET | {"operation": "fetch", "variables": {}}, "`variables` has no effect on `fetch`"),
        ({"target": "manager", "operation": "get"}, "needs `name`"),
        ({"target": "manager", "operation": "render"}, "needs either"),
        ({"target": "manager", "operation": "render", "fetched_prompt_ref": "p"}, "no earlier capture `p`"),
    ],
)
def test_a_call_that_makes_no_sense_is_the_fixtures_fault(tmp_path, call, message):
    calls = [call | {"expected": {"raises": {"category": "prompt_not_found"}}}]
    result = result_of(tmp_path, PROMPTS | {"calls": calls}, capability="prompt-management")
    assert result.error.category == "fixture_schema_invalid"
    assert message in result.error.message


def test_a_result_is_not_equivalent_merely_to_itself(tmp_path):
    expected = {"result_equivalence": {"of": ["a", "a"], "fields_must_match": ["messages"]}}
    fixture = PROMPTS | {"calls": [GET | {"capture_as": "a"}], "expected": expected}
    assert result_of(tmp_path, fixture, capability="prompt-management").verdict == "failed"


@pytest.mark.parametrize(("store", "verdict"), [("in_memory", "passed"), ("sqlite", "passed"), ("redis", "error")])
def test_a_session_store_is_one_that_the_driver_provides(tmp_path, store, verdict):
    fixture = f"{GRAPH}session_store: {store}\nsession_id: s\nsaved_session_assertions: {{state: {{n: 1}}}}\n"
    assert result_of(tmp_path, fixture, capability="sessions").verdict == verdict
