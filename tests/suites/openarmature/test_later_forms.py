"""The forms of proposal 0127 hold, fail and are refused as §5 and §8.4 say."""

import json
from pathlib import Path

import pytest

import conformkit.builtin
from conformkit.runner import LoadOptions
from conformkit.suites import load_cases
from conformkit.suites.openarmature.drivers.reference import play
from conformkit.suites.openarmature.edition import edition_of
from conformkit.suites.openarmature.plan.providers import Mock, Reply, Route
from conformkit.suites.openarmature.services.mocks import MockServer
from tests.running import driver_of
from tests.suites.openarmature.fixtures import GRAPH, result_of, write

NEWEST, EARLIER = "0.121.0", "0.118.2"
BUILTIN = Path(conformkit.builtin.__file__).parent / "openarmature"
SESSION = GRAPH + "session_store: in_memory\nsession_id: ann\nobservers: [{name: obs}]\n"
FAILING = GRAPH.replace("update: {n: 1}", "raises: boom")
CALL = """\
call: {operation: complete, messages: [{role: user, content: hi}]}
mock_provider: {responses: [{body: {choices: [{message: {role: assistant, content: ho}, finish_reason: stop}]}}]}
"""
PROMPT = """\
backends: [{name: b, prompts: [{name: p, label: l, version: v, template: "{{ x }}{{ y }}", template_hash: h}]}]
manager: {backends: [b]}
calls: [{target: manager, operation: get, name: p, label: l, variables: {x: a, y: b}, capture_as: got}]
"""
RESUMED = """\
state: {fields: {n: {type: int, default: 0}}}
entry: a
nodes: {a: {update: {n: 1}}, b: {update: {n: 2}}}
edges: [{from: a, to: b}, {from: b, to: END}]
checkpointer: in_memory
crash_injection: {after_node: a}
resume: {from_first_run: true, expected: {execution_order: [b]}}
"""
TURN = (
    GRAPH + "harness: {mode: sessioned}\nsession_store: in_memory\ntransmissions:\n- dispatch_intent: new_session\n  "
)


def result(folder, capability, fixture, version=NEWEST, **options):
    return result_of(folder, fixture, capability=capability, spec_version=version, **options)


def doctored(change):
    """A driver that plays as the reference does, and then changes what its last step recorded."""

    def answer(scenario):
        observation = json.loads(json.dumps(play(scenario)))
        change(observation["steps"][-1])
        return observation

    return driver_of(answer)


@pytest.mark.parametrize(
    ("written", "version", "verdict"),
    [
        ("observer_events: {obs: [{absent_keys: [post_state]}, {absent_keys: [error]}]}", NEWEST, "passed"),
        ("observer_events: {obs: [{}, {absent_keys: [post_state]}]}", NEWEST, "failed"),
        ("observer_events: {obs: [{}, {absent_keys: [error]}]}", EARLIER, "error"),
        ("final_state_absent_keys: [w]", NEWEST, "passed"),
        ("final_state_absent_keys: [n]", NEWEST, "failed"),
        ("final_state: {n: '*'}", NEWEST, "error"),
        ("entry_state: {n: 0}, store_after: {ann: {state: {n: 1}}, bob: null}", NEWEST, "passed"),
        ("store_after: {ann: null}", NEWEST, "failed"),
        ("store_after: {bob: {state: {n: 1}}}", NEWEST, "failed"),
        ("saved_session_assertions: {excludes_fields: [w]}", NEWEST, "error"),
    ],
)
def test_a_form_gets_the_verdict_of_its_edition(tmp_path, written, version, verdict):
    assert result(tmp_path, "sessions", SESSION + f"expected: {{{written}}}", version).verdict == verdict


@pytest.mark.parametrize(
    ("capability", "fixture", "replacement"),
    [
        ("graph-engine", FAILING + "expected: {expected_error: {message: boom}}", "beside `expected`"),
        ("sessions", SESSION + "expected: {observer_events: [{}, {}]}", "an observer's name"),
        (
            "sessions",
            SESSION + "expected: {observer_events: {obs: [{}, {error_absent: true}]}}",
            "absent_keys: [error]",
        ),
        (
            "graph-engine",
            FAILING
            + "observers: [{name: obs}]\n"
            + "expected: {outcome: errored, observer_events: {obs: [{}, {error: node_exception}]}}",
            "error: {category",
        ),
        ("suspension", GRAPH + "observers: [{name: o, behavior: otel}]\nexpected: {outcome: completed}", "`span_tree`"),
        ("prompt-management", PROMPT + "expected: {got: {sampling_absent: true}}", "absent_keys: [sampling]"),
        ("prompt-management", PROMPT + "expected: {got: {rendered_hash_present: true}}", "<any-string>"),
        ("harness", TURN + "expected: {invoke_args: {session_id_auto_generated: true}}", "<any-string>"),
    ],
)
def test_a_retired_form_passes_in_its_time_and_is_then_refused_with_its_replacement(
    tmp_path, capability, fixture, replacement
):
    assert result(tmp_path, capability, fixture, EARLIER).verdict == "passed"
    error = result(tmp_path, capability, fixture).error
    assert error.category == "fixture_directive_unknown"
    assert "was removed in v0.120.0" in error.message
    assert replacement in error.message


