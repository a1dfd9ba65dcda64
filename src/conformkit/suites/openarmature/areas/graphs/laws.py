"""Laws on what a raised error carries (graph-engine §4)."""

import json
import re
from collections.abc import Iterator
from typing import Any

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.areas.graphs.channels import Link
from conformkit.suites.openarmature.judge.expectation import descend
from conformkit.suites.openarmature.judge.laws import StepLaw
from conformkit.suites.openarmature.judge.rulebook import Checks
from conformkit.suites.openarmature.judge.sources import given_nodes
from conformkit.suites.openarmature.judge.view import View

RUNTIME_CATEGORIES = (
    "node_exception",
    "edge_exception",
    "reducer_error",
    "routing_error",
    "state_validation_error",
    "parallel_branches_branch_failed",
)
"""Those of the errors that end a run at a node."""

_WITH_A_CAUSE = (
    "edge_exception",
    "reducer_error",
    "parallel_branches_branch_failed",
    "checkpoint_state_migration_failed",
    "session_state_migration_failed",
)


def _raised(step: dict[str, Any]) -> Link:
    """The outermost link. One further in may be a mock that only bears an engine's category."""
    link: Link = step["error"]["chain"][0]
    return link


def _names(link: Link) -> set[str]:
    """The words of an error's message and fields, in the form of `_folded`. How it names a thing is left to it."""
    fields = [value for name, value in link["fields"].items() if name != "recoverable_state"]
    text = f"{link['message']} {json.dumps(fields, ensure_ascii=False)}"
    return set(map(_folded, re.findall(r"\w+", text)))


def _folded(name: str) -> str:
    """The same for a name in any language's casing."""
    return name.replace("_", "").lower()


def _is_named(name: str, link: Link) -> bool:
    return _names(link).issuperset(map(_folded, re.findall(r"\w+", name)))


def _declared_fields(view: View) -> list[tuple[str, Json]]:
    """Those of all the case's graphs."""
    schemas = (value for path, value in descend(view.scenario.setup, ()) if path[-2:] == ("state", "fields"))
    return [field for schema in schemas for field in schema.items()]


def _keeps_the_state(step: dict[str, Any], view: View) -> Iterator[str]:
    link = _raised(step)
    is_due = link["category"] in RUNTIME_CATEGORIES and link["category"] != "state_validation_error"
    if is_due and not isinstance(link["fields"].get("recoverable_state"), dict):
        yield f"the {link['category']} has no `recoverable_state`"


def _keeps_the_cause(step: dict[str, Any], view: View) -> Iterator[str]:
    if _raised(step)["category"] in _WITH_A_CAUSE and len(step["error"]["chain"]) < 2:
        yield f"the {_raised(step)['category']} has no cause"


def _reducer_error_names_its_source(step: dict[str, Any], view: View) -> Iterator[str]:
    if (link := _raised(step))["category"] != "reducer_error":
        return
    reducers = ((name, field["reducer"]) for name, field in _declared_fields(view) if field.get("reducer"))
    pairs = ((name, reducer if isinstance(reducer, str) else next(iter(reducer))) for name, reducer in reducers)
    if not any(_is_named(field, link) and _is_named(reducer, link) for field, reducer in pairs):
        yield "the reducer_error does not name a field and its reducer"
    if link.get("node") not in (each["node"] for each in given_nodes(view)):
        yield "the reducer_error names no node"


def _validation_error_names_a_field(step: dict[str, Any], view: View) -> Iterator[str]:
    """The offending field may be one that is written and not declared."""
    if (link := _raised(step))["category"] != "state_validation_error":
        return
    inputs = [view.scenario.setup, *(each.args for each in view.scenario.steps)]
    updates = (value for path, value in descend([*given_nodes(view), *inputs], ()) if _is_update(path, value))
    fields = [*(name for name, _ in _declared_fields(view)), *(name for update in updates for name in update)]
    if not any(_is_named(name, link) for name in fields):
        yield "the state_validation_error names no field"


def _is_update(path: tuple[object, ...], value: Json) -> bool:
    return isinstance(value, dict) and re.search("update|success|initial_state", str(path[-1:])) is not None


LAWS = [
    StepLaw(
        "failure-keeps-the-state",
        "graph-engine §4",
        "The error of a node, an edge, a reducer or a route has the state that the run had reached.",
        ("error",),
        _keeps_the_state,
    ),
    StepLaw(
        "wrapping-error-keeps-its-cause",
        "graph-engine §4",
        "The error of an edge, a reducer, a branch or a migration has the original exception as its cause.",
        ("error",),
        _keeps_the_cause,
    ),
    StepLaw(
        "reducer-error-names-its-source",
        "graph-engine §4",
        "A `reducer_error` has the node, and names the field and the reducer in its message or in its fields.",
        ("error",),
        _reducer_error_names_its_source,
    ),
    StepLaw(
        "validation-error-names-a-field",
        "graph-engine §4",
        "A `state_validation_error` names a field, in its message or in its fields.",
        ("error",),
        _validation_error_names_a_field,
    ),
]

CHECKS = Checks(laws=LAWS)
