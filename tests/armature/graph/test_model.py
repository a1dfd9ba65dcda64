"""Random graphs against a model of the specs in plain functions: run straight through, and crashed and resumed."""

import asyncio
import random
from contextlib import suppress
from typing import Annotated, NamedTuple

import pytest

from conformkit.armature.checkpoint import InMemoryCheckpointer, SQLiteCheckpointer
from conformkit.armature.graph import END, BranchSpec, GraphBuilder, State, append, concat_flatten
from tests.armature.graphs import observe


class Tally(State):
    n: int = 0
    seed: int = 0
    seeds: list[int] = [1, 2, 3]
    log: Annotated[list[int], append] = []
    gathered: Annotated[list[int], concat_flatten] = []


class Step(NamedTuple):
    kind: str
    salt: int
    graphs: tuple
    repeats: bool


def random_graph(rng, depth):
    """A chain of steps. A plain one may send the run back to the start, while the log is short."""
    kinds = ["plain", "plain", "subgraph", "fan_out", "branches"] if depth else ["plain"]
    steps = []
    for kind in rng.choices(kinds, k=rng.randint(1, 3)):
        graphs = tuple(random_graph(rng, depth - 1) for _ in range({"plain": 0, "branches": 2}.get(kind, 1)))
        steps.append(Step(kind, rng.randrange(1, 97), graphs, kind == "plain" and rng.random() < 0.3))
    return steps


def mix(n, salt):
    return (n * 31 + salt) % 1009


def model(steps, n):
    """The final n, log and gathered list."""
    log, gathered, index = [], [], 0
    while index < len(steps):
        step = steps[index]
        if step.kind == "plain":
            n = mix(n + len(gathered), step.salt)
            log = [*log, n]
        elif step.kind == "fan_out":
            gathered = gathered + [entry for seed in (1, 2, 3) for entry in model(step.graphs[0], seed + n)[1]]
        else:
            results = [model(graph, n) for graph in step.graphs]
            n, log = results[-1][0], log + [entry for result in results for entry in result[1]]
        index = 0 if step.repeats and len(log) < 3 else index + 1
    return n, log, gathered


def build(steps, rng):
    builder = GraphBuilder(Tally).set_entry("0")
    for index, step in enumerate(steps):
        name, after = str(index), str(index + 1) if index + 1 < len(steps) else END
        graphs = [build(graph, rng).compile() for graph in step.graphs]
        add_step(builder, name, step, graphs, rng)
        builder.add_conditional_edge(
            name, lambda s, step=step, after=after: "0" if step.repeats and len(s.log) < 3 else after
        )
    return builder.add_middleware(take_seed)


async def take_seed(state, call_next):
    """An instance starts from its parent's n plus its item."""
    n = state.n + state.seed
    return {"n": n, **await call_next(state.model_copy(update={"n": n})), "seed": 0}


def add_step(builder, name, step, graphs, rng):
    async def plain(state):
        for _ in range(rng.randrange(3)):
            await asyncio.sleep(0)
        n = mix(state.n + len(state.gathered), step.salt)
        return {"n": n, "log": [n]}

    crossing = {"inputs": {"n": "n"}, "outputs": {"n": "n", "log": "log"}}
    if step.kind == "plain":
        builder.add_node(name, plain)
    elif step.kind == "subgraph":
        builder.add_subgraph_node(name, graphs[0], **crossing)
    elif step.kind == "branches":
        branches = {f"b{index}": BranchSpec(subgraph=graph, **crossing) for index, graph in enumerate(graphs)}
        builder.add_parallel_branches_node(name, branches=branches)
    else:
        fields = {"items_field": "seeds", "item_field": "seed", "collect_field": "log", "target_field": "gathered"}
        limit = rng.choice([1, 2, None])
        builder.add_fan_out_node(name, subgraph=graphs[0], inputs={"n": "n"}, concurrency=limit, **fields)


class Crash(BaseException):
    pass


class Mortal:
    """A checkpointer that dies after a number of saves, and writes nothing more."""

    def __init__(self, store):
        self.store, self.saves_left, self.last_id = store, 0, None
        self.load = store.load

    async def save(self, invocation_id, record):
        if not self.saves_left:
            raise Crash
        self.saves_left, self.last_id = self.saves_left - 1, invocation_id
        await self.store.save(invocation_id, record)


@pytest.mark.parametrize("seed", range(60))
async def test_a_random_graph_agrees_with_the_model_and_pairs_its_events(seed):
    rng = random.Random(seed)
    steps = random_graph(rng, 2)
    outcome, seen = await observe(build(steps, rng).compile())
    assert (outcome.state.n, outcome.state.log, outcome.state.gathered) == model(steps, 0)
    started, completed = (
        [each.step for each in seen.of() if each.phase == phase] for phase in ("started", "completed")
    )
    assert started == sorted(completed) == list(range(len(started)))
    assert all(
        len(each.parent_states) == len(each.fan_out_index_chain) == len(each.namespace) - 1 for each in seen.of()
    )


@pytest.mark.parametrize("seed", range(100))
async def test_a_random_graph_gives_the_same_result_however_often_it_crashes(seed, tmp_path):
    rng = random.Random(seed)
    steps = random_graph(rng, 2)
    mortal = Mortal(InMemoryCheckpointer() if seed % 5 else SQLiteCheckpointer(tmp_path / "runs.db"))
    graph = build(steps, rng).with_checkpointer(mortal).compile()
    for saves in (rng.randint(1, 4), rng.randint(1, 12), rng.randint(1, 30), 10**6):
        mortal.saves_left = saves
        with suppress(Crash):
            final = await graph.invoke(resume_invocation=mortal.last_id)
    assert (final.n, final.log, final.gathered) == model(steps, 0)
