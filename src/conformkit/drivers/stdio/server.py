"""The driver's end of the stdio protocol: any `Driver`, offered to a kit in another process."""

import os
import sys
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager
from typing import IO, Any, TypeAlias

from conformkit.drivers.in_process import InProcessDriver
from conformkit.drivers.stdio import protocol
from conformkit.runner.driver import Driver, DriverError, Unsupported
from conformkit.runner.specs import Specs

Opener: TypeAlias = Callable[[Collection[str] | None], AbstractContextManager[Driver]]


def serve(open_for: Opener, known: Specs | None = None) -> None:
    """Answer on the standard streams until the input ends. `open_for` gets the specs that the kit may ask for.

    With the `known` specs, a driver that can play their Plans speaks protocol 2 to a kit that offers it.
    """
    with _claim_stdout() as output:
        if not (line := _read_line()):
            return
        hello = protocol.read_hello(line)
        with open_for(hello.specs) as driver:
            features = _features(driver, known) if known and protocol.PLANS in hello.protocols else []
            info, version = driver.info, protocol.PLANS if features else protocol.VERSION
            declared = info.specs, sorted(info.capabilities), list(info.follows), features
            _send(output, protocol.Ready(version, info.name, info.version, *declared))
            while line := _read_line():
                _send(output, _answer(driver, protocol.read_play(line)))


def _features(driver: Driver, known: Specs) -> list[str]:
    """A player in this process takes any Plan, and brings its own mocks and recorders in place of any service."""
    planners = (known[spec].planner() for spec in driver.plan_players) if isinstance(driver, InProcessDriver) else ()
    names = (name for planner in planners if planner for name in planner.features())
    return sorted(name for name in names if not name.startswith("service:"))


def _answer(driver: Driver, request: protocol.Request) -> protocol.Answer:
    try:
        if isinstance(request, protocol.Play):
            return protocol.Observed(request.id, driver.play(request.spec, request.scenario, request.timeout))
        if isinstance(driver, InProcessDriver):
            return protocol.Observed(request.id, driver.play_plan(request.spec, request.plan, request.timeout))
        raise Unsupported("the driver plays no Plans")
    except Unsupported as lack:
        return protocol.Declined(request.id, str(lack))
    except DriverError as error:
        category: Any = error.category.value
        return protocol.Broke(request.id, str(error), category)


def _claim_stdout() -> IO[bytes]:
    """Keep standard output for the protocol. Whatever the implementation prints goes to standard error."""
    sys.stdout.flush()
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    return output


def _read_line() -> bytes:
    return sys.stdin.buffer.readline(protocol.MAX_LINE_BYTES + 1)


def _send(output: IO[bytes], message: protocol.Message) -> None:
    output.write(protocol.encode(message))
    output.flush()
