import asyncio
from contextlib import contextmanager

import pytest

from conformkit.armature.context import current_invocation_id, current_session_id, observed_call_site
from conformkit.armature.events import NodeEvent, ScopeClosedEvent, ScopeOpenedEvent
from conformkit.armature.graph import BranchSpec, DrainSummary, SubscribedObserver
from tests.armature.graphs import Collector, chain, double, fails, fan_out, logs, nested_fan_out, observe, returns


class Stuck(Collector):
    """An observer that makes no progress until it is released."""

    def __init__(self):
        super().__init__()
        self.release = asyncio.Event()

    async def __call__(self, event):
        await self.release.wait()
        self.events.append(event)


class Tracer(Collector):
    def __init__(self):
        super().__init__()
        self.entered = []

    @contextmanager
    def enter_scope(self, event):
        self.entered.append(event.scope)
        yield
        self.entered.remove(event.scope)


async def test_observers_are_served_outermost_graph_first_and_the_invocations_last():
    order = []

    def named(name):
        async def observer(event):
            order.append(name)

        return observer

    inner = chain(a=logs("a")).compile()
    outer = chain(sub=inner).compile()
    inner.attach_observer(named("inner"))
    outer.attach_observer(named("outer"))
    outer.attach_observer(named("removed")).remove()
    await outer.invoke(observers=[SubscribedObserver(named("call"), phases={"completed"})])
    await outer.drain()
    assert order == ["outer", "inner", "outer", "inner", "call"]


async def test_events_carry_the_lineage_of_nested_instances():
    _, seen = await observe(chain(outer=nested_fan_out(double)).compile(), {"items": [[1], [2, 3]]})
    leaves = [event for event in seen.of() if event.node_name == "work" and event.phase == "started"]
    assert [event.fan_out_index_chain for event in leaves] == [(0, 0), (1, 0), (1, 1)]
    assert {(event.namespace, len(event.parent_states)) for event in leaves} == {(("outer", "inner", "work"), 2)}


@pytest.mark.parametrize("error", [RuntimeError("broken"), asyncio.CancelledError()])
async def test_an_observer_that_raises_disturbs_nobody(error):
    graph = chain(a=returns(n=1)).compile()
    graph.attach_observer(fails(error))
    with pytest.warns(RuntimeWarning, match="observer .* raised"):
        outcome, seen = await observe(graph)
    assert (outcome.state.n, len(seen.events)) == (1, 2)


async def test_no_call_site_is_offered_when_nobody_listens():
    async def look(state):
        return {"items": [observed_call_site()]}

    assert (await chain(a=look).compile().invoke()).items == [None]


async def test_a_drain_that_times_out_drops_the_backlog_and_leaves_the_graph_usable():
    graph, stuck = chain(a=logs("a")).compile(), Stuck()
    graph.attach_observer(stuck)
    await graph.invoke()
    assert await graph.drain(timeout=0.01) == DrainSummary(2, True)
    stuck.release.set()
    await graph.invoke(invocation_id="second")
    assert await graph.drain() == DrainSummary(0, False)
    assert [event.invocation_id for event in stuck.events] == ["second", "second"]


async def test_a_drain_of_one_invocation_drops_nothing_and_ignores_others():
    graph, stuck = chain(a=logs("a")).compile(), Stuck()
    await graph.invoke(observers=[stuck], invocation_id="slow")
    assert await graph.drain_events_for("other") == DrainSummary(0, False)
    assert await graph.drain_events_for("slow", timeout=0) == DrainSummary(2, True)
    stuck.release.set()
    await graph.drain_events_for("slow")
    assert len(stuck.events) == 2


async def test_a_node_can_wait_for_the_events_before_it():
    seen = Collector()

    async def count(state):
        await graph.drain_events_for(current_invocation_id())
        return {"n": len(seen.events)}

    graph = chain(a=logs("a"), b=count).compile()
    assert (await graph.invoke(observers=[seen])).n == 3


@pytest.mark.parametrize("timeout", [-1, float("nan")])
async def test_a_drain_refuses_a_meaningless_timeout(timeout):
    with pytest.raises(ValueError, match="timeout"):
        await chain(a=logs("a")).compile().drain(timeout)


@pytest.mark.parametrize("phases", [[], ["finished"], "started"])
def test_phases_must_be_known(phases):
    with pytest.raises(ValueError, match="phases"):
        chain(a=logs("a")).compile().attach_observer(Collector(), phases=phases)


async def test_an_observer_can_read_the_invocations_context():
    sessions = []

    async def observer(event):
        sessions.append(current_session_id())

    graph = chain(a=logs("a")).compile()
    await graph.invoke(observers=[observer], session_id="s")
    await graph.drain()
    assert sessions == ["s", "s"]


async def test_each_scope_closes_once_after_its_children_with_its_outcome():
    async def waits(state):
        assert tracer.entered[-1].name == "slow"
        await asyncio.Event().wait()

    tracer = Tracer()
    branches = {"slow": BranchSpec(call=waits), "bad": BranchSpec(subgraph=chain(x=fails(KeyError())).compile())}
    graph = chain(f=fan_out(double), p={"branches": branches}).compile()
    graph.attach_observer(tracer)
    _, plain = await observe(graph, {"items": [1]})
    closed = tracer.of(ScopeClosedEvent)
    assert [(each.scope.kind, each.scope.parent and each.scope.parent.kind, each.outcome) for each in closed] == [
        ("node", "instance", "completed"),
        ("instance", "fan_out", "completed"),
        ("fan_out", "invocation", "completed"),
        ("node", "branch", "errored"),
        ("branch", "parallel_branches", "errored"),
        ("branch", "parallel_branches", "cancelled"),
        ("parallel_branches", "invocation", "errored"),
        ("invocation", None, "errored"),
    ]
    assert {each.scope for each in tracer.of(ScopeOpenedEvent)} == {each.scope for each in closed}
    assert (closed[-1].final_node, closed[-1].state.results, tracer.entered) == ("p", [2], [])
    assert plain.events == tracer.of(NodeEvent)
