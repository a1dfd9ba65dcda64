"""What a case tells an invocation about itself, and the law on the ids that it then has (observability §3, §5.1)."""

import re
from collections.abc import Iterator
from typing import Any

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.judge.laws import StepLaw
from conformkit.suites.openarmature.judge.rulebook import Checks
from conformkit.suites.openarmature.judge.values import UUID4
from conformkit.suites.openarmature.judge.view import View
from conformkit.suites.openarmature.scenario import INVOCATION


def arguments_of(view: View) -> dict[str, Json]:
    """The inputs of the step in scope: its own, and else the case's."""
    return view.scenario.setup | view.scenario.steps[view.scope or 0].args


def is_fresh_invocation(view: View) -> bool:
    """Whether the step's own arguments say all about it. A resume inherits some, and a harness chooses its own."""
    return view.scenario.steps[view.scope or 0].kind == INVOCATION and "resume_invocation" not in arguments_of(view)


def keys_added_by(directives: Json) -> Iterator[str]:
    """The keys of every `augment_metadata…` directive, whether on a node, a fan-out or a branch."""
    if isinstance(directives, list | tuple):
        for each in directives:
            yield from keys_added_by(each)
    elif isinstance(directives, dict):
        on_node = directives.keys() == {"name", "value"}
        for name, value in [(directives["name"], directives["value"])] if on_node else directives.items():
            yield from value if str(name).startswith("augment_metadata") else keys_added_by(value)


def lasting_metadata(view: View) -> dict[str, Json]:
    """The caller's entries that no node overwrites, which all work of the invocation must therefore carry."""
    if not is_fresh_invocation(view) or not (entries := arguments_of(view).get("caller_metadata")):
        return {}
    overwritten = set(keys_added_by(view.scenario.setup))
    return {key: value for key, value in entries.items() if key not in overwritten}


def _ids_are_given_or_generated(step: dict[str, Any], view: View) -> Iterator[str]:
    if not is_fresh_invocation(view):
        return
    arguments = arguments_of(view)
    supplied = {
        "invocation_id": arguments.get("caller_invocation_id"),
        "correlation_id": arguments.get("correlation_id", arguments.get("caller_correlation_id")),
    }
    earlier = [each.get(name) for each in view.observation.steps[: view.scope] for name in supplied]
    for name, due in supplied.items():
        if due is not None and step[name] != due:
            yield f"the `{name}` is {step[name]!r}, though the caller gave {due!r}"
        elif due is None and not re.fullmatch(UUID4, step[name]):
            yield f"the generated `{name}` is {step[name]!r}, and no UUIDv4"
        elif due is None and step[name] in (*earlier, *supplied.values()):
            yield f"the generated `{name}` repeats the id {step[name]!r}"


LAWS = [
    StepLaw(
        "ids-are-given-or-generated",
        "observability §3.1",
        "An invocation id or a correlation id is the caller's, verbatim, or else a fresh UUIDv4.",
        ("invocation_id", "correlation_id"),
        _ids_are_given_or_generated,
    ),
]

CHECKS = Checks(laws=LAWS)
