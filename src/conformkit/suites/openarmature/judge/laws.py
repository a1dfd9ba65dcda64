"""Laws: MUSTs that hold on any Observation that has their channels, whatever its case asserts."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from msgspec.structs import replace

from conformkit.runner.laws import Law
from conformkit.suites.openarmature.judge.view import View

UNREADABLE = "a record lacks a field that the law reads, or has one of another type"


class StepLaw(Law, frozen=True):
    """A law on each step that recorded all of `channels`.

    `check` gets the step's channels, and the view of the whole case with that step as its scope. It yields a sentence
    for each breach, and asks only for what the prose requires of every implementation.
    """

    channels: tuple[str, ...]
    check: Callable[[dict[str, Any], View], Iterable[str]]

    @property
    def path(self) -> str:
        """Stands for the assertion's path in a failure."""
        return f"law:{self.name}"

    def breaches(self, view: View) -> Iterator[str]:
        for index, step in enumerate(view.observation.steps):
            if all(channel in step for channel in self.channels):
                where = f"in step {index}, " if len(view.observation.steps) > 1 else ""
                try:
                    yield from (where + breach for breach in self.check(step, replace(view, scope=index)))
                except (LookupError, TypeError, AttributeError) as error:
                    yield f"{where}{UNREADABLE}: {error!r}"
