"""Where two packs decide or hand off differently."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from msgspec import Struct

from conformkit.jps.authoring.analysis import SAMPLES, Analysis, Resolution, Verdict
from conformkit.jps.authoring.diagrams import Diagram
from conformkit.jps.authoring.draft import Draft
from conformkit.jps.authoring.space import Example, Region
from conformkit.jps.disposition import Disposition, Target
from conformkit.jps.limits import ANALYSIS_WORK

_MOST_REGIONS = 100
"""For each pair of answers."""


class Change(Struct, frozen=True, kw_only=True):
    """A `region` of inputs that all get the `old` disposition and targets from one pack, and the `new` from the other.

    `facts` and `evidence` are an example, on which the evaluator ran both packs, each with only the evidence that it
    declares. The region is None when the change was found by trying inputs, past the work limit.
    """

    facts: Any
    evidence: dict[str, str]
    old: Disposition
    new: Disposition
    old_targets: tuple[Target, ...]
    new_targets: tuple[Target, ...]
    region: Region | None


class Diff(Struct, frozen=True):
    """The changes, and the `caveats` that say what may have been missed. With neither, the packs are equivalent.

    `remarks` tell of what changes no decision, but may concern a caller.
    """

    changes: tuple[Change, ...]
    caveats: tuple[str, ...]
    remarks: tuple[str, ...]


def diff(old: object, new: object, *, work: int = ANALYSIS_WORK) -> Diff:
    """Compare two packs on every input. Each is a `Pack`, JSON text or parsed data, of any known selector.

    `work` bounds the steps of each stage. Raises `EvaluationError` if a pack is refused.
    """
    before, after = Draft(old), Draft(new)
    comparison = _Comparison(before, after, Analysis(before, after, work=work))
    return Diff(tuple(comparison.changes()), comparison.analysis.caveats, tuple(_remarks(before, after)))


class _Comparison:
    def __init__(self, old: Draft, new: Draft, analysis: Analysis) -> None:
        self.old = old
        self.new = new
        self.analysis = analysis
        self.space = analysis.space
        self.hands_off_alike = old.pack.escalation == new.pack.escalation

    def changes(self) -> Iterator[Change]:
        """Changes between the same two answers are neighbours, and those between outcomes come first."""
        pairs = None
        with self.analysis.attempt(f"only {SAMPLES:,} inputs were tried, and there may be more changes"):
            pairs = self._pairs()
        if pairs is None:
            yield from self._sampled()
            return
        with self.analysis.attempt("there may be more changes"):
            for pair in sorted(pairs, key=lambda pair: (len(pair[0].reasons + pair[1].reasons), pair)):
                yield from self._changes_in(pairs[pair], pair)

    def _pairs(self) -> dict[tuple[Verdict, Verdict], Diagram]:
        """The points that get each pair of verdicts. Equal ones matter only if their handoffs may differ."""

        def pair(old: Verdict, new: Verdict) -> tuple[Verdict, Verdict] | bool:
            return (old != new or not (self.hands_off_alike or old.outcome)) and (old, new)

        old, new = Resolution(self.old, self.space), Resolution(self.new, self.space)
        within = old.differing_from(new) & self.space.possible if self.hands_off_alike else self.space.possible
        return old.verdicts(within).merge(new.verdicts(within), pair).split()

    def _changes_in(self, points: Diagram, verdicts: tuple[Verdict, Verdict]) -> Iterator[Change]:
        """A handoff follows from the reasons, so one example tells whether all these points differ."""
        regions = self.space.regions(points)
        for region, example in islice(regions, _MOST_REGIONS):
            if (change := self._change(region, example)) is None:
                return
            assert _verdicts(change) == verdicts, f"the analysis and the evaluator differ on {example}"
            yield change
        if next(regions, None):
            self.analysis.concede(f"only the first {_MOST_REGIONS} regions are listed for each pair of answers")

    def _sampled(self) -> Iterator[Change]:
        tried = (self._change(None, example) for example in self.space.samples(SAMPLES))
        return iter({_verdicts(change): change for change in tried if change}.values())

    def _change(self, region: Region | None, example: Example) -> Change | None:
        old, new = self.analysis.confirm(self.old, example), self.analysis.confirm(self.new, example)
        if old is None or new is None:
            return None
        old_targets, new_targets = self.old.pack.handoff_targets(old), self.new.pack.handoff_targets(new)
        if _answer(old, old_targets) == _answer(new, new_targets):
            return None
        return Change(
            old=old, new=new, old_targets=old_targets, new_targets=new_targets, region=region, **example._asdict()
        )


def _verdicts(change: Change) -> tuple[Verdict, Verdict]:
    return Verdict.of(change.old), Verdict.of(change.new)


def _answer(disposition: Disposition, targets: tuple[Target, ...]) -> object:
    """A `target`, and one unconditional route to it, hand off alike."""
    return Verdict.of(disposition), disposition.handoff.triggered_by, targets


def _has_routes(draft: Draft) -> bool:
    return "routes" in draft.form.get("escalation", ())


def _remarks(old: Draft, new: Draft) -> Iterator[str]:
    for name in sorted(old.pack.evidence_requirements - new.pack.evidence_requirements):
        yield f"evidence {name} is no longer declared, so the new pack refuses an input that names it"
    for name in sorted(new.pack.evidence_requirements - old.pack.evidence_requirements):
        yield f"evidence {name} is newly declared, so the old pack refuses an input that names it"
    if _has_routes(old) != _has_routes(new):
        yield f"every disposition {'gains' if _has_routes(new) else 'loses'} the member handoff.routes"
