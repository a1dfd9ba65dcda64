"""Semantic conformance (§3.3) of a pack whose structure is sound."""

from collections.abc import Collection, Iterator
from typing import TypeAlias

from conformkit.jps.diagnostics import Fault, suggestion
from conformkit.jps.document import PackDocument
from conformkit.jps.pointers import Path
from conformkit.jps.values import Value, descendants, describe
from conformkit.jps.versions import DRAFT, Version

_Declared: TypeAlias = dict[str, set[str]]
"""The ids in each collection."""

_Reference: TypeAlias = tuple[str, str, Path]
"""The collection that is referred to, the id, and where the reference stands."""

_COLLECTIONS = {
    "outcomes": "outcome",
    "rules": "rule",
    "evidenceRequirements": "evidence",
    "sources": "source",
    "exceptions": "exception",
    "valueSets": "value-set",
}
"""The collections whose items have ids, and the word for an item in a diagnostic's code."""

_SINGLE_REFERENCES = (("outcome", "outcomes"), ("targetRule", "rules"))
_LISTED_REFERENCES = (("evidenceRequirementRefs", "evidenceRequirements"), ("sourceRefs", "sources"))
_REQUIRED_EXTENSIONS = ("metadata", "requiredExtensions")


def check(pack: Value, version: Version = DRAFT) -> Iterator[Fault]:
    """Repeated ids, references to nothing, and required extensions that the pack gives no value."""
    declared = {collection: {item["id"] for item in pack.get(collection, ())} for collection in _COLLECTIONS}
    yield from duplicate_ids(pack, declared)
    yield from dangling_references(pack, declared)
    yield from missing_extension_values(pack, version)


def duplicate_ids(pack: Value, declared: _Declared) -> Iterator[Fault]:
    """Ids are unique within their collection. Two collections may share one."""
    for collection, ids in declared.items():
        if not ids or len(ids) == len(pack[collection]):
            continue
        first: dict[str, int] = {}
        for index, item in enumerate(pack[collection]):
            if (original := first.setdefault(item["id"], index)) != index:
                message = f"the id {describe(item['id'])} is already used by /{collection}/{original}"
                yield Fault("JPS-SEMANTIC-DUPLICATE-ID", message, (collection, index, "id"))


def dangling_references(pack: Value, declared: _Declared) -> Iterator[Fault]:
    """Each reference names an item of the one collection that its member refers to."""
    for collection, name, path in _doubtful_references(pack, declared):
        if name not in declared[collection]:
            message = f'{describe(name)} is not declared in "{collection}"{suggestion(name, declared[collection])}'
            yield Fault(f"JPS-SEMANTIC-UNRESOLVED-{_COLLECTIONS[collection].upper()}", message, path)


def _doubtful_references(pack: Value, declared: _Declared) -> Iterator[_Reference]:
    """Every reference, but for those that are seen to hold before their path is worked out."""
    if "applicability" in pack:
        yield from condition_references(pack["applicability"], ("applicability",))
    for owner in ("rules", "exceptions"):
        for index, item in enumerate(pack.get(owner, ())):
            if "path" not in item["when"] or "valueSet" in item["when"]:
                yield from condition_references(item["when"], (owner, index, "when"))
            for member, collection in _SINGLE_REFERENCES:
                if member in item and item[member] not in declared[collection]:
                    yield collection, item[member], (owner, index, member)
            for member, collection in _LISTED_REFERENCES:
                if member in item and not declared[collection].issuperset(item[member]):
                    for position, name in enumerate(item[member]):
                        yield collection, name, (owner, index, member, position)
    if "fallbackOutcome" in pack:
        yield "outcomes", pack["fallbackOutcome"], ("fallbackOutcome",)


def condition_references(condition: Value, path: Path) -> Iterator[_Reference]:
    """The evidence requirements and the value sets that a condition names, at any depth."""
    match condition["op"]:
        case "fact" if "valueSet" in condition:
            yield "valueSets", condition["valueSet"], (*path, "valueSet")
        case "evidence-present":
            yield "evidenceRequirements", condition["evidenceRequirement"], (*path, "evidenceRequirement")
        case "not":
            yield from condition_references(condition["condition"], (*path, "condition"))
        case "all" | "any":
            for index, child in enumerate(condition["conditions"]):
                if "path" not in child or "valueSet" in child:
                    yield from condition_references(child, (*path, "conditions", index))


def required_extensions(pack: PackDocument) -> tuple[str, ...]:
    return tuple(pack.get("metadata", {}).get("requiredExtensions", ()))


def missing_extension_values(pack: Value, version: Version) -> Iterator[Fault]:
    """§9: each required extension is a key of some `extensions` object."""
    if not (required := required_extensions(pack)):
        return
    owners = _every_object(pack) if version.counts_extensions_in_data else core_objects(pack)
    present = {name for owner in owners if type(owner.get("extensions")) is dict for name in owner["extensions"]}
    for index, name in enumerate(required):
        if name not in present:
            message = f'{describe(name)} is required, but no "extensions" object gives it a value'
            yield Fault("JPS-SEMANTIC-MISSING-REQUIRED-EXTENSION", message, (*_REQUIRED_EXTENSIONS, index))


def core_objects(pack: Value) -> list[dict[str, Value]]:
    """The objects to which the schema gives an `extensions` member. In any other, that member is data (§9.1)."""
    singles = [pack, pack["decision"], pack.get("metadata", {}), pack.get("escalation", {})]
    return singles + [item for collection in _COLLECTIONS for item in pack.get(collection, ())]


def _every_object(pack: Value) -> list[dict[str, Value]]:
    return [value for value in descendants(pack) if type(value) is dict]


def unsupported_extensions(required: tuple[str, ...], supported: Collection[str]) -> list[Fault]:
    """A fault for each required extension that the caller lacks. The pack itself still conforms (§9)."""
    if isinstance(supported, str):
        raise TypeError("`supported_extensions` takes a collection of names, not one string")
    return [
        Fault(
            "JPS-CAPABILITY-REQUIRED-EXTENSION",
            f"the pack requires the extension {describe(name)}, which is not supported",
            (*_REQUIRED_EXTENSIONS, index),
        )
        for index, name in enumerate(required)
        if name not in supported
    ]
