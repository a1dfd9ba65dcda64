"""`conformkit` itself: the table of commands, and what they all share."""

import atexit
import errno
import gc
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import click
from msgspec.structs import asdict

from conformkit import __version__
from conformkit.cli.console import INTERRUPTED, LOST_OUTPUT, abandon_stream, say
from conformkit.reports.text import printable_lines
from conformkit.runner.errors import CannotRun
from conformkit.runner.settings import read_settings

_COMMANDS = {
    "run": "Run suites against an implementation.",
    "lint": "Check fixtures and manifests without running them.",
    "explain": "Show a directive, claim, law, operation, section or rule.",
    "audit": "Prove that each check can fail, and find what a suite misses.",
    "coverage": "Show which MUSTs of a spec a pass covers.",
    "diff": "Show what changed between two revisions of a suite.",
    "compare": "Give two drivers the same inputs and show where they differ.",
    "report": "Merge saved runs, diff them, or draw them as a page.",
    "claim": "Write a Judgment Pack conformance claim, or say what blocks it.",
    "pack": "Validate, evaluate, test, lint and compare Judgment Packs.",
    "driver": "Check a driver, show what it is sent, or serve a built-in one.",
    "schema": "Print the JSON Schema of a fixture, the protocol or a report.",
}
_CONFIGURABLE = {"run", "lint", "audit"}
_READERS = {"explain", "diff", "coverage", "compare", "schema"}
"""These take only the `reading_defaults` from the settings."""


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = import_module(f"conformkit.cli.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _ending_with_a_message(ctx):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        _treat_termination_as_interrupt(ctx)
        _collect_garbage_rarely()
        with _ending_with_a_message(ctx):
            return super().invoke(ctx)


@contextmanager
def _ending_with_a_message(ctx: click.Context) -> Iterator[None]:
    """Whatever keeps a command from its work ends it with a line and a status, and never with a traceback."""
    try:
        try:
            yield
        except OSError as error:
            if error.errno != errno.ENOSPC or error.filename:
                raise
            ctx.meta[LOST_OUTPUT] = abandon_stream(error)
        finally:
            if LOST_OUTPUT in ctx.meta:
                raise CannotRun(ctx.meta.pop(LOST_OUTPUT))
    except CannotRun as refusal:
        say(printable_lines(f"conformkit: {refusal}"), err=True)
        ctx.exit(2)
    except KeyboardInterrupt:
        say(["conformkit: interrupted"], err=True)
        ctx.exit(INTERRUPTED)


def _treat_termination_as_interrupt(ctx: click.Context) -> None:
    """CI systems cancel a job with SIGTERM. That too should stop the drivers and write the partial report."""
    if threading.current_thread() is threading.main_thread():
        outer = signal.signal(signal.SIGTERM, signal.default_int_handler)
        ctx.call_on_close(lambda: signal.signal(signal.SIGTERM, outer))


@cache
def _collect_garbage_rarely() -> None:
    """Modules and loaded cases live to the end. At Python's default pace, looking through them is a sixth of a run."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


@click.group(
    "conformkit",
    cls=_Commands,
    commands=[click.Command(name) for name in _COMMANDS],  # Stand-ins, from which Click suggests a near name.
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="conformkit", message="%(prog)s %(version)s")
@click.pass_context
def main(ctx: click.Context) -> None:
    """A conformance kit that cannot pass by accident, for OpenArmature and Judgment Pack.

    SPEC is a checkout of either spec, or a folder or file of its fixtures. A driver is a small program around your
    implementation; without one, the built-in engines play. `conformkit COMMAND --help` says more of each command.

    \b
    Examples for an implementer:
      conformkit run SPEC --driver 'exec:./my-driver'  the suite, on your implementation
      conformkit driver show SPEC -k graph-engine/001  what a driver is sent, and a right answer

    \b
    For a spec's maintainer:
      conformkit lint SPEC                             are the fixtures well formed?
      conformkit diff main .                           what does this change do?
      conformkit audit SPEC                            which wrong implementations would pass?

    \b
    For a pack's author:
      conformkit pack lint PACK                        overlaps, gaps and dead rules

    Defaults come from [tool.conformkit] in the nearest pyproject.toml.
    """
    if ctx.invoked_subcommand in _CONFIGURABLE:
        settings = asdict(read_settings(Path.cwd()))
        ctx.default_map = {ctx.invoked_subcommand: {key: value for key, value in settings.items() if value != ()}}
    elif ctx.invoked_subcommand in _READERS:
        ctx.default_map = {ctx.invoked_subcommand: read_settings(Path.cwd()).reading_defaults}
