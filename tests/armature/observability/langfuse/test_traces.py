"""A trace's own fields, and the span observations beneath it."""

import asyncio
import hashlib

import pytest

from conformkit.armature.context import set_invocation_metadata
from conformkit.armature.observability.langfuse import InMemoryLangfuseClient, LangfuseObserver, langfuse_trace_id
from conformkit.armature.suspension import SignalDescriptor, suspend
from tests.armature.observability.langfuse.recording import observe, traces_of
from tests.armature.observability.otel.tracing import Work, fan_out, nest, single


async def fail(state):
    raise ValueError("no")


async def sign_in(state):
    set_invocation_metadata(userId=7)
    return {}


def test_only_a_canonical_uuid_is_its_own_trace_id():
    assert langfuse_trace_id("550E8400-E29B-41D4-A716-446655440000") == "550e8400e29b41d4a716446655440000"
    urn = "urn:uuid:550e8400-e29b-41d4-a716-446655440000"
    assert langfuse_trace_id(urn) == hashlib.sha256(urn.encode()).hexdigest()[:32]


async def test_the_callers_label_names_the_trace():
    (trace,) = await traces_of(single("triage"), invoke={"label": "nightly"})
    assert (trace.name, trace.metadata["entry_node"]) == ("nightly", "triage")


async def test_a_failure_marks_its_observations_and_the_output_stub():
    (trace,) = await traces_of(nest("outer", single("inner", fail)))
    (outer,) = trace.observations
    assert [(each.level, each.status_message) for each in (outer, *outer.children)] == [("ERROR", "node_exception")] * 2
    assert trace.output == {"final_node": "outer", "status": "failed"}


async def test_a_user_who_becomes_known_during_the_run_is_promoted():
    (trace,) = await traces_of(single("node", sign_in))
    assert (trace.user_id, trace.metadata["userId"]) == ("7", 7)


async def test_the_user_of_one_instance_is_not_the_traces():
    (trace,) = await traces_of(fan_out("each", single("node", sign_in)))
    assert trace.user_id is None


async def test_an_oversize_state_becomes_marked_text():
    state = Work(items=list(range(500)))
    (trace,) = await traces_of(single("node"), state, disable_state_payload=False, payload_byte_cap=256)
    assert len(trace.input.encode()) == 256
    assert trace.input.endswith("bytes total]")


async def test_a_hook_may_choose_a_falsy_value():
    (trace,) = await traces_of(single("node"), trace_output_from_state=lambda state: state.item)
    assert trace.output == 0


async def test_a_hook_that_raises_is_logged_and_costs_only_its_value(caplog):
    (trace,) = await traces_of(single("node"), trace_input_from_state=lambda state: state.missing)
    assert trace.input["entry_node"] == trace.observations[0].name == "node"
    assert "state hook raised" in caplog.text


async def test_detached_traces_share_the_session_but_never_call_the_hooks():
    seen = []
    parent, *children = await traces_of(
        fan_out("each", single("node")),
        invoke={"session_id": "s-1", "invocation_id": "run-1"},
        detached_fan_outs={"each"},
        trace_input_from_state=seen.append,
    )
    assert parent.observations[0].metadata["detached_child_trace_ids"] == [child.id for child in children]
    assert [(each.session_id, each.metadata["detached_from_invocation_id"]) for each in children] == [
        ("s-1", "run-1")
    ] * 2
    assert seen == [Work()]


async def test_an_unbounded_fan_out_has_a_concurrency_of_zero():
    (trace,) = await traces_of(fan_out("each", single("node"), concurrency=None))
    assert trace.observations[0].metadata["fan_out_concurrency"] == 0


async def test_a_resumed_suspension_continues_its_trace_and_gives_it_an_output():
    async def wait(state):
        if not state.item:
            await suspend(SignalDescriptor("approval"), mark_node_completed=False)
        return {}

    graph, client = single("wait", wait), InMemoryLangfuseClient()
    await observe(graph, LangfuseObserver(client), invocation_id="run-1")
    assert client.traces[0].output is None

    await observe(graph, LangfuseObserver(client), resume_invocation="run-1", signal_payload={"item": 1})
    (trace,) = client.traces
    assert [each.name for each in trace.observations] == ["wait", "wait"]
    assert trace.output["status"] == "completed"


async def test_concurrent_invocations_share_an_observer_and_no_observation():
    async def pause(state):
        await asyncio.sleep(0)
        return {}

    graph, client = single("node", pause), InMemoryLangfuseClient()
    observer = LangfuseObserver(client)
    await asyncio.gather(*(observe(graph, observer, correlation_id=name) for name in "abc"))
    ids = [[each.metadata["correlation_id"] for each in (trace, *trace.observations)] for trace in client.traces]
    assert ids == [["a", "a"], ["b", "b"], ["c", "c"]]


def test_a_cap_below_the_minimum_is_refused():
    with pytest.raises(ValueError, match="at least 256"):
        LangfuseObserver(InMemoryLangfuseClient(), payload_byte_cap=255)
