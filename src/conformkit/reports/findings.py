"""Lint findings, drawn for a terminal, for GitHub Actions and as JSON."""

from collections import Counter
from collections.abc import Iterator, Sequence

import msgspec
from click import style

from conformkit.reports.text import counted, printable, printable_lines
from conformkit.runner import jsontext
from conformkit.runner.findings import Finding, Severity

FORMAT = 1

_COLOURS = {Severity.ERROR: "red", Severity.WARNING: "yellow", Severity.NOTE: "blue"}
_GITHUB_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.NOTE: "notice"}
_GITHUB_ESCAPES = str.maketrans({"%": "%25", "\n": "%0A"})
_GITHUB_PROPERTY_ESCAPES = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})
_SHOWN_SUBJECTS = 3


class LintReport(msgspec.Struct, frozen=True):
    """What `lint --json` stores."""

    format: int
    findings: Sequence[Finding]
    versions: Sequence[str] = ()
    notices: Sequence[str] = ()


def encode_findings(findings: Sequence[Finding], versions: Sequence[str], notices: Sequence[str]) -> bytes:
    return jsontext.encode(msgspec.to_builtins(LintReport(FORMAT, findings, versions, notices)), indent=1) + b"\n"


def draw_short(findings: Sequence[Finding]) -> Iterator[str]:
    """Every error, and a sample of each lesser rule. Lesser findings that share a subject are shown as one."""
    for (severity, _), alike in _by_rule(findings).items():
        groups = [[finding] for finding in alike] if severity is Severity.ERROR else _by_subject(alike)
        shown = groups if severity is Severity.ERROR else groups[:_SHOWN_SUBJECTS]
        for first, *others in shown:
            yield from _finding(first, f" (and {counted(len(others), 'more place')})" if others else "")
        if hidden := sum(map(len, groups[len(shown) :])):
            yield style(f"... and {hidden:,} more of {alike[0].rule}, which --format full lists", dim=True)
        yield from _hint(alike[0])


def draw_full(findings: Sequence[Finding]) -> Iterator[str]:
    for alike in _by_rule(findings).values():
        for finding in alike:
            yield from _finding(finding)
        yield from _hint(alike[0])


def draw_annotations(findings: Sequence[Finding]) -> Iterator[str]:
    """GitHub Actions workflow commands, which put each finding beside its line."""
    for finding in findings:
        file, rule = (printable(text).translate(_GITHUB_PROPERTY_ESCAPES) for text in (finding.file, finding.rule))
        message = "\n".join(printable_lines(f"{finding.message}\n{finding.hint}".strip())).translate(_GITHUB_ESCAPES)
        yield f"::{_GITHUB_LEVELS[finding.severity]} file={file},line={finding.line},title={rule}::{message}"


def tally_findings(findings: Sequence[Finding], files: int) -> str:
    counts = Counter(finding.severity for finding in findings)
    text = f"{counted(files, 'file')}: {', '.join(counted(counts[severity], severity) for severity in Severity)}"
    return style(text, fg="red" if counts[Severity.ERROR] else "green", bold=True)


def _by_rule(findings: Sequence[Finding]) -> dict[tuple[Severity, str], list[Finding]]:
    """Errors come last, where the eye lands."""
    order = list(reversed(Severity))
    groups: dict[tuple[Severity, str], list[Finding]] = {}
    for finding in sorted(findings, key=lambda finding: (order.index(finding.severity), finding.rule)):
        groups.setdefault((finding.severity, finding.rule), []).append(finding)
    return groups


def _by_subject(findings: Sequence[Finding]) -> list[list[Finding]]:
    groups: dict[str | int, list[Finding]] = {}
    for position, finding in enumerate(findings):
        groups.setdefault(finding.subject or position, []).append(finding)
    return sorted(groups.values(), key=len, reverse=True)


def _finding(finding: Finding, suffix: str = "") -> Iterator[str]:
    severity = style(finding.severity, fg=_COLOURS[finding.severity], bold=True)
    yield f"{printable(finding.file)}:{finding.line}: {severity} {printable(finding.rule)}{suffix}"
    yield from (f"  {line}" for line in printable_lines(finding.message))


def _hint(finding: Finding) -> Iterator[str]:
    if finding.hint:
        yield style(f"hint: {printable(finding.hint)}", dim=True)
    yield ""
