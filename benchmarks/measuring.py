"""Running a workload in a process of its own, checking its result, and taking its CPU time and memory."""

import asyncio
import inspect
import pkgutil
import reprlib
import resource
import statistics
import sys
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import AsyncExitStack, ExitStack, contextmanager
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

_TURN_SECONDS = 0.03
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
    """Only `run` is timed, and awaited if need be. `read` turns its result into what must equal `expected`."""

    run: Callable[[], Any]
    expected: object
    read: Callable[[Any], object] = lambda result: result


class Job(NamedTuple):
    """A workload at a size. It is named, as `module:function`, so that a process imports only one engine."""

    workload: str
    size: int


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int


class WrongResult(Exception):
    """A workload gave the wrong result, so its time means nothing."""


_turns: Generator[Cost, None, None]
"""In a worker process, the turns of its job."""


def compare(jobs: Sequence[Job], sources: Sources, seconds: float) -> list[Cost]:
    """Each job's best turn, out of as many rounds as fill `seconds`.

    A shared machine changes speed from moment to moment. Short turns give each job the same chance of a quiet one.
    """
    with ExitStack() as stack:
        workers = [stack.enter_context(_worker(job, sources)) for job in jobs]
        rounds = [[take_turn() for take_turn in workers]]
        deadline = time.monotonic() + seconds - sum(cost.seconds for cost in rounds[0])
        while time.monotonic() < deadline:
            rounds.append([take_turn() for take_turn in workers])
    return [min(costs) for costs in zip(*rounds, strict=True)]


@contextmanager
def _worker(job: Job, sources: Sources) -> Iterator[Callable[[], Cost]]:
    """A process for this job alone, so that no engine pays for another's imports or garbage."""
    with ProcessPoolExecutor(1, get_context("spawn"), _begin, (job, sources)) as process:
        try:
            yield lambda: process.submit(_take_turn).result()
        finally:
            process.submit(_end)


def _begin(job: Job, sources: Sources) -> None:
    global _turns
    _turns = turns(job, sources)


def _take_turn() -> Cost:
    return next(_turns)


def _end() -> None:
    _turns.close()


def turns(job: Job, sources: Sources) -> Generator[Cost, None, None]:
    """For each turn, the mean time of as many runs as fill it, and the peak memory of the very first run."""
    prepare = pkgutil.resolve_name(f"benchmarks.workloads.{job.workload}")
    cleanup = AsyncExitStack()
    with TemporaryDirectory(prefix="conformkit-benchmark-") as folder, asyncio.Runner() as runner:
        try:
            trial = runner.run(_settled(prepare(Site(sources, job.size, Path(folder), cleanup))))
            first = Cost(runner.run(_time(job, trial)), _peak_bytes())
            yield first
            while True:
                yield Cost(runner.run(_turn(job, trial)), first.peak_bytes)
        finally:
            runner.run(cleanup.aclose())


async def _turn(job: Job, trial: Trial) -> float:
    samples = [await _time(job, trial)]
    while sum(samples) < _TURN_SECONDS:
        samples.append(await _time(job, trial))
    return statistics.fmean(samples)


async def _time(job: Job, trial: Trial) -> float:
    start = _cpu_seconds()
    result = await _settled(trial.run())
    seconds = _cpu_seconds() - start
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
