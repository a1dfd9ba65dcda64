"""An audit, drawn for a terminal."""

from collections.abc import Iterator, Sequence

from click import style
from msgspec.structs import astuple

from conformkit.audit.results import Audit, Kills, Origin, Tally, Witness
from conformkit.reports.terminal import draw_table, draw_versions
from conformkit.reports.text import counted, printable, printable_lines

# A fault that so few cases catch has them named, since the suite's hold on it is thin.
_FEW = 3
# Cases that catch less than this share of the faults are a part of a suite, whose gaps would bury the rest.
_PARTIAL = 0.1


def draw_audit(audit: Audit, *, fail_on_gaps: bool = False, verbose: bool = False) -> Iterator[str]:
    if verbose and audit.witnesses:
        yield from (line for witness in audit.witnesses for line in draw_witness(witness))
        yield ""
    for spec, rows in audit.matrices.items():
        caught = [kills for kills in rows if not kills.is_gap]
        if verbose or fail_on_gaps or len(caught) >= _PARTIAL * len(rows):
            yield from _matrix(spec, rows, verbose)
        else:
            yield from _matrix(spec, caught, verbose) if caught else ()
            yield from (f"No case catches {len(rows) - len(caught)} {spec} faults, which --verbose lists.", "")
    for case, names in audit.unmoved.items():
        yield f"{style('UNMOVED', fg='yellow', bold=True)} {printable(case)}"
        yield from (*(f"  passes although `{name}` only raises" for name in names), "")
    for each in audit.unaudited:
        yield f"{style('NOT AUDITED', fg='magenta', bold=True)} {printable(each.case)}"
        yield from (*(f"  {line}" for line in printable_lines(each.reason)), "")
    for survivor in audit.survivors:
        yield f"{style('SURVIVOR', fg='red', bold=True)} {printable(survivor.case)}"
        yield printable(f"  {survivor.file}:{survivor.line}: {survivor.path}")
        yield from (f"  {printable(survivor.message)}", "")
    if audit.tallies:
        tallies = (*audit.tallies.items(), ("total", audit.total))
        yield from draw_table([["checks", *Tally.__struct_fields__], *(_tally(*each) for each in tallies)])
        yield ""
    covered = ", ".join(f"{len(ids):,} of {group}" for group, ids in audit.covered.items())
    yield printable(
        f"Cases covered: {covered or 'none'}.{' A gap is a fault that none of them catches.' * bool(audit.gaps)}"
    )
    if audit.inapplicable:
        yield f"Not tried: {counted(len(audit.inapplicable), 'case')} for another kind of driver than the reference"
    yield from draw_versions(audit.versions, audit.notices)
    yield style(_last_line(audit), fg="green" if audit.succeeded(fail_on_gaps=fail_on_gaps) else "red", bold=True)


def draw_witness(witness: Witness) -> Iterator[str]:
    yield f"{style(printable(witness.claim), bold=True)} in {printable(witness.case)}"
    yield f"  {'is false' if witness.readable else 'finds nothing to read'} when {printable(witness.change)}"


def _tally(label: str, tally: Tally) -> list[str]:
    return [printable(label), *(f"{count:,}" if count else style("-", dim=True) for count in astuple(tally))]


def _matrix(spec: str, rows: Sequence[Kills], verbose: bool) -> Iterator[str]:
    heading, *lines = draw_table([[f"{spec} faults", *rows[0].caught_by], *map(_kills, rows)])
    yield heading
    for kills, line in zip(rows, lines, strict=True):
        yield f"{line}  {_remark(kills)}".rstrip()
        if verbose:
            yield from (style(f"  {printable(name)}", dim=True) for ids in kills.caught_by.values() for name in ids)
    yield ""


def _kills(kills: Kills) -> list[str]:
    counts = (str(len(ids)) if ids else style("-", fg="yellow") for ids in kills.caught_by.values())
    return [kills.fault, *counts]


def _remark(kills: Kills) -> str:
    if kills.is_gap:
        return f"{style('GAP', fg='red', bold=True)} {kills.description}"
    origin, ids = next((origin, ids) for origin, ids in kills.caught_by.items() if ids)
    if len(ids) > (1 if origin is Origin.RELEASED else _FEW):
        return ""
    return style(printable(", ".join(ids)), dim=True)


def _last_line(audit: Audit) -> str:
    total, parts = audit.total, []
    if audit.tallies:
        mutants, claims = counted(total.mutants, "mutant"), counted(len(audit.witnesses), "claim")
        parts.append(f"{mutants} tried, {claims} witnessed, {counted(len(audit.survivors), 'survivor')}")
    if audit.faults:
        parts.append(f"{len(audit.faults) - len(audit.gaps)} of {len(audit.faults)} faults caught")
    if audit.entry_points:
        broken = counted(sum(each.callers > 0 for each in audit.entry_points), "entry point")
        parts.append(f"{broken} broken, {counted(len(audit.unmoved), 'case')} unmoved")
    if audit.unaudited:
        parts.append(f"{counted(len(audit.unaudited), 'case')} not audited")
    return "; ".join(parts)
