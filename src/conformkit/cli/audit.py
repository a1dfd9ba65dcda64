"""`conformkit audit`."""

import os
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import click
import msgspec

from conformkit.audit.auditor import Auditor, Brief
from conformkit.cli.console import STDOUT, save, say, with_progress
from conformkit.cli.options import keyword_option, load_options, output_option, paths_argument, timeout_option
from conformkit.reports.audits import draw_audit
from conformkit.runner import jsontext
from conformkit.runner.cases import LoadOptions
from conformkit.suites import SPECS

_PARTS = ("checks", "faults", "entry-points")


@click.command("audit")
@paths_argument
@keyword_option
@click.option(
    "--only",
    type=click.Choice(_PARTS),
    multiple=True,
    help="Only prove that each check can fail, draw the kill matrix, or break each entry point. May be repeated.",
)
@click.option("--fail-on-gaps", is_flag=True, help="Fail, too, when no case catches some fault.")
@click.option(
    "-j", "--jobs", "workers", type=click.IntRange(1, 256), metavar="N", help="Use N processes, not one for each core."
)
@timeout_option
@load_options
@click.option("-v", "--verbose", is_flag=True, help="List each witness, and every case that catches each fault.")
@output_option("json", "the whole audit as JSON")
@output_option("html", "the audit as one page")
def command(
    paths: Sequence[Path],
    keywords: Sequence[str],
    only: Sequence[str],
    fail_on_gaps: bool,
    workers: int | None,
    timeout: float,
    options: LoadOptions,
    verbose: bool,
    json_file: Path | None,
    html_file: Path | None,
) -> None:
    """Prove that each check of a suite can fail, and show which wrong implementations it lets through.

    The cases run on the reference implementation. The exit status is 1 when a check cannot be made to fail, or a
    case does not pass. A fault that no case catches is a gap in the suite, and fails only with --fail-on-gaps.

    \b
    Examples:
      conformkit audit SPEC --html audit.html
      conformkit audit my-fixture.yaml --only checks --verbose
      conformkit audit SPEC --only faults --fail-on-gaps
    """
    parts = only or _PARTS
    if fail_on_gaps and "faults" not in parts:
        raise click.UsageError(f"--fail-on-gaps needs the faults, which --only {parts[0]} leaves out.")
    if json_file and json_file == html_file:
        raise click.UsageError(f"--json and --html cannot both go to {json_file}.")
    brief = Brief(
        specs=tuple(SPECS.values()),
        paths=tuple(paths),
        options=options,
        keywords=tuple(keywords),
        timeout=timeout,
        checks="checks" in parts,
        faults="faults" in parts,
        entry_points="entry-points" in parts,
    )
    auditor = Auditor(brief)
    with closing(auditor.trials(workers or _cores())) as trials:
        audit = auditor.audit(with_progress(trials, len(auditor.cases), "Auditing"))
    say(draw_audit(audit, fail_on_gaps=fail_on_gaps, verbose=verbose), err=STDOUT in (json_file, html_file))
    if json_file:
        save(json_file, jsontext.encode(msgspec.to_builtins(audit), indent=1) + b"\n")
    if html_file:
        from conformkit.reports.pages import render

        save(html_file, render("audit.html", audit=audit))
    raise SystemExit(int(not audit.succeeded(fail_on_gaps=fail_on_gaps)))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
