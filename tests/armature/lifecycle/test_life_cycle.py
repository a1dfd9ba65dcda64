"""An invocation's status and lease, on each kind of store."""

import asyncio
from dataclasses import replace

import pytest

from conformkit.armature.checkpoint import (
    CheckpointFilter,
    CheckpointNotFound,
    CheckpointSaveFailed,
    InMemoryCheckpointer,
)
from conformkit.armature.context import current_session_id, get_invocation_metadata, set_invocation_metadata
from conformkit.armature.graph import NodeException
from conformkit.armature.lifecycle import InvocationConflict, Lease, LeaseLost
from conformkit.armature.suspension import (
    SignalDescriptor,
    SuspensionPersistenceFailed,
    SuspensionRecordInvalid,
    suspend,
)
from tests.armature.graphs import Hanging, Work, chain, fails, gate, logs, returns


async def statuses(checkpointer):
    return [each.status for each in await checkpointer.list()]


async def take_over(ledger, name):
    """Do what another worker does when it finds a lease lapsed."""
    rival = Lease(name=name, token="rival", holder="elsewhere", seconds=60)
    await ledger.release(await ledger.acquire(rival))
    await ledger.acquire(rival)
    return rival


async def test_a_summary_follows_its_invocation_through_each_status(stores):
    checkpointer, seen = stores.checkpointer, []

    async def look(state):
        seen.extend(await statuses(checkpointer))
        return {}

    graph = chain(a=logs("a"), look=look, gate=gate, b=fails(OSError(), 1)).with_checkpointer(checkpointer).compile()
    await graph.run(invocation_id="job")
    seen += await statuses(checkpointer)
    with pytest.raises(NodeException) as raised:
        await graph.run(resume_invocation="job", signal_payload={})
    seen += await statuses(checkpointer)
    done = await graph.run(resume_invocation=raised.value.invocation_id)
    assert [*seen, *await statuses(checkpointer)] == ["running", "paused", "failed", "superseded", "completed"]
    [completed] = await checkpointer.list(CheckpointFilter(status="completed"))
    assert completed.invocation_id == done.invocation_id


async def test_a_resume_restores_the_session_and_the_metadata(stores):
    async def tag(state):
        set_invocation_metadata(stage="late")
        return {}

    async def report(state):
        return {"log": [current_session_id(), *get_invocation_metadata().values()]}

    builder = chain(tag=tag, flaky=fails(OSError(), 1), report=report).with_checkpointer(stores.checkpointer)
    graph = builder.with_session_store(stores.sessions).compile()
    with pytest.raises(NodeException):
        await graph.run(invocation_id="job", session_id="s", metadata={"tenant": "acme"})
    await graph.run(resume_invocation="job")
    assert (await graph.load_session("s")).log == ["s", "acme", "late"]


async def test_a_checkpoint_resume_of_a_paused_invocation_gives_its_one_pause(stores):
    pay = fails(None, 0)
    graph = chain(a=logs("a"), gate=gate, pay=pay).with_checkpointer(stores.checkpointer).compile()
    first = await graph.run(invocation_id="job")
    again = await graph.run(resume_invocation="job")
    assert (again, again.suspension_id) == (first, first.suspension_id)
    assert len(await stores.checkpointer.suspensions.list()) == 1
    await graph.run(resume_invocation="job", signal_payload={})
    await graph.run(resume_invocation="job")
    assert pay.calls == 1


async def test_resuming_a_superseded_invocation_goes_on_from_its_last_successor(stores):
    b, c = fails(OSError(), 1, log=["b"]), fails(OSError(), 1, log=["c"])
    graph = chain(a=logs("a"), b=b, c=c).with_checkpointer(stores.checkpointer).compile()
    for options in ({"invocation_id": "job"}, {"resume_invocation": "job"}):
        with pytest.raises(NodeException):
            await graph.run(**options)
    for _ in range(2):
        assert (await graph.invoke(resume_invocation="job")).log == ["a", "b", "c"]
    assert (b.calls, c.calls) == (2, 2)


