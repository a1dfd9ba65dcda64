"""The types of a pack that has passed validation. Members that the engine never reads are left out."""

from collections.abc import Sequence
from typing import Final, Literal, NotRequired, TypeAlias, TypedDict

from conformkit.jps.values import Value

ANNOTATIONS: Final = "org.judgmentpack.annotations"
"""The name of the one extension that Core itself defines (§9.2)."""

Extensions: TypeAlias = dict[str, Value]
TargetKind: TypeAlias = Literal["human-role", "queue", "system"]


class Constant(TypedDict):
    op: Literal["literal"]
    value: bool


class Junction(TypedDict):
    op: Literal["all", "any"]
    conditions: list["Condition"]


class Negation(TypedDict):
    op: Literal["not"]
    condition: "Condition"


class Comparison(TypedDict):
    """It has either `value` or `valueSet`. In an evaluation form (§8.5) it always has `value`."""

    op: Literal["fact"]
    path: str
    operator: str
    value: NotRequired[Value]
    valueSet: NotRequired[str]


class Presence(TypedDict):
    op: Literal["evidence-present"]
    evidenceRequirement: str


Condition: TypeAlias = Constant | Junction | Negation | Comparison | Presence


class RequirementItem(TypedDict):
    id: str
    required: bool


class OutcomeItem(TypedDict):
    id: str
    label: str
    extensions: NotRequired[Extensions]


class RuleItem(TypedDict):
    id: str
    when: Condition
    outcome: str
    onUnknown: Literal["ignore", "escalate"]
    evidenceRequirementRefs: NotRequired[list[str]]
    extensions: NotRequired[Extensions]


class ExceptionItem(TypedDict):
    id: str
    when: Condition
    effect: Literal["suppress-rule", "force-outcome", "escalate"]
    onUnknown: Literal["ignore", "escalate"]
    targetRule: NotRequired[str]
    outcome: NotRequired[str]


class EntryItem(TypedDict):
    value: Value
    extensions: NotRequired[Extensions]


class ValueSetItem(TypedDict):
    id: str
    entries: list[EntryItem]


class TargetObject(TypedDict):
    kind: TargetKind
    name: str


class RouteItem(TypedDict):
    target: TargetObject
    triggers: NotRequired[list[str]]


class EscalationObject(TypedDict):
    triggers: list[str]
    target: NotRequired[TargetObject]
    routes: NotRequired[list[RouteItem]]
    message: NotRequired[str]


class MetadataObject(TypedDict):
    requiredExtensions: NotRequired[list[str]]


class PackDocument(TypedDict):
    specVersion: str
    id: str
    version: str
    outcomes: list[OutcomeItem]
    rules: list[RuleItem]
    profile: NotRequired[str]
    applicability: NotRequired[Condition]
    evidenceRequirements: NotRequired[list[RequirementItem]]
    exceptions: NotRequired[list[ExceptionItem]]
    valueSets: NotRequired[list[ValueSetItem]]
    fallbackOutcome: NotRequired[str]
    escalation: NotRequired[EscalationObject]
    metadata: NotRequired[MetadataObject]
    extensions: NotRequired[Extensions]


def children(condition: Condition) -> Sequence[Condition]:
    """The conditions directly inside this one."""
    if condition["op"] == "not":
        return (condition["condition"],)
    if condition["op"] == "all" or condition["op"] == "any":
        return condition["conditions"]
    return ()
