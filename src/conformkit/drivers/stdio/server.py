"""The driver's end of the stdio protocol: any `Driver`, offered to a kit in another process."""

import os
import sys
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager
from typing import IO, Any, TypeAlias

from conformkit.drivers.stdio import protocol
from conformkit.runner.driver import Driver, DriverError, Unsupported

Opener: TypeAlias = Callable[[Collection[str] | None], AbstractContextManager[Driver]]


def serve(open_for: Opener) -> None:
    """Answer on the standard streams until the input ends. `open_for` gets the specs that the kit may ask for."""
    with _claim_stdout() as output:
        if not (line := _read_line()):
            return
        with open_for(protocol.read_hello(line).specs) as driver:
            info = driver.info
            declared = info.specs, sorted(info.capabilities), list(info.follows)
            _send(output, protocol.Ready(protocol.VERSION, info.name, info.version, *declared))
            while line := _read_line():
                _send(output, _answer(driver, protocol.read_play(line)))


def _answer(driver: Driver, request: protocol.Play) -> protocol.Answer:
    try:
        return protocol.Observed(request.id, driver.play(request.spec, request.scenario, request.timeout))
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
