"""Where a command's output goes."""

import io
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

import click

from conformkit.runner.storage import write_file

T = TypeVar("T")

INTERRUPTED = 130
STDOUT = Path("-")


def say(lines: Iterable[str], *, err: bool = False) -> None:
    """Print lines, in colour only on a terminal and never under `NO_COLOR`."""
    stream = sys.stderr if err else sys.stdout
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(errors="backslashreplace")
    text = "".join(f"{line}\n" for line in lines)
    click.echo(text, nl=False, err=err, color=False if os.environ.get("NO_COLOR") else None)


def save(path: Path, content: bytes) -> None:
    """Write a report atomically, or print it when the path is `-`."""
    if path == STDOUT:
        click.echo(content, nl=False)
    else:
        write_file(path, content)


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
