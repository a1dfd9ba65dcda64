"""Worker processes that share a run, each loading, playing and judging for itself.

Cases hold closures, which cannot be sent. So a worker plays the files that it loaded, and once it has run out of those
it takes another's cases, and loads their files again.
"""

import gc
import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection, wait
from typing import Any, Self

from conformkit.runner.cases import Case, Listing
from conformkit.runner.crew import Job, Loaded, Ticket, Worker
from conformkit.runner.driver import DriverInfo
from conformkit.runner.errors import CannotRun
from conformkit.runner.playing import unplayed
from conformkit.runner.results import CaseError, Category, Result

# A worker holds playing and judging to the time limit itself. This is for one that is stuck beyond interrupting.
_GRACE_SECONDS = 30.0
_EXIT_SECONDS = 5.0
# So many cases are sent ahead, so that a worker never waits for the next.
_AHEAD = 2


class Pool:
    """A crew of processes. Leaving its `with` block ends them, and with them their drivers."""

    def __init__(self, job: Job, size: int) -> None:
        self._job = job
        self._members = [_Member(job) for _ in range(size)]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for member in self._members:
            member.dismiss()
        for member in self._members:
            member.end()

    @property
    def info(self) -> DriverInfo:
        """The first use waits for every handshake."""
        first, *others = (member.info() for member in self._members)
        if any(other != first for other in others):
            raise CannotRun("the copies of the driver do not describe themselves alike")
        return first

    def load_all(self) -> list[Loaded]:
        size, files = len(self._members), len(self._job.files)
        for index, member in enumerate(self._members):
            member.info()
            member.pipe.send(range(index, files, size))
        shares: list[list[Loaded]] = [member.receive() for member in self._members]
        return [shares[file % size][file // size] for file in range(files)]

    def run_all(self, tickets: Sequence[Ticket]) -> Iterator[Result]:
        size = len(self._members)
        queues = [deque(ticket for ticket in tickets if ticket.file % size == index) for index in range(size)]
        while any(queues) or any(member.owed for member in self._members):
            for ahead in range(1, _AHEAD + 1):
                for member, own in zip(self._members, queues, strict=True):
                    if len(member.owed) < ahead and (own or (ahead == 1 and any(queues))):
                        member.assign(own.popleft() if own else max(queues, key=len).pop())
            ready = wait([member.pipe for member in self._members if member.owed], timeout=1)
            for index, member in enumerate(self._members):
                if member.owed and (member.pipe in ready or member.is_stuck):
                    yield self._result_from(index, queues[index])

    def _result_from(self, index: int, queue: deque[Ticket]) -> Result:
        """A worker that dies or is stuck costs one case. Another takes its place."""
        member = self._members[index]
        if member.pipe.poll():
            with suppress(CannotRun):
                return member.result()
            error = CaseError(Category.DRIVER_CRASHED, "the process that played the case died")
        else:
            error = CaseError(Category.DRIVER_TIMEOUT, f"no answer within {self._job.timeout:g} s")
        member.end()
        lost = member.owed.popleft()
        queue.extendleft(reversed(member.owed))
        self._members[index] = _Member(self._job)
        return unplayed(lost.listing, error)


class _Member:
    """One worker process, seen from the pool. `owed` are the cases that it has been sent and has not answered."""

    def __init__(self, job: Job) -> None:
        self.pipe, theirs = multiprocessing.Pipe()
        self.owed: deque[Ticket] = deque()
        self._process = multiprocessing.Process(target=_serve, args=(job, theirs))
        self._process.start()
        theirs.close()
        self._patience = 2 * job.timeout + _GRACE_SECONDS
        self._busy_since = 0.0
        self._info: DriverInfo | None = None

    def info(self) -> DriverInfo:
        self._info = self._info or self.receive()
        return self._info

    def assign(self, ticket: Ticket) -> None:
        self.info()
        if not self.owed:
            self._busy_since = time.monotonic()
        self.owed.append(ticket)
        with suppress(OSError):  # It has gone, and the next read says so.
            self.pipe.send(ticket)

    def result(self) -> Result:
        result: Result = self.receive()
        self.owed.popleft()
        self._busy_since = time.monotonic()
        return result

    @property
    def is_stuck(self) -> bool:
        return time.monotonic() - self._busy_since > self._patience

    def receive(self) -> Any:
        try:
            answer = self.pipe.recv()
        except (EOFError, OSError):
            raise CannotRun("a worker died. Run with --jobs 1 to see why.") from None
        if isinstance(answer, CannotRun):
            raise answer
        return answer

    def dismiss(self) -> None:
        with suppress(OSError):
            self.pipe.send(None)

    def end(self) -> None:
        """An idle worker is given the time to close its driver."""
        self._process.join(0 if self.owed else _EXIT_SECONDS)
        self._process.kill()
        self._process.join()
        self.pipe.close()


def _serve(job: Job, pipe: Connection) -> None:
    """The life of a worker process. Signals are the pool's to answer, and it does not outlive the pool."""
    signal.signal(signal.SIGINT, lambda *_: None)
    signal.signal(signal.SIGTERM, lambda *_: None)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    try:
        for plugin in job.options.plugins:
            import_module(plugin)
        with job.open_driver() as driver:
            worker = Worker(job, driver)
            pipe.send(worker.info)
            for request in iter(pipe.recv, None):
                if isinstance(request, Ticket):
                    pipe.send(worker.run(request))
                    gc.collect(0)
                else:
                    pipe.send([_sendable(worker.load(file)) for file in request])
                    gc.freeze()
    except CannotRun as refusal:
        pipe.send(refusal)


def _sendable(loaded: Loaded) -> Loaded:
    def listing(case: Listing) -> Listing:
        return Listing(**{name: getattr(case, name) for name in Listing.__struct_fields__})

    return Loaded([listing(case) if isinstance(case, Case) else case for case in loaded.cases], loaded.content)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
