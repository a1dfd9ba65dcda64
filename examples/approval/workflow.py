"""A refund workflow: a judgment pack decides what it can, and a person answers the rest, in another process.

python workflow.py request --amount 900 --days 12    # prints the id of the waiting request
python workflow.py answer ID pay                     # minutes or weeks later
"""

import argparse
import asyncio
from pathlib import Path
from typing import Literal

from conformkit.armature.graph import END, GraphBuilder, State
from conformkit.armature.harness import Harness, Transmission, TurnErrored, TurnSuspended
from conformkit.armature.suspension import SignalDescriptor, SQLiteSuspensionStore, suspend
from conformkit.jps import load_pack

POLICY = load_pack(Path(__file__).with_name("refunds.json").read_bytes())


class Refund(State):
    # Judgment Pack compares numbers as decimal strings.
    amount: str
    days: str
    decision: Literal["pay", "decline"] | None = None
    decided_by: Literal["policy", "person"] = "policy"
    receipt: str = ""


async def decide(refund: Refund) -> dict[str, object]:
    disposition = POLICY.evaluate({"amount": refund.amount, "days": refund.days})
    if disposition.handoff.state == "requested":
        # The resumed invocation continues at `settle`, with the person's answer in its state.
        await suspend(SignalDescriptor("refund-review", {"reasons": list(disposition.reasons)}))
    return {"decision": disposition.outcome_id}


async def settle(refund: Refund) -> dict[str, object]:
    action = "paid" if refund.decision == "pay" else "declined"
    return {"receipt": f"{action} {refund.amount}, decided by {refund.decided_by}"}


def build_harness(database: Path) -> Harness[Refund]:
    graph = (
        GraphBuilder(Refund)
        .add_node("decide", decide)
        .add_node("settle", settle)
        .add_edge("decide", "settle")
        .add_edge("settle", END)
        .set_entry("decide")
        .with_suspension_store(SQLiteSuspensionStore(database))
        .compile()
    )
    return Harness(graph, mode="stateless")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--database", type=Path, default=Path("refunds.sqlite"))
    commands = parser.add_subparsers(dest="command", required=True)
    request = commands.add_parser("request", help="ask for a refund")
    request.add_argument("--amount", required=True)
    request.add_argument("--days", required=True, help="the age of the order")
    answer = commands.add_parser("answer", help="decide a waiting request")
    answer.add_argument("id")
    answer.add_argument("decision", choices=["pay", "decline"])
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    if arguments.command == "request":
        transmission = Transmission(payload={"amount": arguments.amount, "days": arguments.days})
    else:
        answer = {"decision": arguments.decision, "decided_by": "person"}
        transmission = Transmission(invocation_id=arguments.id, signal_payload=answer)

    turn = asyncio.run(build_harness(arguments.database).handle(transmission))
    if isinstance(turn, TurnErrored):
        raise SystemExit(turn.message)
    if isinstance(turn, TurnSuspended):
        print(f"waiting for a person ({', '.join(turn.descriptor.metadata['reasons'])}): {turn.invocation_id}")
    else:
        print(turn.state.receipt)


if __name__ == "__main__":
    main()
