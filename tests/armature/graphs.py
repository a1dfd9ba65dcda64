"""States, nodes and graphs that the engine's tests share."""

import asyncio
from typing import Annotated, Any

from conformkit.armature.events import NodeEvent
from conformkit.armature.graph import END, GraphBuilder, State, append
from conformkit.armature.suspension import SignalDescriptor, suspend


class Work(State):
    n: int = 0
    log: Annotated[list[str], append] = []
    items: list[Any] = []
    results: Annotated[list[Any], append] = []
    errors: Annotated[list[dict[str, str]], append] = []


class Item(State):
    item: Any = None
    result: Any = None


class Transient(Exception):
    category = "provider_unavailable"


class Collector:
    """An observer that keeps what it receives."""

    def __init__(self):
        self.events = []

    async def __call__(self, event):
        self.events.append(event)

    def of(self, kind=NodeEvent):
        return [event for event in self.events if isinstance(event, kind)]


class Hanging:
    """A node that waits until it is told to `go_on`, and then returns the update."""

    def __init__(self, **update):
        self.update, self.calls = update, 0
        self.entered, self.go_on = asyncio.Event(), asyncio.Event()

    async def __call__(self, state):
        self.calls += 1
        self.entered.set()
        await self.go_on.wait()
        return self.update

    async def reached_by(self, run):
        """Start a run, and return its task once it waits here."""
        self.entered.clear()
        self.go_on.clear()
        task = asyncio.create_task(run)
        await asyncio.wait_for(self.entered.wait(), 30)
        return task

    async def abandon(self, run):
        """Cancel a run when it has got here. The next one passes."""
        (task := await self.reached_by(run)).cancel()
        await asyncio.wait([task])
        self.go_on.set()


APPROVAL = SignalDescriptor("approval", {"kind": "review"})


async def gate(state, *_):
    await suspend(APPROVAL)


def returns(**update):
    async def node(state):
        return update

    return node


def logs(word):
    return returns(log=[word])


def fails(error, times=None, **update):
    """A node that raises `times` times, or always, and then returns the update."""

    async def node(state):
        node.calls += 1
        if times is None or node.calls <= times:
            raise error
        return update

    node.calls = 0
    return node


async def double(state):
    return {"result": state.item * 2}


def chain(state=Work, /, **nodes):
    """A builder for nodes that run in the order given. One may be a function, a graph, or what `fan_out` returns."""
    builder = GraphBuilder(state).set_entry(next(iter(nodes)))
    for (name, node), target in zip(nodes.items(), [*list(nodes)[1:], END], strict=True):
        if isinstance(node, dict):
            (builder.add_parallel_branches_node if "branches" in node else builder.add_fan_out_node)(name, **node)
        else:
            (builder.add_node if callable(node) else builder.add_subgraph_node)(name, node)
        builder.add_edge(name, target)
    return builder


def fan_out(work, **settings):
    """A fan-out from `items` to `results`, over a graph or a single node."""
    subgraph = chain(Item, work=work).compile() if callable(work) else work
    fields = {"items_field": "items", "item_field": "item", "collect_field": "result", "target_field": "results"}
    return {"subgraph": subgraph, **fields, **settings}


def nested_fan_out(work, **settings):
    """A fan-out over a list of lists, with a second one over each list."""
    inner = chain(inner=fan_out(work, **settings)).compile()
    return fan_out(inner, item_field="items", collect_field="results")


async def observe(graph, *arguments, **options):
    """Run a graph, and return its outcome or its error with all that an observer saw."""
    seen = Collector()
    try:
        outcome = await graph.run(*arguments, observers=[seen], **options)
    except Exception as error:
        outcome = error
    await graph.drain()
    return outcome, seen
