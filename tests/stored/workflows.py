"""The graphs whose unfinished work is stored in this folder's databases."""

from contextlib import suppress
from typing import Annotated

from conformkit.armature.graph import END, GraphBuilder, NodeException, State, append
from conformkit.armature.suspension import SignalDescriptor, suspend


class Item(State):
    number: int = 0
    square: int = 0


class Batch(State):
    numbers: list[int] = []
    squares: Annotated[list[int], append] = []
    approver: str = ""


def squaring(ran, fails_at=None):
    async def square(item):
        if item.number == fails_at:
            raise RuntimeError("stopped")
        ran.append(item.number)
        return {"square": item.number**2}

    inner = GraphBuilder(Item).set_entry("square").add_node("square", square).add_edge("square", END).compile()
    fields = {"items_field": "numbers", "item_field": "number", "collect_field": "square", "target_field": "squares"}
    builder = GraphBuilder(Batch).add_fan_out_node("all", subgraph=inner, concurrency=1, **fields)
    return builder.set_entry("all").add_edge("all", END)


def approving():
    async def ask(batch):
        await suspend(SignalDescriptor("approval", {"count": len(batch.numbers)}))

    return GraphBuilder(Batch).set_entry("ask").add_node("ask", ask).add_edge("ask", END)


class Claim(State):
    amount: int = 0
    score: float = 0.0
    approver: str = ""
    log: Annotated[list[str], append] = []


def refunding(checkpointer, sessions, pay=None, **guard):
    """open, two approvals, pay. A claim of 0 is paid at once."""

    async def open_claim(claim):
        return {"log": [f"opened {claim.amount}"]}

    def asking(signal_id):
        async def ask(claim):
            if claim.amount:
                await suspend(SignalDescriptor(signal_id, {"amount": claim.amount}))
            return {}

        return ask

    async def pay_claim(claim):
        return {"log": [f"paid {claim.amount} for {claim.approver}"]}

    nodes = {"open": open_claim, "lead": asking("lead"), "finance": asking("finance"), "pay": pay or pay_claim}
    builder = GraphBuilder(Claim, name="refunds").set_entry("open")
    for (name, node), following in zip(nodes.items(), [*list(nodes)[1:], END], strict=True):
        builder.add_node(name, node).add_edge(name, following)
    return builder.with_checkpointer(checkpointer).with_session_store(sessions, **guard).compile()


async def leave_refunds(checkpointer, sessions, **guard):
    """Write what each `refunds` database holds, with the release whose format it has."""

    async def refuse(claim):
        raise ConnectionError("the bank is closed")

    graph = refunding(checkpointer, sessions, **guard)
    await graph.run({"amount": 900, "score": float("nan")}, invocation_id="waiting", session_id="ada")
    await graph.run({"amount": 0}, invocation_id="completed", session_id="ada")
    await graph.run({"amount": 700}, invocation_id="half approved", session_id="bo", metadata={"tenant": "acme"})
    await graph.run(resume_invocation="half approved", signal_payload={"approver": "lead"})
    await graph.run({"amount": 500}, invocation_id="claimed")
    await checkpointer.suspensions.claim(await checkpointer.suspensions.load("claimed"))
    with suppress(NodeException):
        await refunding(checkpointer, sessions, refuse, **guard).run({"amount": 0}, invocation_id="failed")
