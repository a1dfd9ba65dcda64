"""A session that is optimistic or takes turns loses no turn, also to one that was away."""

import asyncio
import operator
from typing import Annotated

import pytest

from conformkit.armature.checkpoint import InMemoryCheckpointer
from conformkit.armature.graph import (
    NodeException,
    State,
    append,
    bounded_append,
    concat_flatten,
    dedupe_append,
    merge,
    merge_all,
    merge_by_key,
)
from conformkit.armature.harness import Harness
from conformkit.armature.sessions import InMemorySessionStore, SessionSaveFailed, SessionWriteConflict, save_session
from conformkit.armature.suspension import SuspensionResumePayloadInvalid
from tests.armature.graphs import Hanging, Work, chain, fails, fan_out, gate, logs, returns
from tests.armature.stores import WithoutLedger

GUARDS = [{"optimistic": True}, {"take_turns": True}]


async def pause_if_asked(state):
    return await gate(state) if state.n else {}


@pytest.mark.parametrize("guard", GUARDS)
async def test_a_turn_that_was_saved_during_a_pause_is_kept_and_does_not_change_the_paused_one(stores, guard):
    async def pay(state):
        return {"log": [f"paid {state.n}"]}

    builder = chain(ask=pause_if_asked, pay=pay).with_suspension_store(stores.suspensions)
    graph = builder.with_session_store(stores.sessions, **guard).compile()
    await graph.run({"n": 900, "log": ["A"]}, invocation_id="A", session_id="s")
    await graph.run({"n": 0, "log": ["B"], "items": ["B's"]}, session_id="s")
    done = await graph.invoke(resume_invocation="A", signal_payload={})
    assert done == Work(n=900, log=["A", "B", "paid 0", "paid 900"])
    assert await graph.load_session("s") == Work(n=0, items=["B's"], log=done.log)


@pytest.mark.parametrize(("guard", "kept"), [(GUARDS[0], 0), (GUARDS[1], 5)])
async def test_a_field_that_both_turns_replaced_is_a_conflict_or_the_later_ones(stores, guard, kept):
    graph = chain(ask=pause_if_asked).with_session_store(stores.sessions, **guard).compile()
    await graph.run({"n": 1}, invocation_id="A", session_id="s")
    await graph.run({"n": 0}, session_id="s")
    [result] = await asyncio.gather(graph.run(resume_invocation="A", signal_payload={"n": 5}), return_exceptions=True)
    assert isinstance(result, SessionWriteConflict) == ("optimistic" in guard)
    assert (await graph.load_session("s")).n == kept


@pytest.mark.parametrize("guard", GUARDS)
@pytest.mark.parametrize(
    ("reducer", "a", "b", "stale", "fresh"),
    [
        (append, ["A"], ["B"], ["A", "yes"], ["A", "B", "yes"]),
        (merge, {"A": 1, "B": 1}, {"B": 2}, {"A": 2, "B": 1}, {"A": 2, "B": 2}),
    ],
)
async def test_a_signal_cannot_overwrite_what_a_later_turn_added(guard, reducer, a, b, stale, fresh):
    class Held(State):
        n: int = 0
        value: Annotated[type(a), reducer] = type(a)()

    graph = chain(Held, ask=pause_if_asked).with_session_store(InMemorySessionStore(), **guard).compile()
    await graph.run({"n": 1, "value": a}, invocation_id="A", session_id="s")
    await graph.run({"n": 0, "value": b}, session_id="s")
    with pytest.raises(SuspensionResumePayloadInvalid, match="what other turns added to 'value'"):
        await graph.run(resume_invocation="A", signal_payload={"value": stale})
    await graph.run(resume_invocation="A", signal_payload={"value": fresh})
    assert (await graph.load_session("s")).value == fresh


async def test_an_abandoned_turn_that_conflicts_for_good_is_recovered_once_and_failed(stores):
    builder = chain(a=(hanging := Hanging())).with_checkpointer(stores.checkpointer)
    graph = builder.with_session_store(stores.sessions, optimistic=True).compile()
    await hanging.abandon(graph.run({"n": 1}, invocation_id="A", session_id="s"))
    await graph.run({"n": 2}, session_id="s")
    [turn] = await Harness(graph).recover()
    assert (turn.error_category, turn.invocation_id, await graph.recover()) == ("session_write_conflict", "A", {})
    assert (await stores.checkpointer.ledger.load("A")).status == "failed"


async def test_without_a_guard_the_last_save_wins():
    graph = chain(ask=pause_if_asked).with_session_store(InMemorySessionStore()).compile()
    await graph.run({"n": 1, "log": ["A"]}, invocation_id="A", session_id="s")
    await graph.run({"n": 0, "log": ["B"]}, session_id="s")
    await graph.run(resume_invocation="A", signal_payload={})
    assert (await graph.load_session("s")).log == ["A"]


@pytest.mark.parametrize("guard", GUARDS)
async def test_a_failed_turn_resumes_on_top_of_those_that_came_after_it(stores, guard):
    builder = chain(a=logs("a"), flaky=fails(OSError(), 1), b=logs("b")).with_checkpointer(stores.checkpointer)
    graph = builder.with_session_store(stores.sessions, **guard).compile()
    with pytest.raises(NodeException):
        await graph.run({"log": ["A"]}, invocation_id="A", session_id="s")
    await graph.run({"log": ["B"]}, session_id="s")
    await graph.run(resume_invocation="A")
    assert (await graph.load_session("s")).log == ["B", "a", "b", "A", "a", "b"]


