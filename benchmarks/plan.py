"""The rows of the tables: what is measured, at what size, and against which target."""

from dataclasses import dataclass

from benchmarks.measuring import Job


@dataclass(frozen=True)
class Budget:
    """A command, and the most units of time that it may take."""

    title: str
    job: Job
    units: float
    megabytes: int | None = None


@dataclass(frozen=True)
class Sharing:
    """The same work in one process and in several, and the largest part of the time that several may take."""

    title: str
    alone: Job
    shared: Job
    part: float


@dataclass(frozen=True)
class Wait:
    """A command that a person waits for, and the most seconds that it may take."""

    title: str
    job: Job
    seconds: float


@dataclass(frozen=True)
class Peer:
    """Another implementation's workload, and how many times faster ours has to be."""

    name: str
    workload: str
    target: int
    needs_evaluator: bool = False


@dataclass(frozen=True)
class Race:
    title: str
    job: Job
    item: str
    peers: tuple[Peer, ...]


@dataclass(frozen=True)
class Growth:
    """A workload at its usual size and at ten times that. What it costs at `least` is fixed cost."""

    title: str
    job: Job
    least: int = 1


def _graph_race(title: str, workload: str, size: int, *others: Peer) -> Race:
    peers = (Peer("`openarmature`", f"openarmature:{workload}", 3), Peer("LangGraph", f"langgraph:{workload}", 15))
    return Race(title, Job(f"armature:{workload}", size), "node", (*peers, *others))


def _pack_race(title: str, workload: str, target: int) -> Race:
    peer = Peer("Python evaluator", "packs:public_evaluator", target, needs_evaluator=True)
    return Race(title, Job(f"packs:{workload}", 200), "row", (peer,))


UNIT = Job("commands:unit", 495)

BUDGETS = (
    Budget("All 730 cases, `--jobs 1`", Job("commands:run_cases", 730), 8.5, megabytes=300),
    Budget("One graph fixture, cold process", Job("commands:run_cases", 1), 1),
)

SHARINGS = (Sharing("All 730 cases, `--jobs 2`", Job("commands:run_in_jobs", 1), Job("commands:run_in_jobs", 2), 0.65),)

WAITS = (Wait("`pack lint` on a table of 1,000 rules, cold process", Job("commands:lint_table", 1_000), 5),)

RACES = (
    _graph_race("A chain of 100", "chain", 100),
    _graph_race("A loop of 1,000", "loop", 1_000, Peer("Burr", "burr:loop", 10)),
    _graph_race("A fan-out of 1,000", "fan_out", 1_000),
    _graph_race("A fan-out of 10,000", "fan_out", 10_000),
    Race(
        "10,000 steps that append to a list",
        Job("armature:appends", 10_000),
        "step",
        (Peer("`openarmature`", "openarmature:appends", 10),),
    ),
    Race(
        "A chain of 100 with SQLite checkpoints",
        Job("armature:checkpointed_chain", 100),
        "node",
        (Peer("`openarmature`", "openarmature:checkpointed_chain", 3),),
    ),
    Race(
        "A chain of 100 with PostgreSQL checkpoints",
        Job("armature:postgres_chain", 100),
        "node",
        (Peer("LangGraph", "langgraph:postgres_chain", 3),),
    ),
    Race(
        "A loaded table of 1,000 rules",
        Job("packs:price_table", 200),
        "row",
        (Peer("`zen-engine`", "zen:price_table", 10),),
    ),
    _pack_race("The 20 released rows, pack validated each time", "validated_each_time", 2),
    _pack_race("The 20 released rows, pack loaded once", "loaded_once", 30),
)

GROWTHS = (
    Growth("Cases in a run", Job("commands:run_cases", 730)),
    Growth("Instances of a fan-out", Job("armature:fan_out", 10_000)),
    Growth("Instances, with SQLite checkpoints", Job("armature:checkpointed_fan_out", 1_000)),
    Growth("Instances, resumed halfway", Job("armature:resumed_fan_out", 1_000), least=2),
    Growth("Rules in a pack", Job("packs:many_rules", 1_000)),
    Growth("Bytes of facts, all zeros", Job("packs:many_zeros", 2**24 // 10), least=4),
    Growth("Lines in a batch", Job("commands:batch", 100_000)),
    Growth("Steps that append to a list", Job("armature:appends", 1_000)),
    Growth("Appending steps, with an observer", Job("armature:observed_appends", 1_000)),
    Growth("Appending steps, with SQLite checkpoints", Job("armature:checkpointed_appends", 1_000)),
)
