"""The evaluation form of a pack (§8.5): the same pack with no value set, no reference to one, and no annotation."""

from collections.abc import Mapping
from typing import TypeVar

from conformkit.jps.document import ANNOTATIONS, Condition, OutcomeItem, PackDocument, RuleItem
from conformkit.jps.values import Value

_Owner = TypeVar("_Owner", PackDocument, OutcomeItem, RuleItem)


def evaluation_form(pack: PackDocument) -> PackDocument:
    """The pack is left as it is. All references to one set share one array, so the form is no larger (§10)."""
    form = _without_annotations(pack).copy()
    form["outcomes"] = [_without_annotations(outcome) for outcome in pack["outcomes"]]
    form["rules"] = [_without_annotations(rule) for rule in pack["rules"]]
    if sets := {each["id"]: [entry["value"] for entry in each["entries"]] for each in form.pop("valueSets", ())}:
        form["rules"] = [{**rule, "when": _expanded(rule["when"], sets)} for rule in form["rules"]]
        if "exceptions" in form:
            form["exceptions"] = [{**each, "when": _expanded(each["when"], sets)} for each in form["exceptions"]]
        if "applicability" in form:
            form["applicability"] = _expanded(form["applicability"], sets)
    return form


def _without_annotations(owner: _Owner) -> _Owner:
    """An `extensions` object goes with its last member, but one that was written empty stays."""
    if ANNOTATIONS not in owner.get("extensions", ()):
        return owner
    bare = owner.copy()
    bare["extensions"] = {name: value for name, value in owner["extensions"].items() if name != ANNOTATIONS}
    if not bare["extensions"]:
        del bare["extensions"]
    return bare


def _expanded(condition: Condition, sets: Mapping[str, list[Value]]) -> Condition:
    """Operands are never looked into: one that resembles a reference is a literal."""
    if condition["op"] == "not":
        return {"op": "not", "condition": _expanded(condition["condition"], sets)}
    if condition["op"] == "all" or condition["op"] == "any":
        return {"op": condition["op"], "conditions": [_expanded(child, sets) for child in condition["conditions"]]}
    if condition["op"] == "fact" and "valueSet" in condition:
        return {"op": "fact", "path": condition["path"], "operator": "in", "value": sets[condition["valueSet"]]}
    return condition
