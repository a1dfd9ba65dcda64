"""`conformkit pack test`, which is `conformkit run` with the options that a pack's author needs."""

from pathlib import Path
from typing import Any

import click

from conformkit.cli import run
from conformkit.runner.errors import CannotRun

_PROJECT = Path("jpack.json")
_SHARED = ("pack", "keywords", "driver", "verbose")


@click.command(
    "test",
    params=[each for each in run.command.params if each.name in _SHARED or str(each.name).endswith("_file")],
)
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(path_type=Path))
@click.pass_context
def command(ctx: click.Context, /, paths: tuple[Path, ...], **options: Any) -> None:
    """Run the rows of a `jpack` project or matrix, and show the rules and boundaries that none reaches.

    PATH is a project's folder, its jpack.json, or one matrix; by default, the jpack.json here. The exit status is 0
    when every row passed, 1 otherwise, and 2 when nothing could run.

    \b
    Examples:
      conformkit pack test
      conformkit pack test refund.matrix.json --pack proposal.json --junit rows.xml
    """
    if not paths and not _PROJECT.exists():
        raise CannotRun(f"there is no {_PROJECT} here. Name a project's folder, or a matrix with --pack FILE.")
    ctx.invoke(run.command, paths=paths or (_PROJECT,), **options)
