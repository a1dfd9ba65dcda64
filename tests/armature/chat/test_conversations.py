"""A chat harness keeps history in order, and delivers resumed turns."""

import asyncio
import json
from typing import Annotated

import httpx2
import pytest

from conformkit.armature.chat import ChatHarness, ChatState
from conformkit.armature.graph import END, GraphBuilder, State, append
from conformkit.armature.llm import (
    AssistantMessage,
    LlmTokenEvent,
    Message,
    OpenAIProvider,
    ProviderUnavailable,
    SystemMessage,
    UserMessage,
)
from conformkit.armature.sessions import InMemorySessionStore, SQLiteSessionStore
from conformkit.armature.suspension import SignalDescriptor, suspend
from tests.armature.graphs import chain


class Conversation(ChatState):
    approved: bool = False


def says(text):
    async def node(state):
        await asyncio.sleep(0)
        return {"messages": [AssistantMessage(content=text)]}

    return node


async def pause_on_request(state):
    if state.messages[-2].content == "wait":
        await suspend(SignalDescriptor("go"))
    return {}


def chat_over(*nodes, store=None, state=Conversation):
    builder = GraphBuilder(state).with_session_store(store or InMemorySessionStore()).set_entry("0")
    for index, node in enumerate(nodes):
        builder.add_node(str(index), node).add_edge(str(index), str(index + 1) if index + 1 < len(nodes) else END)
    return ChatHarness(builder.compile())


def user(text):
    return UserMessage(content=text)


def texts(messages):
    return [message.content for message in messages]


async def test_history_outlives_the_harness_and_a_repeated_reply_is_still_new(tmp_path):
    for text in ("one", "two"):
        turn = await chat_over(says("ok"), store=SQLiteSessionStore(tmp_path / "db")).send("s", user(text))
        assert texts(turn.replies) == ["ok"]
    assert (turn.dispatch_path, texts(turn.final_state.messages)) == ("3.2", ["one", "ok", "two", "ok"])


async def test_a_default_history_opens_each_conversation_once():
    class Primed(State):
        messages: Annotated[list[Message], append] = [SystemMessage(content="Be brief.")]

    chat = chat_over(says("ok"), state=Primed)
    assert texts((await chat.send("s", user("one"))).replies) == ["ok"]
    assert texts((await chat.send("s", user("two"))).final_state.messages) == ["Be brief.", "one", "ok", "two", "ok"]


async def test_a_turn_without_a_reply_is_completed():
    async def silent(state):
        return {}

    turn = await chat_over(silent).send("s", user("hi"))
    assert (turn.outcome, turn.replies) == ("completed", [])


async def test_the_turns_of_one_session_take_turns():
    chat = chat_over(says("ok"))
    *_, last = await asyncio.gather(*(chat.send("s", user(text)) for text in "abc"))
    assert texts(last.final_state.messages) == ["a", "ok", "b", "ok", "c", "ok"]


async def test_different_sessions_run_at_once():
    both = asyncio.Barrier(2)

    async def meet(state):
        await both.wait()
        return {}

    chat = chat_over(meet)
    turns = await asyncio.wait_for(asyncio.gather(chat.send("a", user("hi")), chat.send("b", user("hi"))), 30)
    assert [turn.outcome for turn in turns] == ["completed"] * 2


@pytest.mark.parametrize(
    ("message", "diagnostic"),
    [
        ({"role": "robot", "content": "hi"}, "robot"),
        ({"role": "user", "content": ""}, "no content"),
        ({"role": "user", "content": [{"type": "audio"}]}, "content"),
        ({"role": "tool", "content": "42"}, "tool_call_id"),
        ({"role": "tool", "content": "42", "tool_call_id": ""}, "tool_call_id"),
    ],
)
async def test_a_malformed_message_is_refused_before_the_session_is_loaded(message, diagnostic):
    turn = await chat_over(says("ok"), store=object()).send("s", message)
    assert (turn.error_category, turn.error_bucket) == ("chat_message_shape_invalid", "user_correctable")
    assert diagnostic in turn.reply.content


async def test_an_empty_session_id_is_refused():
    assert (await chat_over(says("ok")).send("", user("hi"))).error_category == "harness_session_id_unresolved"


async def test_a_transient_failure_hides_its_details_and_leaves_the_history_as_it_was():
    failures = [ProviderUnavailable("internal detail")]

    async def flaky(state):
        if failures:
            raise failures.pop()
        return {}

    chat = chat_over(flaky)
    assert (await chat.send("s", user("hi"))).reply.content == "I had trouble responding. Try again in a moment."
    assert texts((await chat.send("s", user("hi"))).final_state.messages) == ["hi"]


