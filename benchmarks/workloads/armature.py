"""The graphs on `conformkit.armature`."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from benchmarks.measuring import Site, Trial
from benchmarks.workloads import graphs
from conformkit.armature import graph as engine
from conformkit.armature.checkpoint import PostgresCheckpointer, SQLiteCheckpointer
from conformkit.armature.events import Event
from tools.postgres import running_server

chain = partial(graphs.chain, engine)
loop = partial(graphs.loop, engine)
appends = partial(graphs.appends, engine)
fan_out = partial(graphs.fan_out, engine)


def checkpointed_chain(site: Site) -> Trial:
    return chain(site, _checkpointer(site))


def postgres_chain(site: Site) -> Trial:
    checkpointer = PostgresCheckpointer(site.cleanup.enter_context(running_server(fsync=True)).empty_schema())
    site.cleanup.push_async_exit(checkpointer)
    return replace(chain(site, checkpointer), by_the_wall=True)


def checkpointed_appends(site: Site) -> Trial:
    return appends(site, _checkpointer(site))


def checkpointed_fan_out(site: Site) -> Trial:
    return fan_out(site, _checkpointer(site))


def observed_appends(site: Site) -> Trial:
    graph = graphs.append_graph(engine, site.size)

    async def run() -> tuple[list[int], int]:
        events = 0

        async def count(event: Event) -> None:
            nonlocal events
            events += 1

        final = await graph.invoke(observers=[count])
        await graph.drain()
        return final.notes, events

    return Trial(run, (list(range(site.size)), site.size * 2))


async def resumed_fan_out(site: Site) -> Trial:
    """A first invocation fails halfway. The trial loads its checkpoint and runs the rest."""
    half = site.size // 2

    async def first_half(state: Any) -> dict[str, int]:
        if state.item >= half:
            raise RuntimeError("halfway")
        return await graphs.double(state)

    async def second_half(state: Any) -> dict[str, int]:
        # An instance that had completed must not run again. Those in flight at the failure may.
        return {"doubled": -1} if state.item < half - graphs.CONCURRENCY else await graphs.double(state)

    failing = graphs.fan_out_graph(engine, first_half, _checkpointer(site))
    with suppress(engine.NodeException):
        await failing.invoke({"items": list(range(site.size))}, invocation_id="first")
    graph = graphs.fan_out_graph(engine, second_half, _checkpointer(site))
    doubled = list(range(0, site.size * 2, 2))
    return Trial(lambda: graph.invoke(resume_invocation="first"), doubled, lambda final: final.results)


def _checkpointer(site: Site) -> SQLiteCheckpointer:
    """With the peer's durability: each save is a commit to a write-ahead log, under `synchronous = NORMAL`."""
    checkpointer = SQLiteCheckpointer(site.folder / "checkpoints.db", sync=False)
    site.cleanup.push_async_exit(checkpointer)
    return checkpointer