@pytest.mark.parametrize(
    ("capability", "fixture", "cause"),
    [
        ("llm-provider", CALL + "expected_wire_request: {}\nexpected_wire_request_includes: {}", "exclude each other"),
        (
            "llm-provider",
            CALL + "expected_wire_request_includes: {}\nexpected_wire_request_count: 2",
            "asserts 1 request",
        ),
        ("llm-provider", CALL + "expected_wire_request: [{}, {}]\nexpected_wire_request_count: 1", "asserts 2 request"),
        ("llm-provider", CALL + "expected_wire_request_includes: {absent_keys: [tools]}", "_absent_keys`"),
        ("llm-provider", CALL + "expected: {response: {}, raises: {category: x}}", "exclude each other"),
        (
            "llm-provider",
            CALL + "expected: {raises: {category: x, carries: {error_message_mentions: []}}}",
            "at least one",
        ),
        ("graph-engine", FAILING + "expected_error: {carries: {message_mentions: []}}", "at least one"),
        (
            "graph-engine",
            GRAPH + "invoke: {drain: {}}\nexpected: {drain_summary: {undelivered_count: 0, undelivered_count_min: 0}}",
            "exclude each other",
        ),
        ("observability", GRAPH + "otel_observer: {attached: false}\nexpected: {span_tree: []}", "attached: false"),
        ("pipeline-utilities", RESUMED + "expected: {span_tree: []}", "reads one call"),
    ],
)
def test_keys_that_break_a_rule_together_are_refused(tmp_path, capability, fixture, cause):
    error = result(tmp_path, capability, fixture).error
    assert error.category == "fixture_schema_invalid"
    assert cause in error.message


@pytest.mark.parametrize(("version", "order"), [(EARLIER, "[a]"), (NEWEST, "[a, b]")])
def test_a_cases_own_block_comes_to_read_the_resumed_call_too(tmp_path, version, order):
    fixture = RESUMED + f"expected: {{execution_order: {order}}}"
    assert result(tmp_path, "pipeline-utilities", fixture, version).verdict == "passed"


@pytest.mark.parametrize(("version", "verdict"), [(EARLIER, "failed"), (NEWEST, "passed")])
def test_a_mapping_outside_the_exact_positions_comes_to_match_by_named_keys(tmp_path, version, verdict):
    assert (
        result(tmp_path, "prompt-management", PROMPT + "expected: {got: {variables: {x: a}}}", version).verdict
        == verdict
    )


def test_part_of_a_body_is_json_where_null_is_not_missing(tmp_path):
    assert result(tmp_path, "llm-provider", CALL + "expected_wire_request_includes: {tools: null}").verdict == "failed"


@pytest.mark.parametrize(("texts", "verdict"), [("[v, '1']", "passed"), ("[v, '9']", "failed")])
def test_any_error_may_be_asked_to_mention_several_texts(tmp_path, texts, verdict):
    fixture = GRAPH.replace("state:\n", "state:\n  schema_version: v2\n") + (
        "session_store: in_memory\nsession_id: ann\nseeded_session: {schema_version: v1, state: {}}\n"
        f"expected_error: {{carries: {{from_version_mentions: {texts}}}}}"
    )
    assert result(tmp_path, "sessions", fixture).verdict == verdict


@pytest.mark.parametrize(("name", "verdict"), [("a", "passed"), ("b", "failed")])
def test_asserting_spans_sets_up_their_observer_in_any_directory(tmp_path, name, verdict):
    fixture = GRAPH + f"expected: {{span_tree: [{{children: [{{name: {name}}}]}}]}}"
    assert result(tmp_path, "graph-engine", fixture).verdict == verdict


@pytest.mark.parametrize(
    ("written", "version", "composed"),
    [
        ("expected: {final_state: {n: 1}}", EARLIER, True),
        ("expected: {final_state: {n: 1}}", NEWEST, False),
        ("expected: {final_state: {n: 1}}\nlangfuse_observer: {}", NEWEST, True),
        ("expected: {langfuse_trace: {name: a}}", NEWEST, True),
    ],
)
def test_a_case_has_a_langfuse_observer_only_if_it_names_or_reads_one(tmp_path, written, version, composed):
    [case] = load_cases(
        [write(tmp_path, GRAPH + written, capability="observability")], LoadOptions(spec_version=version)
    )
    assert ("langfuse_traces" in play(case.scenario)["steps"][0]) is composed