async def test_a_failed_save_ends_the_conversation():
    class Full(InMemorySessionStore):
        async def save(self, session_id, record):
            raise OSError("disk full")

    turn = await chat_over(says("ok"), store=Full()).send("s", user("hi"))
    assert (turn.error_category, turn.error_bucket) == ("session_save_failed", "session_terminating")


async def test_a_listener_hears_each_resumed_turn_of_its_session_and_nothing_else():
    chat = chat_over(says("approve?"), pause_on_request, says("done"))
    heard, elsewhere, gone = [], [], []
    chat.subscribe("s", lambda turn: 1 / 0)
    chat.subscribe("s", heard.append)
    chat.subscribe("other", elsewhere.append)
    chat.subscribe("s", gone.append)()
    assert texts((await chat.send("s", user("wait"))).pending_messages) == ["approve?"]
    refused = await chat.signal({"approved": "perhaps"}, signal_id="go")
    resumed = await chat.signal({"approved": True}, signal_id="go")
    repeated = await chat.signal({"approved": True}, signal_id="go")
    assert (refused.outcome, texts(resumed.replies), repeated.outcome) == ("errored", ["done"], "errored")
    assert (heard, elsewhere, gone) == ([resumed], [], [])


async def test_a_listener_may_send():
    chat = chat_over(says("approve?"), pause_on_request)
    followed = []

    async def follow_up(turn):
        followed.append(await chat.send("s", user("thanks")))

    chat.subscribe("s", follow_up)
    await chat.send("s", user("wait"))
    await asyncio.wait_for(chat.signal({}, signal_id="go"), 30)
    assert [turn.outcome for turn in followed] == ["completed"]


async def test_what_was_said_during_a_pause_survives_the_resume():
    chat = chat_over(says("hm"), pause_on_request, says("done"))
    paused = await chat.send("s", user("wait"))
    await chat.send("s", user("meanwhile"))
    turn = await chat.signal({}, invocation_id=paused.invocation_id)
    assert texts(turn.replies) == ["done"]
    assert texts(turn.final_state.messages) == ["wait", "hm", "meanwhile", "hm", "done", "done"]


def test_a_state_without_an_appended_history_is_refused():
    class Overwritten(State):
        messages: list[Message] = []

    with pytest.raises(TypeError, match="extend ChatState"):
        chat_over(says("ok"), state=Overwritten)


async def test_a_signal_sent_twice_does_not_answer_the_next_question():
    async def ask(state):
        await suspend(SignalDescriptor("go"))

    def approve():
        return chat.signal({}, invocation_id=paused.invocation_id)

    chat = chat_over(says("ok"), ask, ask, says("done"))
    paused = await chat.send("s", user("hi"))
    _, first, second = await asyncio.gather(chat.send("s", user("keeps the session busy")), approve(), approve())
    assert (first.outcome, second.outcome) == ("suspended", "errored")
    assert texts((await approve()).replies) == ["done"]


async def test_the_turns_of_one_session_take_turns_across_harnesses(stores):
    chats = [chat_over(says("ok"), store=stores.sessions) for _ in range(2)]
    turns = await asyncio.gather(*(chat.send("s", user("hi")) for chat in chats * 3))
    assert sorted(len(turn.final_state.messages) for turn in turns) == [2, 4, 6, 8, 10, 12]
    assert [texts(turn.replies) for turn in turns] == [["ok"]] * 6


async def test_what_was_said_during_a_pause_in_a_subgraph_survives_too():
    async def ask(state):
        await suspend(SignalDescriptor("go"), accepts=["approved"])

    inner = chain(Conversation, ask=ask, reply=says("done")).compile()
    chat = ChatHarness(chain(Conversation, inner=inner).with_session_store(InMemorySessionStore()).compile())
    first, _ = await chat.send("s", user("one")), await chat.send("s", user("two"))
    turn = await chat.signal({"approved": True}, suspension_id=first.suspension_id)
    assert (texts(turn.replies), texts(turn.final_state.messages)) == (["done"], ["one", "two", "done"])


async def test_a_streamed_turn_gives_a_models_tokens_before_its_outcome():
    chunks = [{"delta": {"content": "Hel"}}, {"delta": {"content": "lo"}, "finish_reason": "stop"}]
    body = (
        "".join(f"data: {json.dumps({'choices': [{'index': 0, **each}]})}\n\n" for each in chunks) + "data: [DONE]\n\n"
    )
    reply = httpx2.Response(200, text=body, headers={"content-type": "text/event-stream"})
    model = OpenAIProvider(base_url="http://model.test", model="m", transport=httpx2.MockTransport(lambda _: reply))

    async def answer(state):
        return {"messages": [(await model.complete(state.messages, stream=True)).message]}

    *events, turn = [each async for each in chat_over(answer).send_streaming("s", user("hi"))]
    assert [event.delta for event in events if isinstance(event, LlmTokenEvent)] == ["Hel", "lo"]
    assert texts(turn.replies) == ["Hello"]
