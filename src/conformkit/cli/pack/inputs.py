"""The files and options that several `pack` commands take."""

import io
from pathlib import Path
from typing import IO

import click

from conformkit import jps
from conformkit.cli.options import Callback
from conformkit.jps.limits import ANALYSIS_WORK
from conformkit.reports.packs import draw_diagnostics
from conformkit.runner.errors import CannotRun

LIMITS = jps.Limits()
FILE = click.Path(dir_okay=False, allow_dash=True)
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")

extension_option = click.option(
    "--supported-extension",
    "supported",
    multiple=True,
    metavar="NAME",
    help="An extension that a pack may require. May be repeated.",
)
work_option = click.option(
    "--work",
    type=click.IntRange(min=1),
    default=ANALYSIS_WORK,
    show_default=True,
    metavar="STEPS",
    help="The work that each check may take.",
)


def format_options(callback: Callback) -> Callback:
    styles = click.Choice(["text", "json"])
    short = click.option("--json", "as_json", is_flag=True, help="Short for `--format json`.")
    long = click.option("--format", "style", type=styles, default="text", help="Readable text, or JSON Lines.")
    return long(short(callback))


def table_options(callback: Callback) -> Callback:
    encoding = click.option(
        "--encoding",
        default="utf-8",
        metavar="NAME",
        callback=_check_encoding,
        help="A CSV file's, if it is not UTF-8.",
    )
    mark = click.option("--decimal-mark", type=click.Choice([".", ","]), help="A CSV file's, to tell what 1,234 is.")
    return encoding(mark(callback))


def _check_encoding(_: click.Context, __: click.Parameter, name: str) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), name)
    except LookupError:
        raise click.BadParameter(f"{name!r} is not an encoding of text, such as cp1252 or utf-16.") from None
    return name


def is_table(file: str) -> bool:
    return Path(file).suffix.lower() in (".csv", ".tsv")


def require_one_stdin(*files: str | None) -> None:
    if files.count("-") > 1:
        raise click.UsageError("Only one file can be standard input.")


def open_file(file: str) -> IO[bytes]:
    if Path(file).suffix.lower() in _WORKBOOKS:
        raise CannotRun(f"{click.format_filename(file)}: a workbook cannot be read; save its sheet as CSV UTF-8")
    try:
        return click.open_file(file, "rb")
    except OSError as error:
        raise CannotRun(f"{click.format_filename(file)}: cannot be read: {error.strerror}") from None


def read_file(file: str) -> bytes:
    """One byte past the limit is enough for the engine to refuse the file."""
    with open_file(file) as stream:
        return stream.read(LIMITS.document_bytes + 1)


def conforming(file: str, content: bytes) -> jps.Pack:
    """The pack in a file, for a command that has nothing to say about one that is refused."""
    try:
        return jps.load_pack(content)
    except jps.EvaluationError as error:
        faults = "\n".join(draw_diagnostics(file, error.diagnostics))
        raise CannotRun(f"{click.format_filename(file)} is not a valid pack\n{faults}") from None
