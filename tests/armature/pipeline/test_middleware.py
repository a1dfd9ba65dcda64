import asyncio
from itertools import count

import pytest

from conformkit.armature.context import get_invocation_metadata, set_invocation_metadata
from conformkit.armature.errors import CauseLink, classify_cause_chain
from conformkit.armature.events import FailureIsolatedEvent
from conformkit.armature.graph import END, GraphBuilder, NodeException
from conformkit.armature.pipeline import (
    FailureIsolationMiddleware,
    RetryConfig,
    RetryMiddleware,
    TimingMiddleware,
    TimingRecord,
    default_classifier,
    deterministic_backoff,
    exponential_jitter_backoff,
)
from tests.armature.graphs import Collector, Transient, Work, chain, fails, fan_out, logs, observe, returns

RETRY = RetryMiddleware(RetryConfig(max_attempts=3, backoff=deterministic_backoff(0)))


def wrapped(node, *middleware):
    return GraphBuilder(Work).set_entry("a").add_node("a", node, middleware=middleware).add_edge("a", END)


def marks(name):
    async def middleware(state, call_next):
        return {"log": [f"<{name}", *(await call_next(state))["log"], f"{name}>"]}

    return middleware


async def test_a_graphs_middleware_goes_outside_a_nodes():
    final = await wrapped(logs("a"), marks("one"), marks("two")).add_middleware(marks("graph")).compile().invoke()
    assert final.log == ["<graph", "<one", "<two", "a", "two>", "one>", "graph>"]


async def test_each_retry_is_an_event_pair_of_the_same_step():
    outcome, seen = await observe(wrapped(fails(Transient(), 2, n=1), RETRY).compile())
    completed = [(each.step, each.attempt_index, each.error is None) for each in seen.of() if each.phase == "completed"]
    assert (outcome.state.n, completed) == (1, [(0, 0, False), (0, 1, False), (0, 2, True)])


@pytest.mark.parametrize(
    ("error", "raised", "calls"),
    [
        (Transient(), NodeException, 3),
        (KeyError(), NodeException, 1),
        (asyncio.CancelledError(), asyncio.CancelledError, 1),
    ],
)
async def test_only_a_transient_failure_is_retried(error, raised, calls):
    node = fails(error)
    with pytest.raises(raised):
        await wrapped(node, RETRY).compile().invoke()
    assert node.calls == calls


async def test_a_failed_attempt_takes_its_metadata_with_it():
    attempts = count()

    async def node(state):
        set_invocation_metadata(**{f"try{next(attempts)}": True})
        if "try0" in get_invocation_metadata():
            raise Transient
        return {"log": list(get_invocation_metadata())}

    assert (await wrapped(node, RETRY).compile().invoke(metadata={"caller": 1})).log == ["caller", "try1"]


def test_the_default_backoff_is_jittered_and_capped():
    waits = [exponential_jitter_backoff(attempt) for attempt in (0, 3, 5000) for _ in range(20)]
    assert (max(waits[:20]) <= 1, max(waits[20:40]) <= 8, max(waits) <= 30, len(set(waits))) == (True, True, True, 60)


async def test_middleware_that_runs_a_node_twice_still_gets_whole_pairs():
    async def twice(state, call_next):
        await call_next(state)
        return await call_next(state)

    outcome, seen = await observe(wrapped(logs("a"), twice).compile())
    assert [event.phase for event in seen.of()] == ["started", "completed"] * 2
    assert outcome.state.log == ["a"]


async def test_timing_on_a_whole_graph_names_each_node():
    records = Collector()
    timing = TimingMiddleware(on_complete=records, clock=count().__next__)
    await observe(chain(a=returns(), b=fails(Transient())).add_middleware(timing).compile())
    assert records.events == [
        TimingRecord("a", 1000, "success", None),
        TimingRecord("b", 1000, "exception", "provider_unavailable"),
    ]


async def test_isolation_reports_the_instance_the_last_attempt_and_the_cause():
    isolate = FailureIsolationMiddleware(
        degraded_update=lambda state: {"result": -state.item}, event_name="gave_up", catch={"provider_unavailable"}
    )
    graph = chain(f=fan_out(fails(Transient("down")), instance_middleware=[isolate, RETRY])).compile()
    outcome, seen = await observe(graph, {"items": [5]})
    (event,) = seen.of(FailureIsolatedEvent)
    assert (outcome.state.results, event.fan_out_index, event.attempt_index) == ([-5], 0, 2)
    assert event.caught_exception.chain[1:] == (CauseLink("provider_unavailable", "down", False),)


@pytest.mark.parametrize("gate", [{"catch": {"provider_rate_limit"}}, {"predicate": lambda error: False}])
async def test_isolation_lets_other_failures_through(gate):
    isolate = FailureIsolationMiddleware(degraded_update={}, event_name="gave_up", **gate)
    error, seen = await observe(wrapped(fails(Transient()), isolate).compile())
    assert (error.category, seen.of(FailureIsolatedEvent)) == ("node_exception", [])


def test_a_cyclic_cause_chain_is_classified():
    outer, inner = ValueError("outer"), Transient("inner")
    outer.__cause__, inner.__cause__ = inner, outer
    caught = classify_cause_chain(outer)
    assert (caught.category, caught.message, len(caught.chain)) == ("provider_unavailable", "inner", 2)


@pytest.mark.parametrize(("category", "retried"), [("provider_authentication", False), ("quota", True)])
def test_a_transient_flag_does_not_outweigh_a_permanent_category(category, retried):
    error = OSError()
    error.category, error.transient = category, True
    assert default_classifier(error, None) is retried
