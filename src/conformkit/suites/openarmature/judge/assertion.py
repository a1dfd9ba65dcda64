"""The vocabulary's entry for a directive that asserts."""

from collections.abc import Callable

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.fixture.entries import Entry
from conformkit.suites.openarmature.fixture.shapes import Shape
from conformkit.suites.openarmature.judge.match import Matcher
from conformkit.suites.openarmature.judge.query import Query
from conformkit.suites.openarmature.judge.values import VALUE

LABEL = "<label>"
"""The name of the assertion that stands for every author-chosen label. The label itself is `param("label")`."""


class Assertion(Entry, frozen=True):
    """`matcher` compares the written value with what `reads` finds.

    A step that raises fails its case unless an assertion that `reads_error` is written for it. With `step`, the
    assertion is on that step, unless it is written in another. `composes` names the directive of the observer that
    the assertion reads, which the adapter spec has a case set up by asserting on it (§5.5, §6.3).
    """

    reads: Query
    matcher: Matcher = VALUE
    reads_error: bool | Callable[[Json], bool] = False
    step: int | None = None
    composes: str | None = None

    @property
    def shape(self) -> Shape:
        return self.matcher.shape
