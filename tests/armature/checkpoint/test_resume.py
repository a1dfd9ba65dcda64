import copy
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import date

import pytest
from pydantic import BaseModel

from conformkit.armature.checkpoint import (
    CheckpointError,
    CheckpointFilter,
    CheckpointNotFound,
    CheckpointRecord,
    CheckpointRecordInvalid,
    CheckpointSaveFailed,
    InMemoryCheckpointer,
    SQLiteCheckpointer,
)
from conformkit.armature.events import CheckpointMigratedEvent, CheckpointSavedEvent
from conformkit.armature.graph import END, GraphBuilder, NodeException, State
from conformkit.armature.pipeline import FailureIsolationMiddleware
from tests.armature.graphs import Item, Work, chain, double, fails, fan_out, logs, nested_fan_out, observe, returns


@pytest.fixture
async def sqlite(tmp_path):
    async with SQLiteCheckpointer(tmp_path / "runs.db") as checkpointer:
        yield checkpointer


@pytest.fixture
def store(stores):
    return stores.checkpointer


async def crashed(builder, store, initial=None):
    graph = builder.with_checkpointer(store).compile()
    with pytest.raises(NodeException):
        await graph.invoke(initial, invocation_id="first", correlation_id="job")
    return graph


def failing_once_at(bad, ran):
    async def work(state):
        ran.append(state.item)
        if ran.count(bad) == 1 and state.item == bad:
            raise OSError
        return await double(state)

    return work


async def test_a_resume_reenters_a_subgraph_under_a_new_invocation_id(store):
    inner = chain(b=logs("b"), c=fails(OSError(), 1, log=["c"])).compile()
    graph = await crashed(chain(a=logs("a"), sub=inner, d=logs("d")), store)
    outcome, seen = await observe(graph, resume_invocation="first", invocation_id="ignored")
    assert (outcome.state.log, outcome.correlation_id) == (["a", "b", "c", "d"], "job")
    assert outcome.invocation_id not in ("first", "ignored")
    assert [event.node_name for event in seen.of() if event.phase == "started"] == ["c", "d"]


async def test_nested_fan_outs_rerun_only_what_was_not_saved(store):
    ran = []
    builder = chain(outer={**nested_fan_out(failing_once_at(4, ran), concurrency=1), "concurrency": 1})
    graph = await crashed(builder, store, {"items": [[1, 2], [3, 4]]})
    assert (await graph.invoke(resume_invocation="first")).results == [[2, 4], [6, 8]]
    assert ran == [1, 2, 3, 4, 4]


async def test_a_record_keeps_no_fan_out_of_an_instance_that_has_completed(store):
    middle = chain(middle={**nested_fan_out(failing_once_at(4, []), concurrency=1), "concurrency": 1}).compile()
    outer = fan_out(middle, item_field="items", collect_field="results", concurrency=1)
    await crashed(chain(outer=outer), store, {"items": [[[1], [2]], [[3], [4]]]})
    kept = [each.enclosing_fan_out_lineage for each in (await store.load("first")).fan_out_progress]
    assert [[around.fan_out_index for around in lineage] for lineage in kept] == [[], [1], [1, 1]]


async def test_batching_loses_only_the_unflushed_instances():
    ran = []
    builder = chain(f=fan_out(failing_once_at(4, ran), concurrency=1))
    graph = await crashed(builder, InMemoryCheckpointer(fan_out_flush_every=3), {"items": [0, 1, 2, 3, 4]})
    assert (await graph.invoke(resume_invocation="first")).results == [0, 2, 4, 6, 8]
    assert ran == [0, 1, 2, 3, 4, 3, 4]


