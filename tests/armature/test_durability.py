"""The SQLite stores, against killed processes, rival processes and files that they must not touch."""

import gc
import json
import pickle
import signal
import sqlite3
import subprocess
import sys
import time
import weakref
from contextlib import closing
from pathlib import Path

import pytest

from conformkit.armature.checkpoint import SQLiteCheckpointer
from conformkit.armature.errors import ArmatureError, StoreError
from conformkit.armature.graph import State
from conformkit.armature.sessions import SQLiteSessionStore
from conformkit.armature.suspension import SQLiteSuspensionStore
from tests.armature.graphs import chain, gate, logs, returns
from tests.armature.worker import BALLAST, ROWS, approval


@pytest.fixture
def database(tmp_path):
    return tmp_path / "state #1?.db"


def start(*arguments):
    command = [sys.executable, "-m", "tests.armature.worker", *map(str, arguments)]
    return subprocess.Popen(
        command, cwd=Path(__file__).parents[2], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )


def output_of(process):
    with process:
        return [json.loads(line) for line in process.stdout]


async def test_a_killed_fan_out_resumes_in_another_process_and_reruns_no_saved_instance(database):
    killed = start("fan_out", database)
    ran = output_of(killed)
    assert killed.returncode == -signal.SIGKILL

    async with SQLiteCheckpointer(database) as checkpointer:
        outer, *inner = (await checkpointer.load("first")).fan_out_progress
    saved = {result // 2 for row in outer.instances for result in row.result or ()}
    saved_in_unfinished_rows = {
        each.result // 2 for row in inner for each in row.instances if each.state == "completed"
    }
    saved |= saved_in_unfinished_rows
    assert saved_in_unfinished_rows
    assert len(ran) - 6 <= len(saved) < len(ran)

    *reran, results = output_of(start("fan_out", database, "first"))
    assert results == [[item * 2 for item in row] for row in ROWS]
    assert sorted(reran) == sorted(set(range(60)) - saved)


def kill_while_saving(database, prefix, delay):
    with start("suspend_forever", database, prefix) as process:
        lines = [process.stdout.readline() for _ in range(2)]
        time.sleep(delay)
        process.kill()
        return [json.loads(line) for line in [*lines, *process.stdout] if line.endswith("\n")]


async def test_every_acknowledged_session_and_suspension_opens_whole_after_a_kill(database):
    acknowledged = [name for turn in range(5) for name in kill_while_saving(database, f"{turn}-", turn * 0.0013)]
    async with SQLiteSuspensionStore(database) as suspensions:
        stored = [record.invocation_id for record in await suspensions.list()]
    assert set(acknowledged) <= set(stored)
    graph = approval(database)
    for name in stored:
        assert (await graph.load_session(name)).items == BALLAST
        final = await graph.invoke(resume_invocation=name, signal_payload={})
        assert (final.items, final.log) == (BALLAST, ["asked", "acted"])


async def test_a_pause_outlives_the_process_that_was_killed_while_resuming_it(database):
    graph = approval(database)
    await graph.run(invocation_id="job")
    with start("die_resuming", database) as process:
        assert process.wait() < 0
    async with SQLiteSuspensionStore(database) as suspensions:
        [record] = await suspensions.claimed()
        await suspensions.save(record)
    assert (await graph.invoke(resume_invocation="job", signal_payload={})).log == ["asked", "acted"]


def test_a_store_error_can_cross_to_another_process(database):
    error = StoreError(database, "the disk is full")
    assert str(pickle.loads(pickle.dumps(error))) == str(error)


def test_a_graph_without_a_durable_store_does_not_load_sqlite():
    program = "import sys, conformkit.armature.graph; print('sqlite3' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "False"


async def test_of_two_processes_that_resume_one_invocation_one_wins(database):
    graph = approval(database)
    with start("race", database) as one, start("race", database) as other:
        for _ in range(25):
            outcome = await graph.run()
            for rival in (one, other):
                print(outcome.invocation_id, file=rival.stdin, flush=True)
            answers = {json.loads(rival.stdout.readline()) for rival in (one, other)}
            assert answers == {"completed", "suspension_record_invalid"}


def execute(database, statement):
    with closing(sqlite3.connect(database, isolation_level=None)) as connection:
        connection.execute(statement)


def foreign(database):
    database.unlink()
    execute(database, "CREATE TABLE invoices (total)")


SPOILERS = {
    "not a database": lambda database: database.write_text("These are my notes.\n" * 100),
    "malformed": lambda database: database.write_bytes(database.read_bytes()[:5000]),
    "format 3, and this release reads up to 2": lambda database: execute(database, "PRAGMA user_version = 3"),
    "another program's database": foreign,
}


@pytest.mark.parametrize("problem", SPOILERS)
@pytest.mark.parametrize(
    ("options", "category"),
    [
        ({}, "checkpoint_save_failed"),
        ({"resume_invocation": "job"}, "checkpoint_record_invalid"),
        ({"resume_invocation": "job", "signal_payload": {}}, "suspension_record_invalid"),
        ({"session_id": "s"}, "session_load_failed"),
    ],
)
async def test_an_unusable_database_is_reported_and_left_untouched(database, problem, options, category):
    async with SQLiteCheckpointer(database) as checkpointer:
        await checkpointer.list()
    SPOILERS[problem](database)
    before = database.read_bytes()
    graph = (
        chain(a=logs("a")).with_checkpointer(checkpointer).with_session_store(SQLiteSessionStore(database)).compile()
    )
    with pytest.raises(ArmatureError, match=problem) as raised:
        await graph.run(**options)
    assert (raised.value.category, str(database) in str(raised.value)) == (category, True)
    assert database.read_bytes() == before


@pytest.mark.parametrize(
    ("damage", "options"),
    [
        ("UPDATE checkpoint_items SET item = 'not json'", {"resume_invocation": "job"}),
        ("DELETE FROM checkpoint_items WHERE part = 'states'", {"resume_invocation": "job"}),
        ("DELETE FROM checkpoint_items WHERE part = 'positions'", {"resume_invocation": "job"}),
        ("UPDATE suspensions SET record = '{}'", {"resume_invocation": "paused", "signal_payload": {}}),
        ("UPDATE sessions SET state = '[1]'", {"session_id": "s"}),
    ],
)
async def test_a_damaged_record_is_reported(database, damage, options):
    await approval(database).run(invocation_id="paused", session_id="s")
    builder = chain(a=logs("a")).with_checkpointer(SQLiteCheckpointer(database))
    graph = builder.with_session_store(SQLiteSessionStore(database)).compile()
    await graph.run(invocation_id="job")
    execute(database, damage)
    with pytest.raises(ArmatureError, match="is damaged"):
        await graph.run(**options)


@pytest.mark.parametrize("location", ["sqlite", "postgres"], indirect=True)
def test_a_store_that_has_been_used_goes_on_in_both_processes_after_a_fork(location):
    assert output_of(start("fork", location)) == [["child", "parent", "parent again"]]


async def test_the_path_for_memory_makes_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with SQLiteCheckpointer(":memory:") as checkpointer:
        graph = chain(a=logs("a"), gate=gate).with_checkpointer(checkpointer).compile()
        await graph.run(invocation_id="job")
    assert (await graph.invoke(resume_invocation="job", signal_payload={})).log == ["a"]
    assert (list(tmp_path.iterdir()), await SQLiteCheckpointer(":memory:").list()) == ([], [])


async def test_a_checkpointer_keeps_no_state_of_a_run_that_is_over(database):
    class Marker(State):
        n: int = 0

    async with SQLiteCheckpointer(database, sync=False) as checkpointer:
        graph = chain(Marker, a=returns(n=1)).with_checkpointer(checkpointer).compile()
        finals = [weakref.ref(await graph.invoke()) for _ in range(3)]
        await checkpointer.list()
        gc.collect()
        assert [final() for final in finals] == [None] * 3
