"""The plan's measurements as Markdown tables, a line at a time."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias

from benchmarks.measuring import Cost, Job
from benchmarks.plan import UNIT, Budget, Growth, Peer, Race, Sharing, Wait

Measure: TypeAlias = Callable[[Sequence[Job]], list[Cost]]

MISSED = "**missed**"
_MEGABYTE = 1_000_000
_TIMES = "\N{MULTIPLICATION SIGN}"


def budget_table(budgets: Sequence[Budget], measure: Measure) -> Iterator[str]:
    yield from _head("Work", "CPU time", "Peak memory", "One unit", "Units", "Target", "Result")
    for budget in budgets:
        unit, cost = measure([UNIT, budget.job])
        units, target = cost.seconds / unit.seconds, f"at most {budget.units}"
        is_met = units <= budget.units
        if budget.megabytes is not None:
            target += f", under {budget.megabytes} MB"
            is_met &= cost.peak_bytes < budget.megabytes * _MEGABYTE
        figures = _time(cost.seconds), _memory(cost.peak_bytes), _time(unit.seconds), f"{units:.2f}"
        yield _row(budget.title, *figures, target, _result(is_met))


def sharing_table(sharings: Sequence[Sharing], measure: Measure) -> Iterator[str]:
    yield from _head("Work", "Time by the clock", "With `--jobs 1`", "Part", "Target", "Result")
    for sharing in sharings:
        alone, shared = measure([sharing.alone, sharing.shared])
        part = shared.seconds / alone.seconds
        figures = _time(shared.seconds), _time(alone.seconds), f"{part:.2f}", f"at most {sharing.part}"
        yield _row(sharing.title, *figures, _result(part <= sharing.part))


def wait_table(waits: Sequence[Wait], measure: Measure) -> Iterator[str]:
    yield from _head("Work", "CPU time", "Peak memory", "Target", "Result")
    for wait in waits:
        (cost,) = measure([wait.job])
        figures = _time(cost.seconds), _memory(cost.peak_bytes), f"under {_time(wait.seconds)}"
        yield _row(wait.title, *figures, _result(cost.seconds < wait.seconds))


def race_table(races: Sequence[Race], measure: Measure, can_run: Callable[[Peer], bool]) -> Iterator[str]:
    yield from _head("Work", "Conformkit", "Peer", "Peer's time", "Faster by", "Target", "Result")
    for race in races:
        size, peers = race.job.size, list(filter(can_run, race.peers))
        ours, *others = measure([race.job, *(Job(peer.workload, size) for peer in peers)])
        theirs = dict(zip(peers, others, strict=True))
        for peer in race.peers:
            start, target = (race.title, f"{_time(ours.seconds / size)} a {race.item}", peer.name), peer.target
            if peer not in theirs:
                yield _row(*start, "", "", f"{target}{_TIMES}", "not measured")
                continue
            ratio = theirs[peer].seconds / ours.seconds
            figures = _time(theirs[peer].seconds / size), f"{ratio:.1f}{_TIMES}", f"{target}{_TIMES}"
            yield _row(*start, *figures, _result(ratio >= target))


def growth_table(growths: Sequence[Growth], measure: Measure) -> Iterator[str]:
    yield from _head("Work", "Size", "CPU time", "Time grows", "Peak memory", "Memory above the fixed cost")
    for growth in growths:
        workload, size = growth.job
        fixed, usual, tenfold = measure([Job(workload, each) for each in (growth.least, size, size * 10)])
        factor = (tenfold.seconds - fixed.seconds) / (usual.seconds - fixed.seconds)
        added = [max(cost.peak_bytes - fixed.peak_bytes, 0) / _MEGABYTE for cost in (usual, tenfold)]
        yield _row(
            growth.title,
            f"{size:,} → {size * 10:,}",
            f"{_time(usual.seconds)} → {_time(tenfold.seconds)}",
            f"{factor:.1f}{_TIMES}",
            f"{_memory(usual.peak_bytes)} → {_memory(tenfold.peak_bytes)}",
            f"{added[0]:.1f} MB → {added[1]:.1f} MB",
        )


def _result(is_met: bool) -> str:
    return "met" if is_met else MISSED


def _time(seconds: float) -> str:
    scale, unit = next((each for each in ((1, "s"), (1e3, "ms")) if seconds * each[0] >= 1), (1e6, "µs"))
    return f"{float(f'{seconds * scale:.3g}'):g} {unit}"


def _memory(size: int) -> str:
    return f"{size / _MEGABYTE:.0f} MB"


def _head(*titles: str) -> Iterator[str]:
    yield _row(*titles)
    yield "|---" * len(titles) + "|"


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"
