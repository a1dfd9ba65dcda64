"""Running a workload in a process of its own, checking its result, and taking its CPU time and memory."""

import asyncio
import inspect
import pkgutil
import reprlib
import resource
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import AsyncExitStack
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

_SAMPLING_SECONDS = 0.3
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


def compare(jobs: Sequence[Job], sources: Sources, rounds: int) -> list[Cost]:
    """Each job's least time and greatest memory. The jobs take turns, so that a busy spell slows them alike."""
    costs = [[_in_new_process(job, sources) for job in jobs] for _ in range(rounds)]
    return [
        Cost(min(cost.seconds for cost in tries), max(cost.peak_bytes for cost in tries))
        for tries in zip(*costs, strict=True)
    ]


def _in_new_process(job: Job, sources: Sources) -> Cost:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(measure, job, sources).result()


def measure(job: Job, sources: Sources, seconds: float = _SAMPLING_SECONDS) -> Cost:
    """The median time of as many runs as fill `seconds`, and the peak memory of the first."""
    with TemporaryDirectory(prefix="conformkit-benchmark-") as folder:
        return asyncio.run(_sample(job, sources, Path(folder), seconds))


async def _sample(job: Job, sources: Sources, folder: Path, seconds: float) -> Cost:
    prepare = pkgutil.resolve_name(f"benchmarks.workloads.{job.workload}")
    async with AsyncExitStack() as cleanup:
        trial = await _settled(prepare(Site(sources, job.size, folder, cleanup)))
        samples = [await _time(job, trial)]
        peak = _peak_bytes()
        while sum(samples) < seconds:
            samples.append(await _time(job, trial))
    return Cost(statistics.median(samples), peak)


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
    """That of the command, if the workload ran one."""
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss or resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak * _BYTES_PER_RSS_UNIT
