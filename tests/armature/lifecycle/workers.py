"""The workers of the simulation: processes that serve one graph, and suffer what each order tells them to."""

import asyncio
import json
import logging
import os
import signal
import threading
import time
from dataclasses import dataclass, field
from typing import Annotated

from conformkit.armature.graph import END, GraphBuilder, State, append
from conformkit.armature.harness import Harness, Transmission
from conformkit.armature.suspension import SignalDescriptor, suspend
from tests.armature.stores import stores_at

LEASE_SECONDS = 1.0
ASKS = ("first", "second")


class Refund(State):
    turn: str = ""
    approvals: int = 0
    answer: str = ""
    log: Annotated[list[str], append] = []


class Check(State):
    turn: str = ""
    answer: str = ""
    log: Annotated[list[str], append] = []


class History(State):
    log: Annotated[list[str], append] = []


GUARDS = {
    "take-turns": {"take_turns": True},
    "optimistic": {"optimistic": True, "session_state": History},  # Each turn's plain fields would be a conflict.
}


@dataclass
class Order:
    """One call for a worker to make. `mishap` strikes at the `countdown`th node, or start or end of a write."""

    kind: str
    arguments: dict = field(default_factory=dict)
    mishap: str | None = None
    countdown: int = 0
    number: int = 0


class Worker:
    def __init__(self, location, guard, diary):
        self.order = Order("nothing")
        self.diary = os.open(diary, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        self.stores = checkpointer, sessions, _ = stores_at(location)
        self.watch(checkpointer, "save")
        self.watch(checkpointer.suspensions, "save", "claim", "release")
        self.watch(sessions, "save")
        for ledger in (checkpointer.ledger, sessions.ledger):
            self.watch(ledger, "acquire", "renew", "release")
        builder = self.build().with_checkpointer(checkpointer).with_session_store(sessions, **GUARDS[guard])
        self.graph = builder.with_lease(LEASE_SECONDS).compile()
        self.harness = Harness(self.graph)

    def build(self):
        """open → first? → review (check, score) → second? → pay. Each answer is written down by the node after it."""
        review = GraphBuilder(Check).set_entry("check").add_edge("check", "score").add_edge("score", END)
        review.add_node("check", self.node("check")).add_node("score", self.node("score"))
        builder = GraphBuilder(Refund, name="refunds").set_entry("open")
        builder.add_subgraph_node(
            "review", review.compile(), inputs={"turn": "turn", "answer": "answer"}, outputs={"log": "log"}
        )
        for source, target in zip(
            ("open", "first", "review", "second", "pay"), ("first", "review", "second", "pay", END), strict=True
        ):
            builder.add_edge(source, target)
            if source != "review":
                builder.add_node(source, self.node(source))
        return builder

    def node(self, name):
        async def run(state):
            self.note("ran", state.turn, name)
            self.suffer()
            if name not in ASKS:
                return {"log": [f"{state.turn} {name} {state.answer}"]}
            if state.approvals > ASKS.index(name):
                await suspend(SignalDescriptor(f"{state.turn} {name}"), accepts=["answer"])
            return {}

        return run

    def watch(self, store, *methods):
        for method in methods:
            setattr(store, method, self.watched(getattr(store, method)))

    def watched(self, write):
        async def watched(*arguments, **keywords):
            self.suffer()
            result = await write(*arguments, **keywords)
            if positions := getattr(arguments[-1], "completed_positions", ()):
                self.note("saved", arguments[-1].state, positions[-1].node_name)
            self.suffer()  # An error here is of the worst kind: the write was made, and its caller is told otherwise.
            return result

        return watched

    def suffer(self):
        self.order.countdown -= 1
        match self.order.mishap if self.order.countdown == 0 else None:
            case "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            case "kill soon":  # Most likely in the middle of a transaction.
                threading.Timer(0.0003, os.kill, (os.getpid(), signal.SIGKILL)).start()
            case "outage":
                raise ConnectionError("injected")
            case "defect":
                raise ValueError("injected")
            case "stall":
                time.sleep(LEASE_SECONDS * 1.3)

    def note(self, what, turn, node):
        if not isinstance(turn, str):
            turn = turn["turn"] if isinstance(turn, dict) else turn.turn
        os.write(self.diary, json.dumps([what, turn, node, self.order.number]).encode() + b"\n")

    async def carry_out(self, order):
        """The outcomes of the call, as plain data."""
        self.order = order
        if order.kind == "recover":
            turns = await self.harness.recover()
        elif order.kind == "resume":
            turns = [await self.harness.resume(**order.arguments)]
        else:
            turns = [await self.harness.handle(Transmission(**order.arguments))]
        if order.mishap == "kill soon" and order.countdown <= 0:
            await asyncio.sleep(60)
        return [described(turn) for turn in turns]


def described(turn):
    common = {"outcome": turn.outcome, "invocation_id": turn.invocation_id, "session_id": turn.session_id}
    if turn.outcome == "errored":
        return common | {"category": turn.error_category, "message": str(turn.error)}
    if turn.outcome == "suspended":
        common |= {"suspension_id": turn.suspension_id, "signal_id": turn.descriptor.signal_id}
    return common | {"turn": turn.state.turn, "log": turn.state.log}


def serve(location, guard, diary, pipe):
    logging.disable()  # The injected errors would be reported.
    worker = Worker(location, guard, diary)
    with asyncio.Runner() as runner:
        while (order := pipe.recv()) is not None:
            pipe.send(runner.run(worker.carry_out(order)))
