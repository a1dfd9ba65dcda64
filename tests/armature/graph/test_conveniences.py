"""Streaming a run, limiting its steps, plain functions as nodes, and the picture of a graph."""

import asyncio
import threading
from contextlib import aclosing
from functools import partial, wraps

import pytest

from conformkit.armature.checkpoint import InMemoryCheckpointer
from conformkit.armature.context import current_invocation_id, get_invocation_metadata, set_invocation_metadata
from conformkit.armature.events import MetadataAugmentationEvent, NodeEvent
from conformkit.armature.graph import (
    END,
    BranchSpec,
    CompileError,
    GraphBuilder,
    NodeException,
    RoutingError,
    StepLimitExceeded,
)
from conformkit.armature.pipeline import FailureIsolationMiddleware
from conformkit.armature.suspension import SignalDescriptor, suspend
from tests.armature.graphs import Collector, Hanging, Work, chain, double, fails, fan_out, logs, observe, returns


def told(item):
    return (item.node_name, item.phase) if isinstance(item, NodeEvent) else item.outcome


async def test_a_stream_gives_each_event_while_the_run_goes_on_and_last_the_outcome():
    seen, hanging = [], Hanging()
    async for item in chain(a=logs("a"), b=hanging).compile().stream():
        seen.append(told(item))
        if seen[-1] == ("b", "started"):
            hanging.go_on.set()
    assert seen == [("a", "started"), ("a", "completed"), ("b", "started"), ("b", "completed"), "completed"]
    assert item.state.log == ["a"]


async def test_a_stream_raises_a_failure_after_all_its_events_even_behind_a_slow_observer():
    seen, graph = [], chain(a=fails(OSError())).compile()
    graph.attach_observer(lambda event: asyncio.sleep(0.005))

    async def read():
        async for item in graph.stream():
            seen.append(told(item))

    with pytest.raises(NodeException):
        await read()
    assert seen == [("a", "started"), ("a", "completed")]


async def test_closing_a_stream_abandons_its_run():
    graph = chain(a=(hanging := Hanging())).with_checkpointer(InMemoryCheckpointer()).compile()
    async with aclosing(graph.stream(invocation_id="job")) as stream:
        await anext(stream)
    hanging.go_on.set()
    assert list(await graph.recover()) == ["job"]


def counting():
    async def count(state):
        return {"n": state.n + 1}

    builder = GraphBuilder(Work).set_entry("count").add_node("count", count)
    return builder.add_conditional_edge("count", lambda state: END if state.n == 5 else "count")


async def test_a_run_takes_as_many_steps_as_its_limit_and_a_resume_as_many_again():
    graph = counting().with_step_limit(3).with_checkpointer(InMemoryCheckpointer()).compile()
    with pytest.raises(StepLimitExceeded, match="taken its 3 steps") as raised:
        await graph.invoke()
    assert (raised.value.node_name, raised.value.recoverable_state.n) == ("count", 3)
    assert (await graph.invoke(resume_invocation=raised.value.invocation_id)).n == 5
    assert (await graph.invoke(max_steps=5)).n == 5


async def test_the_limit_counts_inner_nodes_and_passes_middleware_and_error_policies():
    isolate = FailureIsolationMiddleware(degraded_update={}, event_name="gave_up")
    graph = chain(f=fan_out(double, error_policy="collect")).add_middleware(isolate).compile()
    error, _ = await observe(graph, {"items": [1, 2, 3]}, max_steps=3)
    assert error.category == "step_limit_exceeded"


@pytest.mark.parametrize("limit", [0, -1, 2.5, True])
async def test_a_limit_that_makes_no_sense_is_refused(limit):
    with pytest.raises(ValueError, match="whole number"):
        await counting().compile().invoke(max_steps=limit)


