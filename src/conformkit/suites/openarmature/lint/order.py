"""Finding the nodes whose result depends on the order of their directives (§8.3, proposal 0087)."""

from collections.abc import Callable, Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

from conformkit.runner.driver import Json
from conformkit.runner.findings import Finding
from conformkit.suites.openarmature.fixture.load import Fixture
from conformkit.suites.openarmature.fixture.problems import KeyPath
from conformkit.suites.openarmature.fixture.split import Use
from conformkit.suites.openarmature.lint import rules
from conformkit.suites.openarmature.scenario import NODE

_METADATA = "the invocation metadata"
_BUCKET = "the observer's bucket"


class _Effect(NamedTuple):
    """Two directives conflict when both set one thing, or one changes what the other reads."""

    sets: frozenset[str] = frozenset()
    changes: str = ""
    reads: str = ""
    ends_node: bool = False
    is_seen: bool = False


def _fields(names: Iterable[str]) -> frozenset[str]:
    return frozenset(f"the field `{name}`" for name in names if name != "multiplier")


def _call(value: Json) -> _Effect:
    stored = [value["stores_response_in"]] if "stores_response_in" in value else []
    return _Effect(_fields(stored), reads=_METADATA, is_seen=True)


def _augment(value: Json) -> _Effect:
    return _Effect(frozenset(f"the metadata key `{key}`" for key in value), changes=_METADATA, is_seen=True)


_EFFECTS: dict[tuple[str, ...], Callable[[Json], _Effect]] = {
    ("update", "update_pure", "update_from_field", "update_pure_from_state"): lambda value: _Effect(_fields(value)),
    ("augment_metadata", "augment_metadata_from_field"): _augment,
    ("capture_invocation_metadata_into",): lambda field: _Effect(_fields([field]), reads=_METADATA),
    ("calls_llm", "calls_embed", "calls_rerank", "calls_tool"): _call,
    ("emits_log",): lambda _: _Effect(reads=_METADATA, is_seen=True),
    ("then_drop_for_current_invocation",): lambda _: _Effect(changes=_BUCKET),
    ("capture_queryable_observer_read_into", "then_assert_bucket_absent_into"): lambda _: _Effect(reads=_BUCKET),
    ("raises", "suspend_with_descriptor"): lambda _: _Effect(ends_node=True, is_seen=True),
}
_EFFECT_OF = {name: effect for names, effect in _EFFECTS.items() for name in names}


def dependent_nodes(fixture: Fixture) -> Iterator[Finding]:
    nodes: dict[KeyPath, dict[str, Use]] = {}
    for use in (use for case in fixture.cases if not case.split.problems for use in case.split.uses):
        if use.position == NODE and use.name in _EFFECT_OF:
            nodes.setdefault(use.path[:-1], {})[use.name] = use
    for uses in nodes.values():
        for first, second in combinations(uses.values(), 2):
            if reason := _conflict(_EFFECT_OF[first.name](first.value), _EFFECT_OF[second.name](second.value)):
                message = f"`{first.name}` runs before `{second.name}`, and the order matters: {reason}."
                yield rules.ORDER_DEPENDENT_NODE.at(str(fixture.file), fixture.line(first.path), message)


def _conflict(first: _Effect, second: _Effect) -> str | None:
    if both := first.sets & second.sets:
        return f"both set {min(both)}"
    for one, other in ((first, second), (second, first)):
        if one.changes and one.changes == other.reads:
            return f"one changes {one.changes}, and the other reads it"
        if one.ends_node and other.is_seen:
            return "one ends the node"
    return None
