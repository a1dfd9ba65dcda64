"""The observability forms that proposals 0116 to 0127 added or removed."""

import pytest
from msgspec.structs import replace

from conformkit.armature.observability.langfuse import InMemoryLangfuseClient, observer
from conformkit.drivers import InProcessDriver
from conformkit.suites.openarmature.drivers.reference import play
from tests.running import driver_of, run
from tests.suites.openarmature.fixtures import GRAPH, result_of

GATE = "langfuse_bound_provider_detection"
LOGGING = GRAPH.replace("update: {n: 1}", "emits_log: {message: hello}")


def result(folder, text, version="0.121.0"):
    return result_of(folder, text, capability="observability", spec_version=version)


@pytest.fixture
def without_detection(shared, monkeypatch):
    """Runs the fixture on shared providers with a driver whose client does not tell its provider."""
    build = InMemoryLangfuseClient.__init__

    def build_discreetly(client, provider=None):
        build(client, provider)
        del client.tracer_provider

    def verdicts():
        [file] = shared.glob("suites/openarmature-0.118.2/spec/observability/conformance/158-*.yaml")
        results = run(file, driver=driver, spec_version="0.118.2")
        return {name.partition("::")[2]: each.verdict for name, each in results.items()}

    monkeypatch.setattr(InMemoryLangfuseClient, "__init__", build_discreetly)
    info = driver_of(play).info
    driver = InProcessDriver(replace(info, capabilities=info.capabilities - {GATE}), {"openarmature": play})
    return verdicts


def test_a_driver_without_detection_passes_the_arms_that_withhold(without_detection):
    verdicts = without_detection()
    assert set(verdicts.values()) == {"passed", "inapplicable"}
    assert {name for name, verdict in verdicts.items() if verdict == "passed"} == {
        "singleton_preexists_suppresses",
        "singleton_preexists_optout_proceeds",
        "error_message_omitted_on_shared",
        "tool_failure_omitted_on_shared",
        "state_channel_preexists_suppresses",
        "hook_preexists_suppresses",
    }


def test_each_of_those_arms_catches_an_observer_that_warns_and_withholds_nothing(without_detection, monkeypatch):
    guard = observer.guard_own_client

    def only_warn(client, credentials, wanted, **options):
        guard(client, credentials, wanted, **options)
        return wanted

    monkeypatch.setattr(observer, "guard_own_client", only_warn)
    passed = {name for name, verdict in without_detection().items() if verdict == "passed"}
    assert passed == {"singleton_preexists_optout_proceeds"}


@pytest.mark.parametrize(
    ("assertion", "verdict"),
    [
        ("log_records: [{body: hello, count: 1}]", "passed"),
        ("log_records: [{body: hello, count: 2}]", "failed"),
        ("log_records: [{body: hello, count: 0}]", "failed"),
        ("log_records: [{body: goodbye, count: 0}]", "passed"),
        ("log_records: [{body: hello, span_id: <span_id_a>, count: 1}, {trace_id: <span_id_a>}]", "failed"),
        ("log_records_absent: [{body: goodbye}]", "passed"),
        ("log_records_absent: [{level: INFO}]", "failed"),
        ("log_records: [{attributes: {trace_id: <any-string>}}]", "failed"),
    ],
)
def test_log_records_are_counted(tmp_path, assertion, verdict):
    assert result(tmp_path, f"{LOGGING}expected: {{{assertion}}}").verdict == verdict


@pytest.mark.parametrize(
    ("removed", "replacement"),
    [
        ("expected: {parent_trace: {span_tree: []}}", "span_tree"),
        ("expected: {otel_spans: {}}", "span_tree"),
        ("expected: {llm_span_attributes: {}}", "llm_spans"),
        ("expected: {log_records: [{attributes_absent: [a]}]}", "log_records_absent"),
        ("expected: {observers: {a: {does_not_contain_event_of_type: NodeEvent}}}", "event_count"),
        ("expected: {langfuse_trace: {observations: [{prompt_entity_link_absent: true}]}}", "absent_keys"),
        ("disable_genai_semconv: true", "otel_observer"),
    ],
)
def test_a_removed_form_is_refused_with_its_replacement(tmp_path, removed, replacement):
    message = result(tmp_path, GRAPH + removed).error.message
    assert replacement in message.partition("Write")[2]


@pytest.mark.parametrize(
    "written",
    [
        "expected: {span_tree: [{attribute_truncation: {a: {}}}]}",
        "mock_llm: [{status: 500, raises: {error_type: a, message: b, message_repeat: {bytes: 1}}}]",
        "mock_llm: {responses: [{status: 200, raises: {error_type: a, message: b}}]}",
        "langfuse_client: {mode: supplied, preexisting_same_key_client: true}",
    ],
)
def test_a_form_that_could_mean_nothing_is_refused(tmp_path, written):
    assert result(tmp_path, GRAPH + written).error.category == "fixture_schema_invalid"


def test_spans_are_not_found_absent_when_no_observer_looked(tmp_path):
    case = GRAPH + "otel_observer: {attached: false}\nexpected: {no_spans_emitted: true}"
    assert result(tmp_path, case).verdict == "failed"


def test_a_span_id_of_zeros_is_no_id(tmp_path):
    def outside_any_span(scenario):
        observation = play(scenario)
        observation["steps"][0]["log_records"][0]["span_id"] = "0" * 16
        return observation

    case = LOGGING + "expected: {log_records: [{span_id: <span_id_a>}]}"
    assert result_of(tmp_path, case, capability="observability", driver=driver_of(outside_any_span)).verdict == "failed"


def test_langfuse_metadata_is_json_where_null_is_not_missing(tmp_path):
    case = GRAPH + "expected: {langfuse_trace: {observations: [{metadata: {unheard_of: null}}]}}"
    assert result(tmp_path, case).verdict == "failed"
