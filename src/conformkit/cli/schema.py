"""`conformkit schema`."""

import click
import msgspec

from conformkit.audit.results import Audit
from conformkit.changes.review import Review
from conformkit.cli.options import version_option
from conformkit.coverage.measuring import Coverage
from conformkit.drivers.stdio.protocol import Message
from conformkit.reports.findings import LintReport
from conformkit.runner import jsontext
from conformkit.runner.collection import named_versions
from conformkit.runner.driver import Json
from conformkit.runner.runs import Run
from conformkit.suites import SPECS

_DIALECT = "https://json-schema.org/draft/2020-12/schema"


_OF_THE_SPECS = ("fixture", "scenario", "observation", "plan", "answer")
_OF_THE_KIT = {
    "protocol": Message,
    "report": Run,
    "lint": LintReport,
    "audit": Audit,
    "coverage": Coverage,
    "diff": Review,
}


@click.command("schema")
@click.argument("name", metavar="NAME", type=click.Choice([*_OF_THE_SPECS, *_OF_THE_KIT]))
@version_option
def command(name: str, spec_version: str | None) -> None:
    """Print the JSON Schema of a file or a message.

    \b
    NAME is one of:
      fixture                          an OpenArmature fixture
      protocol, scenario, observation  what crosses a driver's pipe
      plan, answer                     what crosses it in their place under protocol 2
      report                           what `run --json` writes
      lint, audit, coverage, diff      what --json writes for those commands

    Without --spec-version, a fixture's schema is that of the oldest version, as a suite that tells nothing is read.

    \b
    Example:
      conformkit schema fixture --spec-version 0.121.0 > fixture.schema.json
    """
    click.echo(jsontext.encode({"$schema": _DIALECT, **_schema(name, spec_version)}, indent=2))


def _schema(name: str, version: str | None) -> dict[str, Json]:
    if name in _OF_THE_KIT:
        return msgspec.json.schema(_OF_THE_KIT[name])
    named = named_versions(list(SPECS.values()), version)
    shares = [spec.schema(name, named.get(spec.name, spec.versions[0])) for spec in SPECS.values()]
    if whole := next((share for share in shares if isinstance(share, dict)), None):
        return whole
    schemas, definitions = msgspec.json.schema_components([kind for share in shares for kind in share])
    return {"anyOf": schemas, "$defs": definitions}
