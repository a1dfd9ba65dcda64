"""`conformkit driver check`, `conformkit driver show` and `conformkit driver serve`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from conformkit.builtin import fitted
from conformkit.cli.console import say
from conformkit.cli.options import (
    complete_driver,
    keyword_option,
    load_options,
    paths_argument,
    plugin_option,
    timeout_option,
)
from conformkit.drivers import open_driver
from conformkit.drivers.checkup import Diagnosis, check_driver
from conformkit.drivers.reference import open_reference
from conformkit.drivers.stdio.protocol import PLANS, VERSION, ProtocolError
from conformkit.drivers.stdio.server import serve
from conformkit.reports.text import printable, printable_lines
from conformkit.runner import jsontext
from conformkit.runner.cases import AnyCase, Case, LoadOptions
from conformkit.runner.driver import DriverError, Unsupported
from conformkit.runner.errors import CannotRun
from conformkit.runner.playing import DEFAULT_TIMEOUT
from conformkit.runner.selection import select
from conformkit.runner.settings import read_settings
from conformkit.suites import SPECS, load_cases

_LISTED_CASES = 10


@click.group("driver")
@click.pass_context
def command(ctx: click.Context) -> None:
    """Smoke-test a driver, see what one is sent, or serve a built-in one over stdio.

    \b
    Examples:
      conformkit driver check 'exec:node driver.mjs'
      conformkit driver show SPEC -k graph-engine/001
      conformkit driver serve reference
    """
    if ctx.invoked_subcommand == "show":
        ctx.default_map = {"show": read_settings(Path.cwd()).reading_defaults}


@command.command("check")
@click.argument("name", metavar="DRIVER", required=False, shell_complete=complete_driver)
@click.option("--driver", "option", metavar="DRIVER", shell_complete=complete_driver, help="The same as the argument.")
@click.option(
    "--suite",
    "suites",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="Try the driver on this suite's cases too, for features that no built-in case has.",
)
@timeout_option
def check(name: str | None, option: str | None, suites: Sequence[Path], timeout: float) -> None:
    """Try a driver step by step, and say what is wrong with it.

    \b
    Example:
      conformkit driver check 'exec:node driver.mjs'
    """
    if not (name := name or option):
        raise click.UsageError("Name a driver, such as 'exec:./my-driver'.")
    with open_driver(name, SPECS, timeout=timeout) as driver:
        loaded = load_cases((), fitted((), LoadOptions(), driver.info)) + (load_cases(suites) if suites else [])
        cases = [case for case in loaded if isinstance(case, Case)]
        for step in check_driver(driver, SPECS, cases, timeout):
            say(_draw(step))
            if not step.ok:
                raise SystemExit(1)
    say(["The driver works. Give it to `conformkit run --driver` for a verdict."])


@command.command("show", short_help="Print what a driver is sent for a case, and a right answer.")
@paths_argument
@keyword_option
@click.option(
    "--protocol", type=click.IntRange(VERSION, PLANS), default=PLANS, help="With 1, print the Scenario and Observation."
)
@load_options
def show(paths: Sequence[Path], keywords: Sequence[str], protocol: int, options: LoadOptions) -> None:
    """Print one case's Plan, and the answer of the built-in engine to it, as one JSON object.

    With no PATH, the case is one of the built-in suite.

    \b
    Example:
      conformkit driver show SPEC -k graph-engine/001
    """
    case = _only(select(load_cases(paths, options), keywords))
    driver, planner = open_reference([SPECS[case.spec]]), SPECS[case.spec].planner()
    try:
        if planner and protocol == PLANS:
            plan = planner.plan(case.scenario, planner.features())
            shown = {"plan": plan, "answer": driver.play_plan(case.spec, plan, DEFAULT_TIMEOUT)}
        else:
            shown = {"scenario": case.scenario, "observation": driver.play(case.spec, case.scenario, DEFAULT_TIMEOUT)}
    except (DriverError, Unsupported) as error:
        raise CannotRun(f"{case.id}: {error}") from None
    click.echo(jsontext.encode({"case": case.id, **shown}, indent=2))


def _only(cases: Sequence[AnyCase]) -> Case:
    if len(cases) != 1:
        some = "".join(f"\n  {case.id}" for case in cases[:_LISTED_CASES])
        raise CannotRun(f"{len(cases)} cases are chosen. Give -k the id of one, such as:{some}")
    if not isinstance(case := cases[0], Case):
        raise CannotRun(f"{case.id}: {case.error.message}")
    return case


@command.command("serve", short_help="Offer a built-in driver on standard input and output.")
@click.argument("name", metavar="[DRIVER]", required=False, shell_complete=complete_driver)
@click.option("--driver", "option", default="reference", metavar="DRIVER", help="The same as the argument.")
@click.option(
    "--protocol",
    type=click.IntRange(VERSION, PLANS),
    default=PLANS,
    help="The newest protocol to speak, if the kit offers it. With 1, the driver is sent Scenarios and no Plans.",
)
@plugin_option
def serve_driver(name: str | None, option: str, protocol: int, plugins: Sequence[str]) -> None:
    """Offer a built-in driver, by default `reference`, on standard input and output.

    \b
    Example:
      conformkit run --driver 'exec:py312/bin/conformkit driver serve openarmature'
    """
    try:
        serve(lambda specs: open_driver(name or option, SPECS, specs=specs), SPECS if protocol == PLANS else None)
    except ProtocolError as error:
        raise CannotRun(f"standard input: {error}") from None


def _draw(step: Diagnosis) -> Iterator[str]:
    mark = click.style("ok  ", fg="green") if step.ok else click.style("FAIL", fg="red", bold=True)
    yield f"{mark} {printable(step.title)}"
    if step.detail:
        yield from (f"       {line}" for line in printable_lines(step.detail))
