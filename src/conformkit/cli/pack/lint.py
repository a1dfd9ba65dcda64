"""`conformkit pack lint`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from conformkit import jps
from conformkit.cli.console import STDOUT, save, say
from conformkit.cli.options import output_option
from conformkit.cli.pack import inputs
from conformkit.jps import authoring
from conformkit.jps.authoring.samples import BadSample, read_samples
from conformkit.jps.authoring.tables import BadTable, Table
from conformkit.jps.batch import Line
from conformkit.reports.authoring import draw_lint, encode_report
from conformkit.reports.text import printable
from conformkit.runner.errors import CannotRun


@click.command("lint")
@click.argument("pack", type=inputs.FILE)
@click.option(
    "--facts",
    "sample_files",
    type=inputs.FILE,
    multiple=True,
    help="Sample data, in which each path should occur: facts, a batch or a matrix. May be repeated.",
)
@inputs.table_options
@click.option("--strict", is_flag=True, help="Exit with 1 on a finding, or if the analysis was not exact.")
@inputs.work_option
@output_option("json", "the findings as JSON")
def command(
    pack: str,
    sample_files: Sequence[str],
    encoding: str,
    decimal_mark: str | None,
    strict: bool,
    work: int,
    json_file: Path | None,
) -> None:
    """Find overlaps, gaps, dead rules and other slips in a valid pack.

    Each overlap and gap comes with facts that show it, which the evaluator has confirmed.

    \b
    Examples:
      conformkit pack lint refund.json --strict
      conformkit pack lint refund.json --facts orders.csv --json findings.json
    """
    inputs.require_one_stdin(pack, *sample_files)
    content = inputs.read_file(pack)
    loaded = inputs.conforming(pack, content)
    samples = (sample for file in sample_files for sample in _samples(file, loaded, encoding, decimal_mark or ""))
    lint = authoring.lint(content, samples=samples if sample_files else None, work=work)
    say(draw_lint(pack, lint), err=json_file == STDOUT)
    if json_file:
        save(json_file, encode_report(lint, file=pack))
    raise SystemExit(int(strict and bool(lint.findings or lint.caveats)))


def _samples(file: str, pack: jps.Pack, encoding: str, decimal_mark: str) -> Iterator[object]:
    with inputs.open_file(file) as stream:
        try:
            if inputs.is_table(file):
                yield from _table_samples(file, Table(stream, pack, encoding=encoding, decimal_mark=decimal_mark))
            else:
                yield from read_samples(stream, pack, by_line=Path(file).suffix.lower() in (".jsonl", ".ndjson"))
        except (BadSample, BadTable) as error:
            raise CannotRun(f"{file}: {error}") from None


def _table_samples(file: str, table: Table) -> Iterator[object]:
    """A real export has a few cells that do not fit, and its other rows are still samples."""
    for row in table:
        if isinstance(row, Line):
            say([printable(f"{file}:{row.number}: left out: {row.answer}")], err=True)
        else:
            yield row.facts