async def test_states_and_saved_results_come_back_as_their_own_types(store):
    class Stamp(BaseModel):
        day: date

    class Stamped(Item):
        result: Stamp | None = None

    class Typed(Work):
        blob: bytes = b"\xff\x00"
        limit: float = float("inf")
        pair: tuple[int, str] = (1, "a")

    work = chain(Stamped, work=returns(result={"day": "2026-01-02"}), check=fails(OSError(), 0))
    once = failing_once_at(1, [])

    async def gate(state, call_next):
        await once(state)
        return await call_next(state)

    builder = chain(Typed, f=fan_out(work.compile(), concurrency=1, instance_middleware=[gate]))
    graph = await crashed(builder, store, {"items": [0, 1]})
    stamp = Stamp(day=date(2026, 1, 2))
    assert await graph.invoke(resume_invocation="first") == Typed(items=[0, 1], results=[stamp, stamp])


async def test_a_changed_count_or_graph_makes_the_record_invalid(store):
    graph = await crashed(chain(f=fan_out(double, concurrency=1)), store, {"items": [1, None]})
    with pytest.raises(CheckpointRecordInvalid, match="node 'f', which the graph does not have"):
        await chain(other=returns()).with_checkpointer(store).compile().invoke(resume_invocation="first")
    await store.save("first", replace(await store.load("first"), parent_states=(Work(items=[1]),)))
    with pytest.raises(CheckpointRecordInvalid, match="had 2 instances, and now has 1"):
        await graph.invoke(resume_invocation="first")


async def test_records_are_listed_and_deleted(store):
    graph = await crashed(chain(a=logs("a"), b=fails(OSError(), 1)), store)
    await graph.invoke(correlation_id="other")
    assert [each.completed_node_count for each in await store.list()] == [1, 2]
    assert [each.invocation_id for each in await store.list(CheckpointFilter("job"))] == ["first"]
    await store.delete("first")
    await store.delete("first")
    with pytest.raises(CheckpointNotFound):
        await graph.invoke(resume_invocation="first")


async def test_sqlite_loads_after_each_save_what_a_full_write_would_give(sqlite):
    class Comparing:
        saves = 0

        async def save(self, invocation_id, record):
            self.saves += 1
            await sqlite.save(invocation_id, record)
            await sqlite.delete("whole")
            await sqlite.save("whole", copy.deepcopy(record))
            assert await sqlite.load(invocation_id) == await sqlite.load("whole")
            if self.saves == 3:
                await sqlite.delete(invocation_id)

    comparing = Comparing()
    builder = chain(a=logs("a"), outer=nested_fan_out(double), sub=chain(b=logs("b")).compile())
    await builder.with_checkpointer(comparing).compile().invoke({"items": [[1, 2], [3]]})
    assert comparing.saves == 9


async def test_a_save_inside_a_fan_out_writes_no_more_rows_when_there_are_more_instances(sqlite):
    await sqlite.list()
    with closing(sqlite3.connect(sqlite.path, isolation_level=None)) as db:
        db.execute("CREATE TABLE writes (size)")
        for change in ("INSERT", "UPDATE"):
            tally = "INSERT INTO writes VALUES (length(new.item))"
            db.execute(f"CREATE TRIGGER on_{change} AFTER {change} ON checkpoint_items BEGIN {tally}; END")
        written = []
        for size in (20, 200):
            await chain(f=fan_out(double)).with_checkpointer(sqlite).compile().invoke({"items": list(range(size))})
            written.append(sum(size for (size,) in db.execute("DELETE FROM writes RETURNING size")))
    assert written[1] < 11 * written[0]


async def test_a_failed_save_reaches_the_caller_past_isolation_and_collect():
    class Full(InMemoryCheckpointer):
        async def save(self, invocation_id, record):
            raise OSError("no space left")

    isolate = FailureIsolationMiddleware(degraded_update={}, event_name="gave_up")
    builder = chain(f=fan_out(double, error_policy="collect")).add_middleware(isolate).with_checkpointer(Full())
    with pytest.raises(CheckpointSaveFailed, match="no space left") as raised:
        await builder.compile().invoke({"items": [1]})
    assert isinstance(raised.value.__cause__, OSError)


class Third(State):
    schema_version = "3"
    path: str


