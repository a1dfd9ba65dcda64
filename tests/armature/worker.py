"""A process for the durability tests to kill: `python -m tests.armature.worker JOB DATABASE [ARGUMENT]`."""

import asyncio
import json
import os
import signal
import sys
from itertools import count

from conformkit.armature.checkpoint import SQLiteCheckpointer
from conformkit.armature.sessions import SQLiteSessionStore
from conformkit.armature.suspension import SignalDescriptor, SQLiteSuspensionStore, SuspensionRecordInvalid, suspend
from tests.armature.graphs import chain, double, logs, nested_fan_out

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
    async def gate(state):
        await suspend(SignalDescriptor("approval"))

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


if __name__ == "__main__":
    asyncio.run(globals()[sys.argv[1]](*sys.argv[2:]))
