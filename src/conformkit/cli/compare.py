"""`conformkit compare`."""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cache
from itertools import chain
from pathlib import Path

import click
from msgspec.structs import replace

from conformkit.builtin import fitted
from conformkit.cli.console import STDOUT, save, say, with_progress
from conformkit.cli.options import (
    complete_driver,
    keyword_option,
    load_options,
    output_option,
    paths_argument,
    timeout_option,
)
from conformkit.compare import Comparer
from conformkit.compare.contest import Comparison, Contest, Input, generate_inputs
from conformkit.compare.staging import write_case
from conformkit.drivers import open_driver
from conformkit.reports.comparison import draw_comparison, encode_comparison
from conformkit.runner.cases import AnyCase, Case, LoadOptions
from conformkit.runner.collection import named_versions
from conformkit.runner.driver import Driver
from conformkit.runner.errors import CannotRun
from conformkit.runner.selection import select
from conformkit.suites import SPECS, load_cases


@click.command("compare")
@paths_argument
@click.option(
    "--driver",
    "names",
    multiple=True,
    required=True,
    metavar="DRIVER",
    shell_complete=complete_driver,
    help="Give it twice, or once to compare with `reference`. Written cases expect the first one's answer.",
)
@click.option("--generate", type=click.IntRange(1), metavar="N", help="Generate N inputs of each spec that both play.")
@click.option("--seed", type=int, default=0, show_default=True, help="The seed of the generated inputs.")
@click.option("--spec", type=click.Choice(list(SPECS)), help="Only inputs of this spec.")
@keyword_option
@click.option(
    "--shrink",
    "budget",
    type=click.IntRange(0),
    default=2000,
    show_default=True,
    metavar="N",
    help="Try at most N simpler inputs for each kind of disagreement.",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, writable=True, path_type=Path),
    metavar="FOLDER",
    help="Write each kind of disagreement here, as a row or a fixture.",
)
@timeout_option
@load_options
@output_option("json", "the comparison as JSON")
def command(
    paths: Sequence[Path],
    names: Sequence[str],
    generate: int | None,
    seed: int,
    spec: str | None,
    keywords: Sequence[str],
    budget: int,
    out: Path | None,
    timeout: float,
    options: LoadOptions,
    json_file: Path | None,
) -> None:
    """Give two drivers the same inputs and show where they differ. Any disagreement makes the exit status 1.

    The inputs come from the suites at PATH, from --generate, or from both. With neither, from the built-in suite.

    \b
    Examples:
      conformkit compare --driver reference --driver jpack --generate 5000 --out found
      conformkit compare --driver reference --driver 'exec:./my-driver' SPEC
    """
    if len(names) > 2:
        raise click.UsageError("Give --driver once or twice.")
    names = ["reference", *names][-2:]
    specs = [spec] if spec else list(SPECS)
    with ExitStack() as stack:
        drivers = [stack.enter_context(open_driver(name, SPECS, specs=specs, timeout=timeout)) for name in names]
        options = fitted(paths, options, max((driver.info for driver in drivers), key=lambda info: not info.follows))
        cases = select(load_cases(paths, options), keywords) if paths or not generate else []
        cases = [case for case in cases if case.spec in specs]
        versions = _versions(_played_by_both(specs, drivers), options.spec_version, drivers)
        left_out = Counter(filter(None, (_why_left_out(case, drivers) for case in cases)))
        loaded = (_input(case) for case in cases if isinstance(case, Case) and not _why_left_out(case, drivers))
        generated = (generate_inputs(s, _comparer(s, v), seed, generate or 0, v) for s, v in versions.items())
        contest = Contest(drivers, _comparer_for, timeout)
        total = len(cases) + len(versions) * (generate or 0)
        comparison = contest.compare(with_progress(chain(loaded, *generated), total, "Comparing"))
        groups = with_progress(comparison.groups, len(comparison.groups), "Shrinking")
        comparison = replace(comparison, groups=[contest.shrink(group, budget) for group in groups])
    comparison.skipped.update(left_out)
    _conclude(comparison, names, out, json_file)


def _versions(specs: Sequence[str], named: str | None, drivers: Sequence[Driver]) -> dict[str, str]:
    """The version of each spec to generate for: the one named, or else one that a driver is held to, or the oldest."""
    versions = {name: SPECS[name].versions[0] for name in specs}
    for info in (driver.info for driver in drivers):
        held_to = {name: info.specs[name] for name in specs if name not in info.follows}
        versions |= {name: version for name, version in held_to.items() if SPECS[name].reads(version)}
    return versions | named_versions([SPECS[name] for name in specs], named)


@cache
def _comparer(spec: str, version: str) -> Comparer:
    return SPECS[spec].comparer(version)


def _comparer_for(given: Input) -> Comparer:
    return _comparer(given.spec, given.version)


def _why_left_out(case: AnyCase, drivers: Sequence[Driver]) -> str | None:
    if not isinstance(case, Case):
        return "the case does not load; `conformkit lint` says why"
    if case.gate and not all(case.gate.admits(driver.info.capabilities) for driver in drivers):
        return f"the case is for a driver {case.gate}"
    return None


def _input(case: Case) -> Input:
    return Input(case.id, case.spec, case.scenario, case.needs, case.spec_version)


def _played_by_both(specs: Sequence[str], drivers: Sequence[Driver]) -> list[str]:
    if shared := [spec for spec in specs if all(spec in driver.info.specs for driver in drivers)]:
        return shared
    raise CannotRun(f"the two drivers do not both play {' or '.join(specs)}")


def _conclude(comparison: Comparison, names: Sequence[str], out: Path | None, json_file: Path | None) -> None:
    examples = [group.example for group in comparison.groups]
    written = [write_case(found, _comparer_for(found.input), out) if out else None for found in examples]
    say(draw_comparison(comparison, names, written), err=json_file == STDOUT)
    if json_file:
        save(json_file, encode_comparison(comparison, names, written))
    if not comparison.agreed and not comparison.groups:
        raise CannotRun("no input could be put to both drivers")
    raise SystemExit(int(bool(comparison.groups)))
