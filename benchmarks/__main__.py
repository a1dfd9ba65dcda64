"""`python -m benchmarks`: measure the plan, and print it as Markdown."""

import compileall
import os
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import click

import conformkit
from benchmarks import plan
from benchmarks.machine import describe_machine
from benchmarks.measuring import Sources, WrongResult, compare
from benchmarks.tables import MISSED, budget_table, growth_table, race_table, sharing_table, wait_table
from tools.postgres import server_programs

_CORPORA = Path(__file__).resolve().parents[2] / "shared/suites"
_FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)


@click.command()
@click.option("--corpora", type=_FOLDER, default=_CORPORA, help="Holds `openarmature` and `judgment-pack`.")
@click.option("--evaluator", type=_FOLDER, help="Holds `jps_evaluator`, the public Python evaluator.")
@click.option("--seconds", type=click.FloatRange(0), default=12, show_default=True, help="How long to repeat each row.")
@click.option("-k", "text", default="", metavar="TEXT", help="Only the rows whose title or heading contains TEXT.")
def main(corpora: Path, evaluator: Path | None, seconds: float, text: str) -> None:
    """Measure Conformkit and its peers. The exit status is 1 if a target is missed or a result is wrong."""
    if not all(map(find_spec, ("openarmature", "langgraph", "zen"))):
        raise click.UsageError("The peers are not installed. `make bench` installs them, on Python 3.12 or later.")
    if not server_programs():
        raise click.UsageError("PostgreSQL's server is not installed. Debian's package is `postgresql`.")
    if evaluator is not None and not (evaluator / "jps_evaluator").is_dir():
        raise click.BadParameter(f"{evaluator} does not hold `jps_evaluator`", param_hint="--evaluator")
    os.environ |= {"LANGSMITH_TRACING": "false", "LANGSMITH_TRACING_V2": "false", "LANGCHAIN_TRACING_V2": "false"}
    # An installed package comes with its bytecode, and a checkout need not.
    compileall.compile_dir(Path(conformkit.__file__).parent, quiet=1)
    is_missed = False
    try:
        for line in _report(Sources(corpora, evaluator), seconds, text.lower()):
            click.echo(line)
            is_missed |= MISSED in line
    except WrongResult as error:
        raise click.ClickException(str(error)) from None
    raise SystemExit(int(is_missed))


def _report(sources: Sources, seconds: float, text: str) -> Iterator[str]:
    def can_run(peer: plan.Peer) -> bool:
        return sources.evaluator is not None or not peer.needs_evaluator

    sections = (
        ("The runner", plan.BUDGETS, budget_table),
        ("The runner on several cores", plan.SHARINGS, sharing_table),
        ("The engines", plan.RACES, partial(race_table, can_run=can_run)),
        ("Tools for pack authors", plan.WAITS, wait_table),
        ("Growth", plan.GROWTHS, growth_table),
    )
    yield describe_machine()
    for heading, rows, table in sections:
        if chosen := [row for row in rows if text in f"{heading}: {row.title}".lower()]:
            yield f"\n### {heading}\n"
            yield from table(chosen, partial(compare, sources=sources, seconds=seconds))


if __name__ == "__main__":
    main()
