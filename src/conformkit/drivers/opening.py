"""From a `--driver` string to a running driver."""

import os
import shlex
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager

from conformkit.drivers.reference import open_reference
from conformkit.runner.driver import Driver
from conformkit.runner.errors import CannotRun
from conformkit.runner.playing import DEFAULT_TIMEOUT
from conformkit.runner.specs import Specs


@contextmanager
def open_driver(
    name: str, known: Specs, *, specs: Collection[str] | None = None, timeout: float = DEFAULT_TIMEOUT
) -> Iterator[Driver]:
    """Start the driver that a `--driver` string names, or raise `CannotRun`. `specs` are those it will be asked for."""
    forms = driver_forms(known, specs, timeout)
    form, argument = _parse(name, forms)
    with closing(forms[form](argument)) as driver:
        _ = driver.info  # Waits for the handshake.
        yield driver


def driver_forms(
    known: Specs, specs: Collection[str] | None = None, timeout: float = DEFAULT_TIMEOUT
) -> dict[str, Callable[[str], Driver]]:
    """Each way to write a `--driver` string, with a function from what follows the colon to the driver."""
    asked = [spec for spec in known.values() if specs is None or spec.name in specs]
    return {
        "reference": lambda _: open_reference(asked),
        **{form: opener for spec in known.values() for form, opener in spec.drivers.items()},
        "exec:COMMAND": lambda command: _start(command, known, specs, timeout),
    }


def _start(command: str, known: Specs, specs: Collection[str] | None, timeout: float) -> Driver:
    from conformkit.drivers.stdio.client import StdioDriver

    try:
        words = shlex.split(command, posix=os.name == "posix")
    except ValueError as error:
        raise CannotRun(f"--driver exec:{command}: {error}") from None
    return StdioDriver(words, timeout, specs, known)


def _parse(name: str, forms: Collection[str]) -> tuple[str, str]:
    kind, _, argument = name.partition(":")
    for form in forms:
        if form.partition(":")[0] == kind and (":" in form) == bool(argument.strip()):
            return form, argument
    raise CannotRun(f"`{name}` is not a driver. Use one of: {', '.join(forms)}.")
