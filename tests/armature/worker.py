"""A process for the durability tests to kill: `python -m tests.armature.worker JOB DATABASE [ARGUMENT]`."""

import asyncio
import json
import os
import signal
import sys
from itertools import count

from conformkit.armature.checkpoint import SQLiteCheckpointer
from conformkit.armature.sessions import SessionRecord, SQLiteSessionStore
from conformkit.armature.suspension import SQLiteSuspensionStore, SuspensionRecordInvalid
from tests.armature.graphs import chain, double, gate, logs, nested_fan_out
from tests.armature.stores import stores_at

ROWS = [[row * 10 + column for column in range(10)] for row in range(6)]
BALLAST = ["x" * 1000] * 200


def say(value):
    print(json.dumps(value), flush=True)


async def fan_out(database, resume=None):
    async def work(state):
        say(state.item)
        if state.item == 35 and not resume:
            os.kill(os.getpid(), signal.SIGKILL)
        return await double(state)

    outer = {**nested_fan_out(work, concurrency=3), "concurrency": 2}
    graph = chain(outer=outer).with_checkpointer(SQLiteCheckpointer(database)).compile()
    say((await graph.invoke({"items": ROWS}, invocation_id="first", resume_invocation=resume)).results)


def approval(database, act=None):
    builder = chain(ask=logs("asked"), gate=gate, act=act or logs("acted"))
    return (
        builder.with_session_store(SQLiteSessionStore(database))
        .with_suspension_store(SQLiteSuspensionStore(database))
        .compile()
    )


async def suspend_forever(database, prefix):
    graph = approval(database)
    for number in count():
        name = f"{prefix}{number}"
        await graph.run({"items": BALLAST}, invocation_id=name, session_id=name)
        say(name)


async def die_resuming(database):
    async def act(state):
        os.kill(os.getpid(), signal.SIGKILL)

    await approval(database, act).run(resume_invocation="job", signal_payload={})


async def race(database):
    graph = approval(database)
    for line in sys.stdin:
        try:
            say((await graph.run(resume_invocation=line.strip(), signal_payload={})).outcome)
        except SuspensionRecordInvalid as error:
            say(error.category)


async def fork(location):
    stores = stores_at(location)
    store = stores.sessions
    graph = chain(a=logs("a"), b=logs("b"), c=logs("c")).with_checkpointer(stores.checkpointer).compile()

    async def save(name):
        await graph.invoke(invocation_id=name)
        await store.save(name, SessionRecord(name, {}))

    def fork_and_wait():
        if (child := os.fork()) == 0:
            signal.alarm(30)
            asyncio.run(save("child"))
            os._exit(0)
        os.waitpid(child, 0)

    await save("parent")
    await asyncio.to_thread(fork_and_wait)
    await save("parent again")
    say([each.session_id for each in await store.list()])


if __name__ == "__main__":
    asyncio.run(globals()[sys.argv[1]](*sys.argv[2:]))
