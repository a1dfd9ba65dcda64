"""`conformkit driver check` and `conformkit driver serve`."""

from collections.abc import Iterator, Sequence

import click

from conformkit.builtin import fitted
from conformkit.cli.console import say
from conformkit.cli.options import complete_driver, plugin_option, timeout_option
from conformkit.drivers import open_driver
from conformkit.drivers.checkup import Diagnosis, check_driver
from conformkit.drivers.stdio.protocol import PLANS, VERSION, ProtocolError
from conformkit.drivers.stdio.server import serve
from conformkit.reports.text import printable, printable_lines
from conformkit.runner.cases import Case, LoadOptions
from conformkit.runner.errors import CannotRun
from conformkit.suites import SPECS, load_cases


@click.group("driver")
def command() -> None:
    """Smoke-test a driver, or serve a built-in one over stdio.

    \b
    Examples:
      conformkit driver check 'exec:node driver.mjs'
      conformkit driver serve reference
    """


@command.command("check")
@click.argument("name", metavar="DRIVER", required=False, shell_complete=complete_driver)
@click.option("--driver", "option", metavar="DRIVER", shell_complete=complete_driver, help="The same as the argument.")
@timeout_option
def check(name: str | None, option: str | None, timeout: float) -> None:
    """Try a driver step by step, and say what is wrong with it.

    \b
    Example:
      conformkit driver check 'exec:node driver.mjs'
    """
    if not (name := name or option):
        raise click.UsageError("Name a driver, such as 'exec:./my-driver'.")
    with open_driver(name, SPECS, timeout=timeout) as driver:
        cases = [case for case in load_cases((), fitted((), LoadOptions(), driver.info)) if isinstance(case, Case)]
        for step in check_driver(driver, SPECS, cases, timeout):
            say(_draw(step))
            if not step.ok:
                raise SystemExit(1)
    say(["The driver works. Give it to `conformkit run --driver` for a verdict."])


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
