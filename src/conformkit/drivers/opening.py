"""From a `--driver` string to a running driver."""

import os
import shlex
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from importlib import import_module
from typing import NamedTuple

from conformkit.drivers.reference import open_official, open_reference
from conformkit.runner.driver import Driver
from conformkit.runner.errors import CannotRun
from conformkit.runner.playing import DEFAULT_TIMEOUT


class _Request(NamedTuple):
    argument: str
    specs: Collection[str] | None
    timeout: float


def _exec(request: _Request) -> Driver:
    from conformkit.drivers.stdio.client import StdioDriver

    try:
        command = shlex.split(request.argument, posix=os.name == "posix")
    except ValueError as error:
        raise CannotRun(f"--driver exec:{request.argument}: {error}") from None
    return StdioDriver(command, request.timeout, request.specs)


def _evaluator(opener: str) -> Callable[[_Request], Driver]:
    module = "conformkit.drivers.judgment_pack.command_line"
    return lambda request: getattr(import_module(module), opener)(request.argument)


# Each way to write a `--driver` string, and what opens it.
_FORMS: dict[str, Callable[[_Request], Driver]] = {
    "reference": lambda request: open_reference(request.specs),
    "openarmature": lambda _: open_official(),
    "jpack": _evaluator("open_jpack"),
    "jpack:PATH": _evaluator("open_jpack"),
    "cli:FILE": _evaluator("open_configured"),
    "exec:COMMAND": _exec,
}
DRIVER_FORMS = tuple(_FORMS)


@contextmanager
def open_driver(
    name: str = "reference", *, specs: Collection[str] | None = None, timeout: float = DEFAULT_TIMEOUT
) -> Iterator[Driver]:
    """Start the driver that a `--driver` string names, or raise `CannotRun`. `specs` are those it will be asked for."""
    with open_drivers(name, 1, specs=specs, timeout=timeout) as (driver,):
        yield driver


@contextmanager
def open_drivers(
    name: str,
    count: int,
    *,
    specs: Collection[str] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    plugins: Sequence[str] = (),
) -> Iterator[list[Driver]]:
    """Start `count` copies of a driver. Several copies are several processes, whatever kind of driver it is."""
    opener, argument = _parse(name)
    if count > 1 and opener is not _exec:
        serve = [sys.executable, "-m", "conformkit", "driver", "serve", name]
        opener, argument = _exec, shlex.join([*serve, *(f"--plugin={plugin}" for plugin in plugins)])
    with ExitStack() as stack:
        drivers = [stack.enter_context(closing(opener(_Request(argument, specs, timeout)))) for _ in range(count)]
        # Asking for `info` waits for the handshake. All have been launched by now, so they start side by side.
        if any(driver.info != drivers[0].info for driver in drivers):
            raise CannotRun(f"the copies of the driver {name} do not describe themselves alike")
        yield drivers


def _parse(name: str) -> tuple[Callable[[_Request], Driver], str]:
    kind, _, argument = name.partition(":")
    for form, opener in _FORMS.items():
        if form.partition(":")[0] == kind and (":" in form) == bool(argument.strip()):
            return opener, argument
    raise CannotRun(f"`{name}` is not a driver. Use one of: {', '.join(_FORMS)}.")
