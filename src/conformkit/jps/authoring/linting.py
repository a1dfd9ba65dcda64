"""Slips in a pack that conforms."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice

from msgspec import Struct, structs

from conformkit.jps import carrier, locations
from conformkit.jps.authoring import declarations
from conformkit.jps.authoring.analysis import SAMPLES, Analysis, Resolution, Verdict
from conformkit.jps.authoring.boxes import RuleBoxes
from conformkit.jps.authoring.diagrams import Diagram
from conformkit.jps.authoring.draft import Draft, Item
from conformkit.jps.authoring.findings import Finding, finding
from conformkit.jps.authoring.space import Example, Region
from conformkit.jps.disposition import Reason
from conformkit.jps.limits import ANALYSIS_WORK

_MOST_OVERLAPS = 1_000
_MOST_GAPS = 50


class Lint(Struct, frozen=True):
    """The findings, and the `caveats` that say what may have been missed. Without caveats the analysis was exact."""

    findings: tuple[Finding, ...]
    caveats: tuple[str, ...]


def lint(pack: object, *, samples: Iterable[object] | None = None, work: int = ANALYSIS_WORK) -> Lint:
    """Find a pack's overlaps, gaps, dead rules and unused declarations.

    The pack is a `Pack`, JSON text or parsed data. The `samples` are facts documents in which its paths should
    occur. `work` bounds the steps of each check. Raises `EvaluationError` if the pack or a sample is refused.
    """
    draft = Draft(pack)
    analysis = Analysis(draft, work=work)
    used = analysis.space.usages
    findings = [
        *_Linter(draft, analysis).findings(),
        *declarations.check(draft, used),
        *(() if samples is None else declarations.check_samples(used, samples)),
    ]
    if findings and isinstance(pack, carrier.TEXT):
        findings = _with_lines(findings, carrier.decode(pack))
    return Lint(tuple(findings), analysis.caveats)


def _with_lines(findings: Sequence[Finding], text: str) -> list[Finding]:
    places = [tuple(int(step) if step.isdigit() else step for step in each.pointer.split("/")[1:]) for each in findings]
    lines = locations.lines(text, places)
    return [structs.replace(each, line=lines[place]) for each, place in zip(findings, places, strict=True)]


class _Linter:
    """The checks that need the analysis. Those of single rules come first, since they take the least work."""

    def __init__(self, draft: Draft, analysis: Analysis) -> None:
        self.draft = draft
        self.analysis = analysis
        self.space = analysis.space
        self.resolution = Resolution(draft, analysis.space)
        self.firing: dict[Item, Diagram] = {}
        self._naming: dict[str, list[Item]] = {outcome: [] for outcome in draft.pack.outcomes}
        for item in filter(lambda item: item.outcome, draft.items):
            self._naming[item.outcome].append(item)

    def findings(self) -> Iterator[Finding]:
        attempt = self.analysis.attempt
        with attempt("some rules were not checked at all"):
            for item in (*self.draft.rules, *self.draft.exceptions):
                self.firing[item] = self.resolution.firing(item)
                yield from [] if self.firing[item] else [self._dead(item)]
        with attempt("there may be more overlaps"):
            yield from self._limited(self._overlaps(), _MOST_OVERLAPS, "overlaps")
        with attempt("there may be more redundant rules"):
            yield from self._redundant_rules()
        if not self.draft.fallback:
            yield from self._limited(self._gaps(), _MOST_GAPS, "gaps")
        yield from self._unnamed_outcomes()
        with attempt("an outcome that is named may yet be unused"):
            yield from self._unreached_outcomes()

    def _limited(self, findings: Iterator[Finding], most: int, kind: str) -> Iterator[Finding]:
        yield from islice(findings, most)
        if next(findings, None):
            self.analysis.concede(f"only the first {most:,} {kind} are listed")

    def _dead(self, item: Item) -> Finding:
        true = self.resolution.truths[item].true
        if not true & self.space.possible:
            cause = "no facts make its condition true"
        elif not true & self.resolution.applicable:
            cause = "its condition is true only where the pack does not apply"
        elif not true & self.resolution.reaching_rules:
            cause = "wherever its condition is true, the required evidence or an exception decides first"
        else:
            cause = "wherever its condition is true, it is suppressed or not reached"
        message = f"{item.part} {item.id} never takes effect: {cause}"
        return finding(f"dead-{item.part}", message, item.place, [item], subject=item.id)

    @cached_property
    def _live(self) -> RuleBoxes:
        live = {rule: self.firing[rule].bounds() for rule in self.draft.rules if self.firing.get(rule)}
        return RuleBoxes(live, self.space.forest)

    def _overlaps(self) -> Iterator[Finding]:
        for first in self._live.rules:
            for second in self._live.later_rivals(first):
                for region, example in islice(self.space.regions(self.firing[first] & self.firing[second]), 1):
                    named = (f"{rule.id} ({rule.outcome})" for rule in (first, second))
                    message = f"rules {' and '.join(named)} can both be true, which is an unresolved conflict"
                    overlap = finding("overlap", message, first.place, [first, second])
                    overlap = structs.replace(overlap, advisory=self.draft.advisory(first, second))
                    yield from self._shown(overlap, Reason.CONFLICT, region, example)

    def _redundant_rules(self) -> Iterator[Finding]:
        """Of rules that are true at just the same points, the first is the one to keep."""
        for rule in self._live.rules:
            for wider in self._live.possible_covers(rule):
                is_twin = self.firing[rule] is self.firing[wider]
                if wider.place < rule.place if is_twin else not self.firing[rule] - self.firing[wider]:
                    message = f"wherever rule {rule.id} is true, so is {wider.id}, which has the same outcome"
                    yield finding("redundant-rule", message, rule.place, [rule, wider], subject=rule.id)
                    break

    def _gaps(self) -> Iterator[Finding]:
        gap, points = finding("gap", "no rule is true, and the pack has no fallbackOutcome", ("rules",)), None
        with self.analysis.attempt(f"gaps were sought in only {SAMPLES:,} inputs"):
            points = self.resolution.falling_through
        if points is None:
            tried = (self._shown(gap, Reason.NO_MATCH, None, example) for example in self.space.samples(SAMPLES))
            yield from next(filter(None, tried), [])
            return
        with self.analysis.attempt("there may be more gaps"):
            for region, example in self.space.regions(points):
                yield from self._shown(gap, Reason.NO_MATCH, region, example)

    def _shown(self, slip: Finding, reason: Reason, region: Region | None, example: Example) -> list[Finding]:
        """The finding with its example, if the evaluator confirms it."""
        disposition = self.analysis.confirm(self.draft, example)
        if disposition is None or reason not in disposition.reasons:
            assert disposition is None or region is None, f"the analysis and the evaluator differ on {example}"
            return []
        return [structs.replace(slip, region=region, disposition=disposition, **example._asdict())]

    def _unnamed_outcomes(self) -> Iterator[Finding]:
        for outcome, items in self._naming.items():
            if not items and outcome != self.draft.fallback:
                yield self._unused(outcome, "no rule, exception or fallback names it")

    def _unreached_outcomes(self) -> Iterator[Finding]:
        for outcome, items in self._naming.items():
            live = [points for points in map(self.resolution.firing, items) if points]
            if self._is_result(outcome, live) or (outcome == self.draft.fallback and self.resolution.falling_through):
                continue
            if live:
                yield self._unused(outcome, "wherever it is a candidate, the disposition is unresolved")
            elif items:
                yield self._unused(outcome, "what names it never takes effect")
            elif outcome == self.draft.fallback:
                yield self._unused(outcome, "no facts reach the fallback")

    def _is_result(self, outcome: str, candidate_at: Sequence[Diagram]) -> bool:
        """An example mostly tells, and spares working out what every other rule does at these points."""
        for points in candidate_at:
            disposition = self.analysis.confirm(self.draft, self.space.example(self.space.pick(points)))
            if disposition is None or disposition.outcome_id == outcome:
                return True
        within = self.space.forest.union(candidate_at)
        return bool(within) and Verdict(outcome) in self.resolution.verdicts(within).split()

    def _unused(self, outcome: str, cause: str) -> Finding:
        place = ("outcomes", list(self._naming).index(outcome))
        message = f"outcome {outcome} is never the result: {cause}"
        return finding("unused-outcome", message, place, self._naming[outcome], subject=outcome)
