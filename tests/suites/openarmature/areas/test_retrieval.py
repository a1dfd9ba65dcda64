"""The directives of proposal 0107, against observations and fixtures that are wrong on purpose."""

import json
from pathlib import Path

import pytest

import conformkit
from conformkit.suites.openarmature.drivers.reference import play
from tests.running import driver_of, run
from tests.suites.openarmature.fixtures import result_of

BUILTIN = Path(conformkit.__file__).parent / "builtin" / "openarmature"
VECTOR = {"status": 200, "body": {"data": [{"index": 0, "embedding": [1]}]}}
COLLECTOR = {"name": "seen", "kind": "typed_event_collector"}
EMBEDDING = {
    "state": {"fields": {"response": {"type": "record", "default": None}}},
    "entry": "call",
    "nodes": {"call": {"calls_embed": {"input": ["a"], "stores_response_in": "response"}}},
    "edges": [{"from": "call", "to": "END"}],
    "mock_embedding": [VECTOR],
    "typed_observers": [COLLECTOR],
    "expected": {"final_state": {"response": {"vectors": [[1]]}}},
}


def failed_paths(fixture, spoil, capability="retrieval-provider", **options):
    """Where each case of a built-in fixture fails, once `spoil` has changed what its step observed."""

    def spoiled(scenario):
        observation = play(scenario)
        spoil(observation["steps"][0])
        return observation

    [file] = BUILTIN.glob(f"{capability}/conformance/*-{fixture}.yaml")
    assert {result.verdict for result in run(file).values()} == {"passed"}
    results = run(file, driver=driver_of(spoiled), **options)
    return [{failure.path for failure in result.failures} for result in results.values()]


def without_nulls(value):
    if not isinstance(value, dict):
        return value
    return {key: without_nulls(item) for key, item in value.items() if item is not None}


def test_an_absent_field_does_not_match_null_before_proposal_0127():
    def drop_nulls(step):
        step["collected_events"]["collector"] = list(map(without_nulls, step["collected_events"]["collector"]))

    fields = "expected.observers.collector.contains_event.fields"
    assert failed_paths("null-is-not-absent", drop_nulls, spec_version="0.118.2") == [
        {f"{fields}.{name}" for name in ("usage", "response_id", "response_model", "top_k")},
        {f"{fields}.usage.input_tokens"},
    ]


def test_an_extra_wire_key_fails():
    def add_key(step):
        request = step["wire_requests"][1]
        request["body"]["encoding_format"] = "float"
        request["content"] = json.dumps(request["body"])

    assert failed_paths("one-reply-for-each-request", add_key) == [{"expected_wire_request[1]"}]


@pytest.mark.parametrize("operation", ["embed", "rerank"])
def test_a_request_before_a_pre_send_rejection_fails(operation):
    request = {
        "method": "POST",
        "url": f"http://mock.invalid/v1/{'embeddings' if operation == 'embed' else 'rerank'}",
        "headers": {"authorization": "Bearer test-key"},
        "content": "{}",
        "body": {},
        "reply": 0,
    }

    def send(step):
        step["wire_requests"].append(request | {"operation": operation})

    caught = [{f"expected.invariants.no_{operation}_request_issued"}] * 3
    due = caught + [set()] * 3 if operation == "embed" else [set()] * 3 + caught
    assert failed_paths("refused-before-sending", send) == due


@pytest.mark.parametrize("link", [0, -1], ids=["outermost", "innermost"])
def test_a_missing_cause_link_fails(link):
    def drop_link(step):
        [event] = (event for event in step["events"] if event["type"] == "FailureIsolatedEvent")
        del event["caught_exception"]["chain"][link]

    for paths in failed_paths("cause-chain", drop_link, "pipeline-utilities"):
        assert [path.rpartition(".")[2] for path in paths] == ["chain"]


def test_a_category_taken_from_raises_fails():
    def recategorize(step):
        step["error"]["chain"][1]["category"] = "provider_authentication"

    assert failed_paths("the-status-decides-the-category", recategorize) == [{"expected_error.category"}] * 2


STARTED, EMBEDDED = {"event_type": "NodeEvent", "phase": "started"}, {"event_type": "EmbeddingEvent"}


def order(node, *entries):
    return {"filter": {"node_name": node}, "expected_order": list(entries)}


