"""Several worker processes on one store, driven through seeded turns, signals, errors, kills and recoveries.

    python -m tests.armature.lifecycle.simulation --store postgres --kills 1000

The seed fixes the choices. How the workers interleave is up to the machine, and the model must hold however they do.
"""

import asyncio
import json
import multiprocessing
import random
import time
from collections import Counter, defaultdict
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from tests.armature.lifecycle import workers
from tests.armature.lifecycle.workers import LEASE_SECONDS, Order
from tests.armature.stores import opened
from tools.postgres import running_server

WORKERS = 3
TURNS_IN_A_SESSION = 8
PATIENCE_SECONDS = 120
KINDS = {"turn": 30, "signal": 30, "old signal": 12, "resume": 10, "recover": 18}
MISHAPS = {
    "kills": {None: 400, "kill": 330, "kill soon": 100, "outage": 110, "defect": 55, "stall": 5},
    "errors": {None: 300, "kill": 40, "kill soon": 10, "outage": 500, "defect": 150},
}
REFUSALS = {"harness_signal_correlation_failed", "suspension_record_invalid"}


class Model:
    """What the callers were told, and so what has to be true."""

    def __init__(self, allows_conflicts=False):
        self.allows_conflicts = allows_conflicts
        self.turns = {}
        """The session and the number of approvals of each turn that was sent."""
        self.acknowledged = defaultdict(set)
        """The entries of each session's log that some caller has been shown."""
        self.pauses = {}
        """The outcome that reported each pause, by its signal id."""
        self.answers = {}
        """The answer that was accepted for a pause, by its signal id."""
        self.failed = []

    def hear(self, order, outcome, known_before):
        if order.kind == "signal" and (outcome["outcome"] != "errored" or outcome["category"] == "node_exception"):
            answer = order.arguments["signal_payload"]["answer"]
            first = self.answers.setdefault(answer.partition("#")[0], answer)
            assert first == answer, f"a pause was answered twice: {first} and {answer}"
        if outcome["outcome"] == "errored":
            if outcome["invocation_id"] and outcome["category"] not in REFUSALS:
                self.failed.append(outcome["invocation_id"])
            assert self.allows_conflicts or outcome["category"] != "session_write_conflict", outcome
            return
        if outcome["outcome"] == "suspended":
            first = self.pauses.setdefault(outcome["signal_id"], outcome)
            assert first["suspension_id"] == outcome["suspension_id"], f"two pauses for {outcome['signal_id']}"
        session, _ = self.turns[outcome["turn"]]
        if order.kind in ("turn", "signal"):
            missing = known_before[session] - set(outcome["log"])
            assert not missing, f"turn {outcome['turn']} did not see {missing}"
        self.acknowledged[session] |= set(outcome["log"])

    def check_session(self, session, log):
        """Each turn is there once and whole, or else it was never acknowledged and is not there at all."""
        assert not (lost := self.acknowledged[session] - set(log)), f"acknowledged and lost: {lost}"
        by_turn = defaultdict(list)
        for entry in log:
            turn, node, answer = entry.split(" ", 2)
            by_turn[turn].append((node, answer))
        for turn, entries in by_turn.items():
            nodes, answers = zip(*entries, strict=True)
            assert nodes == ("open", "check", "score", "pay"), f"turn {turn} is not there once: {entries}"
            asked = [f"{turn} {ask}" for ask in workers.ASKS[: self.turns[turn][1]]]
            for pause, answer in zip(asked, (answers[1], answers[3]), strict=False):
                assert answer.partition("#")[0] == pause, f"{pause} was passed with the answer {answer!r}"
                assert self.answers.get(pause, answer) == answer, f"{pause} went on with another answer than its own"


def check_diary(diary, fenced_orders):
    """A worker that has lost its lease may still start a node. No other starts one that has been saved."""
    saved, started, repeats = set(), set(), 0
    for what, turn, node, order in map(json.loads, diary.read_text().splitlines()):
        if what == "saved":
            saved.add((turn, node))
            continue
        assert (turn, node) not in saved or order in fenced_orders, f"node {node} of turn {turn} ran after its save"
        repeats += (turn, node) in started
        started.add((turn, node))
    return repeats


