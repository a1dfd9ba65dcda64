"""`conformkit coverage`."""

from pathlib import Path

import click
import msgspec

from conformkit.cli.console import STDOUT, save, say
from conformkit.cli.options import load_options, output_option
from conformkit.coverage.measuring import Checkout, coverage_of
from conformkit.reports.coverage import draw_coverage, encode_coverage_page
from conformkit.runner import jsontext
from conformkit.runner.cases import LoadOptions
from conformkit.runner.errors import CannotRun
from conformkit.suites import SPECS


@click.command("coverage")
@click.argument("path", metavar="SPEC", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--fail-under",
    type=click.FloatRange(0, 100),
    default=0,
    metavar="PERCENT",
    help="Fail when less than this share of the MUSTs that a run could show is pinned.",
)
@load_options
@click.option("-v", "--verbose", is_flag=True, help="List every MUST, not only the open ones.")
@output_option("json", "every MUST as JSON")
@output_option("html", "the prose as a page, with each MUST marked")
def command(
    path: Path, fail_under: float, options: LoadOptions, verbose: bool, json_file: Path | None, html_file: Path | None
) -> None:
    """Show which MUSTs of a spec's prose are pinned by a case or a law.

    SPEC is a checkout of either spec, of any version. A MUST that the kit's ledger lacks in that wording is open.

    \b
    Examples:
      conformkit coverage SPEC --html coverage.html
      conformkit explain 'sessions §6' SPEC
    """
    if json_file and json_file == html_file:
        raise click.UsageError(f"--json and --html cannot both go to {json_file}.")
    if not (checkouts := [Checkout(spec, path, options) for spec in SPECS.values() if spec.prose(path)]):
        raise CannotRun(f"{path}: no prose found. Give a checkout of a spec, with its Markdown under `spec`.")
    passages = [passage for checkout in checkouts for passage in checkout.passages()]
    coverage = coverage_of(checkouts, passages)
    say(draw_coverage(coverage, verbose=verbose), err=STDOUT in (json_file, html_file))
    if json_file:
        save(json_file, jsontext.encode(msgspec.to_builtins(coverage), indent=1) + b"\n")
    if html_file:
        save(html_file, encode_coverage_page(coverage, passages))
    raise SystemExit(int(coverage.summary.pinned * 100 < fail_under * coverage.summary.observable))
