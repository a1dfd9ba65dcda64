"""Which edits make a case ask less of an implementation. That depends on the matcher of what was edited."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from msgspec import UNSET

from conformkit.changes.edits import Edit, fingerprint, value_at
from conformkit.runner.driver import Json
from conformkit.suites.openarmature.fixture.problems import KeyPath
from conformkit.suites.openarmature.judge import lists, records, relations
from conformkit.suites.openarmature.judge.claims import ClaimBlock, Restatement, as_matcher
from conformkit.suites.openarmature.judge.match import Matcher
from conformkit.suites.openarmature.judge.rulebook import Rulebook
from conformkit.suites.openarmature.judge.values import BINDING_TOKEN, FORMAT_TOKENS, VALUE, Absent, Data
from conformkit.suites.openarmature.judge.view import is_number


class Strength(NamedTuple):
    """A case as it is `written`, with the matcher of each assertion by its path."""

    written: Json
    matchers: Mapping[KeyPath, Matcher]
    rules: Rulebook

    def matcher_at(self, path: KeyPath) -> Matcher | None:
        """That of the value at a path, if the path is in an assertion."""
        root = next((path[:n] for n in range(len(path), 0, -1) if path[:n] in self.matchers), None)
        if root is None:
            return None
        matcher = _unwrapped(self.matchers[root], value_at(self.written, root))
        for length in range(len(root), len(path)):
            inner = _inside(matcher, path[length], self.rules)
            matcher = _unwrapped(inner, value_at(self.written, path[: length + 1]))
        return matcher


def loosens(edit: Edit, old: Strength, new: Strength) -> bool:
    if edit.reorders:
        return False
    if "requires_capability" in edit.new_path[:1] or "run_count" in edit.old_path[:1]:
        return _runs_less(edit)
    if edit.old is UNSET:
        return isinstance(new.matcher_at(edit.new_path[:-1]), relations.OneOf)
    if (matcher := old.matcher_at(edit.old_path)) is None:
        return False
    if edit.new is UNSET:
        return _is_lost(edit, matcher, old, new)
    if isinstance(matcher, relations.Limit) and is_number(edit.old) and is_number(edit.new):
        return bool(edit.new > edit.old if matcher.upper else edit.new < edit.old)
    if isinstance(matcher, relations.Membership) and isinstance(edit.old, str) and isinstance(edit.new, str):
        return edit.new in edit.old if matcher.present else edit.old in edit.new
    is_one_of_a_set = isinstance(edit.old, list) and isinstance(edit.new, str) and edit.new in edit.old
    return is_one_of_a_set or _vagueness(edit.new) > _vagueness(edit.old)


def _runs_less(edit: Edit) -> bool:
    """A new gate excuses some drivers from the case, and fewer runs show less of their determinism."""
    if edit.new_path[0] == "requires_capability":
        return edit.old is UNSET
    return edit.new is UNSET or (is_number(edit.old) and is_number(edit.new) and edit.new < edit.old)


def _is_lost(edit: Edit, matcher: Matcher, old: Strength, new: Strength) -> bool:
    """A list that names every observed item says something else without one of them, and no less."""
    around, key = old.matcher_at(edit.old_path[:-1]), edit.old_path[-1]
    if isinstance(key, int):
        return isinstance(around, lists.Each | lists.Subsequence | Absent) or "absent_keys" in str(edit.old_path[-2])
    if isinstance(matcher, Restatement | records.Remark):
        return False
    is_bound = isinstance(around, ClaimBlock) and old.rules.claim(key) is not None
    if is_bound and _predicates(edit.new_path[:-1], new) >= _predicates(edit.old_path[:-1], old):
        return False
    return key not in _declared_absent(edit.new_path, new) and not _has_moved(edit, old, new)


def _predicates(block: KeyPath, case: Strength) -> int:
    """How many claims of a block check something themselves. One that gives way to another is replaced, not lost."""
    claims = (case.rules.claim(name) for name in value_at(case.written, block))
    return sum(claim is not None and not isinstance(claim, Restatement) for claim in claims)


def _declared_absent(path: KeyPath, case: Strength) -> Iterator[Json]:
    """The keys that a form such as `metadata_absent` forbids in the mapping around the path."""
    with suppress(LookupError, TypeError):
        for outer, prefix in ((path[:-1], "absent"), (path[:-2], f"{path[-2]}_absent")):
            record = value_at(case.written, outer)
            for name, listed in record.items() if isinstance(record, dict) else ():
                yield from listed if name.startswith(prefix) and isinstance(listed, list) else ()


def _has_moved(edit: Edit, old: Strength, new: Strength) -> bool:
    """Whether the same assertion now stands on the same step in another place, such as inside `expected`."""

    def steps(path: KeyPath) -> list[str | int]:
        return [key for key in path if key not in ("expected", "../expected")]

    arrivals = (path for path in new.matchers if path not in old.matchers and steps(path) == steps(edit.new_path))
    return any(fingerprint(value_at(new.written, path)) == fingerprint(edit.old) for path in arrivals)


def _vagueness(value: Json) -> int:
    """How many values a written one matches: one, those of a format, or nearly all."""
    if value in ("<any-string>", "*", {}) or (isinstance(value, dict) and "non_empty_string" in value):
        return 2
    if isinstance(value, str):
        return int(any(token.fullmatch(value) for token in (*FORMAT_TOKENS, BINDING_TOKEN)))
    return 0


def _unwrapped(matcher: Matcher, written: Json) -> Matcher:
    """The matcher that compares the written value, beneath those that only choose what it reads."""
    match matcher:
        case records.Read() | records.Written():
            return _unwrapped(matcher.matcher, written)
        case records.Recursive():
            return _unwrapped(matcher.resolve(), written)
        case records.Forms():
            return _unwrapped(matcher.chosen(written) or VALUE, written)
        case lists.Some() | lists.Every():
            return _unwrapped(matcher.item, written)
    return matcher


def _inside(matcher: Matcher, key: str | int, rules: Rulebook) -> Matcher:
    match matcher:
        case records.Record():
            return matcher.matcher_of(str(key)) or VALUE
        case records.ByName() | lists.Ordered() | lists.Unordered() | lists.Subsequence() | lists.Each():
            return matcher.item
        case Data():
            return matcher.keys.get(str(key), matcher)
        case ClaimBlock():
            return claim_matcher(str(key), rules)
    return VALUE


def claim_matcher(name: str, rules: Rulebook) -> Matcher:
    return VALUE if (claim := rules.claim(name)) is None else as_matcher(claim)
