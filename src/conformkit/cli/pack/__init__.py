"""`conformkit pack`."""

from importlib import import_module

import click

_COMMANDS = ("validate", "evaluate", "test", "lint", "diff")


class _Commands(click.Group):
    """Imports only the command that is run, so that one evaluation does not wait for the analysis to load."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in _COMMANDS else None


@click.group("pack", cls=_Commands, commands=[click.Command(name) for name in _COMMANDS])
def command() -> None:
    """Validate, evaluate, test, lint and compare Judgment Packs. A file named `-` is standard input.

    \b
    Examples:
      conformkit pack validate refund.json
      conformkit pack evaluate refund.json --facts order.json --explain
      conformkit pack test my-project
      conformkit pack lint refund.json --facts orders.csv
      conformkit pack diff released.json refund.json
    """
