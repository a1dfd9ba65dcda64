"""A harness classifies, runs and reports turns."""

import asyncio
from typing import Annotated

import pytest

from conformkit.armature.checkpoint import InMemoryCheckpointer
from conformkit.armature.graph import END, GraphBuilder, NodeException, State, append
from conformkit.armature.harness import Harness, InMemorySignalCoordinator, Transmission
from conformkit.armature.llm import ProviderInvalidRequest, ProviderRateLimit
from conformkit.armature.sessions import InMemorySessionStore
from conformkit.armature.suspension import InMemorySuspensionStore, SignalDescriptor, SuspensionRecordInvalid, suspend
from conformkit.armature.versions import follow
from tests.armature.graphs import Hanging, fails, returns


class Order(State):
    log: Annotated[list[str], append] = []
    approved: bool = False


async def note(state):
    return {"log": ["noted"]}


def waits_for(signal_id):
    async def node(state):
        await suspend(SignalDescriptor(signal_id))

    return node


def raising(error):
    async def node(state):
        raise error

    return node


def chain(*nodes, store=None, pauses=None, checkpointer=None):
    builder = GraphBuilder(Order).with_session_store(store or InMemorySessionStore()).set_entry("0")
    builder.with_suspension_store(pauses).with_checkpointer(checkpointer)
    for index, node in enumerate(nodes):
        builder.add_node(str(index), node).add_edge(str(index), str(index + 1) if index + 1 < len(nodes) else END)
    return builder.compile()


async def test_a_new_session_gets_an_id_under_which_it_continues():
    harness = Harness(chain(note))
    first = await harness.handle(Transmission(payload={"log": ["one"]}))
    second = await harness.handle(Transmission(session_id=first.session_id, payload={"log": ["two"]}))
    other = await harness.handle(Transmission())
    assert (first.dispatch_path, second.dispatch_path) == ("3.1", "3.2")
    assert second.state.log == ["one", "noted", "two", "noted"]
    assert other.state.log == ["noted"]


async def test_a_stateless_harness_keeps_no_session_even_across_a_suspension():
    store = InMemorySessionStore()
    harness = Harness(chain(waits_for("go"), note, store=store), mode="stateless")
    paused = await harness.handle(Transmission(session_id="ignored"))
    done = await harness.handle(Transmission(signal_id="go"))
    assert [(turn.dispatch_path, turn.session_id) for turn in (paused, done)] == [("3.0", None)] * 2
    assert (done.outcome, await store.list()) == ("completed", [])


async def test_a_stateless_harness_does_not_resume_a_session():
    graph = chain(waits_for("go"))
    paused = await Harness(graph).handle(Transmission())
    turn = await Harness(graph, mode="stateless").handle(Transmission(invocation_id=paused.invocation_id))
    assert turn.error_category == "harness_signal_correlation_failed"


@pytest.mark.parametrize(
    ("fields", "category"),
    [
        ({"intent": "existing_session"}, "harness_session_id_unresolved"),
        ({"intent": "new_session", "session_id": ""}, "harness_session_id_unresolved"),
        ({"intent": "new_session", "signal_id": "go"}, "harness_path_classification_ambiguous"),
        ({"intent": "restart"}, "harness_path_classification_ambiguous"),
        ({"signal_id": "go", "payload": {"approved": True}}, "harness_path_classification_ambiguous"),
        ({"intent": "signal_resume"}, "harness_signal_correlation_failed"),
        ({"signal_id": "unknown"}, "harness_signal_correlation_failed"),
        ({"invocation_id": "unknown"}, "harness_signal_correlation_failed"),
        ({"payload": {"aproved": True}}, "harness_payload_invalid"),
    ],
)
async def test_a_bad_transmission_runs_nothing(fields, category):
    turn = await Harness(chain(raising(AssertionError("ran")))).handle(Transmission(**fields))
    assert turn.error_category == category


@pytest.mark.parametrize(
    ("error", "category", "bucket"),
    [
        (ProviderRateLimit("why"), "provider_rate_limit", "retryable_transient"),
        (ProviderInvalidRequest("why"), "provider_invalid_request", "user_correctable"),
        (ConnectionError("why"), "node_exception", "retryable_transient"),
    ],
)
async def test_the_nodes_own_error_decides_the_bucket(error, category, bucket):
    turn = await Harness(chain(raising(error))).handle(Transmission(session_id="s"))
    assert (turn.error_category, turn.error_bucket, turn.message, turn.session_id) == (category, bucket, "why", "s")