@pytest.mark.parametrize(
    ("key", "right", "wrong"),
    [
        ("contains_event", EMBEDDED | {"fields": {"usage": None}}, EMBEDDED | {"fields": {"usgae": None}}),
        ("contains_event", EMBEDDED | {"fields": {"usage": None}}, EMBEDDED | {"fields": {"usage": {}}}),
        ("contains_event", EMBEDDED | {"fields": {"input_count": 1}}, EMBEDDED | {"fields": {"phase": "started"}}),
        (
            "contains_event",
            EMBEDDED | {"fields_absent_keys": {"request_params": ["dimensions"]}},
            EMBEDDED | {"fields_absent_keys": {"request_parms": ["dimensions"]}},
        ),
        ("contains_event_of_type", "EmbeddingEvent", "RerankEvent"),
        ("contains_exactly_one_event_of_type", "EmbeddingEvent", "NodeEvent"),
        ("does_not_contain_event_of_type", "RerankEvent", "EmbeddingEvent"),
        ("event_count", EMBEDDED | {"count": 1}, EMBEDDED | {"count": 0}),
        (
            "contains_events_in_order",
            {"event_type": "NodeEvent", "events": [{"phase": "started"}, {"phase": "completed"}]},
            {"event_type": "NodeEvent", "events": [{"phase": "started"}]},
        ),
        ("every_captured_event_has", {"node_name": "call"}, {"phase": "started"}),
        (
            "captured_event_field_values_cover",
            {"field": "phase", "values": ["completed"]},
            {"field": "phase", "values": ["completed", "suspended"]},
        ),
        ("relative_order_of_events_matching", order("call", STARTED, EMBEDDED), order("call", EMBEDDED, STARTED)),
        ("relative_order_of_events_matching", order("call", EMBEDDED), order("other", EMBEDDED)),
    ],
)
def test_each_collector_assertion_can_hold_and_can_fail(tmp_path, key, right, wrong):
    fixtures = (EMBEDDING | {"expected": {"observers": {"seen": {key: written}}}} for written in (right, wrong))
    results = [result_of(tmp_path, fixture, capability="observability") for fixture in fixtures]
    assert [result.verdict for result in results] == ["passed", "failed"]


@pytest.mark.parametrize(
    "response",
    [{"vectors_length": 2}, {"vectors_lenght": 1}, {"raw": {}}, {"usage": {"input_tokens": None}}, None],
    ids=["a derived key", "a misspelt key", "a part of raw", "a record for null", "null for a record"],
)
def test_a_stored_response_is_held_to_what_is_written(tmp_path, response):
    fixture = EMBEDDING | {"expected": {"final_state": {"response": response}}}
    assert result_of(tmp_path, fixture, capability="retrieval-provider").verdict == "failed"


@pytest.mark.parametrize(
    ("observers", "due"), [({}, "passed"), ({"observers": [{"name": "o", "enable_metrics": True}]}, "failed")]
)
def test_metrics_are_watched_whether_or_not_they_are_enabled(tmp_path, observers, due):
    fixture = EMBEDDING | observers | {"expected": {"metrics": []}}
    assert result_of(tmp_path, fixture, capability="retrieval-provider").verdict == due


RAISES = {"error_type": "Oops", "message": "it broke"}


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"mock_embedding": [VECTOR | {"raises": RAISES}]}, "needs a failing status"),
        ({"mock_embedding": [{"raises": RAISES}]}, "needs the key `status`"),
        ({"nodes": {"call": {"calls_embed": {}}}}, "needs `input`"),
        ({"nodes": {"call": {"calls_embed": {"input_from_rendered_prompt": True}}}}, "renders none"),
        ({"mapping": "openai", "nodes": {"call": {"calls_rerank": {"query": "q", "documents": []}}}}, "no rerank"),
        ({"mapping": "jina", "tei_embedding_provider": {}}, "has no effect"),
        ({"tei_embedding_provider": {"base_url": "models.invalid"}}, "must start with http"),
        ({"typed_observers": [COLLECTOR] * 2}, "2 observers are named `seen`"),
    ],
)
def test_a_malformed_fixture_is_refused_with_the_reason(tmp_path, change, words):
    error = result_of(tmp_path, EMBEDDING | change, capability="retrieval-provider").error
    assert error.category == "fixture_schema_invalid"
    assert words in error.message