@pytest.mark.parametrize("then", ["resume", "delete"])
async def test_a_resume_that_fails_at_its_first_save_is_listed_with_the_record_it_began_from(stores, monkeypatch, then):
    async def full_disk(invocation_id, record):
        raise OSError("no space left")

    checkpointer = stores.checkpointer
    graph = chain(a=logs("a"), b=fails(OSError(), 1, log=["b"])).with_checkpointer(checkpointer).compile()
    with pytest.raises(NodeException):
        await graph.run(invocation_id="job", correlation_id="batch")
    with monkeypatch.context() as patch:
        patch.setattr(checkpointer, "save", full_disk)
        with pytest.raises(CheckpointSaveFailed) as raised:
            await graph.run(resume_invocation="job")

    successor = raised.value.invocation_id
    assert await statuses(checkpointer) == ["superseded", "failed"]
    [failed] = await checkpointer.list(CheckpointFilter(correlation_id="batch", status="failed"))
    assert (failed.invocation_id, failed.completed_node_count) == (successor, 1)
    assert not await checkpointer.list(CheckpointFilter(correlation_id="another"))
    assert [each.node_name for each in (await checkpointer.load(successor)).completed_positions] == ["a"]
    if then == "resume":
        assert (await graph.invoke(resume_invocation=successor)).log == ["a", "b"]
        assert await statuses(checkpointer) == ["superseded", "completed"]
    else:
        await checkpointer.delete(successor)
        assert (await statuses(checkpointer), await checkpointer.load(successor)) == (["superseded"], None)


async def test_resuming_a_completed_invocation_leaves_the_later_turns_of_its_session(stores):
    graph = chain(a=logs("a")).with_checkpointer(stores.checkpointer).with_session_store(stores.sessions).compile()
    await graph.run(invocation_id="job", session_id="s")
    await graph.run(session_id="s")
    assert (await graph.invoke(resume_invocation="job")).log == ["a"]
    assert (await graph.load_session("s")).log == ["a", "a"]


@pytest.mark.parametrize("kind", ["checkpointer", "suspensions", "none"])
async def test_a_new_run_cannot_take_the_id_of_a_waiting_pause(stores, kind):
    builder = chain(gate=gate)
    if kind != "none":
        (builder.with_checkpointer if kind == "checkpointer" else builder.with_suspension_store)(getattr(stores, kind))
    graph = builder.compile()
    await graph.run({"n": 1}, invocation_id="job")
    with pytest.raises(InvocationConflict, match="it is paused"):
        await graph.run({"n": 2}, invocation_id="job")
    assert (await graph.invoke(resume_invocation="job", signal_payload={})).n == 1
    assert (await graph.run(invocation_id="job")).outcome == "suspended"


async def test_nor_the_id_of_an_invocation_whose_successor_is_running_or_paused(stores):
    graph = chain(a=(hanging := Hanging()), gate=gate).with_checkpointer(stores.checkpointer).compile()
    await hanging.abandon(graph.run(invocation_id="job"))
    recovering = await hanging.reached_by(graph.recover())
    with pytest.raises(InvocationConflict, match="which is running"):
        await graph.run(invocation_id="job")
    hanging.go_on.set()
    paused = (await recovering)["job"]
    with pytest.raises(InvocationConflict, match=f"goes on as '{paused.invocation_id}', which is paused"):
        await graph.run(invocation_id="job")
    await graph.run(resume_invocation=paused.invocation_id, signal_payload={})
    assert (await graph.run(invocation_id="job")).outcome == "suspended"


