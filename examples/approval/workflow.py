"""A refund workflow: a judgment pack decides what it can, and a person answers the rest, on any worker."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Literal

from conformkit.armature.checkpoint import PostgresCheckpointer, SQLiteCheckpointer
from conformkit.armature.context import current_correlation_id
from conformkit.armature.graph import END, GraphBuilder, State
from conformkit.armature.harness import Harness
from conformkit.armature.suspension import SignalDescriptor, suspend
from conformkit.jps import load_pack

POLICY = load_pack(Path(__file__).with_name("refunds.json").read_bytes())


class Refund(State):
    # Judgment Pack compares numbers as decimal strings.
    amount: str
    days: str
    decision: Literal["pay", "decline"] | None = None
    decided_by: Literal["policy", "person"] = "policy"
    receipt: str = ""
    key: str = ""


async def decide(refund: Refund) -> dict[str, object]:
    disposition = POLICY.evaluate({"amount": refund.amount, "days": refund.days})
    if disposition.handoff.state == "requested":
        # The resumed invocation continues at `settle`, with the person's answer in its state.
        review = SignalDescriptor("refund-review", {"reasons": list(disposition.reasons)})
        await suspend(review, accepts=["decision", "decided_by"])
    return {"decision": disposition.outcome_id}


def settle(refund: Refund) -> dict[str, object]:
    """A plain function, as a payment library's calls are, so it runs in a thread.

    A worker may die after the payment and before the checkpoint, and this then runs again. The correlation id is the
    same each time, so a real payment would give it to the bank as its idempotency key.
    """
    action = "paid" if refund.decision == "pay" else "declined"
    return {"receipt": f"{action} {refund.amount}, decided by {refund.decided_by}", "key": current_correlation_id()}


@asynccontextmanager
async def open_harness(store: str) -> AsyncIterator[Harness[Refund]]:
    """`store` is a postgresql:// URL, or the path of a SQLite file."""
    is_postgres = store.startswith(("postgresql://", "postgres://"))
    async with PostgresCheckpointer(store) if is_postgres else SQLiteCheckpointer(store) as checkpointer:
        graph = (
            GraphBuilder(Refund, name="refunds")
            .add_node("decide", decide)
            .add_node("settle", settle)
            .add_edge("decide", "settle")
            .add_edge("settle", END)
            .set_entry("decide")
            .with_checkpointer(checkpointer)
            .compile()
        )
        yield Harness(graph, mode="stateless")
