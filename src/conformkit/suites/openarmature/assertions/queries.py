"""Assertions on a direct call, and on each of several invocations."""

from typing import Literal

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.judge.assertion import Assertion
from conformkit.suites.openarmature.judge.claims import CLAIMS
from conformkit.suites.openarmature.judge.query import it
from conformkit.suites.openarmature.judge.records import ByName, Read, Record, Written
from conformkit.suites.openarmature.judge.sources import param, step, steps
from conformkit.suites.openarmature.judge.values import EXACT
from conformkit.suites.openarmature.scenario import EXPECTED


def _kind(returned: Json) -> str:
    return "mutable_mapping" if returned["mutable"] else "immutable_mapping"


def _exception(record: Json) -> Json:
    return None if record["outcome"] == "completed" else record["error"]["chain"][0]["type"]


def _by_name(records: list[Json], names: list[str | None]) -> dict[str, Json]:
    return {name: record for name, record in zip(names, records, strict=True) if name is not None}


_RESULT = Record(
    {
        "value": Read(it["direct_call_result"]["value"], EXACT),
        "type": Read(it["direct_call_result"].map(_kind), Written(Literal["immutable_mapping", "mutable_mapping"])),
        "exception": Read(it.map(_exception), Written(None)),
    }
)

DIRECTIVES = {
    "observability": [
        Assertion("direct_call_result", EXPECTED, step, _RESULT, help="What the `direct_call` returned."),
        Assertion(
            "per_invocation",
            EXPECTED,
            steps.map(_by_name, param("step_names")),
            ByName(CLAIMS),
            help="Named claims on each named invocation.",
        ),
    ]
}
