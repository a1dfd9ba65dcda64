"""Wrong versions of a Judgment Pack Expectation. Each contradicts the Observation by a rule, not by the judge."""

from collections.abc import Iterator
from typing import Any, TypeAlias, get_args

from msgspec import Struct
from msgspec.structs import replace

from conformkit.jps import ErrorClass, Kind, Reason
from conformkit.runner.driver import Json
from conformkit.suites.judgment_pack.judge import (
    LAYERS,
    ExpectedDisposition,
    ExpectedDocument,
    ExpectedError,
    ExpectedHandoff,
)
from conformkit.suites.judgment_pack.observation import Advisory, Result, RuleName

Expected: TypeAlias = ExpectedDocument | ExpectedDisposition | ExpectedError

_ROOT = "expectedDisposition"
_TARGET = "expectedHandoffTarget"
_ROUTES = f"{_ROOT}.handoff.routes"
_ADVISORIES = "expectedAdvisories"
_VOCABULARIES = {"kind": tuple(Kind), "state": ("none", "requested")}
_OPTIONAL_MEMBERS: dict[str, list[tuple[str, Any]]] = {
    _ROOT: [("outcomeId", None)],
    f"{_ROOT}.handoff": [("triggeredBy", None), ("routes", None), ("routes", [])],
}
_ANY_ADVISORY = Advisory("JPS-RULES-OVERLAP", "exact", "/rules/0", (RuleName("?", "?"), RuleName("!", "!")))
_ANY_DISPOSITION = {"kind": "unresolved", "reasons": ["unknown"], "handoff": {"state": "none"}}


class Mutant(Struct, frozen=True):
    """Judging `expectation` against `observation` must fail. `leaf` is the path of the assertion that it tests."""

    leaf: str
    description: str
    expectation: Expected
    observation: Json


def leaves(expected: Expected) -> list[str]:
    """The path of each assertion. A document case's diagnostic is none, since its codes are not normative."""
    match expected:
        case ExpectedDocument():
            return ["expectedResult", "layer", *([] if expected.advisories is None else [_ADVISORIES])]
        case ExpectedError():
            return ["expectedErrorClass", *(["expectedErrorPhase"] if expected.phase else [])]
        case ExpectedHandoff():
            return [*_leaves(_ROOT, expected.disposition), _TARGET]
        case ExpectedDisposition():
            return list(_leaves(_ROOT, expected.disposition))


def _leaves(path: str, value: Any) -> Iterator[str]:
    if isinstance(value, dict) and value:
        for name, member in value.items():
            yield from _leaves(f"{path}.{name}", member)
    elif isinstance(value, list) and value:
        for index, item in enumerate(value):
            yield from _leaves(f"{path}[{index}]", item)
    else:
        yield path


def mutants(expected: Expected, observation: Json) -> Iterator[Mutant]:
    """`observation` is one that the Expectation passes."""
    match expected:
        case ExpectedDocument():
            return _document_mutants(expected, observation)
        case ExpectedError():
            return _error_mutants(expected, observation)
        case ExpectedDisposition():
            return _disposition_mutants(expected, observation)


def _document_mutants(expected: ExpectedDocument, observation: Json) -> Iterator[Mutant]:
    for result in get_args(Result):
        if result != expected.result:
            yield Mutant("expectedResult", f"expect {result}", replace(expected, result=result), observation)
    for layer in LAYERS:
        if expected.result != "valid" and layer != expected.layer:
            yield Mutant("layer", f"expect the {layer} layer", replace(expected, layer=layer), observation)
        # A valid document is valid at each earlier layer too, so here it is the Observation that falls short.
        elif LAYERS.index(layer) < LAYERS.index(expected.layer):
            yield Mutant("layer", f"observe only the {layer} layer", expected, observation | {"layer": layer})
    if (expected.result, expected.layer) == ("valid", "carrier"):
        yield Mutant("layer", "observe a fault there", expected, {"result": "invalid", "layer": "carrier"})
    for description, wrong in () if expected.advisories is None else _wrong_advisories(expected.advisories):
        yield Mutant(_ADVISORIES, description, replace(expected, advisories=wrong), observation)


def _wrong_advisories(advisories: tuple[Advisory, ...]) -> Iterator[tuple[str, tuple[Advisory, ...]]]:
    """A witness, a rewrite and the effect's wording are left alone: more than one of each is right."""
    yield "expect one more advisory", (*advisories, _ANY_ADVISORY)
    for index, each in enumerate(advisories):
        rest = advisories[:index] + advisories[index + 1 :]
        yield f"drop advisory {index}", rest
        changes: dict[str, Any] = {
            "code": f"{each.code}x",
            "certainty": "not-excluded" if each.certainty == "exact" else "exact",
            "path": f"{each.path}0",
            "rules": _ANY_ADVISORY.rules,
            "severity": each.severity and each.severity | {"validate": "error"},
            "overlap": each.overlap and each.overlap | {"path": "?"},
        }
        for name in filter(changes.get, changes):
            yield f"expect another {name} in advisory {index}", (*rest, replace(each, **{name: changes[name]}))


