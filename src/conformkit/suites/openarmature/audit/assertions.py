"""Can each assertion fail? Its mutants are judged against the Observation that it passes."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace as replace_field
from itertools import count

from msgspec.structs import replace

from conformkit.runner.driver import Json
from conformkit.runner.results import Verdict
from conformkit.suites.openarmature.audit.checks import Check, check_of
from conformkit.suites.openarmature.audit.contradiction import contradicts, unlike_token
from conformkit.suites.openarmature.audit.edits import Edit, shown
from conformkit.suites.openarmature.audit.mutants import Visit, proposals, walk
from conformkit.suites.openarmature.fixture.problems import KeyPath
from conformkit.suites.openarmature.judge.expectation import Asserted, Expectation
from conformkit.suites.openarmature.judge.match import Ledger, Rules, Site
from conformkit.suites.openarmature.judge.values import Data
from conformkit.suites.openarmature.observation import Observation
from conformkit.suites.openarmature.scenario import is_reference


class _Refusals:
    """Reads a written value as the loader does, and only notes whether it would be refused."""

    def __init__(self, rules: Rules) -> None:
        self.version = rules.version
        self._added = rules.added_fields
        self.refused = False

    def invalid(self, path: KeyPath, message: str) -> None:
        self.refused = True

    unknown = missing_primitive = invalid

    def claim(self, path: KeyPath) -> None:
        """A name that nothing binds is no fault of form."""

    def inner_key(self, path: KeyPath, value: Json, known: Collection[str]) -> bool:
        added = None if path[-1] in known else self._added.get(str(path[-1]))
        if added:
            added.shape.read(value, path, self)
        self.refused |= not (added or path[-1] in known)
        return added is not None

    def position(self, name: str, value: dict[str, Json], path: KeyPath) -> Json:
        return value


class Mutation:
    """One assertion under mutation. `tested` has the paths whose value some mutant changed before the judge's eyes."""

    def __init__(self, expectation: Expectation, asserted: Asserted, observation: Observation) -> None:
        self._expectation = expectation
        self.asserted = asserted
        self._observation = observation
        self._check = check_of(asserted, asserted.view(expectation.scenario, observation), expectation.rulebook)
        self.visits = list(walk(Visit(self._check, asserted.assertion.shape, self._check)))
        self.tested: set[KeyPath] = set()
        self.mutants = self.refused = 0

    def survivors(self) -> Iterator[tuple[KeyPath, str]]:
        if contradicts(self._check):
            yield self._check.path, "It passes, though it contradicts the Observation."
            return
        for visit in self.visits:
            for edit in proposals(visit):
                if self._survives(visit, edit):
                    yield edit.path, f"The case still passes when this {edit.words}."
            if isinstance(visit.check.matcher, Data):
                yield from self._token_survivors(visit.check)

    def _survives(self, visit: Visit, edit: Edit) -> bool:
        mutant = _edited(visit.whole, edit)
        reader = _Refusals(mutant.rules)
        mutant.matcher.shape.read(mutant.written, mutant.path, reader)
        if not (reader.refused or contradicts(mutant)):
            return False
        self.mutants += 1
        self.refused += reader.refused
        if reader.refused:
            return False
        if not unlike_token(visit.check.written):
            self.tested.update((edit.path, edit.path[:-1]) if not visit.check.written else (edit.path,))
        return not self._mismatches(mutant) and self._case_passes(_edited(self._check, edit))

    def _token_survivors(self, token: Check) -> Iterator[tuple[KeyPath, str]]:
        """A token stands for many values, so it is the observed one that is made wrong."""
        for wrong in unlike_token(token.written):
            mutant = self._observing(token.observed, lambda: wrong)  # noqa: B023 - called at once
            if contradicts(mutant):
                self.mutants += 1
                self.tested.add(token.path)
                if self._passes(mutant):
                    yield token.path, f"The case still passes when {shown(wrong)} is observed."
        written = token.written
        if isinstance(written, str) and (written in self._expectation.repeated_tokens or is_reference(written)):
            serial = count()
            self.mutants += 1
            if self._passes(self._observing(token.observed, lambda: f"{token.observed}-{next(serial)}")):
                yield token.path, "The case still passes when the id is another one in each place."

    def _observing(self, old: Json, new: Callable[[], Json]) -> Check:
        steps, setup = _replaced([self._observation.steps, self._observation.setup], old, new)
        return check_of(
            self.asserted, replace(self._check.view, observation=Observation(steps, setup)), self._check.rules
        )

    def _passes(self, mutant: Check) -> bool:
        return not self._mismatches(mutant) and self._case_passes(mutant)

    def _mismatches(self, mutant: Check) -> bool:
        """A mismatch in one assertion fails the case. That is shown on the first mutant, and taken on trust after."""
        site = Site(mutant.path, mutant.view, mutant.rules, Ledger(self._expectation.repeated_tokens))
        is_first = self.mutants - self.refused == 1
        return not is_first and bool(mutant.matcher.match(mutant.written, mutant.observed, site).mismatches)

    def _case_passes(self, mutant: Check) -> bool:
        own = replace(self.asserted, written=mutant.written)
        asserted = tuple(own if each is self.asserted else each for each in self._expectation.asserted)
        judgment = replace_field(self._expectation, asserted=asserted).judge_run(mutant.view.observation)
        return judgment.verdict is Verdict.PASSED


def _edited(check: Check, edit: Edit) -> Check:
    return replace(check, written=edit.applied(check.written, len(check.path)))


def _replaced(data: Json, old: Json, new: Callable[[], Json]) -> Json:
    if isinstance(data, dict):
        return {key: _replaced(value, old, new) for key, value in data.items()}
    if isinstance(data, list):
        return [_replaced(item, old, new) for item in data]
    return new() if type(data) is type(old) and data == old else data
