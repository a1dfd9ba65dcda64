"""Validations, dispositions and explanations of a Judgment Pack, as text for its author."""

from collections.abc import Iterator, Mapping, Sequence

from click import style

from conformkit import jps
from conformkit.reports.text import printable

_COLOURS = {"true": "green", "unknown": "yellow"}


def draw_validation(file: str, validation: jps.Validation) -> Iterator[str]:
    yield from _draw_diagnostics(file, validation.diagnostics)
    layer = f" at the {validation.layer} layer" if validation.result == "invalid" else ""
    yield f"{printable(file)}: {style(validation.result, fg='green' if validation.valid else 'red')}{layer}"


def draw_error(error: jps.EvaluationError, file: str) -> Iterator[str]:
    yield from _draw_diagnostics(file, error.diagnostics)
    cause = "there is no disposition" if error.diagnostics else printable(error.message)
    yield f"{style(error.error_class, fg='red')}: {cause}"


def _draw_diagnostics(file: str, diagnostics: Sequence[jps.Diagnostic]) -> Iterator[str]:
    for each in diagnostics:
        place = f"{file}:{each.line}" if each.line else file
        yield printable(f"{place}: {each.code}{f' at {each.pointer}' if each.pointer else ''}: {each.message}")


def draw_disposition(disposition: jps.Disposition, labels: Mapping[str, str]) -> Iterator[str]:
    if disposition.outcome_id:
        yield f"outcome: {style(disposition.outcome_id, bold=True)} ({printable(labels[disposition.outcome_id])})"
        return
    yield f"{style(disposition.kind, fg='yellow')}: {', '.join(disposition.reasons)}"
    triggers = ", ".join(disposition.handoff.triggered_by)
    yield f"handoff: requested, triggered by {triggers}" if triggers else "handoff: none"


def draw_steps(steps: Sequence[jps.Step]) -> Iterator[str]:
    yield ""
    for step in steps:
        yield f"{style(f'{step.result:8}', fg=_COLOURS.get(step.result))} {step.part} {step.id or ''}".rstrip()
        yield from (f"{'':11}{printable(cause)}" for cause in step.causes)