@pytest.mark.parametrize("options", [{"invocation_id": "job"}, {"resume_invocation": "job"}])
async def test_an_invocation_that_is_running_is_not_run_a_second_time(stores, options):
    graph = chain(a=logs("a"), b=(hanging := Hanging())).with_checkpointer(stores.checkpointer).compile()
    running = await hanging.reached_by(graph.run(invocation_id="job"))
    with pytest.raises(InvocationConflict, match="it is running"):
        await graph.run(**options)
    assert await graph.recover() == {}
    hanging.go_on.set()
    assert (await running).outcome == "completed"


async def test_a_resume_waits_for_the_lease_of_a_worker_on_another_host_to_lapse_or_be_renewed(stores):
    ledger = stores.checkpointer.ledger
    graph = chain(a=fails(OSError(), 1, n=1)).with_checkpointer(stores.checkpointer).compile()
    with pytest.raises(NodeException):
        await graph.run(invocation_id="job")
    await ledger.acquire(alive := Lease(name="invocation/job", token="t", holder="far/1", seconds=60))
    resuming = asyncio.create_task(graph.run(resume_invocation="job"))
    while not (await asyncio.wait([resuming], timeout=0.02))[0]:
        await ledger.renew(alive)
    with pytest.raises(InvocationConflict, match="running on far"):
        await resuming
    await ledger.acquire(replace(alive, seconds=0.05))
    assert (await graph.invoke(resume_invocation="job")).n == 1


async def test_a_run_abandoned_in_its_first_node_is_recovered_by_one_of_several_workers(stores):
    hanging = Hanging(log=["first"])
    builder = chain(first=hanging, second=logs("second")).with_checkpointer(stores.checkpointer)
    graph = builder.with_session_store(stores.sessions).compile()
    await hanging.abandon(graph.run({"n": 7}, invocation_id="job", session_id="s", correlation_id="c"))
    assert await chain(other=returns()).with_checkpointer(stores.checkpointer).compile().recover() == {}
    with pytest.raises(CheckpointNotFound):
        await graph.run(resume_invocation="job")
    [recovered] = filter(None, await asyncio.gather(*(graph.recover() for _ in range(3))))
    assert (recovered["job"].correlation_id, hanging.calls) == ("c", 2)
    assert await graph.load_session("s") == recovered["job"].state == Work(n=7, log=["first", "second"])
    assert await graph.recover() == {}


async def test_recovery_does_not_mistake_the_checkpoint_of_an_earlier_run_with_the_same_id(stores):
    graph = chain(first=(hanging := Hanging())).with_checkpointer(stores.checkpointer).compile()
    hanging.go_on.set()
    await graph.run({"n": 1}, invocation_id="job", correlation_id="c")
    await hanging.abandon(graph.run({"n": 2}, invocation_id="job", correlation_id="c"))
    assert (await graph.recover())["job"].state.n == 2


async def test_a_run_that_is_abandoned_time_after_time_is_failed_and_can_still_be_resumed(stores):
    graph = chain(a=logs("a"), b=(hanging := Hanging())).with_checkpointer(stores.checkpointer).compile()
    await hanging.abandon(graph.run(invocation_id="job"))
    for _ in range(2):
        await hanging.abandon(graph.recover(max_recoveries=2))
    [error] = (await graph.recover(max_recoveries=2)).values()
    assert ("after 2 recoveries" in str(error), await graph.recover()) == (True, {})
    assert await statuses(stores.checkpointer) == ["superseded", "failed"]
    assert (await graph.invoke(resume_invocation="job")).log == ["a"]


async def test_without_checkpoints_recovery_puts_a_claimed_pause_back(stores):
    graph = chain(gate=gate, act=(hanging := Hanging())).with_suspension_store(stores.suspensions).compile()
    paused = await graph.run(invocation_id="job")
    await hanging.abandon(graph.run(resume_invocation="job", signal_payload={"n": 1}))
    assert await graph.recover() == {"job": paused}
    assert (await graph.invoke(resume_invocation="job", signal_payload={"n": 2})).n == 2
    assert await stores.suspensions.ledger.load("job") is None


