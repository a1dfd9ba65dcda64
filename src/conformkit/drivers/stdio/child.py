"""A child process that trades lines with us, and that can neither block us nor outlive us."""

import os
import subprocess
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from io import BufferedReader
from queue import Empty, SimpleQueue
from typing import IO, cast

from conformkit.drivers.stdio.protocol import MAX_LINE_BYTES

_TAIL_BYTES = 2048
_POLL_SECONDS = 0.5
_GRACE_SECONDS = 2.0


class ChildExited(Exception):
    pass


class Child:
    """Threads do the blocking reads and writes, so that every wait has a limit on every platform."""

    def __init__(self, command: Sequence[str]) -> None:
        self._guard = _start_guard()
        pipe, group = subprocess.PIPE, self._guard.pid if self._guard else None
        try:
            self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, process_group=group)
        except BaseException:
            self._end_group()
            raise
        self._requests = SimpleQueue[bytes | None]()
        self._lines = SimpleQueue[bytes]()
        self._tail = b""
        self._owes_answer = False
        self._drainer = threading.Thread(target=self._drain_errors, daemon=True)
        self._drainer.start()
        threading.Thread(target=self._trade, daemon=True).start()

    def exchange(self, request: bytes, timeout: float) -> bytes:
        """Send one line and return one line. Raises `ChildExited` or `TimeoutError`."""
        deadline = time.monotonic() + timeout
        self._owes_answer = True
        self._requests.put(request)
        while (left := deadline - time.monotonic()) > 0:
            # A process that the child started may hold the pipe open after the child has gone.
            had_exited = self._process.poll() is not None
            with suppress(Empty):
                if line := self._lines.get(timeout=min(left, _POLL_SECONDS)):
                    self._owes_answer = False
                    return line
                had_exited = True
            if had_exited:
                raise ChildExited(self._fate())
        raise TimeoutError

    def finish(self) -> int | None:
        """Close its input and, unless it is busy, let it exit. Returns its exit status, or None if it was killed."""
        self._requests.put(None)
        try:
            return None if self._owes_answer else self._wait()
        finally:
            self.kill()

    def kill(self) -> None:
        self._requests.put(None)
        self._process.kill()
        self._end_group()
        self._process.wait()
        self._drainer.join(_GRACE_SECONDS)

    @property
    def error_tail(self) -> str:
        """The end of what it wrote to standard error."""
        return "\n".join(self._tail.decode(errors="replace").strip().splitlines()[-20:])

    def _trade(self) -> None:
        stdin, stdout = cast(IO[bytes], self._process.stdin), cast(IO[bytes], self._process.stdout)
        with suppress(OSError), stdout, stdin:
            while (request := self._requests.get()) is not None:
                with suppress(OSError):  # It has gone, and the read says so.
                    stdin.write(request)
                    stdin.flush()
                self._lines.put(stdout.readline(MAX_LINE_BYTES + 1))

    def _drain_errors(self) -> None:
        with cast(BufferedReader, self._process.stderr) as stderr:
            while chunk := stderr.read1():
                self._tail = (self._tail + chunk)[-_TAIL_BYTES:]

    def _wait(self) -> int | None:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_GRACE_SECONDS)
        return self._process.returncode

    def _fate(self) -> str:
        if (status := self._wait()) is None:
            return "closed its standard output"
        return f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"

    def _end_group(self) -> None:
        if self._guard and self._guard.stdin:
            self._guard.stdin.close()
            self._guard.wait()


def _start_guard() -> subprocess.Popen[bytes] | None:
    """Start the leader of a new process group, which kills the whole group when its input closes.

    The child joins that group, and so does all that it starts. The input also closes when we are killed outright.
    """
    if os.name != "posix":
        return None
    script = "read _; kill -KILL 0"
    quiet = subprocess.DEVNULL
    return subprocess.Popen(
        ["/bin/sh", "-c", script], stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, process_group=0
    )
