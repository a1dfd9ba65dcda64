"""`conformkit run`."""

import gc
import re
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path

import click

from conformkit.builtin import fitted
from conformkit.cli.console import INTERRUPTED, say, with_progress
from conformkit.cli.options import (
    INPUT_FILE,
    driver_option,
    keyword_option,
    load_options,
    paths_argument,
    timeout_option,
)
from conformkit.cli.outputs import Outputs, output_options
from conformkit.drivers import open_drivers
from conformkit.reports.details import headline
from conformkit.reports.matrix import Matrix
from conformkit.reports.terminal import draw_run
from conformkit.runner.cases import AnyCase, LoadOptions
from conformkit.runner.driver import Driver
from conformkit.runner.known import KnownFailures, read_known_failures, write_known_failures
from conformkit.runner.playing import DEFAULT_TIMEOUT, not_reached, notices_of, run_cases
from conformkit.runner.results import Result
from conformkit.runner.runs import Run, Shard, Summary
from conformkit.runner.selection import select, take_shard
from conformkit.suites import SPECS, load_cases


def _parse_shard(_: click.Context, __: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (parts := re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", text)) or not 1 <= int(parts[1]) <= int(parts[2]):
        raise click.BadParameter(f"{text!r} is not I/N with I from 1 to N, such as 2/4.")
    return int(parts[1]), int(parts[2])


@click.command("run")
@paths_argument
@driver_option
@keyword_option
@click.option("-j", "--jobs", type=click.IntRange(1, 256), default=1, metavar="N", help="Play cases in N processes.")
@click.option("--shard", "part", metavar="I/N", callback=_parse_shard, help="Run only the Ith of N equal parts.")
@timeout_option
@click.option("--known-failures", type=INPUT_FILE, help="Excuse these cases, while they fail as the file says.")
@click.option(
    "--write-known-failures",
    "known_output",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Write such a file from this run, or bring it up to date.",
)
@load_options
@click.option("-v", "--verbose", is_flag=True, help="List every case, not only those that need attention.")
@output_options
def command(
    paths: Sequence[Path],
    driver: str,
    keywords: Sequence[str],
    jobs: int,
    part: tuple[int, int] | None,
    timeout: float,
    known_failures: Path | None,
    known_output: Path | None,
    options: LoadOptions,
    verbose: bool,
    outputs: Outputs,
) -> None:
    """Run suites against an implementation.

    PATH is a spec checkout, a folder or a file, of either spec. With no PATH, the built-in suite runs. The exit
    status is 0 when every case passed or is a known failure, 1 otherwise, and 2 when nothing could run.

    \b
    Examples:
      conformkit run SPEC -k 'graph-engine and not subgraph'
      conformkit run SPEC --driver 'exec:./my-driver' --jobs 4 --html report.html
      conformkit run SPEC --known-failures known.toml --shard 1/2 --json shard-1.json
    """
    known = read_known_failures(known_failures) if known_failures else KnownFailures()
    to_update = read_known_failures(known_output) if known_output and known_output.exists() else known
    loaded = load_cases(paths, options)
    gc.freeze()  # The cases live to the end, so the collector need not look through them.
    cases = select(loaded, keywords)
    specs = {case.spec for case in cases}
    count = min(jobs, len(cases)) or 1
    with open_drivers(driver, SPECS, count, specs=specs, timeout=timeout, plugins=options.plugins) as drivers:
        if (for_driver := fitted(options, paths, drivers[0].info)) != options:
            loaded = load_cases(paths, for_driver)
            cases = select(loaded, keywords)
        cases, shard = take_shard(cases, *part) if part else (cases, None)
        played = _play(cases, drivers, timeout, shard)
        ids = {case.id for case in loaded}
        run = known.applied_to(played, ids, paths)
        # The reports come before the drivers are closed, which a second Ctrl-C may cut short.
        try:
            outputs.write(Matrix({run.title: run}))
            if known_output and not run.interrupted:
                write_known_failures(known_output, to_update.updated(played.cases, ids, paths, headline))
        finally:
            flags = list(_rerun_flags(driver, timeout, options))
            say(draw_run(run, flags=flags, verbose=verbose), err=outputs.take_stdout)
    raise SystemExit(INTERRUPTED if run.interrupted else int(not run.succeeded))


def _play(cases: Sequence[AnyCase], drivers: Sequence[Driver], timeout: float, shard: Shard | None) -> Run:
    finished: dict[str, Result] = {}
    with suppress(KeyboardInterrupt), closing(run_cases(cases, drivers, timeout)) as coming:
        for result in with_progress(coming, len(cases), "Running"):
            finished[result.id] = result
            gc.collect(0)  # What a case leaves is freed soonest while the processor's cache still holds it.
    results = tuple(finished.get(case.id) or not_reached(case) for case in cases)
    return Run(
        driver=drivers[0].info,
        summary=Summary.of(results),
        shard=shard,
        interrupted=len(finished) < len(cases),
        notices=notices_of(cases, drivers[0].info),
        cases=results,
    )


def _rerun_flags(driver: str, timeout: float, options: LoadOptions) -> Iterator[str]:
    yield from ["--driver", driver] if driver != "reference" else []
    yield from [f"--timeout={timeout:g}"] if timeout != DEFAULT_TIMEOUT else []
    yield from [] if options.errata else ["--no-errata"]
    yield from ["--strict-homes"] if options.strict_homes else []
    yield from [f"--capability={options.capability}"] if options.capability else []
    yield from [f"--spec-version={options.spec_version}"] if options.spec_version else []
    yield from (f"--plugin={plugin}" for plugin in options.plugins)
