"""States, nodes and graphs that the engine's tests share."""

from typing import Annotated, Any

from conformkit.armature.events import NodeEvent
from conformkit.armature.graph import END, GraphBuilder, State, append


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
