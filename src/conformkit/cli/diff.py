"""`conformkit diff`."""

from contextlib import ExitStack
from pathlib import Path

import click
import msgspec

from conformkit.changes.review import Snapshot, review
from conformkit.changes.revisions import open_revision
from conformkit.cli.console import STDOUT, save, say
from conformkit.cli.options import complete_driver, load_options, output_option, timeout_option
from conformkit.drivers import open_driver
from conformkit.reports.review import draw_review, encode_review_markdown
from conformkit.runner import jsontext
from conformkit.runner.cases import LoadOptions
from conformkit.suites import SPECS


@click.command("diff")
@click.argument("old", type=click.Path(readable=False))
@click.argument("new", type=click.Path(readable=False))
@click.option(
    "-C",
    "--repo",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The git repository that has the revisions. By default, the current folder's.",
)
@click.option(
    "--driver",
    metavar="DRIVER",
    shell_complete=complete_driver,
    help="Also list the cases whose verdict changes on this implementation, as `run` names it.",
)
@timeout_option
@load_options
@output_option("json", "every change as JSON")
@output_option("markdown", "Markdown that fits a pull request's comment")
def command(
    old: str,
    new: str,
    repo: Path | None,
    driver: str | None,
    timeout: float,
    options: LoadOptions,
    json_file: Path | None,
    markdown_file: Path | None,
) -> None:
    """Show what changed between two revisions of a suite: cases, directives, errata and requirements.

    OLD and NEW are each a checkout, a folder or a file, or else a git REVISION or REVISION:PATH. Comments,
    descriptions and layout are no change. The exit status is 1 when they differ.

    \b
    Examples:
      conformkit diff main . --markdown comment.md
      conformkit diff v0.101.0 v0.102.0 --repo SPEC
      conformkit diff OLD NEW --driver 'exec:./my-driver'
    """
    if json_file and markdown_file and json_file.resolve() == markdown_file.resolve():
        raise click.UsageError(f"--json and --markdown cannot both go to {json_file}.")
    with ExitStack() as stack:
        revisions = [stack.enter_context(open_revision(name, repo)) for name in (old, new)]
        before, after = (Snapshot(revision, SPECS, options) for revision in revisions)
        specs = [spec.name for spec in after.specs]
        opened = stack.enter_context(open_driver(driver, SPECS, specs=specs, timeout=timeout)) if driver else None
        changes = review(before, after, opened, timeout)
    say(draw_review(changes), err=STDOUT in (json_file, markdown_file))
    if json_file:
        save(json_file, jsontext.encode(msgspec.to_builtins(changes), indent=1) + b"\n")
    if markdown_file:
        save(markdown_file, encode_review_markdown(changes))
    raise SystemExit(int(changes.differs))
