"""`conformkit schema`."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import click
import msgspec

from conformkit.drivers.stdio.protocol import Message
from conformkit.reports.findings import LintReport
from conformkit.runner import jsontext
from conformkit.runner.runs import Run

_DIALECT = "https://json-schema.org/draft/2020-12/schema"


def _of(kind: Any) -> Callable[[], dict[str, Any]]:
    return lambda: msgspec.json.schema(kind)


def _fixture() -> dict[str, Any]:
    schema: dict[str, Any] = import_module("conformkit.suites.openarmature.fixture_schema").fixture_schema()
    return schema


_SCHEMAS = {"fixture": _fixture, "protocol": _of(Message), "report": _of(Run), "lint": _of(LintReport)}


@click.command("schema")
@click.argument("name", type=click.Choice(list(_SCHEMAS)))
def command(name: str) -> None:
    """Print the JSON Schema of a fixture, a protocol message, or a report of `run` or `lint`.

    \b
    Example:
      conformkit schema fixture > fixture.schema.json
    """
    click.echo(jsontext.encode({"$schema": _DIALECT, **_SCHEMAS[name]()}, indent=2))
