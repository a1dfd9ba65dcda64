"""A conforming pack as the tools go through it: its conditions, and how they use each fact."""

import json
from collections.abc import Hashable, Iterable, Iterator, Mapping
from decimal import Decimal
from typing import Any, Literal

from msgspec import Struct

from conformkit.jps.disposition import Disposition
from conformkit.jps.document import Comparison, Condition, Constant, ExceptionItem, RuleItem, children
from conformkit.jps.overlaps import find_overlaps
from conformkit.jps.pack import Pack, load_pack
from conformkit.jps.pointers import Path, to_pointer
from conformkit.jps.values import Value, hashable

EQUALITIES = ("equals", "not-equals", "in")


class Item(Struct, frozen=True, eq=False):
    """The applicability, an exception or a rule. `place` is where it stands in the pack.

    `outcome` is the one that it names, and `suppresses` the id of a rule. An exception with neither escalates.
    """

    part: Literal["applicability", "exception", "rule"]
    id: str
    place: Path
    when: Condition
    escalates_unknown: bool = True
    outcome: str = ""
    suppresses: str = ""


class Usage(Struct):
    """How conditions use one fact. `values` are compared for equality, and `bounds` maps each bound to its spelling."""

    items: dict[Item, None] = {}
    values: dict[Hashable, Value] = {}
    bounds: dict[Decimal, str] = {}

    @property
    def types(self) -> set[type]:
        """A fact of any other type equals nothing, and has no order."""
        return {*map(type, self.values.values()), *map(type, self.bounds.values())}


class Draft:
    """A pack under analysis. Its items come from the evaluation `form` (§8.5), so they refer to no value set."""

    def __init__(self, pack: object) -> None:
        self.pack = pack if isinstance(pack, Pack) else load_pack(pack)
        self.written, self.form = self.pack._written, self.pack._document
        scope = self.form.get("applicability", Constant(op="literal", value=True))
        self.applicability = Item("applicability", "", ("applicability",), scope)
        self.exceptions = [_item("exception", *each) for each in enumerate(self.form.get("exceptions", ()))]
        self.rules = [_item("rule", *each) for each in enumerate(self.form["rules"])]
        self.items = [self.applicability, *self.exceptions, *self.rules]
        self.evidence = self.form.get("evidenceRequirements", [])
        self.fallback = self.form.get("fallbackOutcome")

    def decide(self, facts: Any, evidence: Mapping[str, str]) -> Disposition:
        """Ask the evaluator. Evidence that this pack does not declare is left out, since it would be refused."""
        declared = {name: state for name, state in evidence.items() if name in self.pack.evidence_requirements}
        document = json.dumps(facts) if isinstance(facts, str) else facts  # A bare string would be read as JSON text.
        return self.pack.evaluate(document, declared, supported_extensions=self.pack.required_extensions)

    def advisory(self, first: Item, second: Item) -> dict[str, Any]:
        """What §3.3.1 says of two rules that overlap, without going through the other pairs."""
        written, form = self.written.copy(), self.form.copy()
        for document in (written, form):
            document["rules"] = [document["rules"][int(rule.place[1])] for rule in (first, second)]
        return next(find_overlaps(written, form)).as_json() | {"path": to_pointer(first.place)}


def _item(part: Literal["exception", "rule"], index: int, written: ExceptionItem | RuleItem) -> Item:
    escalates = written["onUnknown"] == "escalate"
    outcome, target = written.get("outcome", ""), str(written.get("targetRule", ""))
    return Item(part, written["id"], (f"{part}s", index), written["when"], escalates, outcome, target)


def leaves(condition: Condition) -> Iterator[Condition]:
    """The comparisons, tests of evidence and literals in a condition, in document order."""
    if nested := children(condition):
        for child in nested:
            yield from leaves(child)
    else:
        yield condition


def comparisons(items: Iterable[Item]) -> Iterator[tuple[Item, Comparison]]:
    return ((item, leaf) for item in items for leaf in leaves(item.when) if leaf["op"] == "fact")


def operands(comparison: Comparison) -> list[Value]:
    """The values that an `equals`, a `not-equals` or an `in` compares its fact with."""
    values: list[Value] = comparison["value"] if comparison["operator"] == "in" else [comparison["value"]]
    return values


def usages(*drafts: Draft) -> dict[str, Usage]:
    """The usage of each fact path, in the order of first mention."""
    found: dict[str, Usage] = {}
    for item, comparison in comparisons(item for draft in drafts for item in draft.items):
        usage = found.setdefault(comparison["path"], Usage())
        usage.items[item] = None
        if comparison["operator"] in EQUALITIES:
            usage.values.update((hashable(value), value) for value in operands(comparison))
        else:
            usage.bounds.setdefault(Decimal(comparison["value"]), comparison["value"])
    return found
