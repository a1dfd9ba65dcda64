import asyncio

import pytest

from conformkit.armature.checkpoint import CheckpointSaveFailed, InMemoryCheckpointer
from conformkit.armature.context import current_attempt_index, get_invocation_metadata
from conformkit.armature.errors import classify_cause_chain
from conformkit.armature.graph import BranchSpec, Completed, InvocationSuspended, NodeException
from conformkit.armature.pipeline import FailureIsolationMiddleware, RetryConfig, RetryMiddleware, deterministic_backoff
from conformkit.armature.sessions import InMemorySessionStore
from conformkit.armature.suspension import (
    InMemorySuspensionStore,
    SuspensionInUnsupportedContext,
    SuspensionPersistenceFailed,
    SuspensionRecordInvalid,
    SuspensionResumePayloadInvalid,
    suspend,
)
from tests.armature.graphs import APPROVAL, Transient, Work, chain, double, fails, fan_out, gate, logs, observe


@pytest.fixture
def store(stores):
    return stores.suspensions


async def paused(builder, store, *arguments, **options):
    graph = builder.with_suspension_store(store).compile()
    outcome = await graph.run(*arguments, invocation_id="job", **options)
    assert outcome.outcome == "suspended"
    return graph, outcome


def resume(graph, **payload):
    return graph.run(resume_invocation="job", signal_payload=payload)


async def test_a_resume_overlays_the_payload_and_keeps_the_invocations_identity(store):
    async def after(state):
        return {"log": list(get_invocation_metadata())}

    graph, first = await paused(chain(a=logs("a"), gate=gate, after=after), store, metadata={"tenant": "t"})
    assert (first.state.log, first.descriptor, first.namespace) == (["a"], APPROVAL, ("gate",))
    record = await graph.load_suspended("job")
    assert [position.node_name for position in record.completed_positions] == ["a", "gate"]
    state = Work(log=["signal", "tenant"])
    assert await resume(graph, log=["signal"]) == Completed(
        state=state, invocation_id="job", correlation_id=first.correlation_id
    )


async def test_a_node_in_a_subgraph_can_run_again_with_the_payload_and_its_attempt_index(store):
    async def ask(state):
        if current_attempt_index() == 0:
            raise Transient
        if state.n < 2:
            await suspend(APPROVAL, mark_node_completed=False)
        return {"log": [f"attempt {current_attempt_index()}"]}

    retry = RetryMiddleware(RetryConfig(backoff=deterministic_backoff(0)))
    graph, first = await paused(chain(sub=chain(a=logs("a"), ask=ask).add_middleware(retry).compile()), store)
    assert first.namespace == ("sub", "ask")
    assert (await resume(graph, n=1)).outcome == "suspended"
    outcome, seen = await observe(graph, resume_invocation="job", signal_payload={"n": 2})
    assert (outcome.state, len(seen.of())) == (Work(n=2, log=["a", "attempt 1"]), 2)


async def test_an_id_that_is_not_suspended_is_refused(store):
    graph, _ = await paused(chain(gate=gate), store)
    await resume(graph)
    for invocation_id in ("job", "never-existed"):
        with pytest.raises(SuspensionRecordInvalid, match="not suspended") as raised:
            await graph.run(resume_invocation=invocation_id, signal_payload={})
        assert raised.value.category == "suspension_record_invalid"


@pytest.mark.parametrize("payload", [{"n": "many"}, {"nope": 1}])
async def test_a_bad_payload_leaves_the_invocation_suspended(store, payload):
    graph, _ = await paused(chain(gate=gate), store)
    with pytest.raises(SuspensionResumePayloadInvalid, match=next(iter(payload))):
        await resume(graph, **payload)
    assert (await resume(graph, n=1)).state.n == 1


async def test_one_of_several_racing_resumes_wins(store):
    graph, _ = await paused(chain(gate=gate), store)
    results = await asyncio.gather(*(resume(graph, n=n) for n in range(4)), return_exceptions=True)
    assert sorted(type(each).__name__ for each in results) == ["Completed", *["SuspensionRecordInvalid"] * 3]


async def test_a_late_claim_on_one_pause_cannot_take_the_next(store):
    graph, _ = await paused(chain(first=gate, second=gate), store)
    stale = await store.load("job")
    await resume(graph)
    assert not await store.claim(stale)
    assert [record.namespace for record in await store.list()] == [("second",)]


async def test_a_fan_out_suspends_as_a_whole_and_keeps_what_had_finished(store):
    async def work(state):
        return await (gate if state.item == 2 else double)(state)

    graph, first = await paused(chain(f=fan_out(work, concurrency=1), z=logs("z")), store, {"items": [1, 2, 3]})
    assert (first.node_name, first.descriptor.metadata) == ("f", {"kind": "review", "fan_out_index": 1})
    assert (await resume(graph)).state == Work(items=[1, 2, 3], results=[2], log=["z"])


