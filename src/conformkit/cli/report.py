"""`conformkit report`."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click

from conformkit.cli.console import say
from conformkit.cli.options import INPUT_FILE
from conformkit.cli.outputs import Outputs, output_options
from conformkit.reports.diff import Diff
from conformkit.reports.matrix import Matrix
from conformkit.reports.terminal import draw_diff, draw_matrix, draw_run
from conformkit.runner.merging import join_runs, join_shards
from conformkit.runner.runs import Run, read_run


@click.command("report")
@click.argument("files", nargs=-1, required=True, metavar="FILE...", type=INPUT_FILE)
@click.option("--diff", "as_diff", is_flag=True, help="Show what changed from the first run to the second.")
@output_options
def command(files: Sequence[Path], as_diff: bool, outputs: Outputs) -> None:
    """Merge saved runs, diff them, or draw them as a page.

    Each FILE comes from `run --json`. Shards are merged, and refused if they leave a gap or overlap. Other runs are
    shown side by side; --json, --junit and --badge hold one run, so they merge those too.

    The exit status is 1 when a run did not succeed or lacks a case that another holds. With --diff, it is 1 when a
    case is newly failing or missing.

    \b
    Examples:
      conformkit report shard-*.json --json all.json --junit all.xml
      conformkit report ours.json theirs.json --html report.html
      conformkit report --diff main.json branch.json --markdown -
    """
    named = join_shards([(str(file), read_run(file)) for file in files])
    runs = [run for _, run in named]
    if as_diff and len(runs) != 2:
        raise click.UsageError(f"--diff needs two runs, the old and the new, but the files hold {len(runs)}.")
    if outputs.need_one_run and len(runs) > 1:
        if as_diff:
            raise click.UsageError("A diff can be written only with --html or --markdown.")
        named = [(named[0][0], join_runs(runs))]
    matrix = Matrix(_with_headings(named))
    diff = Diff.between(*runs) if as_diff else None
    outputs.write(matrix, diff)
    lines = draw_diff(matrix, diff) if diff else draw_matrix(matrix) if len(named) > 1 else draw_run(named[0][1])
    say(lines, err=outputs.take_stdout)
    is_sound = not diff.is_worse if diff else matrix.is_complete and all(run.succeeded for run in runs)
    raise SystemExit(int(not is_sound))


def _with_headings(named: Sequence[tuple[str, Run]]) -> dict[str, Run]:
    """A run is called after its driver, and after its file too when that is not enough."""
    titles = Counter(run.title for _, run in named)
    runs: dict[str, Run] = {}
    for file, run in named:
        heading = run.title if titles[run.title] == 1 else f"{run.title} ({file})"
        runs[f"{heading} #{len(runs) + 1}" if heading in runs else heading] = run
    return runs
