"""A database of format 1, in which `leave_refunds` left work of every kind, goes on in today's format."""

import asyncio
import math
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from conformkit.armature.checkpoint import SQLiteCheckpointer
from conformkit.armature.errors import StoreError
from conformkit.armature.harness import Harness, Transmission
from conformkit.armature.sessions import SQLiteSessionStore
from tests.stored.workflows import refunding

COLUMNS = {
    "checkpoints": "*",
    "checkpoint_items": "*",
    "sessions": "session_id, schema_version, version, created_at, updated_at, state",
    "suspensions": "invocation_id, suspension_id, record, claimed",
}


@pytest.fixture
def database(tmp_path):
    return shutil.copy(Path(__file__).with_name("1") / "refunds.db", tmp_path)


@pytest.fixture
async def checkpointer(database):
    async with SQLiteCheckpointer(database) as checkpointer:
        yield checkpointer


@pytest.fixture
async def graph(database, checkpointer):
    async with SQLiteSessionStore(database) as sessions:
        yield refunding(checkpointer, sessions, optimistic=True)


def execute(database, statement):
    with closing(sqlite3.connect(database, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def contents(database):
    rows = {table: sorted(execute(database, f"SELECT {columns} FROM {table}")) for table, columns in COLUMNS.items()}
    return execute(database, "PRAGMA user_version")[0][0], rows


async def test_several_stores_migrate_it_at_once_and_no_row_changes(database):
    async def open_it():
        async with SQLiteSessionStore(database) as store:
            await store.list()

    version, rows = contents(database)
    await asyncio.gather(*(open_it() for _ in range(6)))
    assert (version, all(rows.values()), contents(database)) == (1, True, (2, rows))


async def test_a_migration_that_fails_halfway_leaves_the_old_format(database, checkpointer):
    execute(database, "CREATE INDEX suspensions_by_id ON sessions (version)")
    before = contents(database), execute(database, "SELECT sql FROM sqlite_master")
    with pytest.raises(StoreError, match="already exists"):
        await checkpointer.list()
    assert (contents(database), execute(database, "SELECT sql FROM sqlite_master")) == before


async def test_a_damaged_pause_does_not_keep_the_others_shut(database, graph):
    execute(database, "UPDATE suspensions SET record = 'garbage' WHERE invocation_id = 'waiting'")
    assert await graph.find_suspended(signal_id="finance") == ["half approved"]


async def test_those_that_were_paused_have_a_status_and_none_is_taken_for_abandoned(checkpointer, graph):
    statuses = {each.invocation_id: each.status for each in await checkpointer.list()}
    assert statuses == {"waiting": "paused", "half approved": "paused"} | dict.fromkeys(
        ["completed", "claimed", "failed"]
    )
    assert await graph.recover() == {}


async def test_a_pause_is_answered_by_its_signal_id_and_keeps_the_turn_that_came_after_it(graph):
    harness = Harness(graph)
    await harness.handle(Transmission(signal_id="lead"))
    done = await harness.handle(Transmission(signal_id="finance", session_id="ada", signal_payload={"approver": "cy"}))
    assert math.isnan(done.state.score)
    assert (await graph.load_session("ada")).log == ["opened 900", "opened 0", "paid 0 for ", "paid 900 for cy"]


async def test_a_second_pause_is_still_the_only_one_and_has_its_first_answer(graph):
    paused = await graph.run(resume_invocation="half approved")
    done = await Harness(graph).handle(Transmission(suspension_id=paused.suspension_id))
    assert done.state.log == ["opened 700", "paid 700 for lead"]


async def test_a_failed_run_resumes_and_a_claimed_pause_can_be_put_back(checkpointer, graph):
    assert (await graph.invoke(resume_invocation="failed")).log == ["opened 0", "paid 0 for "]
    [claimed] = await checkpointer.suspensions.claimed()
    await checkpointer.suspensions.save(claimed)
    assert (await graph.run(resume_invocation="claimed", signal_payload={})).descriptor.signal_id == "finance"
