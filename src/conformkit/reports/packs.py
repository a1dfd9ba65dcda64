"""Validations, dispositions and explanations of a Judgment Pack, as text for its author."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from click import style

from conformkit import jps
from conformkit.jps.writing import to_json
from conformkit.reports.text import clip, printable

_COLOURS = {"true": "green", "unknown": "yellow"}
_CAUSE_INDENT = " " * 11
_LONGEST_DATA = 400


def draw_validation(file: str, validation: jps.Validation) -> Iterator[str]:
    yield from draw_diagnostics(file, validation.diagnostics)
    layer = f" at the {validation.layer} layer" if validation.result == "invalid" else ""
    yield f"{printable(file)}: {style(validation.result, fg='green' if validation.valid else 'red')}{layer}"


def draw_advisories(file: str, overlaps: Sequence[jps.Overlap], *, more: bool, strict: bool) -> Iterator[str]:
    """§3.3.1 makes an error only of an exact overlap, and only in strict mode."""
    for overlap in overlaps:
        is_exact = overlap.certainty == "exact"
        severity = style("error", fg="red") if strict and is_exact else style("warning", fg="yellow")
        yield f"{printable(file)}: {severity} {overlap.code} ({overlap.certainty}) at {overlap.pointer}: {overlap}"
        yield from [f"  e.g. {show_data(overlap.witness)}"] if is_exact else []
        yield from draw_rewrite(overlap.as_json())
    if more:
        yield f"{printable(file)}: more rules overlap than these {len(overlaps)} pairs; `pack lint` goes further"


def draw_rewrite(advisory: Mapping[str, Any]) -> Iterator[str]:
    rewrite = advisory["suggestedRewrite"]
    yield style(f"  hint: {rewrite['ruleId']} could have the condition {show_data(rewrite['when'])}", dim=True)


def draw_error(error: jps.EvaluationError, file: str) -> Iterator[str]:
    yield from draw_diagnostics(file, error.diagnostics)
    cause = "there is no disposition" if error.diagnostics else printable(error.message)
    yield f"{style(error.error_class, fg='red')}: {cause}"


def draw_diagnostics(file: str, diagnostics: Sequence[jps.Diagnostic]) -> Iterator[str]:
    for each in diagnostics:
        place = f"{file}:{each.line}" if each.line else file
        yield printable(f"{place}: {each.code}{f' at {each.pointer}' if each.pointer else ''}: {each.message}")


def draw_answer(pack: jps.Pack, answer: jps.Disposition | jps.Explanation) -> Iterator[str]:
    disposition = answer.disposition if isinstance(answer, jps.Explanation) else answer
    labels: dict[tuple[str, str | None], jps.Annotations] = {(each.kind, each.id): each for each in pack.annotations}
    if outcome := disposition.outcome_id:
        yield f"outcome: {style(outcome, bold=True)} ({printable(pack.outcomes[outcome])})"
        yield from draw_labels(labels.get(("outcome", outcome)), "  ")
    else:
        yield f"{style(disposition.kind, fg='yellow')}: {', '.join(disposition.reasons)}"
        yield from _draw_handoff(disposition.handoff, pack.handoff_targets(disposition))
    if isinstance(answer, jps.Explanation):
        yield ""
        for step in answer.steps:
            yield f"{style(f'{step.result:8}', fg=_COLOURS.get(step.result))} {step.part} {step.id or ''}".rstrip()
            yield from (f"{_CAUSE_INDENT}{printable(cause)}" for cause in step.causes)
            yield from draw_labels(labels.get((step.part, step.id)), _CAUSE_INDENT)


def draw_labels(annotations: jps.Annotations | None, indent: str) -> Iterator[str]:
    """§10 has labels shown as the author's own words, and apart from what Core establishes."""
    if annotations:
        yield indent + style(f"author's labels: {annotations}", dim=True)


def _draw_handoff(handoff: jps.Handoff, targets: Sequence[jps.Target]) -> Iterator[str]:
    if handoff.state == "none":
        yield "handoff: none"
        return
    yield f"handoff: requested, triggered by {', '.join(handoff.triggered_by)}"
    yield from [f"  to {show_target(target)}" for target in targets] or ["  to nobody, since the pack names no target"]


def show_data(data: object) -> str:
    return printable(clip(to_json(data, ascii_only=False), _LONGEST_DATA))


def show_target(target: jps.Target) -> str:
    return printable(f'{target.kind} "{target.name}"')