def _error_mutants(expected: ExpectedError, observation: Json) -> Iterator[Mutant]:
    leaf = "expectedErrorClass"
    for name in (*ErrorClass, f"{expected.error_class}x"):
        if name != expected.error_class:
            yield Mutant(leaf, f"expect {name}", replace(expected, error_class=str(name)), observation)
    a_disposition = ExpectedDisposition(disposition=_ANY_DISPOSITION, lines=expected.lines)
    yield Mutant(leaf, "expect a disposition", a_disposition, observation)
    yield Mutant(leaf, "observe a disposition too", expected, observation | {"disposition": _ANY_DISPOSITION})
    if expected.phase:
        phase = "evaluation" if expected.phase == "preflight" else "preflight"
        yield Mutant("expectedErrorPhase", f"expect {phase}", replace(expected, phase=phase), observation)


def _disposition_mutants(expected: ExpectedDisposition, observation: Json) -> Iterator[Mutant]:
    for leaf, description, wrong in _wrong_values(_ROOT, expected.disposition):
        yield Mutant(leaf, description, replace(expected, disposition=wrong), observation)
    for name in ErrorClass:
        an_error = ExpectedError(error_class=name.value, phase=None, lines=expected.lines)
        yield Mutant(f"{_ROOT}.kind", f"expect {name}", an_error, observation)
    if isinstance(expected, ExpectedHandoff):
        target = expected.target or {"kind": "queue", "name": ""}
        others = [target | {name: f"{value}x"} for name, value in target.items()]
        for other in (*others, None) if expected.target else others:
            yield Mutant(_TARGET, f"expect the target {other}", replace(expected, target=other), observation)


def _wrong_values(path: str, value: Any) -> Iterator[tuple[str, str, Any]]:
    """Only routes are ever swapped: the other two lists of a disposition are sets (§8.3)."""
    if path == _ROUTES and isinstance(value, list):
        yield from _wrong_routes(value)
    elif isinstance(value, dict):
        yield from _wrong_objects(path, value)
    elif isinstance(value, list):
        yield from _wrong_sets(path, value)
    else:
        others = (*_VOCABULARIES.get(path.rpartition(".")[2], ()), f"{value}x")
        yield from ((path, f"expect {other}", str(other)) for other in others if other != value)


def _wrong_objects(path: str, value: dict[str, Any]) -> Iterator[tuple[str, str, Any]]:
    for name, member in value.items():
        leaf, rest = next(_leaves(f"{path}.{name}", member)), {key: value[key] for key in value if key != name}
        yield leaf, f"drop {name}", rest
        yield leaf, f"misspell {name}", rest | {f"{name}x": member}
        yield leaf, f"expect {name} to be null", rest | {name: None}
        for inner, description, wrong in _wrong_values(f"{path}.{name}", member):
            yield inner, description, rest | {name: wrong}
    for optional, empty in _OPTIONAL_MEMBERS.get(path, ()):
        if optional not in value:
            yield next(_leaves(path, value)), f"expect {optional} to be {empty}, not absent", value | {optional: empty}


def _wrong_routes(routes: list[Any]) -> Iterator[tuple[str, str, Any]]:
    first = next(_leaves(_ROUTES, routes))
    yield first, "add a route", [*routes, {"kind": "queue", "name": "?"}]
    if routes != routes[::-1]:
        yield first, "reverse the routes", routes[::-1]
    for index, route in enumerate(routes):
        path, before, after = f"{_ROUTES}[{index}]", routes[:index], routes[index + 1 :]
        yield next(_leaves(path, route)), f"drop route {index}", before + after
        for leaf, description, wrong in _wrong_values(path, route):
            yield leaf, description, [*before, wrong, *after]


def _wrong_sets(path: str, items: list[Any]) -> Iterator[tuple[str, str, Any]]:
    others = [reason.value for reason in Reason if reason not in items]
    yield from ((next(_leaves(path, items)), f"add {other}", [*items, other]) for other in others)
    for index, item in enumerate(items):
        leaf, rest = f"{path}[{index}]", items[:index] + items[index + 1 :]
        yield leaf, f"drop {item}", rest
        yield leaf, f"repeat {item}", [*items, item]
        yield from ((leaf, f"expect {other} for {item}", [*rest, other]) for other in others)