@pytest.mark.parametrize(
    ("carriers", "verdict"),
    [("cf", "passed"), ("cccf", "passed"), ("f", "failed"), ("cff", "failed"), ("cfc", "failed")],
)
def test_a_written_carrier_matches_a_run_of_one_or_more(tmp_path, carriers, verdict):
    def rechain(step):
        [event] = (each for each in step["events"] if "caught_exception" in each)
        event["caught_exception"]["chain"] = [
            {"carrier": each == "c", "category": None, "message": ""} for each in carriers
        ]

    fixture = FAILING + (
        "middleware: {per_node: {a: [{type: failure_isolation, event_name: e, degraded_update: {}}]}}\n"
        "expected: {caught_exception: {chain: [{carrier: true}, {carrier: false}]}}"
    )
    assert result(tmp_path, "pipeline-utilities", fixture, driver=doctored(rechain)).verdict == verdict


@pytest.mark.parametrize(
    ("run", "verdict"),
    [("1212", "passed"), ("1122", "passed"), ("1221", "failed"), ("2121", "failed"), ("112", "failed")],
)
def test_the_migrations_of_several_states_may_interleave_but_each_chain_is_in_order(tmp_path, run, verdict):
    def migrate(step):
        step["state_migrations"] = [
            {**step["state_migrations"][0], "from_version": f"v{at}", "to_version": f"v{int(at) + 1}"} for at in run
        ]

    fixture = GRAPH.replace("state:\n", "state:\n  schema_version: v2\n") + (
        "checkpointer: sqlite\nseeded_record: {schema_version: v1, state: {}}\n"
        "migrations: [{from_version: v1, to_version: v2, migrate: identity_passthrough}]\n"
        "resume: {from_seeded_record: true, expected: {migrations_run: [v1->v2, v2->v3, v1->v2, v2->v3]}}"
    )
    assert result(tmp_path, "pipeline-utilities", fixture, driver=doctored(migrate)).verdict == verdict


@pytest.mark.parametrize(("entries", "verdict"), [(["a", 0], "passed"), (["a", None], "failed"), (["a"], "failed")])
def test_collected_failures_are_counted_whatever_their_shape(tmp_path, entries, verdict):
    [fixture] = BUILTIN.glob("pipeline-utilities/*/300-*.yaml")
    driver = doctored(lambda step: step["state"].update(failures=entries))
    found = result(tmp_path, "pipeline-utilities", fixture.read_text(), k="collected_failures", driver=driver)
    assert found.verdict == verdict


def test_chunks_are_judged_by_the_slice_that_they_carry_and_not_by_when_they_arrive(tmp_path):
    fixture = """\
state: {fields: {got: {type: record, default: null}}}
entry: a
nodes: {a: {calls_embed: {input: [x, y], stores_response_in: got}}}
edges: [{from: a, to: END}]
mapping: tei
tei_embedding_provider: {model: m, chunk_size: 1}
mock_embedding: [{status: 200, body: [[1.0]]}, {status: 200, body: [[2.0]]}]
expected_wire_request: [{inputs: [x]}, {inputs: [y]}]
"""
    driver = doctored(lambda step: step["wire_requests"].reverse())
    assert result(tmp_path, "retrieval-provider", fixture, driver=driver).verdict == "passed"


@pytest.mark.parametrize(
    ("requests", "replies"),
    [
        ([["c"], ["a", "b"], ["later"]], [1, 0, 2]),
        ([["query: c"], ["query: a", "query: b"]], [1, 0]),
        ([["a", "b"], ["a", "b"], ["c"]], [0, 1, 2]),
        ([["b", "c"], ["a"]], [0, 1]),
    ],
    ids=["out of order", "prefixed", "begun again", "cut elsewhere"],
)
def test_the_mock_keeps_each_reply_of_a_call_for_its_chunk(requests, replies):
    server = MockServer(Mock("embed", [Route([Reply()] * 3, batches=[[["a", "b"], ["c"]]])]))
    seen = [server.answer("POST", "/embed", {}, json.dumps({"inputs": each}).encode())[0] for each in requests]
    assert [each["reply"] for each in seen] == replies


def test_the_built_in_suite_uses_each_directive_that_came_after_v0_118():
    written = "".join(file.read_text() for file in BUILTIN.rglob("*.yaml"))
    earlier = {entry.name for entry in edition_of(EARLIER).vocabulary}
    later = {entry.name for entry in edition_of(NEWEST).vocabulary} - earlier
    assert later
    assert [name for name in later if f"{name}:" not in written] == []


@pytest.mark.parametrize(("version", "verdict"), [(EARLIER, "error"), (NEWEST, "passed")])
def test_an_excerpt_of_the_corpus_has_the_notes_of_its_version(tmp_path, version, verdict):
    fixture = GRAPH + "checkpointer: in_memory\nexpected: {checkpoint_saves: [{after_node: a}]}"
    assert result(tmp_path, "pipeline-utilities", fixture, version, strict_homes=True).verdict == verdict
