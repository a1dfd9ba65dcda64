"""Stores that users wrote against the protocols of the first release, with no ledger and none of the later fields."""

import pickle
from dataclasses import replace

import msgspec
import pytest

from conformkit.armature.checkpoint import CheckpointRecord, InMemoryCheckpointer
from conformkit.armature.contract.samples import checkpoint, pause
from conformkit.armature.graph import NodeException
from conformkit.armature.harness import Harness, Transmission
from conformkit.armature.sessions import InMemorySessionStore, SessionRecord
from conformkit.armature.suspension import (
    InMemorySuspensionStore,
    SignalDescriptor,
    SuspensionPersistenceFailed,
    suspend,
)
from tests.armature.graphs import chain, double, fails, fan_out, gate, logs
from tests.armature.stores import Pickling, WithoutLedger


class FirstFields(InMemoryCheckpointer):
    async def save(self, invocation_id, record):
        await super().save(invocation_id, CheckpointRecord(*(getattr(record, name) for name in record.__slots__[:9])))


@pytest.mark.parametrize("checkpointer", [Pickling, lambda: WithoutLedger(FirstFields())])
async def test_they_still_resume_pause_and_keep_sessions(checkpointer):
    builder = chain(a=logs("a"), b=fails(OSError(), 1), gate=gate, c=logs("c")).with_checkpointer(checkpointer())
    builder.with_suspension_store(WithoutLedger(InMemorySuspensionStore()))
    graph = builder.with_session_store(WithoutLedger(InMemorySessionStore()), optimistic=True).compile()
    with pytest.raises(NodeException):
        await graph.run(invocation_id="job", session_id="s")
    paused = await graph.run(resume_invocation="job", session_id="s")
    assert (await Harness(graph).handle(Transmission(signal_id="approval"))).invocation_id == paused.invocation_id
    assert (await graph.load_session("s")).log == ["a", "c"]


async def test_resuming_what_has_completed_undoes_no_later_turn():
    graph = chain(a=logs("a")).with_checkpointer(Pickling()).with_session_store(InMemorySessionStore()).compile()
    await graph.run(invocation_id="job", session_id="s")
    await graph.run(session_id="s")
    await graph.run(resume_invocation="job")
    assert (await graph.load_session("s")).log == ["a", "a"]


@pytest.mark.parametrize("base", [Pickling, InMemoryCheckpointer])
async def test_a_checkpointer_is_given_real_tuples(base):
    kinds = set()

    class Hashing(base):
        async def save(self, invocation_id, record):
            instances = [each.instances for each in record.fan_out_progress]
            inner = [instance.completed_inner_positions for each in instances for instance in each]
            kinds.update(map(type, [record.completed_positions, *instances, *inner]))
            hash(record.completed_positions), msgspec.json.encode(instances)

    work = chain(a=logs("a"), b=logs("b")).compile()
    fan = {**fan_out(double), "subgraph": work, "item_field": "n", "collect_field": "n"}
    await chain(f=fan).with_checkpointer(Hashing()).compile().run({"items": [1, 2]})
    assert kinds == {tuple}


async def test_a_pause_that_goes_to_memory_for_want_of_a_store_is_warned_of():
    graph = chain(gate=gate).with_checkpointer(Pickling()).compile()
    with pytest.warns(RuntimeWarning, match="use with_suspension_store"):
        await graph.run()


async def test_a_store_that_would_drop_the_limit_on_a_signals_fields_is_refused():
    class Older(InMemorySuspensionStore):
        async def save(self, record):
            await super().save(replace(record, accepts=None))

    async def ask(state):
        await suspend(SignalDescriptor("approval"), accepts=["log"])

    store = WithoutLedger(Older())
    with pytest.raises(SuspensionPersistenceFailed, match="does not keep a record's `accepts`"):
        await chain(ask=ask).with_suspension_store(store).compile().run()
    assert not await store.list()


@pytest.mark.parametrize(
    ("record", "later"),
    [
        (checkpoint(), {"session_id": None, "session_mark": None, "metadata": {}, "answered": None}),
        (pause(), {"accepts": None, "session_mark": None}),
        (SessionRecord("s", {}, writers=("a",)), {"writers": ()}),
    ],
)
def test_a_record_that_was_pickled_before_it_had_a_field_reads_its_default(record, later):
    older = object.__new__(type(record))
    older.__setstate__(record.__getstate__()[: -len(later)])
    assert pickle.loads(pickle.dumps(older)) == replace(record, **later)
