"""`conformkit pack evaluate`."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import IO, Any

import click
import msgspec

from conformkit import jps
from conformkit.cli.console import say
from conformkit.cli.pack import inputs
from conformkit.jps.batch import Evaluation, Line, Request, evaluate_batch, read_lines
from conformkit.reports.packs import draw_answer, draw_error
from conformkit.reports.text import printable
from conformkit.runner.errors import CannotRun

_json = json.JSONEncoder(separators=(",", ":")).encode


@click.command("evaluate")
@click.argument("pack", type=inputs.FILE)
@click.option("--facts", type=inputs.FILE, help="The facts document.")
@click.option("--evidence", type=inputs.FILE, help='Evidence ids, each "present", "absent" or "unknown".')
@click.option("--batch", type=inputs.FILE, help='CSV, or JSON Lines of {"facts": ..., "evidence": ..., "id": ...}.')
@click.option("--csv", "as_table", is_flag=True, help="The batch is CSV, though it is not named .csv or .tsv.")
@inputs.table_options
@click.option("--explain", is_flag=True, help="Show what became of each condition, and why.")
@inputs.extension_option
@inputs.format_options
def command(
    pack: str,
    facts: str | None,
    evidence: str | None,
    batch: str | None,
    as_table: bool,
    encoding: str,
    decimal_mark: str | None,
    explain: bool,
    supported: Sequence[str],
    style: str,
    as_json: bool,
) -> None:
    """Evaluate a pack. The exit status is 0 for any disposition, and 1 for an evaluation error.

    A batch is answered in JSON Lines as it is read. A bad line gets its error, and the rest go on. A CSV file has a
    column for each fact, such as `/order/total`, and for each evidence requirement, such as `evidence:receipt`.

    \b
    Examples:
      conformkit pack evaluate refund.json --facts order.json --explain
      conformkit pack evaluate refund.json --batch orders.csv > results.jsonl
    """
    if (facts is None) == (batch is None):
        raise click.UsageError("Give either --facts or --batch.")
    if facts is not None and inputs.is_table(facts):
        raise click.UsageError("--facts takes one JSON document. Give a table as --batch.")
    if batch is not None and evidence is not None:
        raise click.UsageError('In a batch, each line brings its own "evidence".')
    inputs.require_one_stdin(pack, facts, evidence, batch)
    as_json = as_json or style == "json" or batch is not None
    documents = [None if file is None else inputs.read_file(file) for file in (pack, facts, evidence)]
    try:
        loaded = jps.load_pack(documents[0])
        evaluation: Evaluation = partial(loaded.explain if explain else loaded.evaluate, supported_extensions=supported)
        answer = evaluation(documents[1], documents[2]) if batch is None else None
    except jps.EvaluationError as error:
        file = {"pack": pack, "facts": facts, "evidence": evidence}[error.document] or ""
        say([_json(_error_members(error))] if as_json else draw_error(error, file), err=not as_json)
        raise SystemExit(1) from None
    if answer is not None:
        say([_json(_members(loaded, answer))] if as_json else draw_answer(loaded, answer))
    elif batch is not None:
        with inputs.open_file(batch) as stream:
            is_table = as_table or inputs.is_table(batch)
            rows = _rows(batch, stream, loaded, encoding, decimal_mark) if is_table else _lines(batch, stream)
            raise SystemExit(_write(loaded, evaluate_batch(rows, evaluation), is_live=not stream.seekable()))


def _lines(file: str, stream: IO[bytes]) -> Iterator[Request | Line]:
    are_requests = set()
    for line in read_lines(stream, inputs.LIMITS):
        are_requests.add(isinstance(line, Request))
        yield line
    if are_requests == {False}:
        say([printable(f"{file}: no line could be read as JSON Lines; if it is a table, give --csv")], err=True)


def _rows(file: str, stream: IO[bytes], pack: jps.Pack, encoding: str, mark: str | None) -> Iterator[Request | Line]:
    from conformkit.jps.authoring.tables import BadTable, Table

    try:
        table = Table(stream, pack, encoding=encoding, decimal_mark=mark or "")
        if table.absent:
            absent = f"{file}: no column, and so unknown in every row: {', '.join(table.absent)}"
            unread = f"; these columns are not read: {', '.join(table.unread)}" if table.unread else ""
            say([printable(absent + unread)], err=True)
        yield from table
    except BadTable as error:
        raise CannotRun(f"{file}: {error}") from None


def _write(pack: jps.Pack, lines: Iterable[Line], *, is_live: bool) -> int:
    """Returns the exit status."""
    status, out = 0, sys.stdout.buffer
    for line in lines:
        label = {"line": line.number} if line.id is None else {"line": line.number, "id": line.id}
        if isinstance(line.answer, jps.EvaluationError):
            status, members = 1, _error_members(line.answer)
        else:
            members = _members(pack, line.answer)
        out.write(_json(label | members).encode() + b"\n")
        if is_live:
            out.flush()
    out.flush()
    return status


def _members(pack: jps.Pack, answer: jps.Disposition | jps.Explanation) -> dict[str, Any]:
    if isinstance(answer, jps.Explanation):
        return _members(pack, answer.disposition) | {"steps": msgspec.to_builtins(answer.steps)}
    if targets := pack.handoff_targets(answer):
        return {"disposition": answer.as_json(), "handoff_targets": msgspec.to_builtins(targets)}
    return {"disposition": answer.as_json()}


def _error_members(error: jps.EvaluationError) -> dict[str, Any]:
    return {"error": {"class": error.error_class, "phase": error.phase, "message": error.message}}
