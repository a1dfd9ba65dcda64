"""One case examined: every leaf of its Expectation needs a mutant that fails, and every claim a witness."""

from collections.abc import Iterable, Iterator
from functools import reduce
from pathlib import Path
from typing import cast

from msgspec.structs import replace

from conformkit.audit.results import Findings, Origin, Survivor, Tally, Witness
from conformkit.runner.cases import AnyCase, Case
from conformkit.runner.driver import Driver, DriverError, Json, Unsupported
from conformkit.runner.playing import observe
from conformkit.runner.results import Verdict
from conformkit.suites.openarmature.audit.assertions import Mutation
from conformkit.suites.openarmature.audit.edits import Edit, choices, inside
from conformkit.suites.openarmature.audit.laws import examine_laws
from conformkit.suites.openarmature.audit.mutants import Visit
from conformkit.suites.openarmature.audit.witnesses import Search, Target
from conformkit.suites.openarmature.fixture.problems import KeyPath
from conformkit.suites.openarmature.judge.claims import ClaimBlock, Restatement
from conformkit.suites.openarmature.judge.expectation import Asserted, Expectation, descend, related
from conformkit.suites.openarmature.judge.match import Claim
from conformkit.suites.openarmature.judge.records import Param, Read
from conformkit.suites.openarmature.judge.relations import OneOf
from conformkit.suites.openarmature.observation import read_observation

__all__ = ["examine", "examine_laws", "origin", "witnesses_of"]

_BLOCKS_OF_CLAIMS = "invariants"


def origin(case: Case) -> Origin:
    return Origin.RELEASED if Path(case.file).resolve().match("spec/*/conformance/*") else Origin.OWN


def examine(case: Case, observation: Json) -> Findings:
    return _Examination(case, observation).findings()


def witnesses_of(claim: str, cases: Iterable[AnyCase], driver: Driver) -> Iterator[Witness]:
    """A witness for each use of a claim, in those of the cases that pass on the reference implementation."""
    for case in cases:
        if isinstance(case, Case) and isinstance(case.expectation, Expectation) and _writes(case.expectation, claim):
            try:
                observation = observe(case, driver)
                if case.expectation.judge(observation).verdict is Verdict.PASSED:
                    yield from _Examination(case, observation).witnesses(claim)
            except (DriverError, Unsupported):
                continue


def _writes(expectation: Expectation, key: str) -> bool:
    return any(path[-1] == key for path, _ in expectation.values)


