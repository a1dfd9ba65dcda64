"""The graphs whose unfinished work is stored in this folder's databases."""

from typing import Annotated

from conformkit.armature.graph import END, GraphBuilder, State, append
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
