import asyncio
from typing import Annotated

import pytest

from conformkit.armature.context import get_invocation_metadata, set_invocation_metadata
from conformkit.armature.errors import classify_cause_chain, is_transient
from conformkit.armature.graph import (
    BranchSpec,
    FanOutError,
    NodeException,
    ParallelBranchesBranchFailed,
    State,
    append,
)
from tests.armature.graphs import (
    Item,
    Transient,
    Work,
    chain,
    double,
    fails,
    fan_out,
    logs,
    nested_fan_out,
    observe,
    returns,
)


async def turns(count):
    for _ in range(count):
        await asyncio.sleep(0)


async def test_results_keep_the_order_of_the_items_within_the_concurrency_limit():
    running, peaks = set(), []

    async def slow(state):
        running.add(state.item)
        peaks.append(len(running))
        await turns(state.item)
        running.remove(state.item)
        return {"result": state.item}

    final = await chain(a=fan_out(slow, concurrency=3, count_field="n")).compile().invoke({"items": [30, 20, 9, 2, 1]})
    assert (final.results, final.n, max(peaks)) == ([30, 20, 9, 2, 1], 5, 3)


async def test_an_instance_that_waited_its_turn_sees_no_metadata_of_the_one_before():
    async def tag(state):
        set_invocation_metadata(**{state.item: True})
        return {"result": list(get_invocation_metadata())}

    graph = chain(a=fan_out(tag, concurrency=1)).compile()
    final = await graph.invoke({"items": ["x", "y"]}, metadata={"tenant": "acme"})
    assert final.results == [["tenant", "x"], ["tenant", "y"]]


async def test_nested_fan_outs_keep_their_results_apart():
    final = await chain(outer=nested_fan_out(double)).compile().invoke({"items": [[1, 2], [3, 4]]})
    assert final.results == [[2, 4], [6, 8]]


async def test_fail_fast_lets_siblings_clean_up_and_starts_no_more():
    cleaned = []

    async def work(state):
        if state.item == "bad":
            raise Transient("down")
        try:
            await asyncio.Event().wait()
        finally:
            await turns(3)
            cleaned.append(state.item)

    with pytest.raises(NodeException) as raised:
        await chain(a=fan_out(work, concurrency=2)).compile().invoke({"items": ["slow", "bad", "never"]})
    assert (raised.value.node_name, cleaned) == ("a", ["slow"])
    assert [link.carrier for link in classify_cause_chain(raised.value).chain] == [True, True, False]
    assert not is_transient(raised.value)


async def test_an_instance_that_cancels_itself_is_not_silently_left_out():
    with pytest.raises(asyncio.CancelledError):
        await chain(a=fan_out(fails(asyncio.CancelledError()))).compile().invoke({"items": [1]})


async def test_collect_records_a_failure_and_omits_its_slot():
    graph = chain(a=fan_out(double, error_policy="collect", errors_field="errors")).compile()
    final = await graph.invoke({"items": [1, None, 3]})
    assert (final.results, final.errors) == ([2, 6], [{"fan_out_index": "1", "category": "node_exception"}])


@pytest.mark.parametrize(
    ("settings", "category"),
    [
        ({}, "fan_out_empty"),
        ({"concurrency": lambda state: 0}, "fan_out_invalid_concurrency"),
        ({"items_field": None, "item_field": None, "count": lambda state: -1}, "fan_out_invalid_count"),
    ],
)
async def test_a_fan_out_that_cannot_start_says_why(settings, category):
    with pytest.raises(FanOutError) as raised:
        await chain(a=fan_out(double, **settings)).compile().invoke()
    assert (raised.value.category, raised.value.fan_out_category) == ("node_exception", category)


async def test_extra_outputs_reach_each_kind_of_field_in_index_order():
    class Part(Item):
        word: str = ""
        words: list[str] = []

    class Whole(Work):
        last: str = ""
        joined: Annotated[str, lambda prior, update: prior + update] = ""
        flat: Annotated[list[str], append] = []

    async def spell(state):
        return {"word": state.item, "words": [state.item] * 2}

    outputs = {"log": "word", "last": "word", "joined": "word", "flat": "words"}
    graph = chain(Whole, a=fan_out(chain(Part, spell=spell).compile(), extra_outputs=outputs)).compile()
    final = await graph.invoke({"items": ["x", "y"]})
    assert (final.log, final.last, final.joined, final.flat) == (["x", "y"], "y", "xy", ["x", "x", "y", "y"])


async def test_branches_merge_in_the_order_declared_and_may_be_skipped():
    class Count(State):
        total: int = 0

    async def late(state):
        await turns(5)
        return {"log": ["late"], "n": 1}

    branches = {
        "late": BranchSpec(call=late),
        "skipped": BranchSpec(call=logs("skipped"), when=lambda state: False),
        "early": BranchSpec(call=logs("early")),
        "graph": BranchSpec(subgraph=chain(Count, a=returns(total=7)).compile(), outputs={"n": "total"}),
    }
    outcome, seen = await observe(chain(p={"branches": branches}).compile())
    assert outcome.state == Work(log=["late", "early"], n=7)
    assert [event.namespace for event in seen.of() if event.phase == "started"] == [
        ("p",),
        ("late",),
        ("early",),
        ("p", "a"),
    ]
    assert seen.events[0].parallel_branches_config.branch_count == 3


async def test_a_failed_branch_is_named_and_is_as_transient_as_its_cause():
    branches = {"ok": BranchSpec(call=logs("ok")), "bad": BranchSpec(subgraph=chain(a=fails(Transient())).compile())}
    with pytest.raises(ParallelBranchesBranchFailed) as raised:
        await chain(p={"branches": branches}).compile().invoke()
    assert (raised.value.branch_name, raised.value.recoverable_state) == ("bad", Work())
    assert is_transient(raised.value)


async def test_a_sibling_that_is_ready_to_continue_is_cancelled_all_the_same():
    finished = []

    async def work(state):
        await turns(1)
        finished.append(1 / state.item)
        return {}

    with pytest.raises(NodeException):
        await chain(a=fan_out(work)).compile().invoke({"items": [1, 0, 2]})
    assert finished == [1]


async def test_cancelling_an_invocation_leaves_no_task_behind():
    async def forever(state):
        await asyncio.Event().wait()

    before = asyncio.all_tasks()
    with pytest.raises(TimeoutError):
        async with asyncio.timeout(0.01):
            await chain(outer=nested_fan_out(forever)).compile().invoke({"items": [[1, 2]] * 20})
    assert asyncio.all_tasks() == before


async def test_every_failed_branch_is_recorded_in_a_field_without_a_reducer():
    class Report(State):
        errors: list[dict[str, str]] = []

    branches = {name: BranchSpec(call=fails(Transient())) for name in ("one", "two")}
    graph = chain(Report, p={"branches": branches, "error_policy": "collect", "errors_field": "errors"}).compile()
    assert [entry["branch_name"] for entry in (await graph.invoke()).errors] == ["one", "two"]
