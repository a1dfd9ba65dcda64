"""Where a command's output goes."""

import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import click

from conformkit.runner.storage import write_file

T = TypeVar("T")

INTERRUPTED = 130
STDOUT = Path("-")
LOST_OUTPUT = "conformkit.lost_output"
"""The key in a context's `meta` of the reason why something could not be printed."""


def say(lines: Iterable[str], *, err: bool = False) -> None:
    """Print lines, in colour only on a terminal and never under `NO_COLOR`."""
    stream = sys.stderr if err else sys.stdout
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(errors="backslashreplace")
    text = "".join(f"{line}\n" for line in lines)
    _echo(text, err)


def save(path: Path, content: bytes) -> None:
    """Write a report atomically, or print it when the path is `-`."""
    if path == STDOUT:
        _echo(content)
    else:
        write_file(path, content)


def _echo(output: str | bytes, err: bool = False) -> None:
    """A stream that cannot be written does not cost the reports still to come. The command fails at its end."""
    try:
        click.echo(output, nl=False, err=err, color=False if os.environ.get("NO_COLOR") else None)
    except BrokenPipeError:
        raise
    except OSError as error:
        click.get_current_context().meta[LOST_OUTPUT] = abandon_stream(error, err)


def abandon_stream(error: OSError, err: bool = False) -> str:
    """Send the rest of a standard stream nowhere, so that Python does not try again as it exits. Says what happened."""
    with suppress(OSError, ValueError), Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), (sys.stderr if err else sys.stdout).fileno())
    return f"standard {'error' if err else 'output'} cannot be written: {error.strerror}"


def with_progress(items: Iterable[T], total: int, label: str) -> Iterator[T]:
    """Show a bar on a terminal's standard error, and wipe it at the end."""
    if not sys.stderr.isatty():
        yield from items
        return
    try:
        with click.progressbar(items, total, label, show_pos=True, file=sys.stderr) as bar:
            yield from bar
    finally:
        click.echo("\x1b[A\x1b[2K", nl=False, err=True)
