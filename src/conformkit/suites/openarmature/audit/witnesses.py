"""The search for a witness: a small change of the Observation that makes one check fail."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import chain, islice

from msgspec import Struct

from conformkit.runner.driver import DriverError, Json
from conformkit.suites.openarmature.audit import edits
from conformkit.suites.openarmature.audit.corruptions import Corruptions
from conformkit.suites.openarmature.audit.edits import Edit
from conformkit.suites.openarmature.audit.tracing import Reads, trace
from conformkit.suites.openarmature.fixture.problems import KeyPath
from conformkit.suites.openarmature.judge.expectation import Asserted, Expectation, related
from conformkit.suites.openarmature.judge.match import Ledger, Mismatch
from conformkit.suites.openarmature.judge.view import Missing
from conformkit.suites.openarmature.observation import Observation

_TRIES_PER_STAGE = 3000
_MAX_EDITS = 6


class Found(Struct, frozen=True):
    change: str
    readable: bool


@dataclass(frozen=True)
class Target:
    """The check at `path` must fail, because one of `pins` in `asserted` does. `source` is its query, as text."""

    path: KeyPath
    asserted: Sequence[Asserted]
    pins: Sequence[KeyPath]
    source: str = ""

    @property
    def subject(self) -> str:
        return " ".join(str(path[-1]) for path in (self.path, *self.pins[:1]))


class Search:
    def __init__(self, expectation: Expectation, observation: Json) -> None:
        self._expectation = expectation
        self._observation = observation
        self._corruptions = Corruptions(observation, expectation.rulebook.channels)

    def can_fail(self, target: Target) -> bool:
        return any(self._found(target))

    def witness(self, target: Target) -> Found | None:
        """A change that gives the check another value, or failing that, one that leaves it nothing to read."""
        first = None
        for found in self._found(target):
            if found.readable:
                return found
            first = first or found
        return first

    def _found(self, target: Target) -> Iterator[Found]:
        """To leave a check nothing to read by removing it does not count, since even a constant would notice that."""
        unreadable_wanted = True
        for changes in self._candidates(target):
            corrupted = self._with(changes)
            if not (broken := self._broken(target, corrupted)):
                continue
            readable = any(self._is_read(mismatch, target) for mismatch in broken)
            if (readable or (unreadable_wanted and not changes[-1].removes)) and self._fails(target, corrupted):
                unreadable_wanted = False
                yield Found(" and ".join(map(self._corruptions.describe, changes)), readable)

    def _candidates(self, target: Target) -> Iterator[tuple[Edit, ...]]:
        reads = self._reads(target, self._observation)
        constants = list(dict.fromkeys(re.findall(r"'([^']+)'", target.source.replace("\\", ""))))
        stages = (
            zip(self._corruptions.of(reads, target.subject)),
            self._grown(target, reads),
            zip(self._corruptions.with_constants(reads, constants)),
            zip(self._corruptions.of_whole_containers(reads)),
        )
        return chain.from_iterable(islice(stage, _TRIES_PER_STAGE) for stage in stages)

    def _grown(self, target: Target, reads: Reads) -> Iterator[tuple[Edit, ...]]:
        """A new item in a list, made step by step into what the check looks for. This breaks a claim of absence."""
        for path, items in reversed(reads.seen.items()):
            if isinstance(items, list) and len(path) > 2:
                for item in self._corruptions.new_items(path, items):
                    yield from self._refined(target, (edits.appending(path, items, item),), (*path, len(items)))

    def _refined(self, target: Target, changes: tuple[Edit, ...], item: KeyPath) -> Iterator[tuple[Edit, ...]]:
        while len(changes) < _MAX_EDITS:
            reads = self._reads(target, self._with(changes))
            wanted = [
                *(edits.addition((*path, edits.UNHEARD_OF), True) for path in reads.listed if not reads.seen.get(path)),
                *(next(self._corruptions.additions(path)) for path in reads.absent),
                *(edits.change(at, reads.seen[at], text) for at, texts in reads.sought.items() for text in texts),
            ]
            within = (each for each in wanted if each.path[: len(item)] == item and each not in changes)
            if not (fresh := [each for each in within if each.value != reads.seen.get(each.path)]):
                return
            yield from ((*changes, each) for each in fresh)
            changes = (*changes, fresh[-1])

    def _with(self, changes: Sequence[Edit]) -> Json:
        return reduce(lambda data, edit: edit.applied(data), changes, self._observation)

    def _reads(self, target: Target, observation: Json) -> Reads:
        return trace(observation, lambda traced: self._broken(target, traced))

    def _broken(self, target: Target, data: Json) -> list[Mismatch]:
        observation, expectation = Observation(data["steps"], data.get("setup", {})), self._expectation
        ledger = Ledger(expectation.repeated_tokens)
        try:
            matches = [
                each.match(each.view(expectation.scenario, observation), expectation.rulebook, ledger)
                for each in target.asserted
            ]
        except Exception:  # The data may be of a type that the judge never admits. A crash is no witness.
            return []
        mismatches = (mismatch for match in matches for mismatch in match.mismatches)
        return [mismatch for mismatch in mismatches if any(related(pin, mismatch.path) for pin in target.pins)]

    def _is_read(self, mismatch: Mismatch, target: Target) -> bool:
        within = any(mismatch.path[: len(pin)] == pin for pin in target.pins)
        return within and not isinstance(mismatch.observed, Missing)

    def _fails(self, target: Target, observation: Json) -> bool:
        """Whether the Observation is still well formed, and the whole judgment blames the target."""
        try:
            failures = self._expectation.judge(observation).enforced(laws=True).failures
        except DriverError:
            return False
        place, _ = self._expectation.place(target.path)
        return any(place.startswith(failure.path) or failure.path.startswith(place) for failure in failures)
