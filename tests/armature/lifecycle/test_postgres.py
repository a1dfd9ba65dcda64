"""What is particular to the PostgreSQL stores: their tables, their connections, and losing their server."""

import asyncio
from dataclasses import replace

import psycopg
import pytest

from conformkit.armature.checkpoint import PostgresCheckpointer
from conformkit.armature.contract.samples import checkpoint, pause
from conformkit.armature.errors import StoreError
from conformkit.armature.sessions import PostgresSessionStore, SessionRecord
from conformkit.armature.suspension import PostgresSuspensionStore
from tests.armature.graphs import Work, chain, double, fan_out, gate, logs
from tests.armature.stores import opened


def execute(postgres, statement):
    with psycopg.connect(postgres, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.description and cursor.fetchall()


async def until(postgres, query, rows):
    async with asyncio.timeout(30):
        while execute(postgres, query) != rows:  # noqa: ASYNC110 - The server gives no event to wait for.
            await asyncio.sleep(0.01)


async def test_many_stores_may_start_at_once_on_an_empty_database(postgres):
    async def start(name):
        async with PostgresSessionStore(postgres) as store:
            await store.save(name, SessionRecord(name, {}))

    await asyncio.gather(*map(start, "abcdefghijkl"))
    assert execute(postgres, "SELECT version, (SELECT count(*) FROM armature_sessions) FROM armature_format") == [
        (1, 12)
    ]


async def test_a_later_format_is_refused_and_left_untouched(postgres):
    async with PostgresSessionStore(postgres) as store:
        await store.list()
    execute(postgres, "UPDATE armature_format SET version = 2")
    with pytest.raises(StoreError, match="format 2, and this release reads up to 1"):
        await store.list()
    assert execute(postgres, "SELECT version FROM armature_format") == [(2,)]


@pytest.mark.parametrize("connections", [1, 2, 4])
async def test_a_store_opens_no_more_connections_than_it_may_and_closes_them_all(postgres, connections):
    sessions = "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'counted'"
    async with PostgresCheckpointer(f"{postgres} application_name=counted", connections=connections) as store:
        graph = chain(a=logs("a"), b=logs("b"), c=logs("c")).with_checkpointer(store).compile()
        await asyncio.gather(*(graph.invoke() for _ in range(60)))
        assert execute(postgres, sessions) == [(connections,)]
        assert [each.completed_node_count for each in await store.list()] == [3] * 60
    await until(postgres, sessions, [(0,)])


async def test_a_store_of_sessions_has_the_use_of_all_its_connections(postgres):
    async with PostgresSessionStore(f"{postgres} application_name=sessions", connections=2) as store:
        await asyncio.gather(*(store.load(f"s{number}") for number in range(60)))
        assert execute(postgres, "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'sessions'") == [(2,)]


@pytest.mark.parametrize("connections", [1, 2])
async def test_a_save_that_is_cancelled_once_it_was_sent_lands_before_the_next_call(postgres, connections):
    first = checkpoint(state=Work(n=1))
    second = replace(first, state=Work(n=2), last_saved_at=first.last_saved_at + 1)
    async with PostgresCheckpointer(postgres, connections=connections) as store:
        await store.save("job", first)
        with psycopg.connect(postgres) as rival:
            rival.execute("SELECT 1 FROM armature_checkpoints FOR UPDATE")
            saving = asyncio.create_task(store.save("job", second))
            await until(postgres, "SELECT count(*) FROM pg_locks WHERE NOT granted", [(1,)])
            saving.cancel()
            asyncio.get_running_loop().call_later(0.1, rival.rollback)
            with pytest.raises(asyncio.CancelledError):
                await saving
            assert (await store.load("job")).state["n"] == 2


def test_a_store_goes_on_from_one_event_loop_to_the_next(postgres):
    store = PostgresCheckpointer(postgres)
    graph = chain(a=logs("a"), b=logs("b"), c=logs("c")).with_checkpointer(store).compile()
    for name in ("first", "second"):
        asyncio.run(graph.invoke(invocation_id=name))
        assert asyncio.run(store.load(name)).state["log"] == ["a", "b", "c"]
    asyncio.run(store.aclose())


@pytest.mark.parametrize("mode", ["fast", "immediate"])
async def test_a_run_and_a_pause_outlast_a_restart_of_the_server(postgres_server, postgres, mode):
    async def restart(state):
        postgres_server.stop(mode)
        starting.append(asyncio.create_task(asyncio.to_thread(postgres_server.start)))
        return {"log": ["restarted"]}

    starting = []
    async with opened(postgres) as stores:
        builder = chain(a=logs("a"), restart=restart, f=fan_out(double), gate=gate, again=restart)
        graph = (
            builder.with_checkpointer(stores.checkpointer)
            .with_session_store(stores.sessions, take_turns=True)
            .compile()
        )
        await graph.run({"items": list(range(50))}, invocation_id="job", session_id="s")
        await starting.pop()
        await graph.run(resume_invocation="job", signal_payload={})
        await starting.pop()
        session = await graph.load_session("s")
        assert (session.log, session.results) == (["a", "restarted", "restarted"], list(range(0, 100, 2)))
        assert [each.status for each in await stores.checkpointer.list()] == ["completed"]


async def test_a_commit_that_is_cut_off_is_made_again_only_if_that_is_safe(postgres):
    every_other_commit_is_cut_off = """
        CREATE SEQUENCE commits;
        CREATE FUNCTION hang_up() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            IF nextval('commits') % 2 = 1 THEN PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(5); END IF;
            RETURN NULL;
        END $$;
        CREATE CONSTRAINT TRIGGER at_commit AFTER UPDATE OR DELETE ON armature_suspensions
            INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION hang_up()"""
    async with PostgresSuspensionStore(postgres) as store:
        await store.save(pause())
        execute(postgres, every_other_commit_is_cut_off)
        with pytest.raises(StoreError):
            await store.claim(pause())
        assert await store.claim(pause())
        await store.release(pause())
        assert not await store.claimed()


async def test_a_server_that_stays_away_is_reported_and_used_again_when_it_returns(postgres_server, postgres):
    async with PostgresSessionStore(postgres, reconnect_timeout=0.1) as store:
        await store.list()
        postgres_server.stop()
        try:
            with pytest.raises(StoreError, match="cannot use PostgreSQL"):
                await store.list()
        finally:
            postgres_server.start()
        assert await store.list() == []


async def test_a_server_that_was_never_there_is_reported_without_the_password(tmp_path):
    store = PostgresCheckpointer(f"host={tmp_path} password=hunter2")
    with pytest.raises(StoreError, match="No such file") as raised:
        await store.list()
    assert "hunter2" not in f"{store!r} {raised.value}"


def test_a_connection_string_that_makes_no_sense_is_refused_without_being_quoted():
    with pytest.raises(ValueError, match="neither a postgresql:// URL") as raised:
        PostgresCheckpointer("postgresql+psycopg://ada:hunter2@/shop")
    assert "hunter2" not in str(raised.value)
