import asyncio

import pytest

from conformkit.armature.graph import NodeException, State
from conformkit.armature.sessions import (
    SessionFilter,
    SessionLoadFailed,
    SessionRecord,
    SessionSaveFailed,
    SessionStateMigrationChainAmbiguous,
    SessionStateMigrationMissing,
    SessionWriteConflict,
    SQLiteSessionStore,
    save_session,
)
from tests.armature.graphs import Work, chain, fails, fan_out, logs, returns


@pytest.fixture
def store(stores):
    return stores.sessions


class Memory(State):
    schema_version = "2"
    history: list[str] = []


async def test_the_callers_input_is_merged_after_the_sessions_state(store):
    graph = chain(a=logs("reply")).with_session_store(store).compile()
    await graph.invoke(Work(log=["one"], n=1, items=[1]), session_id="s")
    final = await graph.invoke(Work(log=["two"], n=2), session_id="s")
    assert final == await graph.load_session("s") == Work(log=["one", "reply", "two", "reply"], n=2, items=[1])
    assert (await graph.invoke()).log == ["reply"]
    assert [each.session_id for each in await store.list()] == ["s"]


async def test_a_projected_session_keeps_only_its_own_fields_and_migrates(store):
    await store.save("s", SessionRecord("s", {"last": "old"}, "1"))
    builder = chain(a=returns(log=["new"], n=5))
    builder.with_session_store(store, session_state=Memory, mapping={"history": "log"})
    with pytest.raises(SessionStateMigrationMissing, match="registered: none"):
        await builder.compile().invoke(session_id="s")
    builder.with_session_migration("1", "2", lambda state: {"history": [state["last"]]})
    await builder.compile().invoke(session_id="s")
    record = await store.load("s")
    assert (record.state, record.schema_version, record.version) == ({"history": ["old", "new"]}, "2", 2)
    with pytest.raises(SessionStateMigrationChainAmbiguous):
        builder.with_session_migration("1", "2", dict)


async def test_an_explicit_save_survives_a_later_failure(store):
    async def commit(state):
        await save_session({"log": ["b"]})
        return {"log": ["b"]}

    graph = chain(a=logs("a"), b=commit, c=fails(OSError())).with_session_store(store, auto_save=False).compile()
    with pytest.raises(NodeException):
        await graph.invoke(session_id="s")
    assert (await graph.load_session("s")).log == ["a", "b"]


@pytest.mark.parametrize(("optimistic", "conflicts"), [(False, 0), (True, 1)])
async def test_of_two_overlapping_invocations_the_last_wins_unless_the_graph_is_optimistic(
    store, optimistic, conflicts
):
    both_loaded = asyncio.Barrier(2)

    async def meet(state):
        await both_loaded.wait()
        return {"log": ["turn"]}

    graph = chain(a=meet).with_session_store(store, optimistic=optimistic).compile()
    results = await asyncio.gather(*(graph.invoke(session_id="s") for _ in range(2)), return_exceptions=True)
    assert [each.recoverable_state.log for each in results if isinstance(each, SessionWriteConflict)] == [
        ["turn"]
    ] * conflicts
    assert (await graph.load_session("s")).log == ["turn"]


async def test_a_record_that_does_not_fit_stops_the_invocation_and_is_kept(store):
    await store.save("s", SessionRecord("s", {"n": "many"}))
    with pytest.raises(SessionLoadFailed, match="n: Input should be a valid integer"):
        await chain(a=returns()).with_session_store(store).compile().invoke(session_id="s")
    assert (await store.load("s")).state == {"n": "many"}


async def test_a_failed_save_hands_back_the_final_state(store):
    unstorable = object()
    with pytest.raises(SessionSaveFailed) as raised:
        await chain(a=returns(items=[unstorable])).with_session_store(store).compile().invoke(session_id="s")
    assert raised.value.recoverable_state.items == [unstorable]


async def test_sessions_are_filtered_and_deleted(store):
    await store.save("a", SessionRecord("a", {}, "1"))
    await store.save("b", SessionRecord("b", {}, "2"))
    assert [each.session_id for each in await store.list(SessionFilter(schema_version="2"))] == ["b"]
    assert await store.list(SessionFilter(updated_after=(await store.load("b")).updated_at)) == []
    await store.delete("b")
    await store.delete("b")
    assert await store.load("b") is None


async def test_instances_that_save_at_once_do_not_conflict_with_each_other(tmp_path):
    async def work(state):
        await save_session()
        return {"result": state.item}

    async with SQLiteSessionStore(tmp_path / "db") as store:
        graph = chain(f=fan_out(work)).with_session_store(store, optimistic=True).compile()
        await graph.invoke({"items": [1, 2, 3]}, session_id="s")
        assert (await store.load("s")).version == 4