class _Examination:
    def __init__(self, case: Case, observation: Json) -> None:
        self._case = case
        self._expectation = expectation = cast(Expectation, case.expectation)
        self._observation = read_observation(
            observation, len(expectation.scenario.steps), expectation.rulebook.channels
        )
        self._search = Search(expectation, observation)
        self._mutations = [Mutation(expectation, each, self._observation) for each in expectation.asserted]
        self._claims = {
            (*visit.check.path, name): (mutation.asserted, visit)
            for mutation in self._mutations
            for visit in mutation.visits
            if isinstance(visit.check.matcher, ClaimBlock)
            for name in visit.check.written
        }

    def findings(self) -> Findings:
        flaws = [flaw for each in self._mutations for flaw in (*each.survivors(), *self._unproven(each))]
        found = {path: self._witness(path) for path in self._claims}
        flaws += [(path, "No change of the Observation turns this claim false.") for path in found if not found[path]]
        survivors = tuple(self._survivor(*flaw) for flaw in flaws)
        return Findings(self._tally(), survivors, tuple(filter(None, found.values())))

    def witnesses(self, claim: str) -> Iterator[Witness]:
        return filter(None, (self._witness(path) for path in self._claims if path[-1] == claim))

    def _unproven(self, mutation: Mutation) -> Iterator[tuple[KeyPath, str]]:
        """A leaf that has no mutant needs a witness instead. So does each query, which could be a constant."""
        asserted, visits = mutation.asserted, mutation.visits
        selecting = [visit for visit in visits if isinstance(visit.check.matcher, Param | OneOf)]
        untested = (path for path, _ in _leaves(asserted) if path not in mutation.tested)
        bare = (path for path in untested if not any(_covers(visit, path, mutation.tested) for visit in selecting))
        queried = (asserted.path, *(visit.check.path for visit in visits if isinstance(visit.check.matcher, Read)))
        beside_claims = (path for path in queried if not any(related(path, claim) for claim in self._claims))
        for path in dict.fromkeys((*bare, *beside_claims)):
            if not self._search.can_fail(Target(path, [asserted], [path], _source(mutation, path))):
                yield path, "No change of the Observation makes this fail."

    def _witness(self, path: KeyPath) -> Witness | None:
        if not (found := self._search.witness(self._target(path))):
            return None
        place, _ = self._expectation.place(path)
        return Witness(str(path[-1]), self._case.id, place, found.change, found.readable)

    def _target(self, path: KeyPath) -> Target:
        if isinstance(claim := self._binding(path), Restatement):
            pins = self._expectation.pins(claim, self._claims)
            holders = [each for each in self._expectation.asserted if any(_leads(each.path, pin) for pin in pins)]
            return Target(path, holders, pins, repr([value for at, value in self._expectation.values if at in pins]))
        asserted, block = self._claims[path]
        alone = Edit(path[:-1], {path[-1]: block.check.written[path[-1]]}, "")
        own = replace(asserted, written=alone.applied(asserted.written, len(asserted.path)))
        return Target(path, [own], [path], repr(claim))

    def _binding(self, path: KeyPath) -> Claim | None:
        return self._expectation.rulebook.claim(str(path[-1]))

    def _survivor(self, path: KeyPath, message: str) -> Survivor:
        place, line = self._expectation.place(path)
        return Survivor(self._case.id, self._case.file, line, place, message)

    def _tally(self) -> Tally:
        restatements = sum(isinstance(self._binding(path), Restatement) for path in self._claims)
        return Tally(
            cases=1,
            leaves=sum(len(_leaves(each)) for each in self._expectation.asserted),
            mutants=sum(each.mutants for each in self._mutations),
            refused=sum(each.refused for each in self._mutations),
            predicates=len(self._claims) - restatements,
            restatements=restatements,
            withdrawn=self._withdrawn() if self._case.errata else 0,
        )

    def _withdrawn(self) -> int:
        """How many claims the file has for this case, and the errata took out."""
        root, kept = self._expectation.root, {path for path, _ in self._expectation.values}
        written = (path for path, _ in descend(self._expectation.document.data, ()) if _leads(root, path))
        return sum(len(path) > 1 and str(path[-2]).endswith(_BLOCKS_OF_CLAIMS) and path not in kept for path in written)


def _leaves(asserted: Asserted) -> list[tuple[KeyPath, Json]]:
    values = descend(asserted.written, asserted.path)
    return [(path, value) for path, value in values if not (value and isinstance(value, dict | list))]


def _covers(visit: Visit, leaf: KeyPath, tested: set[KeyPath]) -> bool:
    """Whether a leaf asserts nothing by itself: it is one of a list of alternatives, or a choice of what to read.

    Such a choice cannot be ignored for being misspelt, since the loader knows all that there are.
    """
    check = visit.check
    if not _leads(check.path, leaf):
        return False
    if isinstance(check.matcher, Param) and check.matcher.among is None:
        return bool(choices(reduce(inside, leaf[len(check.path) :], visit.shape)))
    return isinstance(check.matcher, OneOf) and check.path in tested


def _source(mutation: Mutation, path: KeyPath) -> str:
    checks = [visit.check for visit in mutation.visits if visit.check.path == path]
    queries = [check.matcher.query for check in checks if isinstance(check.matcher, Read)]
    return repr([mutation.asserted.assertion.reads, *queries, *(check.written for check in checks[:1])])


def _leads(prefix: KeyPath, path: KeyPath) -> bool:
    return path[: len(prefix)] == prefix
