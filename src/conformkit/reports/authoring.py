"""What the tools for pack authors found, as text and as JSON."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import groupby
from typing import Any

import msgspec
from click import style

from conformkit import jps
from conformkit.jps import authoring
from conformkit.jps.writing import to_json
from conformkit.reports.packs import draw_rewrite, show_data, show_target
from conformkit.reports.text import counted, printable

FORMAT = 1

_MOST_CLAUSES = 12


def encode_report(report: authoring.Lint | authoring.Diff, **files: str) -> bytes:
    members = msgspec.to_builtins(report, builtin_types=[Decimal])
    return to_json({"format": FORMAT, **files, "exact": not report.caveats, **members}, levels=2).encode() + b"\n"


def draw_lint(file: str, lint: authoring.Lint) -> Iterator[str]:
    for finding in lint.findings:
        rule = style(finding.rule, fg="yellow", bold=True)
        yield f"{printable(file)}:{finding.line}: {rule}: {printable(finding.message)}"
        if finding.evidence is not None:
            yield from _draw_region(finding.region)
            yield from _draw_example(finding.facts, finding.evidence)
        if finding.advisory:
            yield from draw_rewrite(finding.advisory)
    yield from _draw_caveats(lint.caveats)
    tally = f"{printable(file)}: {counted(len(lint.findings), 'finding')}{', but not exact' if lint.caveats else ''}"
    yield style(tally, fg="yellow" if lint.findings or lint.caveats else "green", bold=True)


def draw_diff(diff: authoring.Diff) -> Iterator[str]:
    for heading, changes in groupby(diff.changes, _heading):
        yield style(heading, bold=True)
        for change in changes:
            yield from _draw_region(change.region)
            yield from _draw_example(change.facts, change.evidence)
        yield ""
    yield from (f"note: {remark}" for remark in diff.remarks)
    yield from _draw_caveats(diff.caveats)
    if diff.changes:
        yield style(f"the packs differ in {counted(len(diff.changes), 'region')}", fg="yellow", bold=True)
    elif diff.caveats:
        yield style("no change was found, but the packs may yet differ", fg="yellow", bold=True)
    else:
        yield style("no change: the packs decide and hand off alike on every input", fg="green", bold=True)


def _heading(change: authoring.Change) -> str:
    return f"{_show_answer(change.old, change.old_targets)} -> {_show_answer(change.new, change.new_targets)}"


def _show_answer(disposition: jps.Disposition, targets: Sequence[jps.Target]) -> str:
    if disposition.outcome_id:
        return disposition.outcome_id
    reasons, triggers = disposition.reasons, disposition.handoff.triggered_by
    if disposition.handoff.state == "none":
        return f"{disposition.kind} ({', '.join(reasons)}; no handoff)"
    cause = f" for {', '.join(triggers)}" if triggers != reasons else ""
    recipients = " and ".join(map(show_target, targets)) or "nobody"
    return f"{disposition.kind} ({', '.join(reasons)}; handoff{cause} to {recipients})"


def _draw_region(region: Sequence[object] | None) -> Iterator[str]:
    if region is not None:
        more = [f"{len(region) - _MOST_CLAUSES:,} more hold"] if len(region) > _MOST_CLAUSES else []
        for position, clause in enumerate([*region[:_MOST_CLAUSES], *more] or ["the input is anything"]):
            yield f"  {'and' if position else 'when':>4} {printable(str(clause))}"


def _draw_example(facts: Any, evidence: Mapping[str, str]) -> Iterator[str]:
    yield f"  e.g. {show_data(facts)}{f' with evidence {show_data(evidence)}' if evidence else ''}"


def _draw_caveats(caveats: Sequence[str]) -> Iterator[str]:
    return (f"{style('not exact', fg='red')}: {printable(caveat)}" for caveat in caveats)
