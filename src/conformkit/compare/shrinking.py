"""Making an input as simple as it can be while it still shows what it showed.

One sort key defines "simpler", and a variant is tried only when it sorts before the best input so far. So shrinking
ends whatever the passes yield, and a pass need not prove that its variants are smaller, or even valid.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import wraps
from itertools import islice

from conformkit.compare.comparer import ShrinkPass
from conformkit.runner import jsontext
from conformkit.runner.driver import Json


def sort_key(value: Json) -> tuple[int, bytes]:
    """Shorter JSON text is simpler, and then text that sorts earlier."""
    text = jsontext.encode(value)
    return len(text), text


class Shrinker:
    """`holds` says whether a variant still shows the thing, and is called at most `budget` times."""

    def __init__(self, value: Json, holds: Callable[[Json], bool], budget: int) -> None:
        self.best = value
        self._best_key = sort_key(value)
        self._holds = holds
        self._budget = budget
        self._refused: set[int] = set()

    def shrink(self, passes: Mapping[str, ShrinkPass]) -> Json:
        """Run the passes in turn, until a whole round gains nothing."""
        before = None
        while before != self._best_key:
            before = self._best_key
            for shrink_pass in passes.values():
                self._exhaust(shrink_pass)
        return self.best

    def _exhaust(self, shrink_pass: ShrinkPass) -> None:
        # After a gain the pass resumes where it was: the variants before that place were refused a moment ago.
        place: int | None = 0
        while place is not None:
            variants = islice(enumerate(shrink_pass(self.best)), place, None) if self._budget else ()
            place = next((number for number, variant in variants if self._adopt(variant)), None)

    def _adopt(self, variant: Json) -> bool:
        if not self._budget or (key := sort_key(variant)) >= self._best_key or hash(key) in self._refused:
            return False
        self._budget -= 1
        if not self._holds(variant):
            self._refused.add(hash(key))
            return False
        self.best, self._best_key = variant, key
        return True


def everywhere(change: Callable[[Json], Iterator[Json]]) -> Callable[[Json], Iterator[Json]]:
    """Turn a change of one value into a pass over every value of a document, the outermost first."""

    @wraps(change)
    def variants(value: Json) -> Iterator[Json]:
        yield from change(value)
        if isinstance(value, dict):
            for key, member in value.items():
                yield from ({**value, key: variant} for variant in variants(member))
        elif isinstance(value, list):
            for index, item in enumerate(value):
                yield from ([*value[:index], variant, *value[index + 1 :]] for variant in variants(item))

    return variants


@everywhere
def remove_members(value: Json) -> Iterator[Json]:
    """Drop one member of an object."""
    if isinstance(value, dict):
        yield from ({key: member for key, member in value.items() if key != dropped} for dropped in value)


@everywhere
def remove_items(value: Json) -> Iterator[Json]:
    """Drop a run of items from a list: all, then halves, and so on down to single items."""
    length = len(value) if isinstance(value, list) else 0
    while length:
        yield from (value[:start] + value[start + length :] for start in range(0, len(value), length))
        length //= 2


@everywhere
def hoist_children(value: Json) -> Iterator[Json]:
    """Put in an object's place an object that it holds, directly or in a list, as `not(x)` gives way to `x`."""
    for member in value.values() if isinstance(value, dict) else ():
        yield from (child for child in (member if isinstance(member, list) else [member]) if isinstance(child, dict))


@everywhere
def simplify_scalars(value: Json) -> Iterator[Json]:
    """Shorten a string, or bring a number nearer to zero."""
    if isinstance(value, str):
        yield from ("a", value[: len(value) // 2])
    elif isinstance(value, (int, float)) and not isinstance(value, bool):
        yield from (0, 1, int(value) // 2)
