"""Two ways for a test to run cases: on a driver, or through the command line."""

from contextlib import nullcontext
from pathlib import Path

from click.testing import CliRunner

from conformkit.cli import main
from conformkit.drivers import InProcessDriver, open_driver
from conformkit.runner import LoadOptions, run_case
from conformkit.runner.selection import select
from conformkit.suites import SPECS, load_cases


def run(*paths, driver="reference", k=None, timeout=120, **load_options):
    """The results by case id. `driver` is a `--driver` string or a Driver."""
    cases = select(load_cases([Path(path) for path in paths], LoadOptions(**load_options)), [k] if k else [])
    specs = {case.spec for case in cases}
    with open_driver(driver, SPECS, specs=specs) if isinstance(driver, str) else nullcontext(driver) as opened:
        return {case.id: run_case(case, opened, timeout) for case in cases}


def driver_of(play, spec="openarmature"):
    """A driver that declares what the reference declares, and answers with `play(scenario)`."""
    with open_driver("reference", SPECS, specs=[spec]) as reference:
        return InProcessDriver(reference.info, {spec: play})


def conformkit(*arguments, **settings):
    """Run a command in this process. The result has `exit_code`, `stdout`, `stderr` and `output`."""
    return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False, **settings)
