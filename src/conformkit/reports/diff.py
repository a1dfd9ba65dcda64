"""What changed between two runs."""

from collections.abc import Callable
from typing import Self

from msgspec import Struct

from conformkit.reports.details import headline
from conformkit.runner.results import Result, Verdict
from conformkit.runner.runs import Run


class Diff(Struct, frozen=True):
    """A new case that does not pass is newly failing. Missing cases are as the old run had them."""

    newly_failing: list[Result]
    missing: list[Result]
    changed: list[Result]
    fixed: list[Result]
    added: list[Result]

    @classmethod
    def between(cls, old: Run, new: Run) -> Self:
        before = {result.id: result for result in old.cases}
        kept = {result.id for result in new.cases}
        diff = cls([], [result for result in old.cases if result.id not in kept], [], [], [])
        for result in new.cases:
            diff._record(before.get(result.id), result)
        return diff

    @property
    def is_worse(self) -> bool:
        return bool(self.newly_failing or self.missing)

    def sections(self) -> dict[str, list[tuple[str, str]]]:
        """Under each heading, the cases and a few words on each."""
        headings: dict[str, tuple[list[Result], Callable[[Result], str]]] = {
            "newly failing": (self.newly_failing, headline),
            "missing": (self.missing, lambda result: f"was {result.verdict}"),
            "failing differently": (self.changed, headline),
            "fixed": (self.fixed, headline),
            "added": (self.added, headline),
        }
        return {title: [(result.id, note(result)) for result in results] for title, (results, note) in headings.items()}

    def _record(self, old: Result | None, new: Result) -> None:
        passes = new.verdict is Verdict.PASSED
        if old is None:
            (self.added if not new.verdict.is_against else self.newly_failing).append(new)
        elif passes != (old.verdict is Verdict.PASSED):
            (self.fixed if passes else self.newly_failing).append(new)
        elif old.symptom != new.symptom:
            self.changed.append(new)
