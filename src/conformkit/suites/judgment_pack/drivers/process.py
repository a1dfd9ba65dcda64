"""One call of a command, which can neither outlast its time nor flood us."""

import os
import signal
import subprocess
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from conformkit.runner.driver import DriverError
from conformkit.runner.results import Category

MAX_OUTPUT_BYTES = 32 * 2**20
_POLL_SECONDS = 0.02
_KILLED_UNDER_A_SHELL = range(129, 160)
_WINDOWS_EXCEPTIONS = 0xC0000000


class Finished(NamedTuple):
    status: int
    stdout: bytes
    stderr: bytes

    @property
    def crashed(self) -> bool:
        """Whether it was killed: as Python reports that, as a shell script around it does, or as Windows does."""
        return self.status < 0 or self.status in _KILLED_UNDER_A_SHELL or self.status >= _WINDOWS_EXCEPTIONS


def call(command: Sequence[str], directory: str, timeout: float, unset: Collection[str] = ()) -> Finished:
    environment = {name: value for name, value in os.environ.items() if name not in unset}
    with TemporaryFile() as out, TemporaryFile() as err:
        try:
            process = subprocess.Popen(
                command,
                cwd=directory,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            raise DriverError(Category.DRIVER_CRASHED, f"{command[0]} could not be started: {error}") from None
        try:
            status = _wait(process, (out, err), timeout)
        finally:
            _kill_with_children(process)
        out.seek(0)
        err.seek(0)
        return Finished(status, out.read(MAX_OUTPUT_BYTES), err.read(MAX_OUTPUT_BYTES))


def _wait(process: subprocess.Popen[bytes], outputs: Sequence[IO[bytes]], timeout: float) -> int:
    deadline = time.monotonic() + timeout
    while time.monotonic() < deadline:
        with suppress(subprocess.TimeoutExpired):
            return process.wait(_POLL_SECONDS)
        if any(os.fstat(output.fileno()).st_size > MAX_OUTPUT_BYTES for output in outputs):
            raise DriverError(Category.DRIVER_PROTOCOL, f"it wrote more than {MAX_OUTPUT_BYTES // 2**20} MiB")
    raise DriverError(Category.DRIVER_TIMEOUT, f"no answer within {timeout:g} s")


def _kill_with_children(process: subprocess.Popen[bytes]) -> None:
    if os.name == "posix":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
