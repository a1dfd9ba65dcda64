"""Graphs for either OpenArmature engine. The two name their classes alike, so both run the very same code."""

from collections.abc import Callable
from operator import attrgetter
from typing import Annotated, Any

from benchmarks.measuring import Site, Trial

CONCURRENCY = 10


async def increment(state: Any) -> dict[str, int]:
    return {"count": state.count + 1}


async def note(state: Any) -> dict[str, list[int]]:
    return {"notes": [len(state.notes)]}


async def double(state: Any) -> dict[str, int]:
    return {"doubled": state.item * 2}


def chain(engine: Any, site: Site, checkpointer: Any = None) -> Trial:
    class Counter(engine.State):
        count: int = 0

    names = [f"node{index}" for index in range(site.size)]
    builder = engine.GraphBuilder(Counter).set_entry(names[0])
    for name, following in zip(names, [*names[1:], engine.END], strict=True):
        builder.add_node(name, increment).add_edge(name, following)
    graph = _compile(builder, checkpointer)
    return Trial(lambda: graph.invoke(Counter()), site.size, attrgetter("count"))


def loop(engine: Any, site: Site) -> Trial:
    class Counter(engine.State):
        count: int = 0

    graph = _loop_of(engine, Counter, increment, lambda state: state.count == site.size).compile()
    return Trial(lambda: graph.invoke(Counter()), site.size, attrgetter("count"))


def appends(engine: Any, site: Site, checkpointer: Any = None) -> Trial:
    graph = append_graph(engine, site.size, checkpointer)
    return Trial(lambda: graph.invoke(graph.state_cls()), list(range(site.size)), attrgetter("notes"))


def fan_out(engine: Any, site: Site, checkpointer: Any = None) -> Trial:
    graph = fan_out_graph(engine, double, checkpointer)
    batch = graph.state_cls(items=list(range(site.size)))
    return Trial(lambda: graph.invoke(batch), list(range(0, site.size * 2, 2)), attrgetter("results"))


def append_graph(engine: Any, steps: int, checkpointer: Any = None) -> Any:
    class Notebook(engine.State):
        notes: Annotated[list[int], engine.append] = []

    return _compile(_loop_of(engine, Notebook, note, lambda state: len(state.notes) == steps), checkpointer)


def fan_out_graph(engine: Any, node: Callable[[Any], Any], checkpointer: Any) -> Any:
    class Item(engine.State):
        item: int = 0
        doubled: int = 0

    class Batch(engine.State):
        items: list[int] = []
        results: Annotated[list[int], engine.append] = []

    instance = engine.GraphBuilder(Item).set_entry("double").add_node("double", node).add_edge("double", engine.END)
    builder = engine.GraphBuilder(Batch).set_entry("each").add_edge("each", engine.END)
    builder.add_fan_out_node(
        "each",
        subgraph=instance.compile(),
        items_field="items",
        item_field="item",
        collect_field="doubled",
        target_field="results",
        concurrency=CONCURRENCY,
    )
    return _compile(builder, checkpointer)


def _loop_of(engine: Any, state_cls: type, node: Callable[[Any], Any], is_done: Callable[[Any], bool]) -> Any:
    builder = engine.GraphBuilder(state_cls).set_entry("step").add_node("step", node)
    return builder.add_conditional_edge("step", lambda state: engine.END if is_done(state) else "step")


def _compile(builder: Any, checkpointer: Any) -> Any:
    return (builder if checkpointer is None else builder.with_checkpointer(checkpointer)).compile()