@pytest.mark.parametrize("is_ledger_down", [False, True])
async def test_nor_does_it_put_back_a_pause_whose_answer_was_acknowledged(stores, is_ledger_down):
    graph = chain(gate=gate, pay=logs("paid")).with_suspension_store(stores.suspensions).compile()
    await graph.run(invocation_id="job")
    stores.suspensions.release = outage = fails(ConnectionError())
    if is_ledger_down:
        stores.suspensions.ledger.delete = outage
    [told] = await asyncio.gather(graph.run(resume_invocation="job", signal_payload={}), return_exceptions=True)
    assert isinstance(told, SuspensionPersistenceFailed) == bool(await graph.recover()) == is_ledger_down


@pytest.mark.parametrize("then", [logs("late"), gate], ids=["checkpoint", "pause"])
async def test_a_worker_that_has_lost_its_lease_writes_nothing(stores, then):
    async def stall(state):
        await take_over(stores.checkpointer.ledger, "invocation/job")
        return await then(state)

    graph = chain(a=logs("a"), stall=stall).with_checkpointer(stores.checkpointer).compile()
    with pytest.raises(LeaseLost):
        await graph.run(invocation_id="job")
    assert len((await stores.checkpointer.load("job")).completed_positions) == 1
    assert (await statuses(stores.checkpointer), list(await stores.checkpointer.suspensions.list())) == (
        ["running"],
        [],
    )


@pytest.mark.parametrize("lost", ["session/s", "invocation/job"])
async def test_nor_does_it_write_its_session_even_in_another_store(stores, lost):
    other = InMemoryCheckpointer().suspensions

    async def stall(state):
        await take_over((stores.sessions if lost == "session/s" else other).ledger, lost)
        return {}

    graph = chain(stall=stall).with_suspension_store(other).with_session_store(stores.sessions, take_turns=True)
    with pytest.raises(LeaseLost, match=lost):
        await graph.compile().run(invocation_id="job", session_id="s")
    assert await stores.sessions.load("s") is None


async def test_a_node_that_outlasts_the_lease_keeps_it():
    checkpointer, renewals = InMemoryCheckpointer(), asyncio.Queue()
    renew = checkpointer.ledger.renew
    checkpointer.ledger.renew = lambda *arguments: renewals.put_nowait(1) or renew(*arguments)

    async def slow(state):
        for _ in range(6):
            await renewals.get()
        return {"results": list(await graph.recover())}

    graph = chain(slow=slow).with_checkpointer(checkpointer).with_lease(0.15).compile()
    assert (await graph.invoke()).results == []


async def test_a_signal_that_names_its_pause_cannot_answer_the_next(stores):
    graph = chain(first=gate, second=gate).with_checkpointer(stores.checkpointer).compile()
    signal = {"resume_invocation": "job", "signal_payload": {}}
    first = await graph.run(invocation_id="job")
    second = await graph.run(**signal, suspension_id=first.suspension_id)
    with pytest.raises(SuspensionRecordInvalid, match="at a later pause"):
        await graph.run(**signal, suspension_id=first.suspension_id)
    assert (await graph.run(**signal, suspension_id=second.suspension_id)).outcome == "completed"


async def test_a_pause_limits_the_fields_that_a_signal_sets(stores):
    async def ask(state):
        await suspend(SignalDescriptor("approval"), accepts=["log"])

    graph = chain(ask=ask).with_suspension_store(stores.suspensions).compile()
    await graph.run({"n": 900}, invocation_id="job")
    with pytest.raises(Exception, match="does not accept 'n'") as raised:
        await graph.run(resume_invocation="job", signal_payload={"log": ["yes"], "n": 90_000})
    assert raised.value.category == "suspension_resume_payload_invalid"
    assert await graph.invoke(resume_invocation="job", signal_payload={"log": ["yes"]}) == Work(n=900, log=["yes"])


async def test_recovery_needs_a_ledger():
    with pytest.raises(TypeError, match="ledger"):
        await chain(a=returns()).compile().recover()
