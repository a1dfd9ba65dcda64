"""`conformkit run`."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import click

from conformkit.builtin import BUILTIN, companions, fitted, relevant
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
from conformkit.drivers import open_driver
from conformkit.drivers.checkup import misdeclared
from conformkit.reports.details import headline
from conformkit.reports.matrix import Matrix
from conformkit.reports.terminal import draw_run
from conformkit.runner.cases import Listing, LoadOptions
from conformkit.runner.collection import discover, with_unique_ids
from conformkit.runner.crew import Crew, Job, Ticket, Worker
from conformkit.runner.known import KnownFailures, read_known_failures, write_known_failures
from conformkit.runner.playing import DEFAULT_TIMEOUT, notices_of, unplayed
from conformkit.runner.results import CaseError, Category, Result, Verdict
from conformkit.runner.runs import Coverage, Run, Summary
from conformkit.runner.selection import select, take_shard
from conformkit.suites import SPECS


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
@click.option(
    "-j", "--jobs", type=click.IntRange(1, 256), default=1, metavar="N", help="Load, play and judge in N processes."
)
@click.option("--shard", "part", metavar="I/N", callback=_parse_shard, help="Run only the Ith of N equal parts.")
@timeout_option
@click.option("--known-failures", type=INPUT_FILE, help="Excuse these cases, while they fail as the file says.")
@click.option(
    "--write-known-failures",
    "known_output",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Write such a file from this run, or bring it up to date.",
)
@click.option("--pack", type=click.Path(dir_okay=False), help="The pack to hold a `jpack` matrix to.")
@click.option(
    "--thorough", is_flag=True, help="Add the built-in cases for the suite's capabilities, and fail on a broken law."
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
    files = discover(paths or [BUILTIN], SPECS)
    added, loading = companions(files, SPECS, options) if options.thorough else ([], options)
    job = Job(
        files=[*((SPECS[name], file) for name in files for file in files[name]), *added],
        options=loading,
        open_driver=partial(open_driver, driver, SPECS, specs=list(files), timeout=timeout),
        fit=partial(fitted, paths),
        timeout=timeout,
        digests=part is not None,
    )
    with _crew(job, jobs) as crew:
        played, ids = _play(crew, job, [file for _, file in added], keywords, part)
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


@contextmanager
def _crew(job: Job, size: int) -> Iterator[Crew]:
    if size == 1:
        with job.open_driver() as driver:
            yield Worker(job, driver)
    else:
        from conformkit.runner.pool import Pool

        with Pool(job, size) as pool:
            yield pool


def _play(
    crew: Crew, job: Job, added: Sequence[Path], keywords: Sequence[str], part: tuple[int, int] | None
) -> tuple[Run, set[str]]:
    """The run, and the ids of all the cases that were loaded, chosen or not."""
    info, loaded = crew.info, crew.load_all()
    places = [(file, index) for file, each in enumerate(loaded) for index in range(len(each.cases))]
    listings = with_unique_ids([case for each in loaded for case in each.cases])
    tickets = {case.id: Ticket(*place, case) for place, case in zip(places, listings, strict=True)}
    cases, shard = select(relevant(listings, added), keywords), None
    if part:
        cases, shard = take_shard(cases, *part, (loaded[tickets[case.id].file].content for case in cases))
    finished: dict[str, Result] = {}
    with suppress(KeyboardInterrupt):
        for result in with_progress(crew.run_all([tickets[case.id] for case in cases]), len(cases), "Running"):
            finished[result.id] = result
    stopped = CaseError(Category.INTERRUPTED, "the run was stopped before this case")
    results = tuple(finished.get(case.id) or unplayed(case, stopped) for case in cases)
    is_short = any(result.verdict is Verdict.UNSUPPORTED for result in results)
    run = Run(
        driver=info,
        summary=Summary.of(results),
        shard=shard,
        interrupted=len(finished) < len(cases),
        notices=(*notices_of(cases, info), *(misdeclared(info, SPECS) if is_short else ())),
        coverage=() if shard or len(finished) < len(cases) else tuple(_coverage(job, listings, finished)),
        cases=results,
    )
    return run, set(tickets)


def _coverage(job: Job, loaded: Sequence[Listing], played: Collection[str]) -> Iterator[Coverage]:
    """It counts every case of a group, so it is given only for a group that was played whole."""
    partial_groups = {case.group for case in loaded if case.id not in played}
    found = (each for spec, file in job.files for each in spec.coverage(file, job.options))
    return (each for each in found if each.group not in partial_groups)


def _rerun_flags(driver: str, timeout: float, options: LoadOptions) -> Iterator[str]:
    yield from ["--driver", driver] if driver != "reference" else []
    yield from [f"--timeout={timeout:g}"] if timeout != DEFAULT_TIMEOUT else []
    yield from [] if options.errata else ["--no-errata"]
    yield from ["--thorough"] if options.thorough else []
    yield from ["--strict-homes"] if options.strict_homes else []
    yield from [f"--capability={options.capability}"] if options.capability else []
    yield from [f"--spec-version={options.spec_version}"] if options.spec_version else []
    yield from [f"--pack={options.pack}"] if options.pack else []
    yield from (f"--plugin={plugin}" for plugin in options.plugins)
