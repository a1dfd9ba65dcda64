"""The kit's end of the stdio protocol: `--driver exec:COMMAND`."""

import itertools
import shlex
from collections.abc import Callable, Collection, Sequence
from functools import cached_property, partial
from typing import TypeVar

from conformkit import __version__
from conformkit.drivers.stdio import protocol
from conformkit.drivers.stdio.child import Child, ChildExited
from conformkit.runner.driver import DriverError, DriverInfo, Json, Unsupported
from conformkit.runner.errors import CannotRun
from conformkit.runner.playing import describe_crash
from conformkit.runner.results import Category
from conformkit.runner.specs import Specs

T = TypeVar("T")

# A short limit for cases should not keep a slow runtime from starting.
_LEAST_HANDSHAKE_SECONDS = 10.0
_MOST_FAILED_RESTARTS = 3


class StdioDriver:
    """A driver in another process. After a fault that case is an error, and the next gets a new process."""

    def __init__(
        self, command: Sequence[str], timeout: float, specs: Collection[str] | None = None, known: Specs | None = None
    ) -> None:
        """`specs` are those that it will be asked for. Protocol 2 is offered if the `known` specs are given."""
        self._known = known or {}
        self._command = command
        self._patience = max(timeout, _LEAST_HANDSHAKE_SECONDS)
        offered = [protocol.VERSION, protocol.PLANS] if known else [protocol.VERSION]
        self._hello = protocol.Hello(protocol.VERSION, __version__, None if specs is None else sorted(specs), offered)
        self._ids = itertools.count(1)
        self._restarts_left = _MOST_FAILED_RESTARTS
        self._child: Child | None = None
        try:
            self._child = self._launch()
        except DriverError as error:
            raise self._never_started(error) from None

    @cached_property
    def info(self) -> DriverInfo:
        """The first use waits for the handshake, and raises `CannotRun` without one."""
        try:
            return self._shake_hands()
        except DriverError as error:
            raise self._never_started(error) from None

    def play(self, spec: str, scenario: Json, timeout: float) -> Json:
        features = self.info.features
        if features is None or spec not in self._known or (planner := self._known[spec].planner()) is None:
            return self._request(protocol.Play(next(self._ids), spec, timeout, scenario))
        try:
            return planner.observe(
                scenario, features, lambda plan: self._request(protocol.PlayPlan(next(self._ids), spec, timeout, plan))
            )
        except (DriverError, Unsupported):
            raise
        except Exception as crash:  # A fault of the kit must not cost the other cases their run.
            raise DriverError(Category.INTERNAL, f"planning raised {describe_crash(crash)}") from crash

    def _request(self, request: protocol.Request) -> Json:
        self._ensure_running(self.info)
        match self._ask(request, lambda line: protocol.read_answer(line, request.id), request.timeout):
            case protocol.Observed(observation=observation):
                return observation
            case protocol.Declined(message=message):
                raise Unsupported(message or "the driver declined the case")
            case protocol.Broke(category=category, message=message):
                raise DriverError(Category(category), message)

    def close(self) -> None:
        self.finish()

    def finish(self) -> int | None:
        """End the driver. Returns its exit status, or None when it did not exit by itself."""
        self._restarts_left = 0
        child, self._child = self._child, None
        return child.finish() if child else None

    def _ensure_running(self, known: DriverInfo) -> None:
        if self._child:
            return
        if not self._restarts_left:
            raise DriverError(Category.DRIVER_CRASHED, "the driver is down, and could not be started again")
        self._restarts_left -= 1
        self._child = self._launch()
        if self._shake_hands() != known:
            raise self._abandon(Category.DRIVER_PROTOCOL, "the driver gave another handshake after a restart")
        self._restarts_left = _MOST_FAILED_RESTARTS

    def _launch(self) -> Child:
        try:
            return Child(self._command)
        except OSError as error:
            raise DriverError(Category.DRIVER_CRASHED, f"{self._command[0]}: {error.strerror}") from None

    def _shake_hands(self) -> DriverInfo:
        ready = self._ask(self._hello, partial(protocol.read_ready, offered=self._hello.protocols), self._patience)
        features = frozenset(ready.features) if ready.protocol == protocol.PLANS else None
        capabilities = frozenset(ready.capabilities)
        return DriverInfo(ready.name, ready.version, ready.specs, capabilities, tuple(ready.follows), features)

    def _ask(self, request: protocol.Hello | protocol.Request, read: Callable[[bytes], T], timeout: float) -> T:
        try:
            line = protocol.encode(request)
        except ValueError as error:
            raise DriverError(Category.DRIVER_PROTOCOL, f"the Scenario is not plain JSON data: {error}") from None
        if (child := self._child) is None:
            raise DriverError(Category.DRIVER_CRASHED, "the driver has been closed")
        try:
            return read(child.exchange(line, timeout))
        except TimeoutError:
            message = f"no answer within {timeout:g} s. Is each line ended and flushed?"
            raise self._abandon(Category.DRIVER_TIMEOUT, message) from None
        except ChildExited as fate:
            raise self._abandon(Category.DRIVER_CRASHED, f"the driver {fate} before it answered") from None
        except protocol.ProtocolError as error:
            raise self._abandon(Category.DRIVER_PROTOCOL, str(error)) from None

    def _abandon(self, category: Category, message: str) -> DriverError:
        child, self._child = self._child, None
        if child:
            child.kill()
            if child.error_tail:
                message += f"\nIts standard error ends with:\n{child.error_tail}"
        return DriverError(category, message)

    def _never_started(self, error: DriverError) -> CannotRun:
        return CannotRun(f"the driver `{shlex.join(self._command)}` did not start: {error}")
