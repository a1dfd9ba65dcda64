"""A whole run, as `run --json` stores it."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Self

import msgspec
from msgspec import Struct

from conformkit.runner import jsontext
from conformkit.runner.driver import DriverInfo
from conformkit.runner.errors import CannotRun
from conformkit.runner.results import Result, Verdict
from conformkit.runner.storage import read_file, require_format

FORMAT = 1


class Summary(Struct, frozen=True):
    """How many cases got each verdict."""

    passed: int
    failed: int
    unchecked: int
    unsupported: int
    error: int
    inapplicable: int = 0

    @classmethod
    def of(cls, results: Iterable[Result]) -> Self:
        counts = Counter(result.verdict for result in results)
        return cls(*(counts[verdict] for verdict in Verdict))

    @property
    def counts(self) -> dict[Verdict, int]:
        return dict(zip(Verdict, msgspec.structs.astuple(self), strict=True))

    @property
    def total(self) -> int:
        return sum(self.counts.values())


class Shard(Struct, frozen=True):
    """Part `index` of `count`, from 1. `total` and `digest` describe the case ids of all the parts together.

    `content` is a digest of what those cases say, and of the options that they were loaded with.
    """

    index: int
    count: int
    total: int
    digest: str
    content: str = ""


class StaleEntry(Struct, frozen=True):
    """A known failure that is no longer true."""

    id: str
    message: str


class Unreached(Struct, frozen=True):
    """A part that no case reaches, such as a rule. `example` is the text of an input that would, if any can."""

    kind: str
    name: str
    example: str | None


class Coverage(Struct, frozen=True):
    """How much of what a `group` of cases tests, such as a pack, those cases reach. It changes no verdict."""

    group: str
    summary: str
    unreached: tuple[Unreached, ...]


class Run(Struct, frozen=True, kw_only=True):
    """The results of one driver on one selection of cases."""

    format: int = FORMAT
    driver: DriverInfo | None = None
    summary: Summary
    shard: Shard | None = None
    interrupted: bool = False
    notices: tuple[str, ...] = ()
    stale: tuple[StaleEntry, ...] = ()
    coverage: tuple[Coverage, ...] = ()
    cases: tuple[Result, ...]

    @property
    def succeeded(self) -> bool:
        return not self.interrupted and not self.stale and all(result.acceptable for result in self.cases)

    @property
    def title(self) -> str:
        return f"{self.driver.name} {self.driver.version}" if self.driver else "unnamed driver"

    @property
    def with_errata(self) -> list[str]:
        """The ids of the cases that were played in a corrected form."""
        unplayed = (Verdict.UNSUPPORTED, Verdict.INAPPLICABLE)
        return [result.id for result in self.cases if result.errata and result.verdict not in unplayed]

    @property
    def versions(self) -> list[str]:
        """Each spec and version that its cases were read under, such as `openarmature 0.118.2`."""
        return list(dict.fromkeys(f"{each.spec} {each.spec_version}" for each in self.cases if each.spec_version))

    def by_group(self) -> dict[str, list[Result]]:
        """A group that the run holds in several versions is listed for each."""
        versions = Counter(group for group, _ in {(result.group, result.spec_version) for result in self.cases})
        groups: dict[str, list[Result]] = {}
        for result in self.cases:
            label = f"{result.group} {result.spec_version}" if versions[result.group] > 1 else result.group
            groups.setdefault(label, []).append(result)
        return groups


def encode_run(run: Run) -> bytes:
    document = msgspec.to_builtins(run)
    if run.driver:
        document["driver"]["capabilities"] = sorted(run.driver.capabilities)
    return jsontext.encode(document, indent=1) + b"\n"


def read_run(path: Path) -> Run:
    try:
        document = jsontext.decode(read_file(path), max_depth=2 * jsontext.MAX_DEPTH)
        require_format(path, document, FORMAT, "report")
        run = msgspec.convert(document, Run)
    except ValueError as error:
        raise CannotRun(f"{path}: not a report of `conformkit run --json`: {error}") from None
    if run.summary != Summary.of(run.cases):
        raise CannotRun(f"{path}: the summary does not agree with the cases")
    if repeated := [name for name, count in Counter(result.id for result in run.cases).items() if count > 1]:
        raise CannotRun(f"{path}: the case {repeated[0]} is listed twice")
    return run
