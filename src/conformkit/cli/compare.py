"""`conformkit compare`."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import cache
from itertools import chain
from pathlib import Path

import click
from msgspec.structs import replace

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
    cases = select(load_cases(paths, options), keywords) if paths or not generate else []
    cases = [case for case in cases if case.spec in specs]
    with ExitStack() as stack:
        drivers = [stack.enter_context(open_driver(name, SPECS, specs=specs, timeout=timeout)) for name in names]
        specs = _played_by_both(specs, drivers)
        contest = Contest(drivers, open_comparer, timeout)
        inputs = chain(_inputs(cases), *(generate_inputs(s, open_comparer(s), seed, generate or 0) for s in specs))
        comparison = contest.compare(with_progress(inputs, len(cases) + len(specs) * (generate or 0), "Comparing"))
        groups = with_progress(comparison.groups, len(comparison.groups), "Shrinking")
        comparison = replace(comparison, groups=[contest.shrink(group, budget) for group in groups])
    if broken := sum(not isinstance(case, Case) for case in cases):
        comparison.skipped["the case does not load; `conformkit lint` says why"] = broken
    _conclude(comparison, names, out, json_file)


@cache
def open_comparer(spec: str) -> Comparer:
    return SPECS[spec].comparer(SPECS[spec].versions[0])


def _played_by_both(specs: Sequence[str], drivers: Sequence[Driver]) -> list[str]:
    if shared := [spec for spec in specs if all(spec in driver.info.specs for driver in drivers)]:
        return shared
    raise CannotRun(f"the two drivers do not both play {' or '.join(specs)}")


def _inputs(cases: Sequence[AnyCase]) -> Iterator[Input]:
    return (Input(case.id, case.spec, case.scenario, case.needs) for case in cases if isinstance(case, Case))


def _conclude(comparison: Comparison, names: Sequence[str], out: Path | None, json_file: Path | None) -> None:
    examples = [group.example for group in comparison.groups]
    written = [write_case(found, open_comparer(found.input.spec), out) if out else None for found in examples]
    say(draw_comparison(comparison, names, written), err=json_file == STDOUT)
    if json_file:
        save(json_file, encode_comparison(comparison, names, written))
    if not comparison.agreed and not comparison.groups:
        raise CannotRun("no input could be put to both drivers")
    raise SystemExit(int(bool(comparison.groups)))
