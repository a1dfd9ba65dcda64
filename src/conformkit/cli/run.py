"""`conformkit run`."""

import click

from conformkit.cli.console import STDOUT, save, say, with_progress
from conformkit.cli.options import keyword_option, load_options, output_option, paths_argument, timeout_option
from conformkit.drivers import open_drivers
from conformkit.reports.terminal import draw_run
from conformkit.runner.playing import run_cases
from conformkit.runner.runs import Run, Summary, encode_run
from conformkit.runner.selection import select
from conformkit.suites import load_cases


@click.command("run")
@paths_argument
@click.option("--driver", default="reference")
@keyword_option
@timeout_option
@load_options
@click.option("-v", "--verbose", is_flag=True)
@output_option("json", "the results as JSON")
def command(paths, driver, keywords, timeout, options, verbose, json_file) -> None:
    """Run suites against an implementation."""
    cases = select(load_cases(paths, options), keywords)
    with open_drivers(driver, 1, specs={c.spec for c in cases}, timeout=timeout) as drivers:
        results = tuple(with_progress(run_cases(cases, drivers, timeout), len(cases), "Running"))
        run = Run(driver=drivers[0].info, summary=Summary.of(results), cases=results)
    say(draw_run(run, verbose=verbose), err=json_file == STDOUT)
    if json_file:
        save(json_file, encode_run(run))
    raise SystemExit(0 if run.succeeded else 1)
