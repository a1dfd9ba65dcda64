"""The Langfuse assertions and claims notice an observer that is wrong in the way that they name."""

import pytest

from conformkit.armature.observability.langfuse import observer
from conformkit.suites.openarmature.drivers.reference import play
from tests.running import driver_of, run
from tests.suites.openarmature.fixtures import GRAPH, result_of


def walk(observations):
    for each in observations:
        yield each
        yield from walk(each["children"])


def first(traces, test):
    return next(each for trace in traces for each in walk(trace["observations"]) if test(each))


def fan_out(traces):
    return first(traces, lambda each: "fan_out_item_count" in each["metadata"])


def call(traces):
    return first(traces, lambda each: each["type"] != "span")


def swap_generations(traces):
    """Between two inner instances that have the same index, in different outer instances."""
    one, other = (call([{"observations": [instance]}]) for instance in fan_out(traces)["children"])
    one["metadata"], other["metadata"] = other["metadata"], one["metadata"]


def leak_into_the_silent_branch(traces):
    first(traces, lambda each: each["name"] == "baseline")["children"][0]["metadata"]["note"] = "alpha"


def undetach_an_instance(traces):
    fan_out(traces)["children"].append(traces[1]["observations"].pop())


def hoist_a_generation(traces):
    instance = first(traces, lambda each: any(child["type"] == "generation" for child in each["children"]))
    fan_out(traces)["children"].append(instance["children"].pop(0))


FAULTS = [
    ("022", "trace_id_equals_invocation_id_dashes_stripped", lambda traces: traces[0].update(id="0" * 32)),
    ("029", "fan_out_per_instance_metadata_isolation", lambda traces: traces[0]["metadata"].update(productId="A")),
    ("039", "shared_parent_spans_not_augmented", lambda traces: fan_out(traces)["metadata"].update(note="x")),
    ("039::parallel", "sibling_branch_isolated_from_probe_augmentation", leak_into_the_silent_branch),
    ("033::fan_out", "correlation_id_consistent_across_traces", lambda t: t[2]["metadata"].update(correlation_id="x")),
    ("033::fan_out", "no_instance_spans_in_parent_trace", undetach_an_instance),
    ("084", "trace_user_id_unset", lambda traces: traces[0].update(userId="someone")),
    ("134", "generation_parents_under_own_lineage_calling_node_observation", swap_generations),
    ("134", "orphan_generation_not_under_coincidentally_indexed_sibling", swap_generations),
    ("134", "langfuse_parent_matches_otel_parent", swap_generations),
    ("134", "orphan_generation_not_under_fan_out_node_or_trace", hoist_a_generation),
    ("140", "usageDetails", lambda traces: call(traces).update(usage={"input": 0})),
    ("148", "usage", lambda traces: call(traces)["usage"].update(input=0)),
    ("156", "no_warning_level_under_budget", lambda traces: call(traces).update(level="WARNING")),
]


def failing_keys(shared, selector, driver="reference"):
    number, _, case = selector.partition("::")
    files = shared.glob(f"suites/openarmature/spec/observability/conformance/{number}-*.yaml")
    results = run(*files, driver=driver, k=case and f"{case}_")
    return {failure.path.rpartition(".")[2] for result in results.values() for failure in result.failures}


@pytest.mark.parametrize(("selector", "key", "fault"), FAULTS, ids=[key for _, key, _ in FAULTS])
def test_a_wrong_trace_fails_the_check_that_names_its_fault(shared, selector, key, fault):
    def faulty(scenario):
        observation = play(scenario)
        fault(observation["steps"][-1]["langfuse_traces"])
        return observation

    assert key in failing_keys(shared, selector, driver_of(faulty))


def test_a_client_built_on_the_global_provider_is_caught_leaking(shared, monkeypatch):
    from opentelemetry.trace import get_tracer_provider

    monkeypatch.setattr(observer, "TracerProvider", get_tracer_provider)
    assert failing_keys(shared, "157") == {"no_langfuse_observations_on_global"}


def test_invocations_that_write_to_one_trace_are_caught(shared, monkeypatch):
    monkeypatch.setattr("conformkit.armature.observability.langfuse.scopes.langfuse_trace_id", lambda _: "0" * 32)
    assert "first_trace_unchanged" in failing_keys(shared, "037::refire_to")
    assert "each_invocation_distinct_trace_id" in failing_keys(shared, "084")


def test_a_supplied_client_on_its_own_provider_reaches_no_other(tmp_path):
    case = GRAPH + (
        "caller_global_otel_active: true\n"
        "langfuse_client: {mode: supplied, provider: isolated}\n"
        "expected: {no_langfuse_observations_on_global: true, no_langfuse_observations_emitted: false}\n"
    )
    assert result_of(tmp_path, case, capability="observability").verdict == "passed"


@pytest.mark.parametrize(
    "directive",
    [
        "langfuse_client: {mode: credentials, provider: global}",
        "langfuse_observer: {payload_byte_cap: 10}",
        "langfuse_observer: {trace_input_from_state: returns_something}",
    ],
)
def test_a_setting_that_cannot_be_played_is_refused_on_loading(tmp_path, directive):
    result = result_of(tmp_path, f"{GRAPH}{directive}\nexpected: {{langfuse_traces: []}}", capability="observability")
    assert result.error.category == "fixture_schema_invalid"
