"""`conformkit pack`."""

import json
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from typing import IO, Any

import click
import msgspec

from conformkit import jps
from conformkit.cli.console import say
from conformkit.jps.batch import Evaluation, evaluate_lines
from conformkit.reports.packs import draw_disposition, draw_error, draw_steps, draw_validation
from conformkit.runner.errors import CannotRun

_LIMITS = jps.Limits()
_FILE = click.Path(dir_okay=False, allow_dash=True)

_extension_option = click.option(
    "--supported-extension",
    "supported",
    multiple=True,
    metavar="NAME",
    help="An extension that a pack may require. May be repeated.",
)
_format_option = click.option(
    "--format", "style", type=click.Choice(["text", "json"]), default="text", help="Readable text, or JSON Lines."
)
_json_option = click.option("--json", "as_json", is_flag=True, help="Short for `--format json`.")


@click.group("pack")
def command() -> None:
    """Validate and evaluate Judgment Packs. A file named `-` is standard input.

    \b
    Examples:
      conformkit pack validate refund.json
      conformkit pack evaluate refund.json --facts order.json --explain
    """


@command.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...", type=click.Path(allow_dash=True))
@_extension_option
@_format_option
@_json_option
def validate(files: Sequence[str], supported: Sequence[str], style: str, as_json: bool) -> None:
    """Check packs. The exit status is 1 if one is invalid or unsupported, and 2 if one cannot be read.

    \b
    Example:
      conformkit pack validate packs/*.json
    """
    status = 0
    for file in files:
        try:
            validation = jps.validate(_read(file), supported_extensions=supported)
        except CannotRun as unreadable:
            say([f"conformkit: {unreadable}"], err=True)
            status = 2
            continue
        if as_json or style == "json":
            say([_json({"file": file, **msgspec.to_builtins(validation)})])
        else:
            say(draw_validation(file, validation))
        status = max(status, not validation.valid)
    raise SystemExit(int(status))


@command.command()
@click.argument("pack", type=_FILE)
@click.option("--facts", type=_FILE, help="The facts document.")
@click.option("--evidence", type=_FILE, help='Evidence ids, each "present", "absent" or "unknown".')
@click.option("--batch", type=_FILE, help='JSON Lines of {"facts": ..., "evidence": ..., "id": ...}.')
@click.option("--explain", is_flag=True, help="Show what became of each condition, and why.")
@_extension_option
@_format_option
@_json_option
def evaluate(
    pack: str,
    facts: str | None,
    evidence: str | None,
    batch: str | None,
    explain: bool,
    supported: Sequence[str],
    style: str,
    as_json: bool,
) -> None:
    """Evaluate a pack. The exit status is 0 for any disposition, and 1 for an evaluation error.

    A batch is answered in JSON Lines as it is read. A bad line gets its error, and the rest go on.

    \b
    Examples:
      conformkit pack evaluate refund.json --facts order.json --explain
      conformkit pack evaluate refund.json --batch orders.jsonl > results.jsonl
    """
    if (facts is None) == (batch is None):
        raise click.UsageError("Give either --facts or --batch.")
    if batch is not None and evidence is not None:
        raise click.UsageError('In a batch, each line brings its own "evidence".')
    if [pack, facts, evidence, batch].count("-") > 1:
        raise click.UsageError("Only one file can be standard input.")
    as_json = as_json or style == "json" or batch is not None
    documents = [None if file is None else _read(file) for file in (pack, facts, evidence)]
    try:
        loaded = jps.load_pack(documents[0])
        evaluation = _evaluation(loaded, explain, supported)
        if batch is not None:
            raise SystemExit(_evaluate_batch(batch, evaluation))
        answer = evaluation(documents[1], documents[2])
    except jps.EvaluationError as error:
        files = {"pack": pack, "facts": facts, "evidence": evidence}
        say([_json(_members(error))] if as_json else draw_error(error, files[error.document] or ""), err=not as_json)
        raise SystemExit(1) from None
    say([_json(_members(answer))] if as_json else _draw(loaded, answer))


def _evaluation(pack: jps.Pack, explain: bool, supported: Sequence[str]) -> Evaluation:
    if explain:
        return partial(pack.explain, supported_extensions=supported)
    return partial(pack.evaluate, supported_extensions=supported)


def _evaluate_batch(file: str, evaluation: Evaluation) -> int:
    status, out = 0, sys.stdout.buffer
    with _open(file) as stream:
        is_live = not stream.seekable()
        for line in evaluate_lines(stream, evaluation, _LIMITS):
            status |= isinstance(line.answer, jps.EvaluationError)
            label = {"line": line.number} if line.id is None else {"line": line.number, "id": line.id}
            out.write(_json(label | _members(line.answer)).encode() + b"\n")
            if is_live:
                out.flush()
    out.flush()
    return status


def _draw(pack: jps.Pack, answer: jps.Disposition | jps.Explanation) -> Iterator[str]:
    if isinstance(answer, jps.Explanation):
        yield from draw_disposition(answer.disposition, pack.outcomes)
        yield from draw_steps(answer.steps)
    else:
        yield from draw_disposition(answer, pack.outcomes)


def _members(answer: jps.Disposition | jps.Explanation | jps.EvaluationError) -> dict[str, Any]:
    if isinstance(answer, jps.Disposition):
        return {"disposition": answer.as_json()}
    if isinstance(answer, jps.Explanation):
        return {"disposition": answer.disposition.as_json(), "steps": msgspec.to_builtins(answer.steps)}
    return {"error": {"class": answer.error_class, "phase": answer.phase, "message": answer.message}}


_json = json.JSONEncoder(separators=(",", ":")).encode


def _open(file: str) -> IO[bytes]:
    try:
        return click.open_file(file, "rb")
    except OSError as error:
        raise CannotRun(f"{click.format_filename(file)}: cannot be read: {error.strerror}") from None


def _read(file: str) -> bytes:
    """One byte past the limit is enough for the engine to refuse the file."""
    with _open(file) as stream:
        return stream.read(_LIMITS.document_bytes + 1)
