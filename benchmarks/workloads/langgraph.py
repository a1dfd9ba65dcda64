"""The graphs on LangGraph, in its quickest form: unvalidated state, async edges, and a plain node for each item."""

import operator
from itertools import pairwise
from typing import Annotated, Any, TypedDict
from uuid import uuid4

from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph.graph import END, START, StateGraph
from langgraph.types import Send

from benchmarks.measuring import Site, Trial
from tools.postgres import running_server


class Counter(TypedDict):
    count: int


class Item(TypedDict):
    item: int


class Batch(TypedDict):
    items: list[int]
    results: Annotated[list[int], operator.add]


async def increment(state: Counter) -> Counter:
    return {"count": state["count"] + 1}


async def double(state: Item) -> dict[str, list[int]]:
    return {"results": [state["item"] * 2]}


def chain(site: Site) -> Trial:
    return _counting(_chain_of(site.size).compile(), site.size)


async def postgres_chain(site: Site) -> Trial:
    """With our durability: each step is committed before the next starts, to a server that syncs its log."""
    conninfo = site.cleanup.enter_context(running_server(fsync=True)).empty_schema()
    saver = await site.cleanup.enter_async_context(AsyncPostgresSaver.from_conn_string(conninfo))
    await saver.setup()
    graph = _chain_of(site.size).compile(checkpointer=saver)

    def run() -> Any:
        settings = {"recursion_limit": site.size + 1, "configurable": {"thread_id": str(uuid4())}}
        return graph.ainvoke({"count": 0}, settings, durability="sync")

    return Trial(run, site.size, operator.itemgetter("count"), by_the_wall=True)


def _chain_of(length: int) -> Any:
    names = [f"node{index}" for index in range(length)]
    builder = StateGraph(Counter)
    for name in names:
        builder.add_node(name, increment)
    for source, target in pairwise([START, *names, END]):
        builder.add_edge(source, target)
    return builder


def loop(site: Site) -> Trial:
    async def route(state: Counter) -> Any:
        return END if state["count"] == site.size else "step"

    builder = StateGraph(Counter).add_node("step", increment).add_edge(START, "step")
    return _counting(builder.add_conditional_edges("step", route).compile(), site.size)


def fan_out(site: Site) -> Trial:
    async def send(state: Batch) -> list[Any]:
        return [Send("double", {"item": item}) for item in state["items"]]

    builder = StateGraph(Batch).add_node("double", double).add_edge("double", END)
    graph, batch = builder.add_conditional_edges(START, send).compile(), {"items": list(range(site.size))}
    return Trial(lambda: graph.ainvoke(batch), list(range(0, site.size * 2, 2)), operator.itemgetter("results"))


def _counting(graph: Any, steps: int) -> Trial:
    settings = {"recursion_limit": steps + 1}
    return Trial(lambda: graph.ainvoke({"count": 0}, settings), steps, operator.itemgetter("count"))
