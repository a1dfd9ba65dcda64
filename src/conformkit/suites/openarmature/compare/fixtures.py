"""From a Scenario back to a fixture. The loader checks each, so that none is written that it would read otherwise."""

import re
from collections.abc import Iterator

import msgspec
import yaml

from conformkit.runner.driver import Json
from conformkit.runner.results import Verdict
from conformkit.suites.openarmature.compare.answers import answer
from conformkit.suites.openarmature.edition import Edition
from conformkit.suites.openarmature.fixture.document import Document, Mark
from conformkit.suites.openarmature.fixture.forms import WrittenCase
from conformkit.suites.openarmature.fixture.split import Split, split


def scenario_of(case: Json, capability: str, edition: Edition) -> Json | None:
    """The Scenario of a case as a fixture writes it, or None if the loader finds a fault."""
    parts = _split(case, capability, edition)
    return None if parts.problems else msgspec.json.decode(msgspec.json.encode(parts.expectation.scenario))


def case_of(scenario: Json, edition: Edition) -> Json | None:
    """A case, without assertions, that has this Scenario. There is one only for a single, implied invocation."""
    case = _as_written(scenario["setup"])
    return case if scenario_of(case, scenario["capability"], edition) == scenario else None


def stage(scenario: Json, observation: Json, name: str, edition: Edition) -> dict[str, bytes]:
    if (case := case_of(scenario, edition)) is None:
        return {}
    case |= dict(_assertions(case, answer(scenario, observation, edition.channels)))
    parts = _split(case, scenario["capability"], edition)
    if parts.problems or parts.expectation.judge(observation).verdict is not Verdict.PASSED:
        return {}
    text = yaml.dump(case, Dumper=_Dumper, sort_keys=False, default_flow_style=None, width=110)
    header = "# Found by `conformkit compare`. It expects one driver's answer: check that against the spec.\n"
    return {f"{scenario['capability']}/{name}.yaml": (header + text).encode()}


def _split(case: Json, capability: str, edition: Edition) -> Split:
    return split(WrittenCase(Document(case, Mark(1, 1)), (), case), capability, edition)


def _as_written(value: Json) -> Json:
    """A node is a list of directives in a Scenario, and a mapping in a fixture."""
    if isinstance(value, dict):
        return {key: _as_written(member) for key, member in value.items()}
    if not isinstance(value, list):
        return value
    if value and all(isinstance(item, dict) and item.keys() == {"name", "value"} for item in value):
        return {str(item["name"]): _as_written(item["value"]) for item in value}
    return [_as_written(item) for item in value]


def _assertions(case: Json, seen: Json) -> Iterator[tuple[str, Json]]:
    if error := seen["setup"].get("compile_error"):
        yield "expected_compile_error", error.get("category")
        return
    if (warnings := seen["setup"].get("compile_warnings", [])) or "subgraphs" in case:
        yield "expected_compile_warning", sorted(set(warnings))
    for step in seen["steps"]:
        yield from [("expected_error", step["error"])] if "error" in step else []
        expected = {"final_state": step.get("state"), "execution_order": step.get("execution_order")}
        expected["observer_events"] = _ordered_events(step.get("observer_events", {}))
        yield "expected", {key: value for key, value in expected.items() if value is not None}


def _ordered_events(received: dict[str, list[Json]]) -> Json:
    """The events of each observer that saw no concurrent work, whose order is open."""
    return {name: events for name, events in received.items() if all(e.get("step") is not None for e in events)} or None


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_str(self, data: str) -> yaml.ScalarNode:
        """PyYAML quotes by YAML 1.1, to which `1e3` and `0o7` are text."""
        return self.represent_scalar("tag:yaml.org,2002:str", data, '"' if re.match(r"[-+.0-9]", data) else None)


_Dumper.add_representer(str, _Dumper.represent_str)
