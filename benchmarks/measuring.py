"""Running a workload in a process of its own, checking its result, and taking its CPU time and memory."""

import asyncio
import inspect
import pkgutil
import reprlib
import resource
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import AsyncExitStack, ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, TypeAlias

_SHORTEST_TURN = 0.03
_BYTES_PER_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Sources:
    """The folders that come from outside the project."""

    corpora: Path
    evaluator: Path | None = None


@dataclass(frozen=True)
class Site:
    """What a workload has to prepare with. `folder` is empty, and `cleanup` runs after the last sample."""

    sources: Sources
    size: int
    folder: Path
    cleanup: AsyncExitStack


@dataclass(frozen=True)
class Trial:
    """Only `run` is timed, and awaited if need be. `read` turns its result into what must equal `expected`.

    Work that is partly a server's is timed `by_the_wall`, since the CPU time of this process would leave that out.
    """

    run: Callable[[], Any]
    expected: object
    read: Callable[[Any], object] = lambda result: result
    by_the_wall: bool = False


class Job(NamedTuple):
    """A workload at a size. It is named, as `module:function`, so that a process imports only one engine."""

    workload: str
    size: int


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int


class WrongResult(Exception):
    """A workload gave the wrong result, so its time means nothing."""


Turn: TypeAlias = Callable[[float], Cost]
"""Runs a prepared job for about so many seconds, and gives the cost of one run."""

# A worker process's job, between its turns.
_turn: Turn
_open = ExitStack()


def compare(jobs: Sequence[Job], sources: Sources, seconds: float) -> list[Cost]:
    """Each job's best turn, out of as many rounds as fill `seconds`. If one run of each does, that is all they get.

    A shared machine changes speed from moment to moment. Turns that are short, and all as long as the slowest job's
    run, give each job the same chance of a quiet one.
    """
    with ExitStack() as stack:
        workers = [stack.enter_context(_worker(job, sources)) for job in jobs]
        first = [take_turn(0) for take_turn in workers]
        deadline = time.monotonic() + seconds - sum(cost.seconds for cost in first)
        length = max(_SHORTEST_TURN, *(cost.seconds for cost in first))
        rounds = []
        while time.monotonic() < deadline:
            rounds.append([take_turn(length) for take_turn in workers])
    return [min(costs) for costs in zip(*rounds, strict=True)] or first


@contextmanager
def _worker(job: Job, sources: Sources) -> Iterator[Turn]:
    """A process for this job alone, so that no engine pays for another's imports or garbage."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        process.submit(_begin, job, sources).result()
        try:
            yield lambda seconds: process.submit(_take_turn, seconds).result()
        finally:
            process.submit(_end)


def _begin(job: Job, sources: Sources) -> None:
    global _turn
    _turn = _open.enter_context(prepared(job, sources))


def _take_turn(seconds: float) -> Cost:
    return _turn(seconds)


def _end() -> None:
    _open.close()


@contextmanager
def prepared(job: Job, sources: Sources) -> Iterator[Turn]:
    prepare = pkgutil.resolve_name(f"benchmarks.workloads.{job.workload}")
    cleanup = AsyncExitStack()
    with TemporaryDirectory(prefix="conformkit-benchmark-") as folder, asyncio.Runner() as runner:
        try:
            trial = runner.run(_settled(prepare(Site(sources, job.size, Path(folder), cleanup))))
            peak_of_first_turn = cache(_peak_bytes)
            yield lambda seconds: Cost(runner.run(_mean_time(job, trial, seconds)), peak_of_first_turn())
        finally:
            runner.run(cleanup.aclose())


async def _mean_time(job: Job, trial: Trial, seconds: float) -> float:
    """Of as many runs as come nearest to `seconds`, and at least one."""
    total, runs = await _time(job, trial), 1
    while total + total / runs / 2 < seconds:
        total += await _time(job, trial)
        runs += 1
    return total / runs


async def _time(job: Job, trial: Trial) -> float:
    clock = time.perf_counter if trial.by_the_wall else _cpu_seconds
    start = clock()
    result = await _settled(trial.run())
    seconds = clock() - start
    if (found := trial.read(result)) != trial.expected:
        raise WrongResult(f"{job.workload} gave {reprlib.repr(found)}, not {reprlib.repr(trial.expected)}")
    return seconds


async def _settled(value: Any) -> Any:
    return await value if inspect.isawaitable(value) else value


def _cpu_seconds() -> float:
    """User and system time, of every thread and of every command that has ended."""
    commands = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + commands.ru_utime + commands.ru_stime


def _peak_bytes() -> int:
    """That of the command, if the workload ran one. On Linux, a process's own `ru_maxrss` starts at its parent's."""
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    if not peak and sys.platform == "linux":
        peak = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
    return (peak or resource.getrusage(resource.RUSAGE_SELF).ru_maxrss) * _BYTES_PER_RSS_UNIT
