"""Joining saved runs, without losing a case or counting one twice."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import zip_longest

from msgspec.structs import replace

from conformkit.runner.driver import DriverInfo
from conformkit.runner.errors import CannotRun
from conformkit.runner.results import Result
from conformkit.runner.runs import Run, Summary
from conformkit.runner.selection import digest_of


def join_shards(runs: Sequence[tuple[str, Run]]) -> list[tuple[str, Run]]:
    """Put one whole run in the place of each driver's shards. Each run comes with the name of its file."""
    sets: dict[int | str, list[tuple[str, Run]]] = {}
    for position, (name, run) in enumerate(runs):
        sets.setdefault(run.title if run.shard else position, []).append((name, run))
    return [(parts[0][0], _whole(parts)) if parts[0][1].shard else parts[0] for parts in sets.values()]


def join_runs(runs: Sequence[Run]) -> Run:
    """One run from runs of one driver on different cases."""
    if len(titles := {run.title for run in runs}) > 1:
        raise CannotRun(f"runs of different drivers cannot be merged: {', '.join(sorted(titles))}")
    return _joined(runs, [result for run in runs for result in run.cases])


def _whole(parts: Sequence[tuple[str, Run]]) -> Run:
    shards = {name: run.shard for name, run in parts if run.shard}
    (first_name, first), *_ = shards.items()
    for name, shard in shards.items():
        if (shard.count, shard.digest) != (first.count, first.digest):
            raise CannotRun(f"{first_name} and {name} are not shards of one run: their cases or their counts differ")
        if shard.content != first.content:
            raise CannotRun(f"{first_name} and {name} are shards of different revisions, or had different options")
    _require_each_once(Counter(shards[name].index for name, _ in parts), first.count)
    runs = [run for _, run in sorted(parts, key=lambda part: shards[part[0]].index)]
    dealt = zip_longest(*(run.cases for run in runs))
    whole = _joined(runs, [result for turn in dealt for result in turn if result])
    if digest_of(result.id for result in whole.cases) != first.digest:
        raise CannotRun(f"the shards hold {len(whole.cases)} cases, which are not the {first.total} that were dealt")
    return whole


def _require_each_once(given: Mapping[int, int], count: int) -> None:
    if repeated := [index for index, times in given.items() if times > 1]:
        raise CannotRun(f"the shards overlap: {repeated[0]}/{count} is given more than once")
    if absent := next((index for index in range(1, count + 1) if index not in given), None):
        raise CannotRun(f"the shards leave a gap: {absent}/{count} is missing ({len(given)} of {count} are given)")


def _joined(runs: Sequence[Run], cases: Sequence[Result]) -> Run:
    if repeated := [name for name, times in Counter(result.id for result in cases).items() if times > 1]:
        raise CannotRun(f"the runs overlap, so they cannot be merged: {repeated[0]} is in more than one")
    return Run(
        driver=_joined_driver([run.driver for run in runs if run.driver]),
        summary=Summary.of(cases),
        interrupted=any(run.interrupted for run in runs),
        notices=tuple(dict.fromkeys(notice for run in runs for notice in run.notices)),
        stale=tuple(dict.fromkeys(entry for run in runs for entry in run.stale)),
        coverage=tuple(dict.fromkeys(each for run in runs for each in run.coverage)),
        cases=tuple(cases),
    )


def _joined_driver(drivers: Sequence[DriverInfo]) -> DriverInfo | None:
    specs = {spec: version for driver in drivers for spec, version in driver.specs.items()}
    capabilities = frozenset(capability for driver in drivers for capability in driver.capabilities)
    follows = tuple(dict.fromkeys(spec for driver in drivers for spec in driver.follows))
    return replace(drivers[0], specs=specs, capabilities=capabilities, follows=follows) if drivers else None