@pytest.mark.parametrize(("mode", "bucket"), [("sessioned", "session_terminating"), ("stateless", "user_correctable")])
async def test_only_a_session_can_be_terminated(mode, bucket):
    async def corrupt(state):
        return {"approved": "perhaps"}

    assert (await Harness(chain(corrupt), mode=mode).handle(Transmission())).error_bucket == bucket


async def test_a_subscription_follows_its_invocation_from_signal_to_signal():
    coordinator = InMemorySignalCoordinator()
    harness = Harness(chain(waits_for("first"), waits_for("second"), note), coordinator=coordinator)
    paused = await harness.handle(Transmission(session_id="s"))
    await harness.handle(Transmission(signal_id="first"))
    assert await coordinator.subscriptions("first") == []
    done = await harness.handle(Transmission(signal_id="second", signal_payload={"approved": True}))
    assert (done.dispatch_path, done.session_id, done.invocation_id) == ("3.3", "s", paused.invocation_id)
    assert done.state == Order(log=["noted"], approved=True)
    assert await coordinator.subscriptions("second") == []


async def test_a_signal_with_a_bad_payload_can_be_sent_again():
    harness = Harness(chain(waits_for("go")))
    await harness.handle(Transmission())
    refused = await harness.handle(Transmission(signal_id="go", signal_payload={"approved": "perhaps"}))
    assert (refused.error_category, refused.error_bucket) == ("suspension_resume_payload_invalid", "user_correctable")
    assert (await harness.handle(Transmission(signal_id="go"))).outcome == "completed"


async def test_a_signal_never_resumes_an_invocation_that_it_may_not_be_for():
    harness = Harness(chain(waits_for("go")))
    ann, bob = [await harness.handle(Transmission(session_id=name)) for name in ("ann", "bob")]
    assert "2 invocations wait" in (await harness.handle(Transmission(signal_id="go"))).message
    crossed = await harness.handle(Transmission(invocation_id=ann.invocation_id, session_id="bob"))
    assert crossed.error_category == "harness_signal_correlation_failed"
    assert (await harness.handle(Transmission(signal_id="go", session_id="bob"))).invocation_id == bob.invocation_id


async def test_a_signal_delivered_twice_resumes_once():
    harness = Harness(chain(waits_for("go"), note))
    await harness.handle(Transmission())
    turns = await asyncio.gather(*(harness.handle(Transmission(signal_id="go")) for _ in range(2)))
    assert sorted(turn.outcome for turn in turns) == ["completed", "errored"]


async def test_a_broken_coordinator_loses_no_invocation():
    class Down(InMemorySignalCoordinator):
        async def unsubscribe(self, invocation_id):
            raise ConnectionError("the bus is down")

        subscribe = unsubscribe

    harness = Harness(chain(waits_for("go")), coordinator=Down())
    failed = await harness.handle(Transmission())
    assert (failed.error_category, failed.error_bucket) == ("harness_signal_subscription_failed", "retryable_transient")
    assert (await harness.handle(Transmission(invocation_id=failed.error.invocation_id))).outcome == "completed"


async def test_a_signal_cannot_answer_a_later_pause_through_a_stale_subscription():
    graph = chain(waits_for("draft"), waits_for("publish"))
    harness = Harness(graph)
    paused = await harness.handle(Transmission())
    await graph.run(resume_invocation=paused.invocation_id, signal_payload={})
    turn = await harness.handle(Transmission(signal_id="draft"))
    assert (turn.outcome, turn.error_category) == ("errored", "harness_signal_correlation_failed")


async def test_a_signal_can_come_again_after_a_store_failed_its_resume():
    async def full(*_):
        del checkpointer.save
        raise OSError("no space left")

    checkpointer = InMemoryCheckpointer()
    builder = GraphBuilder(Order).set_entry("ask").add_node("ask", waits_for("go")).add_edge("ask", END)
    harness = Harness(builder.with_checkpointer(checkpointer).compile())
    await harness.handle(Transmission())
    checkpointer.save = full
    assert (await harness.handle(Transmission(signal_id="go"))).error_category == "checkpoint_save_failed"
    assert (await harness.handle(Transmission(signal_id="go"))).outcome == "completed"