class Simulation:
    def __init__(self, location, folder, seed, guard="take-turns", mostly="kills"):
        self.location, self.guard, self.diary = location, guard, Path(folder, "diary")
        self.random, self.model, self.tally = random.Random(seed), Model(guard == "optimistic"), Counter()
        self.mishaps, self.fenced_orders = MISHAPS[mostly], set()
        self.context = multiprocessing.get_context("forkserver")
        self.context.set_forkserver_preload([workers.__name__])
        self.workers = [self.hire() for _ in range(WORKERS)]

    def hire(self):
        ours, theirs = self.context.Pipe()
        arguments = self.location, self.guard, self.diary, theirs
        process = self.context.Process(target=workers.serve, args=arguments, daemon=True)
        process.start()
        theirs.close()
        return process, ours

    def run(self, kills):
        try:
            while self.tally["kills"] < kills:
                self.play(self.choose_round())
            self.settle()
        finally:
            for process, _ in self.workers:
                process.kill()
                process.join()
        asyncio.run(self.check())
        return self.tally

    def choose_round(self):
        """An order for each worker. Often two get the same one, or ones for the same session."""
        orders = [self.choose() for _ in range(WORKERS)]
        if orders[0].kind != "turn" and self.random.random() < 0.4:
            orders[1] = self.again(orders[0])
        for order in orders:
            order.mishap, order.countdown = self.pick(self.mishaps), self.random.randint(1, 22)
        return orders

    def choose(self):
        model, kind = self.model, self.pick(KINDS)
        waiting = [each for each in model.pauses if each not in model.answers][-12:]
        if pauses := {"signal": waiting, "old signal": list(model.answers)[-6:]}.get(kind):
            return self.signal(model.pauses[self.random.choice(pauses)])
        if kind == "resume" and model.failed:
            return Order("resume", {"invocation_id": self.random.choice(model.failed[-4:])})
        if kind == "recover":
            return Order("recover")
        turn, approvals = f"t{len(model.turns)}", self.random.randint(0, 2)
        session = f"s{len(model.turns) // TURNS_IN_A_SESSION + self.random.randint(0, 1)}"
        model.turns[turn] = session, approvals
        return Order("turn", {"session_id": session, "payload": {"turn": turn, "approvals": approvals, "answer": ""}})

    def signal(self, pause):
        names = self.random.choice([["suspension_id"], ["signal_id"], ["invocation_id", "signal_id"]])
        self.tally["signals"] += 1
        answer = f"{pause['signal_id']}#{self.tally['signals']}"
        return Order("signal", {name: pause[name] for name in names} | {"signal_payload": {"answer": answer}})

    def again(self, order):
        if order.kind == "signal":
            return self.signal(self.model.pauses[order.arguments["signal_payload"]["answer"].partition("#")[0]])
        return Order(order.kind, order.arguments)

    def pick(self, weights):
        return self.random.choices(list(weights), list(weights.values()))[0]

    def play(self, orders):
        known_before = defaultdict(set, {session: set(log) for session, log in self.model.acknowledged.items()})
        for order, (_, pipe) in zip(orders, self.workers, strict=False):
            self.tally["calls"] += 1
            order.number = self.tally["calls"]
            pipe.send(order)
        for index, order in enumerate(orders):
            for outcome in self.outcomes(index):
                self.count(order, outcome)
                self.model.hear(order, outcome, known_before)

    def outcomes(self, index):
        process, pipe = self.workers[index]
        assert pipe.poll(PATIENCE_SECONDS), "a worker hangs"
        try:
            return pipe.recv()
        except (EOFError, ConnectionError):
            process.join()
            assert process.exitcode == -9, "a worker crashed"
            pipe.close()
            self.tally["kills"] += 1
            self.workers[index] = self.hire()
            return []

    def count(self, order, outcome):
        if outcome["outcome"] != "errored":
            self.tally["recoveries" if order.kind == "recover" else f"{order.kind}s acknowledged"] += 1
        elif outcome["category"] == "lease_lost":
            self.tally["writes fenced"] += 1
            self.fenced_orders.add(order.number)
        else:
            self.tally["signals refused" if outcome["category"] in REFUSALS else "errors"] += 1

    def settle(self):
        """With no more mishaps, bring every invocation to its end."""
        time.sleep(LEASE_SECONDS)
        self.play([Order("recover") for _ in range(WORKERS)])
        for _ in range(len(workers.ASKS) + 2):
            for order in asyncio.run(self.unfinished()):
                self.play([order])

    async def unfinished(self):
        async with opened(self.location) as (checkpointer, _, suspensions):
            failed = [each.invocation_id for each in await checkpointer.list() if each.status == "failed"]
            pauses = [
                {
                    "invocation_id": each.invocation_id,
                    "suspension_id": each.suspension_id,
                    "signal_id": each.descriptor.signal_id,
                }
                for each in await suspensions.list()
            ]
        return [*(Order("resume", {"invocation_id": each}) for each in failed), *map(self.signal, pauses)]

    async def check(self):
        async with opened(self.location) as (checkpointer, sessions, suspensions):
            assert {each.status for each in await checkpointer.list()} <= {"completed", "superseded"}
            assert (await suspensions.list(), await checkpointer.ledger.abandoned("refunds")) == ([], [])
            for session in {session for session, _ in self.model.turns.values()}:
                record = await sessions.load(session)
                self.model.check_session(session, record.state["log"] if record else [])
        self.tally["unsaved nodes run again"] = check_diary(self.diary, self.fenced_orders)


@click.command()
@click.option("--store", type=click.Choice(["sqlite", "postgres"]), default="sqlite")
@click.option("--guard", type=click.Choice(list(workers.GUARDS)), default="take-turns")
@click.option("--mostly", type=click.Choice(list(MISHAPS)), default="kills")
@click.option("--kills", default=1000)
@click.option("--seed", default=1)
def main(store, guard, mostly, kills, seed):
    with ExitStack() as stack:
        folder = stack.enter_context(TemporaryDirectory())
        location = (
            Path(folder, "state.db") if store == "sqlite" else stack.enter_context(running_server()).empty_schema()
        )
        for name, count in sorted(Simulation(location, folder, seed, guard, mostly).run(kills).items()):
            click.echo(f"{count:>7,} {name}")
    click.echo("The model held.")


if __name__ == "__main__":
    main()