def via(step):
    return lambda state: {"path": state["path"] + step}


async def resume_from_version_one(store, migrations, state=None):
    await store.save("old", CheckpointRecord("old", "job", state or {"path": "1"}, (), (), 1.0, "1"))
    builder = chain(Third, a=returns()).with_checkpointer(store)
    for old, new, migrate in migrations:
        builder.with_state_migration(old, new, migrate)
    return await observe(builder.compile(), resume_invocation="old")


async def test_the_shortest_chain_of_migrations_is_applied(sqlite):
    detour = [("1", "a", via("a")), ("a", "b", via("b")), ("b", "3", via("3")), ("2", "1", via("1"))]
    outcome, seen = await resume_from_version_one(sqlite, [*detour, ("2", "3", via("3")), ("1", "2", via("2"))])
    assert (outcome.state.path, seen.of(CheckpointMigratedEvent)[0].chain_length) == ("123", 2)


@pytest.mark.parametrize(
    ("migrations", "category"),
    [
        ([("1", "2", dict), ("2", "1", dict)], "checkpoint_state_migration_missing"),
        ([("1", "3", lambda state: state["nope"])], "checkpoint_state_migration_failed"),
        ([("1", "3", lambda state: {})], "checkpoint_record_invalid"),
        ([("1", "3", lambda state: object())], "checkpoint_record_invalid"),
        ([(*pair, dict) for pair in ("1a", "1b", "a2", "b2", "23")], "checkpoint_state_migration_chain_ambiguous"),
    ],
)
async def test_a_record_that_cannot_migrate_says_why(sqlite, migrations, category):
    error, _ = await resume_from_version_one(sqlite, migrations)
    assert isinstance(error, CheckpointError)
    assert error.category == category


async def test_a_live_state_cannot_migrate():
    error, _ = await resume_from_version_one(InMemoryCheckpointer(), [("1", "3", dict)], Work())
    assert error.category == "checkpoint_record_invalid"


@pytest.mark.parametrize("failing", [fails(OSError()), returns(log="not a list")])
async def test_a_failed_node_is_saved_without_a_position(failing):
    store = InMemoryCheckpointer()
    _, seen = await observe(chain(a=logs("a"), b=failing).with_checkpointer(store).compile(), invocation_id="first")
    assert [event.node_name for event in seen.of(CheckpointSavedEvent)] == ["a", "b"]
    assert [position.node_name for position in (await store.load("first")).completed_positions] == ["a"]


@pytest.mark.parametrize("groups_saves", [True, False])
async def test_concurrent_instances_share_writes_and_each_waits_for_its_own(sqlite, groups_saves):
    write, written = sqlite.save, []

    async def save(invocation_id, record):
        await write(invocation_id, record)
        written.append(record)

    async def confirm(state):
        inside = written[-1].fan_out_progress[0].instances[state.item].completed_inner_positions
        return {"result": [position.node_name for position in inside]}

    sqlite.save, sqlite.groups_saves = save, groups_saves
    instance = chain(Item, double=double, confirm=confirm).compile()
    graph = chain(f=fan_out(instance, concurrency=None)).with_checkpointer(sqlite).compile()
    assert (await graph.invoke({"items": list(range(30))})).results == [["double"]] * 30
    assert len(written) < 10 if groups_saves else len(written) == 61


async def test_a_resume_inside_a_loop_goes_on_with_a_node_that_has_completed_before(sqlite):
    class Laps(State):
        laps: int = 0

    seen = []

    async def lap(state):
        seen.append(state.laps)
        if len(seen) == 2:
            raise OSError
        return {"laps": state.laps + 1}

    looping = GraphBuilder(Laps).add_node("lap", lap).set_entry("lap")
    graph = await crashed(looping.add_conditional_edge("lap", lambda state: "lap" if state.laps < 3 else END), sqlite)
    assert ((await graph.invoke(resume_invocation="first")).laps, seen) == (3, [0, 1, 1, 2])