@pytest.mark.parametrize("name", ["signal_id", "suspension_id"])
@pytest.mark.parametrize("with_invocation", [False, True])
async def test_any_worker_takes_a_signal_once_and_a_repeat_does_not_answer_the_next_pause(
    stores, name, with_invocation
):
    here, there = (Harness(chain(waits_for("first"), waits_for("second"), pauses=stores.suspensions)) for _ in range(2))
    paused = await here.handle(Transmission())
    ids = {name: "first" if name == "signal_id" else paused.suspension_id}
    signal = Transmission(**ids, invocation_id=paused.invocation_id if with_invocation else None)
    accepted, repeated = await there.handle(signal), await there.handle(signal)
    assert (accepted.descriptor.signal_id, repeated.error_category) == ("second", "harness_signal_correlation_failed")


async def test_a_signal_passes_over_the_pauses_of_another_graph_in_the_store(stores):
    other = GraphBuilder(Order).set_entry("ask").add_node("ask", waits_for("go")).add_edge("ask", END)
    await other.with_suspension_store(stores.suspensions).compile().run()
    harness = Harness(chain(waits_for("go"), pauses=stores.suspensions))
    paused = await harness.handle(Transmission())
    assert (await harness.handle(Transmission(signal_id="go"))).invocation_id == paused.invocation_id


@pytest.mark.parametrize("error", [ProviderRateLimit("why"), ConnectionError("why")])
async def test_a_signal_that_met_a_transient_error_can_be_sent_again(stores, error):
    harness = Harness(chain(waits_for("go"), fails(error, 1), pauses=stores.suspensions))
    await harness.handle(Transmission())
    assert (await harness.handle(Transmission(signal_id="go"))).error_bucket == "retryable_transient"
    assert (await harness.handle(Transmission(signal_id="go"))).outcome == "completed"


async def test_under_a_named_version_a_resumed_pause_is_gone(stores):
    with follow("0.121.0"):
        graph = chain(waits_for("go"), fails(ConnectionError("why"), 1), pauses=stores.suspensions)
    signal = {"resume_invocation": (await graph.run()).invocation_id, "signal_payload": {}}
    with pytest.raises(NodeException):
        await graph.run(**signal)
    with pytest.raises(SuspensionRecordInvalid):
        await graph.run(**signal)


class Unknown(Exception):
    pass


def caused(error, cause):
    error.__cause__ = cause
    return error


@pytest.mark.parametrize(
    ("node", "is_retryable"),
    [
        (raising(KeyError("why")), False),
        (raising(RuntimeError("why")), False),
        (raising(FileNotFoundError("why")), False),
        (raising(ExceptionGroup("tasks", [TimeoutError(), TypeError()])), False),
        (returns(log="not a list"), False),
        (raising(caused(RuntimeError("why"), TimeoutError())), True),
        (raising(ExceptionGroup("tasks", [TimeoutError()])), True),
        (raising(Unknown("why")), True),
    ],
)
async def test_a_mistake_in_the_program_is_not_called_retryable(node, is_retryable):
    turn = await Harness(chain(node)).handle(Transmission())
    assert turn.error_bucket == ("retryable_transient" if is_retryable else "session_terminating")


async def test_a_signal_that_could_not_be_looked_up_is_retryable():
    class Down(InMemorySuspensionStore):
        async def load(self, invocation_id):
            raise ConnectionError("the store is down")

    turn = await Harness(chain(note, pauses=Down())).handle(Transmission(invocation_id="job"))
    assert turn.error_bucket == "retryable_transient"


async def test_a_failed_turn_goes_on_from_its_checkpoint_by_the_id_that_it_carries():
    harness = Harness(chain(note, fails(ConnectionError(), 1), checkpointer=InMemoryCheckpointer()))
    failed = await harness.handle(Transmission(session_id="s"))
    done = await harness.resume(failed.invocation_id)
    assert (done.session_id, done.state.log) == ("s", ["noted"])


async def test_a_recovered_turn_is_subscribed_to_its_signal():
    graph = chain(hanging := Hanging(), waits_for("go"), checkpointer=InMemoryCheckpointer())
    harness = Harness(graph, coordinator=InMemorySignalCoordinator())
    await hanging.abandon(harness.handle(Transmission(session_id="s")))
    assert [(turn.outcome, turn.session_id) for turn in await harness.recover()] == [("suspended", "s")]
    assert (await harness.handle(Transmission(signal_id="go"))).outcome == "completed"


async def test_a_streamed_turn_ends_with_its_outcome_whatever_that_is():
    harness = Harness(chain(waits_for("go"), raising(KeyError())))
    for transmission, told in [
        (Transmission(), ["started", "suspended", "suspended"]),
        (Transmission(signal_id="go"), ["started", "completed", "errored"]),
        (Transmission(signal_id="go"), ["errored"]),
    ]:
        assert [getattr(each, "phase", None) or each.outcome async for each in harness.stream(transmission)] == told
