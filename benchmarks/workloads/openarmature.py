"""The graphs on the official `openarmature` package."""

from functools import partial

from openarmature import graph as engine
from openarmature.checkpoint import SQLiteCheckpointer

from benchmarks.measuring import Site, Trial
from benchmarks.workloads import graphs

chain = partial(graphs.chain, engine)
loop = partial(graphs.loop, engine)
appends = partial(graphs.appends, engine)
fan_out = partial(graphs.fan_out, engine)


def checkpointed_chain(site: Site) -> Trial:
    return chain(site, SQLiteCheckpointer(site.folder / "checkpoints.db", serialization="json"))
