"""The linter's checks that only read the pack: what it declares and never uses, and its facts' types and names."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain

from conformkit.jps import pointers
from conformkit.jps.admission import admit_document
from conformkit.jps.authoring.draft import Draft, Usage, leaves
from conformkit.jps.authoring.findings import Finding, finding
from conformkit.jps.diagnostics import suggestion
from conformkit.jps.formats import is_decimal
from conformkit.jps.limits import DEFAULT_LIMITS
from conformkit.jps.pointers import MISSING, to_pointer
from conformkit.jps.values import TYPE_NAMES, Value, describe, hashable


def check(draft: Draft, used: Mapping[str, Usage]) -> Iterator[Finding]:
    written = draft.written
    roots = [each["when"] for each in chain(written["rules"], written.get("exceptions", ()))]
    roots += [written["applicability"]] if "applicability" in written else []
    conditions = [leaf for root in roots for leaf in leaves(root)]
    yield from _unused_evidence(draft, {leaf.get("evidenceRequirement") for leaf in conditions})
    yield from _value_sets(draft, {leaf.get("valueSet") for leaf in conditions})
    yield from _mixed_types(used)


def _unused_evidence(draft: Draft, tested: Collection[object]) -> Iterator[Finding]:
    cited = {name for rule in draft.written["rules"] for name in rule.get("evidenceRequirementRefs", ())}
    for index, requirement in enumerate(draft.evidence):
        if not ((name := requirement["id"]) in tested or name in cited or requirement["required"]):
            message = f"evidence {name} is not required, no condition tests it, and no rule cites it"
            yield finding("unused-evidence", message, ("evidenceRequirements", index), subject=name)


def _value_sets(draft: Draft, referenced: Collection[object]) -> Iterator[Finding]:
    for index, value_set in enumerate(draft.written.get("valueSets", ())):
        name, values = value_set["id"], [entry["value"] for entry in value_set["entries"]]
        if name not in referenced:
            message = f"no condition refers to the value set {name}"
            yield finding("unused-value-set", message, ("valueSets", index), subject=name)
        first: dict[object, int] = {}
        for entry, value in enumerate(values):
            if (earlier := first.setdefault(hashable(value), entry)) != entry:
                message = f"the value set {name} already has {describe(value)}, as entry {earlier}"
                yield finding("repeated-value", message, ("valueSets", index, "entries", entry), subject=name)


def _mixed_types(used: Mapping[str, Usage]) -> Iterator[Finding]:
    """`null` goes with any type, as the mark of a value that is not there."""
    inner = {path[:cut]: path for path in used for cut, mark in enumerate(path) if mark == "/"}
    for path, usage in used.items():
        kinds = {type(value): describe(value) for value in usage.values.values() if value is not None}
        if usage.bounds:
            kinds[str] = f"the bound {describe(next(iter(usage.bounds.values())))}"
        if len(kinds) > 1:
            message = f"is compared with values of several types, which never match: {', '.join(kinds.values())}"
        elif path in inner and kinds.keys() - {dict, list}:
            message = f"is compared with {', '.join(kinds.values())}, but {describe(inner[path])} reads inside it"
        else:
            continue
        yield _about_path("mixed-types", path, usage, message)


def check_samples(used: Mapping[str, Usage], samples: Iterable[object]) -> Iterator[Finding]:
    """A path that real data never has is most likely misspelt, and its conditions are always unknown."""
    unmatched = {path: pointers.parse(path) for path in used}
    mistyped: dict[str, Value] = {}
    nearby: dict[str, set[str]] = defaultdict(set)
    for sample in samples:
        facts = admit_document("facts", sample, DEFAULT_LIMITS)
        for path, steps in list(unmatched.items()):
            if (value := pointers.select(facts, steps)) is MISSING:
                nearby[path].update(_paths_beside(facts, steps))
            elif _can_match(value, used[path]):
                del unmatched[path]
            elif mistyped.get(path) is None:
                mistyped[path] = value
    for path in unmatched:
        if path in mistyped:
            message = f"has no usable type in any sample: it is {describe(mistyped[path])}, {_wanted(used[path])}"
            yield _about_path("mistyped-path", path, used[path], message)
        else:
            message = f"occurs in no sample{suggestion(path, sorted(nearby[path] - used.keys()))}"
            yield _about_path("absent-path", path, used[path], message)


def _can_match(value: Value, usage: Usage) -> bool:
    named = set(map(type, usage.values.values()))
    if usage.bounds:
        return type(value) in named or (type(value) is str and bool(is_decimal(value)))
    return type(value) in named or named == {type(None)}


def _wanted(usage: Usage) -> str:
    if usage.bounds:
        return 'and only a decimal in a string, such as "12.50", can be ordered'
    return f"and the pack compares it with {' or '.join(sorted(TYPE_NAMES[kind] for kind in usage.types))}"


def _paths_beside(facts: Value, steps: pointers.Steps) -> Iterator[str]:
    """The path as it would read with each name that the document does have, where the first step fails."""
    names = [name for name, _ in steps]
    depth = next(depth for depth in range(len(steps)) if pointers.select(facts, steps[: depth + 1]) is MISSING)
    if type(owner := pointers.select(facts, steps[:depth])) is dict:
        for name in owner:
            if pointers.select(owner[name], steps[depth + 1 :]) is not MISSING:
                yield to_pointer((*names[:depth], name, *names[depth + 1 :]))


def _about_path(rule: str, path: str, usage: Usage, predicate: str) -> Finding:
    return finding(rule, f"fact {describe(path)} {predicate}", next(iter(usage.items)).place, usage.items, subject=path)
