"""`conformkit pack`."""

import click

from conformkit.cli.pack import diff, evaluate, lint, validate


@click.group("pack", commands=[each.command for each in (validate, evaluate, lint, diff)])
def command() -> None:
    """Validate, evaluate, test, lint and compare Judgment Packs. A file named `-` is standard input.

    \b
    Examples:
      conformkit pack validate refund.json
      conformkit pack evaluate refund.json --facts order.json --explain
      conformkit pack lint refund.json --facts orders.csv
      conformkit pack diff released.json refund.json
    """
