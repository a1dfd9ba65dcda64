"""What a failed claim says."""

import pytest

from conformkit.suites.openarmature.drivers.reference import play
from tests.running import driver_of, run


def messages_after(shared, fixture, change):
    """The message of each failure by its key, when `change` has been at every event."""

    def changed(scenario):
        observation = play(scenario)
        for step in observation["steps"]:
            for event in (
                *step["events"],
                *(each for kept in step.get("observer_events", {}).values() for each in kept),
            ):
                change(event)
        return observation

    files = (shared / "suites/openarmature/spec").glob(f"{fixture}-*.yaml")
    [result] = run(*files, driver=driver_of(changed)).values()
    return {failure.path.rpartition(".")[2]: failure.message for failure in result.failures}


@pytest.mark.parametrize(
    ("change", "finding"),
    [
        (
            lambda event: event.pop("fan_out_config", None),
            "there is none where `fan_out_config` is set. Observed: 10 with no `fan_out_config`.",
        ),
        (
            lambda event: event.get("branch_name") == "plain" and event.update(fan_out_index=7),
            'Number 1 of 2 in `plain` has `branch_name` "plain", `fan_out_index` 7.',
        ),
    ],
)
def test_a_failed_claim_says_what_it_wanted_and_what_was_observed(shared, change, finding):
    messages = messages_after(shared, "pipeline-utilities/conformance/038", change)
    claim, check, observed = messages["plain_inner_events_carry_branch_name_but_no_fan_out_index"].splitlines()
    assert claim == "The claim: plain inner events carry branch name but no fan out index."
    assert check.startswith("It checks: for all of `plain`, `branch_name` is set and ")
    assert observed.endswith(finding)
