"""Several runs side by side. Each is measured against every case that any of them holds."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Self

from msgspec import Struct

from conformkit.runner.results import Result, Verdict
from conformkit.runner.runs import Run

MISSING = "missing"
STATES = (*Verdict, MISSING)
_BY_URGENCY = (
    Verdict.FAILED,
    Verdict.ERROR,
    Verdict.UNCHECKED,
    MISSING,
    Verdict.UNSUPPORTED,
    Verdict.INAPPLICABLE,
    Verdict.PASSED,
)


class Row(Struct, frozen=True):
    """One case, with its result in each run, or None where a run lacks it."""

    case: Result
    results: list[Result | None]

    @property
    def states(self) -> list[str]:
        return [result.verdict if result else MISSING for result in self.results]

    @property
    def has_erratum(self) -> bool:
        return any(result.errata for result in self.results if result)

    @property
    def differs(self) -> bool:
        """Whether the runs do not all give it one verdict."""
        return len(set(self.states)) > 1

    @property
    def marks(self) -> list[str]:
        """What a page can filter it by."""
        return [*self.states, *["erratum"] * self.has_erratum, *["differs"] * self.differs]

    @property
    def urgency(self) -> int:
        """Sorts the cases that most need attention first."""
        return min(map(_BY_URGENCY.index, self.states))


class Score(Struct, frozen=True):
    """How many cases are in each state."""

    counts: dict[str, int]

    @classmethod
    def of(cls, rows: Iterable[Row], column: int) -> Self:
        counts = Counter(row.states[column] for row in rows)
        return cls({state: counts[state] for state in STATES})

    @property
    def passed(self) -> int:
        return self.counts[Verdict.PASSED]

    @property
    def total(self) -> int:
        return sum(self.counts.values())

    def __str__(self) -> str:
        return f"{self.passed} of {self.total}" + (f" ({self.counts[MISSING]} missing)" if self.counts[MISSING] else "")


class Matrix:
    def __init__(self, runs: Mapping[str, Run]) -> None:
        """`runs` maps the heading of each column to its run."""
        self.runs = runs
        columns = [{result.id: result for result in run.cases} for run in runs.values()]
        cases = {name: result for column in columns for name, result in column.items()}
        self.rows = [Row(case, [column.get(name) for column in columns]) for name, case in cases.items()]
        self.groups: dict[str, list[Row]] = {}
        for row in self.rows:
            self.groups.setdefault(row.case.group, []).append(row)

    def scores(self, rows: list[Row]) -> list[Score]:
        return [Score.of(rows, column) for column in range(len(self.runs))]

    def table(self) -> list[list[str]]:
        """A heading, a row for each group, and the total."""
        sections = [*self.groups.items(), ("total", self.rows)]
        return [["passed", *self.runs], *([label, *map(str, self.scores(rows))] for label, rows in sections)]

    @property
    def is_complete(self) -> bool:
        return all(all(row.results) for row in self.rows)