async def overtaken(state, start, ours, theirs):
    """The field `value` of a session in which a failed turn is resumed after another."""
    builder = chain(state, flaky=(flaky := fails(OSError(), 0))).with_checkpointer(InMemoryCheckpointer())
    graph = builder.with_session_store(InMemorySessionStore(), take_turns=True).compile()
    await graph.run({"value": start}, session_id="s")
    flaky.calls = -1
    with pytest.raises(NodeException):
        await graph.run({"value": ours}, invocation_id="A", session_id="s")
    await graph.run({"value": theirs}, session_id="s")
    await graph.run(resume_invocation="A")
    return (await graph.load_session("s")).value


@pytest.mark.parametrize(
    ("reducer", "start", "ours", "theirs", "joined"),
    [
        (append, [1], [2], [2], [1, 2, 2]),
        (concat_flatten, [1], [2], [3], [1, 3, 2]),
        (bounded_append(3), [1, 2, 3], [4], [5], [3, 5, 4]),
        (dedupe_append(), [1], [2, 3], [3], [1, 3, 2]),
        (merge_by_key(operator.itemgetter(0)), ["a1", "b1"], ["a2"], ["b2"], ["a2", "b2"]),
        (merge, {"a": 1, "b": 1}, {"a": 2}, {"b": 2}, {"a": 2, "b": 2}),
        (merge_all, {"a": 1}, {"b": 2}, {"c": 3}, {"a": 1, "b": 2, "c": 3}),
    ],
)
async def test_each_reducer_keeps_both_turns(reducer, start, ours, theirs, joined):
    class Held(State):
        value: Annotated[type(start), reducer] = type(start)()

    assert await overtaken(Held, start, ours, theirs) == joined


async def test_a_reducer_of_the_users_own_makes_it_a_conflict():
    class Total(State):
        value: Annotated[int, operator.add] = 0

    with pytest.raises(SessionWriteConflict, match="another turn has changed 'value'"):
        await overtaken(Total, 1, 10, 100)


@pytest.mark.parametrize(("later_turns", "is_known"), [(1, True), (70, False)])
async def test_a_save_that_was_made_but_not_acknowledged_is_never_made_again(later_turns, is_known):
    class Unacknowledged(InMemorySessionStore):
        async def save(self, session_id, record):
            await super().save(session_id, record)
            if record.state["log"] == ["A"]:
                raise ConnectionError

    builder = chain(a=returns()).with_checkpointer(InMemoryCheckpointer())
    graph = builder.with_session_store(Unacknowledged(), take_turns=True).compile()
    with pytest.raises(SessionSaveFailed):
        await graph.run({"log": ["A"]}, invocation_id="A", session_id="s")
    for _ in range(later_turns):
        await graph.run({"log": ["B"]}, session_id="s")
    [result] = await asyncio.gather(graph.run(resume_invocation="A"), return_exceptions=True)
    assert isinstance(result, SessionWriteConflict) != is_known
    assert (await graph.load_session("s")).log == ["A", *["B"] * later_turns]


async def test_a_node_that_saved_the_session_and_was_cut_short_adds_its_update_once():
    hanging = Hanging(log=["b"])

    async def commit(state):
        await save_session({"log": ["b"]})
        return await hanging(state)

    builder = chain(a=logs("a"), commit=commit).with_checkpointer(InMemoryCheckpointer())
    graph = builder.with_session_store(InMemorySessionStore(), take_turns=True).compile()
    await hanging.abandon(graph.run(session_id="s"))
    await graph.recover()
    assert (await graph.load_session("s")).log == ["a", "b"]


async def test_a_fan_out_in_flight_keeps_its_items_although_the_session_has_gained_some():
    flaky = fails(OSError(), 1, result="done")
    builder = chain(f=fan_out(flaky, items_field="log", concurrency=1)).with_checkpointer(InMemoryCheckpointer())
    graph = builder.with_session_store(InMemorySessionStore(), take_turns=True).compile()
    with pytest.raises(NodeException):
        await graph.run({"log": ["A"]}, invocation_id="A", session_id="s")
    await graph.run({"log": ["B"]}, session_id="s")
    await graph.run(resume_invocation="A")
    assert await graph.load_session("s") == Work(log=["B", "A"], results=["done", "done"])


async def test_the_turns_of_two_workers_take_turns(stores):
    async def slowly(state):
        await asyncio.sleep(0.002)
        return {"n": state.n + 1}

    workers = [chain(a=slowly).with_session_store(stores.sessions, take_turns=True).compile() for _ in range(2)]
    finals = await asyncio.gather(*(worker.invoke(session_id="s") for worker in workers * 4))
    assert sorted(final.n for final in finals) == list(range(1, 9))


async def test_a_node_that_starts_a_turn_of_its_own_session_is_refused_and_does_not_hang():
    async def reenter(state):
        return await graph.invoke(session_id="s")

    graph = chain(a=reenter).with_session_store(InMemorySessionStore(), take_turns=True).compile()
    with pytest.raises(NodeException, match="started another of its turns"):
        await graph.invoke(session_id="s")


def test_taking_turns_needs_a_ledger():
    with pytest.raises(TypeError, match="WithoutLedger has none"):
        chain(a=returns()).with_session_store(WithoutLedger(InMemorySessionStore()), take_turns=True)
