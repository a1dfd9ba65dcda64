"""`conformkit pack diff`."""

from pathlib import Path

import click

from conformkit.cli.console import STDOUT, save, say
from conformkit.cli.options import output_option
from conformkit.cli.pack import inputs
from conformkit.jps import authoring
from conformkit.reports.authoring import draw_diff, encode_report


@click.command("diff")
@click.argument("old", type=inputs.FILE)
@click.argument("new", type=inputs.FILE)
@inputs.work_option
@output_option("json", "the changes as JSON")
def command(old: str, new: str, work: int, json_file: Path | None) -> None:
    """Show each region of facts where two packs decide or hand off differently, with an example.

    The exit status is 0 if the packs are equivalent, 1 if they differ, and 2 if that could not be told.

    \b
    Example:
      git show main:refund.json | conformkit pack diff - refund.json
    """
    inputs.require_one_stdin(old, new)
    before, after = (inputs.conforming(file, inputs.read_file(file)) for file in (old, new))
    diff = authoring.diff(before, after, work=work)
    say(draw_diff(diff), err=json_file == STDOUT)
    if json_file:
        save(json_file, encode_report(diff, old_file=old, new_file=new))
    raise SystemExit(1 if diff.changes else 2 if diff.caveats else 0)
