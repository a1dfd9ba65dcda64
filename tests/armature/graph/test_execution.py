import asyncio
import pickle

import pytest

from conformkit.armature.context import current_correlation_id, get_invocation_metadata, set_invocation_metadata
from conformkit.armature.graph import END, EdgeException, GraphBuilder, NodeException, RoutingError
from tests.armature.graphs import Work, chain, fails, fan_out, logs, returns


def routed(route, node=None):
    return GraphBuilder(Work).set_entry("a").add_node("a", node or returns(n=1)).add_conditional_edge("a", route)


async def test_an_edge_sees_the_updated_state_and_a_node_may_be_named_end():
    builder = routed(lambda state: "END" if state.n else END).add_node("END", logs("reached")).add_edge("END", END)
    assert (await builder.compile().invoke()).log == ["reached"]


@pytest.mark.parametrize(
    ("route", "error"),
    [(lambda state: "nowhere", RoutingError), (lambda state: [], RoutingError), (lambda state: 1 / 0, EdgeException)],
)
async def test_a_failed_edge_keeps_the_merged_state(route, error):
    with pytest.raises(error) as raised:
        await routed(route).compile().invoke()
    assert (raised.value.node_name, raised.value.recoverable_state.n) == ("a", 1)


async def test_a_failed_node_is_wrapped_with_the_state_before_it():
    cause = KeyError("k")
    with pytest.raises(NodeException) as raised:
        await chain(a=logs("a"), b=fails(cause)).compile().invoke()
    assert raised.value.__cause__ is cause
    copy = pickle.loads(pickle.dumps(raised.value))
    assert (str(copy), copy.recoverable_state.log) == ("node 'b' failed: KeyError: 'k'", ["a"])


async def test_a_subgraph_appends_to_its_parents_list_without_doubling_it():
    graph = chain(inner=chain(b=logs("b")).compile()).compile()
    assert (await graph.invoke(Work(log=["a"]))).log == ["a", "b"]


async def test_explicit_outputs_replace_matching_by_name():
    async def increment(state):
        return {"n": state.n + 1, "log": ["inner"]}

    builder = GraphBuilder(Work).set_entry("a").add_edge("a", END)
    builder.add_subgraph_node("a", chain(a=increment).compile(), inputs={"n": "n"}, outputs={"n": "n"})
    assert await builder.compile().invoke(Work(n=4)) == Work(n=5)


@pytest.mark.parametrize("wrap", [lambda graph: graph, lambda graph: chain(outer=graph).compile()])
async def test_a_timeout_stops_an_endless_graph_whose_nodes_never_wait(wrap):
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(wrap(routed(lambda state: "a").compile()).invoke(), 0.01)


async def test_each_invocation_and_each_instance_has_its_own_context():
    async def tag(state):
        set_invocation_metadata(**{state.item: True})
        await asyncio.sleep(0)
        return {"result": (current_correlation_id(), *get_invocation_metadata())}

    async def afterwards(state):
        return {"log": list(get_invocation_metadata())}

    graph = chain(a=fan_out(tag), b=afterwards).compile()
    runs = [graph.invoke({"items": ["x", "y"]}, correlation_id=name, metadata={name: 1}) for name in "pq"]
    for name, final in zip("pq", await asyncio.gather(*runs), strict=True):
        assert (final.results, final.log) == ([(name, name, "x"), (name, name, "y")], [name])
    await graph.invoke({"items": ["x"]}, metadata={"left": "behind"})
    assert (current_correlation_id(), get_invocation_metadata()) == (None, {})


@pytest.mark.parametrize(
    "options",
    [
        {"metadata": {"gen_ai.system": "x"}},
        {"metadata": {"step": 1}},
        {"metadata": {"key": None}},
        {"metadata": {"key": [1, True]}},
        {"metadata": {"key": {"nested": 1}}},
        {"correlation_id": ""},
        {"signal_payload": {}},
    ],
)
async def test_bad_options_are_refused_before_any_work(options):
    node = fails(AssertionError())
    with pytest.raises(ValueError, match=next(iter(options))):
        await chain(a=node).compile().invoke(**options)
    assert node.calls == 0
