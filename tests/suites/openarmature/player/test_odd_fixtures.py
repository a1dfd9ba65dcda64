"""Fixtures that have the right shape and make no sense. None may crash the driver or the judge."""

import pytest

from tests.suites.openarmature.fixtures import PASSING, result_of

CALL = """\
# - `middleware`: wraps nodes.
mock_provider: {responses: []}
call: {operation: ready}
expected: {success: true}
"""
FAN_OUT = "fan_out: {subgraph: '', count: 1, collect_field: n, target_field: n}"
TWO_CONTENTS = "{role: user, content: [{type: text, text: a}], content_repeat: {bytes: 3}}"
RERANKING = """\
state: {fields: {out: {type: dict, default: null}}}
entry: a
nodes: {a: {calls_rerank: {query: q, documents: [x], stores_response_in: out}}}
edges: [{from: a, to: END}]
mock_rerank: [{status: 200, body: {results: [{index: 0, relevance_score: 0.5}], model: m}}]
"""


def with_field(field):
    return "graph-engine", PASSING.replace("  fields:\n", f"  fields:\n    {field}\n")


ODD = {
    "a field named like a method": (*with_field("model_dump_all: {type: int, default: 0}"), "is reserved"),
    "a field named like the settings": (*with_field("model_config: {type: dict, default: {}}"), "is reserved"),
    "a factory without arguments": (*with_field("m: {type: list, reducer: {dedupe_append: null}}"), "its arguments"),
    "middleware without a graph": ("llm-provider", CALL + "middleware: {per_graph: []}\n", "`retry_middleware`"),
    "no phases": ("graph-engine", PASSING + "observers: [{name: o, phases: []}]\n", "at least one phase"),
    "a subgraph without a name": ("graph-engine", PASSING.replace("update: {n: 1}", FAN_OUT), "not declared"),
    "two contents": ("llm-provider", CALL.replace("ready", f"complete, messages: [{TWO_CONTENTS}]"), "not both"),
}


@pytest.mark.parametrize(("capability", "content", "words"), ODD.values(), ids=ODD)
def test_an_odd_fixture_is_refused_with_its_cause(tmp_path, capability, content, words):
    error = result_of(tmp_path, content, capability=capability).error
    assert error.category == "fixture_schema_invalid"
    assert words in error.message


@pytest.mark.parametrize(("results", "verdict"), [("[{index: 0}]", "passed"), ("1", "failed"), ("[1]", "failed")])
def test_a_record_in_a_state_may_be_written_in_any_shape(tmp_path, results, verdict):
    content = RERANKING + f"expected: {{final_state: {{out: {{results: {results}}}}}}}\n"
    assert result_of(tmp_path, content, capability="retrieval-provider").verdict == verdict


def test_claims_on_the_events_of_no_observer_fail(tmp_path):
    content = PASSING + "  observer_event_invariants: {a_node_events_count: 2}\nobservers: []\n"
    assert result_of(tmp_path, content).verdict == "failed"