async def test_plain_functions_run_side_by_side_off_the_event_loop_and_within_the_invocation():
    both = threading.Barrier(2, timeout=30)

    def meet(state):
        both.wait()
        return {"log": [current_invocation_id()]}

    def tag(state):
        set_invocation_metadata(stage="late")
        return {}

    branches = {"branches": {"x": BranchSpec(call=meet), "y": BranchSpec(call=partial(meet))}}
    graph = chain(p=branches, tag=tag, read=lambda state: {"log": list(get_invocation_metadata())}).compile()
    outcome, seen = await observe(graph, invocation_id="job")
    assert (outcome.state.log, len(seen.of(MetadataAugmentationEvent))) == (["job", "job", "stage"], 1)


async def test_a_plain_function_may_return_what_is_to_be_awaited():
    inner = logs("wrapped")
    nodes = {
        "coroutine": lambda state: logs("coroutine")(state),
        "future": lambda state: asyncio.get_running_loop().run_in_executor(None, lambda: {"log": ["future"]}),
        "decorated": wraps(inner)(lambda state: asyncio.current_task() and inner(state)),
        "pause": lambda state: suspend(SignalDescriptor("approval")),
    }
    outcome = await chain(**nodes).compile().run()
    assert (outcome.outcome, outcome.state.log) == ("suspended", ["coroutine", "future", "wrapped"])


@pytest.mark.parametrize("failing", [lambda state: 1 / 0, lambda state: next(iter(()))])
async def test_a_plain_functions_error_is_its_nodes(failing):
    with pytest.raises(NodeException, match="node 'a' failed"):
        await chain(a=failing).compile().invoke()


async def test_runs_that_never_wait_do_not_pile_up_their_events():
    graph, most = chain(a=returns()).compile(), 0
    graph.attach_observer(seen := Collector())
    for _ in range(2000):
        await graph.invoke()
        most = max(most, len(asyncio.all_tasks()))
    assert (most < 100, len(seen.events) > 3800) == (True, True)


@pytest.mark.parametrize("together", [3, 100])
async def test_observed_runs_begin_in_the_order_that_they_were_started(together):
    begun = []

    async def note(state):
        begun.append(state.n)
        return {}

    graph = chain(a=note).compile()
    graph.attach_observer(Collector())
    for _ in range(40):
        begun.clear()
        await asyncio.gather(*(graph.invoke(Work(n=n)) for n in range(together)))
        assert begun == list(range(together))
    await graph.drain()


def test_a_picture_shows_edges_and_what_runs_within():
    inner = chain(work=returns()).compile()
    builder = GraphBuilder(Work).set_entry('say "hi"').add_node('say "hi"', returns()).add_subgraph_node("end", inner)
    builder.add_parallel_branches_node("both", branches={"x": BranchSpec(call=double), "y": BranchSpec(subgraph=inner)})
    builder.add_conditional_edge('say "hi"', str, targets=["end", END]).add_edge("end", "both")
    assert builder.add_conditional_edge("both", str).compile().to_mermaid().splitlines() == [
        "flowchart TD",
        '    n_start(("start")) --> n0',
        '    n0["say #34;hi#34;"]',
        '    subgraph n1 ["end"]',
        '        n1__start(("start")) --> n1_0',
        '        n1_0["work"]',
        '        n1__end((("end")))',
        "        n1_0 --> n1__end",
        "    end",
        '    subgraph n2 ["both (in parallel)"]',
        '        n2_0["x"]',
        '        subgraph n2_1 ["y"]',
        '            n2_1__start(("start")) --> n2_1_0',
        '            n2_1_0["work"]',
        '            n2_1__end((("end")))',
        "            n2_1_0 --> n2_1__end",
        "        end",
        "    end",
        '    n_end((("end")))',
        "    n0 -.-> n1",
        "    n0 -.-> n_end",
        "    n1 --> n2",
        *(f"    n2 -.-> {target}" for target in ("n0", "n1", "n2", "n_end")),
    ]


async def test_the_declared_targets_of_an_edge_are_held_to():
    def routed(targets):
        builder = GraphBuilder(Work).set_entry("a").add_node("a", returns())
        return builder.add_conditional_edge("a", lambda state: END, targets=targets).compile()

    with pytest.raises(CompileError, match="names 'b'"):
        routed(["b"])
    with pytest.raises(RoutingError, match="not among its targets"):
        await routed(["a"]).invoke()
