"""Who does the work of a run: loading its files, playing their cases and judging them.

One process does it as a `Worker`. For several, a `Pool` spreads the same calls over worker processes.
"""

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple, Protocol

from msgspec import Struct
from msgspec.structs import replace

from conformkit.runner.cases import AnyCase, Listing, LoadOptions
from conformkit.runner.collection import load_file, open_suites
from conformkit.runner.driver import Driver, DriverInfo
from conformkit.runner.playing import run_case
from conformkit.runner.results import Result
from conformkit.runner.selection import content_of
from conformkit.runner.specs import Spec


class Job(Struct, frozen=True, kw_only=True):
    """All that a worker needs, in a form that can be sent to another process.

    `files` pairs each file with its spec. `fit` adapts the options to the driver. With `digests`, each file's content
    is digested as it is loaded.
    """

    files: Sequence[tuple[Spec, Path]]
    options: LoadOptions
    open_driver: Callable[[], AbstractContextManager[Driver]]
    fit: Callable[[LoadOptions, DriverInfo], LoadOptions]
    timeout: float
    digests: bool = False


class Loaded(NamedTuple):
    """The cases of one file, and the digest of its content if the job asks for that."""

    cases: Sequence[Listing]
    content: str


class Ticket(NamedTuple):
    """Names a case to a worker: by the places of its file in the job and of itself in the file, and by its id."""

    file: int
    case: int
    listing: Listing


class Crew(Protocol):
    """One worker or several, each with a driver of its own."""

    @property
    def info(self) -> DriverInfo: ...

    def load_all(self) -> list[Loaded]:
        """One for each file of the job, in order."""

    def run_all(self, tickets: Sequence[Ticket]) -> Iterator[Result]:
        """The results, as they come."""


class Worker:
    """Loads, plays and judges in this process. It loads each file once."""

    def __init__(self, job: Job, driver: Driver) -> None:
        self.info = driver.info
        self._job = job
        self._driver = driver
        self._suites = open_suites(list(dict.fromkeys(spec for spec, _ in job.files)), job.fit(job.options, self.info))
        self._cases: dict[int, Sequence[AnyCase]] = {}

    def load(self, file: int) -> Loaded:
        spec, path = self._job.files[file]
        cases = self._cases[file] = load_file(spec.name, self._suites[spec.name], path)
        return Loaded(cases, content_of(cases, self._job.options) if self._job.digests else "")

    def load_all(self) -> list[Loaded]:
        return [self.load(file) for file in range(len(self._job.files))]

    def run(self, ticket: Ticket) -> Result:
        if ticket.file not in self._cases:
            self.load(ticket.file)
        case = replace(self._cases[ticket.file][ticket.case], id=ticket.listing.id)
        return run_case(case, self._driver, self._job.timeout)

    def run_all(self, tickets: Sequence[Ticket]) -> Iterator[Result]:
        gc.freeze()  # The cases live to the end, so the collector need not look through them.
        for ticket in tickets:
            yield self.run(ticket)
            gc.collect(0)  # What a case leaves is freed soonest while the processor's cache still holds it.
