"""The rules, exceptions and boundaries of a pack that none of some inputs reach."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any, Literal

from msgspec import Struct

from conformkit.jps.admission import admit_document, admit_evidence
from conformkit.jps.authoring.analysis import Analysis, Resolution
from conformkit.jps.authoring.diagrams import Diagram, Point
from conformkit.jps.authoring.draft import Draft, Item, comparisons
from conformkit.jps.document import Comparison, Condition
from conformkit.jps.errors import EvaluationError
from conformkit.jps.limits import ANALYSIS_WORK, DEFAULT_LIMITS

_TWINS = {
    "less-than": "less-than-or-equal",
    "less-than-or-equal": "less-than",
    "greater-than": "greater-than-or-equal",
    "greater-than-or-equal": "greater-than",
}
"""The operator that an author may have meant, which differs only at the bound."""


class Unreached(Struct, frozen=True, kw_only=True):
    """A rule or an exception, whose id is the `subject`; or the `bound` of the fact whose path is.

    `facts` and `evidence` would reach it. `evidence` is None if nothing can.
    """

    kind: Literal["rule", "exception", "boundary"]
    subject: str
    bound: str | None = None
    rules: tuple[str, ...] = ()
    facts: Any = None
    evidence: dict[str, str] | None = None


class Coverage(Struct, frozen=True):
    """`totals` counts what there is to reach, by kind. Without `caveats`, all that is not `unreached` was reached."""

    totals: dict[str, int]
    unreached: tuple[Unreached, ...]
    caveats: tuple[str, ...]


def coverage(pack: object, inputs: Iterable[tuple[object, object]], *, work: int = ANALYSIS_WORK) -> Coverage:
    """Tell what these pairs of facts and evidence leave untested. An input that the pack refuses reaches nothing.

    An input reaches a rule or an exception when the evaluator comes to it and finds it true. It reaches a boundary when
    the fact is exactly at the bound, and a condition would change there if `<` were `<=`, or the like.
    Raises `EvaluationError` if the pack is refused.
    """
    draft = Draft(pack)
    analysis = Analysis(draft, work=work)
    space, resolution = analysis.space, Resolution(draft, analysis.space)
    points = list(_points(resolution, inputs))
    boundaries = _boundaries(draft)
    unreached = []
    with analysis.attempt("more may be unreached"):
        for sets, about in _goals(resolution, boundaries):
            if not any(each.at(point) for each in sets for point in points):
                example = space.example(space.pick(way))._asdict() if (way := next(filter(None, sets), None)) else {}
                unreached.append(Unreached(**about, **example))
    totals = {"rule": len(draft.rules), "exception": len(draft.exceptions), "boundary": len(boundaries)}
    return Coverage(totals, tuple(unreached), analysis.caveats)


def _points(resolution: Resolution, inputs: Iterable[tuple[object, object]]) -> Iterator[Point]:
    declared = resolution.draft.pack.evidence_requirements
    for facts, evidence in inputs:
        with suppress(EvaluationError):
            admitted = admit_document("facts", facts, DEFAULT_LIMITS)
            yield resolution.space.point_of(admitted, admit_evidence(evidence, declared, DEFAULT_LIMITS))


def _boundaries(draft: Draft) -> list[list[tuple[Item, Comparison]]]:
    """The comparisons with each bound of each fact, however the bound is spelt."""
    sites = defaultdict(list)
    for item, comparison in comparisons(draft.items):
        if comparison["operator"] in _TWINS:
            sites[comparison["path"], Decimal(comparison["value"])].append((item, comparison))
    return list(sites.values())


def _goals(
    resolution: Resolution, boundaries: Sequence[Sequence[tuple[Item, Comparison]]]
) -> Iterator[tuple[list[Diagram], dict[str, Any]]]:
    """Each thing to reach: the sets of points that do, and what to call it."""
    for item in (*resolution.draft.rules, *resolution.draft.exceptions):
        yield [resolution.firing(item)], {"kind": item.part, "subject": item.id}
    for sites in boundaries:
        _, first = sites[0]
        rules = tuple(dict.fromkeys(item.id for item, _ in sites if item.part == "rule"))
        about = {"kind": "boundary", "subject": first["path"], "bound": first["value"], "rules": rules}
        yield [_telling(resolution, *site) for site in sites], about


def _telling(resolution: Resolution, item: Item, comparison: Comparison) -> Diagram:
    """The points at which a condition is evaluated, and would change with this comparison's twin."""
    written, twin = resolution.truths[item], resolution.space.truths(_twinned(item.when, comparison))
    return ((written.true ^ twin.true) | (written.false ^ twin.false)) & resolution.evaluating(item)


def _twinned(condition: Condition, comparison: Comparison) -> Condition:
    if condition is comparison:
        return {**comparison, "operator": _TWINS[comparison["operator"]]}
    if condition["op"] == "not":
        return {"op": "not", "condition": _twinned(condition["condition"], comparison)}
    if condition["op"] == "all" or condition["op"] == "any":
        return {**condition, "conditions": [_twinned(child, comparison) for child in condition["conditions"]]}
    return condition