async def test_middleware_cannot_swallow_a_suspension_and_invoke_reports_it():
    isolate = FailureIsolationMiddleware(degraded_update={}, event_name="gave_up")
    graph = chain(gate=gate).add_middleware(isolate).compile()
    with pytest.raises(InvocationSuspended) as raised:
        await graph.invoke(invocation_id="job")
    assert raised.value.outcome.descriptor == APPROVAL
    assert (await resume(graph)).outcome == "completed"


@pytest.mark.parametrize(
    "builder",
    [
        chain(a=logs("a")).add_middleware(gate),
        chain(f=fan_out(gate, error_policy="collect")),
        chain(p={"branches": {"x": BranchSpec(call=gate)}, "error_policy": "collect"}),
    ],
)
async def test_suspending_from_middleware_or_under_collect_is_an_error(builder):
    error, _ = await observe(builder.compile(), {"items": [1]})
    assert classify_cause_chain(error).category == "suspension_in_unsupported_context"


async def test_suspending_outside_an_invocation_is_an_error():
    with pytest.raises(SuspensionInUnsupportedContext):
        await suspend(APPROVAL)


async def test_the_session_is_saved_at_the_pause_and_again_at_the_end(store):
    builder = chain(a=logs("a"), gate=gate, b=logs("b")).with_session_store(InMemorySessionStore(), optimistic=True)
    graph, _ = await paused(builder, store, session_id="s")
    assert (await graph.load_session("s")).log == ["a"]
    with pytest.raises(SuspensionRecordInvalid, match="session 'other'"):
        await graph.run(resume_invocation="job", signal_payload={}, session_id="other")
    await resume(graph)
    assert (await graph.load_session("s")).log == ["a", "b"]


async def test_no_pause_is_recorded_when_its_session_cannot_be_saved(store):
    class Full(InMemorySessionStore):
        async def save(self, session_id, record):
            raise OSError("no space left")

    with pytest.raises(SuspensionPersistenceFailed, match="no space left"):
        await paused(chain(gate=gate).with_session_store(Full()), store, session_id="s")
    assert await store.load("job") is None


async def test_with_a_checkpointer_a_failure_after_the_resume_does_not_lose_the_signal():
    graph = chain(gate=gate, act=fails(OSError(), 1, log=["done"])).with_checkpointer(InMemoryCheckpointer()).compile()
    await graph.run(invocation_id="job")
    with pytest.raises(NodeException):
        await resume(graph, n=7)
    assert await graph.invoke(resume_invocation="job") == Work(n=7, log=["done"])


async def test_a_resume_that_cannot_save_its_first_checkpoint_leaves_the_invocation_suspended(store):
    checkpointer = InMemoryCheckpointer()
    graph, _ = await paused(chain(gate=gate).with_checkpointer(checkpointer), store)
    full = fails(OSError("no space left"), 1)
    checkpointer.save = lambda invocation_id, record: full(record)
    with pytest.raises(CheckpointSaveFailed):
        await resume(graph, n=1)
    assert (await resume(graph)).state == Work()


async def test_a_resume_that_is_cut_short_leaves_its_pause_to_be_put_back(store):
    entered = asyncio.Event()

    async def act(state):
        if not entered.is_set():
            entered.set()
            await asyncio.Event().wait()
        return {"log": ["acted"]}

    graph, _ = await paused(chain(a=logs("a"), gate=gate, act=act), store)
    resuming = asyncio.create_task(resume(graph))
    await entered.wait()
    resuming.cancel()
    await asyncio.wait([resuming])
    with pytest.raises(SuspensionRecordInvalid):
        await resume(graph)
    [record] = await store.claimed()
    await store.save(record)
    assert (await resume(graph)).state.log == ["a", "acted"]


@pytest.mark.parametrize(("after", "waiting"), [(logs("done"), 0), (fails(OSError()), 0), (gate, 1)])
async def test_a_resume_with_an_outcome_leaves_no_claim(store, after, waiting):
    graph, _ = await paused(chain(gate=gate, after=after), store)
    await observe(graph, resume_invocation="job", signal_payload={})
    assert (len(await store.claimed()), len(await store.list())) == (0, waiting)


async def test_a_store_that_is_false_while_empty_is_still_used():
    class Sized(InMemorySuspensionStore):
        def __len__(self):
            return 0

    await paused(chain(gate=gate), store := Sized())
    assert await store.load("job") is not None


async def test_an_accumulating_field_that_both_graphs_declare_gets_the_payload_once(store):
    graph, _ = await paused(chain(inner=chain(gate=gate).compile()), store, {"log": ["drafted"]})
    assert (await resume(graph, log=["fine"], n=1)).state == Work(log=["drafted", "fine"], n=1)
