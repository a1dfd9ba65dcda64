"""`conformkit schema`."""

from collections.abc import Callable
from importlib import import_module
from types import GenericAlias
from typing import Annotated, Any

import click
import msgspec

from conformkit.audit.results import Audit
from conformkit.drivers.stdio.protocol import Message
from conformkit.reports.findings import LintReport
from conformkit.runner import jsontext
from conformkit.runner.runs import Run
from conformkit.suites.judgment_pack import observation as pack_observation
from conformkit.suites.judgment_pack import scenario as pack_scenario
from conformkit.suites.openarmature import observation, scenario

_DIALECT = "https://json-schema.org/draft/2020-12/schema"


def _any_of(*kinds: Any) -> dict[str, Any]:
    schemas, definitions = msgspec.json.schema_components(kinds)
    return {"anyOf": schemas, "$defs": definitions}


def _channels(at: str) -> Any:
    fields = [
        (channel.name, Annotated[channel.type, msgspec.Meta(description=channel.help)], msgspec.UNSET)
        for channel in observation.channels().values()
        if channel.at == at
    ]
    return msgspec.defstruct(f"{at.capitalize()}Channels", fields)


def _observation() -> dict[str, Any]:
    steps, setup = _channels("step"), _channels("setup")
    fields: list[Any] = [
        ("steps", GenericAlias(list, steps)),
        ("setup", setup, msgspec.UNSET),
        ("reruns", list[Any], []),
    ]
    return _any_of(msgspec.defstruct("Observation", fields), pack_observation.Validated, pack_observation.Evaluated)


_SCHEMAS: dict[str, Callable[[], dict[str, Any]]] = {
    "fixture": lambda: import_module("conformkit.suites.openarmature.fixture_schema").fixture_schema(),
    "protocol": lambda: msgspec.json.schema(Message),
    "scenario": lambda: _any_of(scenario.Scenario, pack_scenario.Scenario),
    "observation": _observation,
    "report": lambda: msgspec.json.schema(Run),
    "lint": lambda: msgspec.json.schema(LintReport),
    "audit": lambda: msgspec.json.schema(Audit),
}


@click.command("schema")
@click.argument("name", metavar="NAME", type=click.Choice(list(_SCHEMAS)))
def command(name: str) -> None:
    """Print the JSON Schema of a file or a message.

    \b
    NAME is one of:
      fixture                          an OpenArmature fixture
      protocol, scenario, observation  what crosses a driver's pipe
      report, lint, audit              what --json writes for `run`, `lint` and `audit`

    \b
    Example:
      conformkit schema fixture > fixture.schema.json
    """
    click.echo(jsontext.encode({"$schema": _DIALECT, **_SCHEMAS[name]()}, indent=2))
