"""The resolution model (§8), worked out for every input at once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple, TypeAlias

from conformkit.jps.authoring.diagrams import Diagram, OutOfWork, fold
from conformkit.jps.authoring.draft import Draft, Item
from conformkit.jps.authoring.space import Example, Space, Truths
from conformkit.jps.disposition import Disposition, Reason
from conformkit.jps.errors import EvaluationError
from conformkit.jps.program import required_evidence

SAMPLES = 2_000
"""The inputs that are tried when a check runs out of work."""


class Verdict(NamedTuple):
    """A disposition without its handoff, which follows from the reasons.

    While a stage is gathered, it may have both an outcome and reasons: a second outcome would still be a conflict.
    """

    outcome: str = ""
    reasons: tuple[Reason, ...] = ()

    @classmethod
    def of(cls, disposition: Disposition) -> "Verdict":
        return cls(disposition.outcome_id or "", disposition.reasons)

    def joined(self, other: "Verdict") -> "Verdict":
        outcomes, reasons = {self.outcome, other.outcome} - {""}, {*self.reasons, *other.reasons}
        if len(outcomes) > 1 or Reason.CONFLICT in reasons:
            return Verdict("", tuple(sorted({*reasons, Reason.CONFLICT})))
        return Verdict(max(outcomes, default=""), tuple(sorted(reasons)))


def _blocked(reason: Reason) -> Verdict:
    return Verdict(reasons=(reason,))


_UNKNOWN = _blocked(Reason.UNKNOWN)

Stage: TypeAlias = Mapping[Verdict, list[Diagram]]
"""The sets of points at which a stage's conditions contribute each verdict."""


class Resolution:
    """What one pack does at each point of a space. The first stage that contributes anything decides."""

    def __init__(self, draft: Draft, space: Space) -> None:
        self.draft = draft
        self.space = space
        self.forest = space.forest

    @cached_property
    def truths(self) -> dict[Item, Truths]:
        return {item: self.space.truths(item.when) for item in self.draft.items}

    @cached_property
    def stages(self) -> list[Stage]:
        scope = self.truths[self.draft.applicability]
        fallback = self.draft.fallback
        return [
            {_blocked(Reason.NOT_APPLICABLE): [scope.false], _UNKNOWN: [scope.unknown]},
            _gathered(self._before_rules()),
            _gathered(self._rules()),
            {Verdict(fallback) if fallback else _blocked(Reason.NO_MATCH): [self.forest.everything]},
        ]

    def _before_rules(self) -> Iterator[tuple[Verdict, Diagram]]:
        """Steps 2 to 5."""
        evidence = self.space.truths(required_evidence(self.draft.form))
        yield _blocked(Reason.MISSING_REQUIRED_EVIDENCE), evidence.false
        yield _UNKNOWN, evidence.unknown
        for exception in self.draft.exceptions:
            truths = self.truths[exception]
            if exception.escalates_unknown:
                yield _UNKNOWN, truths.unknown
            if exception.outcome:
                yield Verdict(exception.outcome), truths.true
            elif not exception.suppresses:
                yield _blocked(Reason.EXCEPTION_ESCALATION), truths.true

    def _rules(self) -> Iterator[tuple[Verdict, Diagram]]:
        """Steps 6 and 7."""
        for rule in self.draft.rules:
            yield Verdict(rule.outcome), self.truths[rule].true - self._suppressed[rule.id]
            if rule.escalates_unknown:
                yield _UNKNOWN, self.truths[rule].unknown - self._suppressed[rule.id]

    @cached_property
    def _suppressed(self) -> Mapping[str, Diagram]:
        points: dict[str, Diagram] = defaultdict(lambda: self.forest.nothing)
        for exception in self.draft.exceptions:
            if exception.suppresses:
                points[exception.suppresses] |= self.truths[exception].true
        return points

    @cached_property
    def applicable(self) -> Diagram:
        return self.truths[self.draft.applicability].true & self.space.possible

    @cached_property
    def reaching_rules(self) -> Diagram:
        return self.applicable - self.forest.union(points for _, points in self._before_rules())

    @cached_property
    def falling_through(self) -> Diagram:
        """The points at which no rule has anything to say, so that the fallback applies or nothing matches."""
        return self.reaching_rules - self.forest.union(points for _, points in self._rules())

    def evaluating(self, item: Item) -> Diagram:
        """The points at which the evaluator comes to this condition."""
        if item.part == "rule":
            return self.reaching_rules - self._suppressed[item.id]
        return self.applicable if item.part == "exception" else self.space.possible

    def firing(self, item: Item) -> Diagram:
        """The points at which this condition is evaluated, and true."""
        return self.truths[item].true & self.evaluating(item)

    def verdicts(self, within: Diagram) -> Diagram:
        """The verdict at each point of a set."""
        constant, union, decided = self.forest.constant, self.forest.union, self.forest.nothing
        for stage in self.stages:
            said = [constant(verdict) & (union(sets) & within) for verdict, sets in stage.items()]
            gathered = fold(lambda left, right: left.merge(right, Verdict.joined), said)
            decided |= gathered.merge(gathered, _concluded)
            within -= gathered
        return decided

    def differing_from(self, other: "Resolution") -> Diagram:
        """The points at which some stage contributes differently. Everywhere else the two verdicts are the same."""
        union, differences = self.forest.union, []
        for ours, theirs in zip(self.stages, other.stages, strict=True):
            for verdict in {**ours, **theirs}:
                left, right = ours.get(verdict, []), theirs.get(verdict, [])
                shared = set(left) & set(right)
                differences.append(union(_without(left, shared)) ^ union(_without(right, shared)))
        return union(differences)


def _gathered(contributions: Iterable[tuple[Verdict, Diagram]]) -> Stage:
    stage = defaultdict(list)
    for verdict, points in contributions:
        stage[verdict].append(points)
    return stage


def _concluded(verdict: Verdict, _: Verdict) -> Verdict:
    return Verdict(reasons=verdict.reasons) if verdict.reasons else verdict


def _without(sets: list[Diagram], shared: set[Diagram]) -> list[Diagram]:
    return [points for points in sets if points not in shared]


class Analysis:
    """The space of some packs, and the account of each way in which the work on it fell short of exact."""

    def __init__(self, *drafts: Draft, work: int) -> None:
        if work < 1:
            raise ValueError(f"`work` must be at least 1, not {work}")
        self.space = Space(*drafts)
        self._work = work
        self._caveats: dict[str, None] = {}
        for name in (name for draft in drafts for name in draft.pack.required_extensions):
            self.concede(f"the required extension {name} may change a decision, and only Core's rules were analysed")

    @property
    def caveats(self) -> tuple[str, ...]:
        return tuple(self._caveats)

    def concede(self, caveat: str) -> None:
        self._caveats[caveat] = None

    @contextmanager
    def attempt(self, shortfall: str) -> Iterator[None]:
        """Allow a check its work. If that runs out the block ends there, and the `shortfall` becomes a caveat."""
        self.space.forest.steps_left = self._work
        try:
            yield
        except OutOfWork:
            self.concede(f"the work limit of {self._work:,} steps was reached: {shortfall}")

    def confirm(self, draft: Draft, example: Example) -> Disposition | None:
        """What the evaluator says of an example, which alone can make it a finding."""
        try:
            return draft.decide(*example)
        except EvaluationError as error:
            self.concede(f"the evaluator refused an example, which is left out: {error}")
            return None
