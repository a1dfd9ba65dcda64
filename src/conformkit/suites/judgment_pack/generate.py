"""Seeded packs, facts and evidence: sound ones, and ones with several faults at once.

Nothing here lies where the spec lets evaluators differ: no limit, byte order mark, inexact number or extended profile.
"""

import json
from collections.abc import Callable, Sequence
from random import Random
from typing import Any, TypeAlias

from conformkit.jps.document import ANNOTATIONS
from conformkit.jps.formats import is_decimal
from conformkit.jps.versions import Version
from conformkit.runner.driver import Json
from conformkit.suites.judgment_pack.edition import Edition
from conformkit.suites.judgment_pack.scenario import Evaluate, Scenario, Validate

_OUTCOMES = ("yes", "no", "later")
_EVIDENCE = ("form", "receipt", "photo")
_TRIGGERS = ("not-applicable", "missing-required-evidence", "unknown", "conflict", "no-match")
_ORDERINGS = ("greater-than", "greater-than-or-equal", "less-than", "less-than-or-equal")
_EXTENSION = "com.example.policy"

_DECIMALS = ("0", "-0.0", "1", "1.0", "1.00", "9", "10", "-10", "0.1", "0.10000000000000000001", "9007199254740993")
_NEAR_DECIMALS = ("01", "1e1", "+1", "1.", " 1", "1\n", "1\u0661", "NaN")
_OTHER_VALUES: tuple[Json, ...] = (None, True, False, 0, 1, 1.0, 1.5, "", "a", "A", "\u00e9", "e\u0301", "true")
_COMPOSITES: tuple[Json, ...] = ([], {}, [1], [True], [1, 2], [2, 1], {"x": 1, "y": 2}, {"y": 2, "x": 1}, {"x": None})
_LOOKALIKES: tuple[tuple[Json, ...], ...] = (
    (True, 1, 1.0),
    (None, False, 0, ""),
    ("1", 1, "1.0"),
    ("\u00e9", "e\u0301", "\u00c9"),
    ([1, 2], [2, 1]),
    ({"x": 1, "y": 2}, {"y": 2, "x": 1}),
    ({}, [], {"x": None}),
    ("0.1", "0.10000000000000000001"),
    ("1" + "0" * 40, "1" + "0" * 39 + "1"),
)
"""Values that some host language, or some library, takes for one another."""
_NAMES = ("a", "b", "a/b", "~1", "01", "")
_PATHS = ("/a", "/a", "/b", "/b", "/list/0", "/list/1", "/a~1b", "/~01", "/01", "/", "")
_ODD_PATHS = ("/missing", "/list/2", "/list/-", "/list/01", "/a/0", "/a/x")
_DEAD_PATHS = (
    *("/list/length", "/text/length", "/__proto__", "/constructor", "/list/toString", "/__class__"),
    *("/text/0", "/list/-1", "/list/01", "/list/+1", "/list/-"),
)
"""Paths that a host language or a lax parser can follow, and a JSON Pointer cannot."""

_Alteration: TypeAlias = tuple[tuple[str | int, ...], tuple[Json, ...]]
_WHEN = ("rules", 0, "when")

# A place in a pack, and values for it. The first table's keep the pack conforming, and the second's do not.
_UNUSUAL: tuple[_Alteration, ...] = (
    (("id",), ("urn:example:pack", "https://%41.example/p", "https://[::1]/p?q", "https://[v1.x]/p", "a:")),
    (("metadata", "createdAt"), ("1998-12-31T23:59:60Z", "0000-01-01T00:00:00Z", "2024-02-29t12:00:00.5+05:30")),
    (("decision", "extensions"), ({"com.example.note": {"op": "literal", "fallbackOutcome": "ghost"}},)),
)
_BROKEN: tuple[_Alteration, ...] = (
    (("specVersion",), ("0.1.0-draft", "0.2.0")),
    (("id",), ("pack", "https://example.invalid/a b", "a:b#c#d", "a:/[b]", "a:%zz", "https://example.invalid:x/")),
    (("version",), ("1.0", "01.0.0", "1.0.0\n")),
    (("title",), ("", None)),
    (("priority",), (1,)),
    (("metadata", "createdAt"), ("2026-02-30T00:00:00Z", "2026-01-01T00:00:00", "2026-01-01 00:00:00Z")),
    (("metadata", "createdAt"), ("2026-01-01T12:00:60Z", "2026-01-01T00:00:00+00:60", "2026-01-01T24:00:00Z")),
    (("metadata", "authors"), ([], ["a", "a"])),
    (("metadata", "requiredExtensions"), (["com.example.undefined"], ["org.judgmentpack.next"])),
    (("fallbackOutcome",), ("ghost", "Yes")),
    (("outcomes", 1, "id"), ("yes", "no\n")),
    (("rules", 0, "outcome"), ("ghost",)),
    (("rules", 0, "onUnknown"), ("fail",)),
    (("rules", 0, "sourceRefs"), (["ghost"],)),
    (_WHEN, ({"op": "all", "conditions": []}, {"op": "literal", "value": 1}, {"op": "xor"})),
    (_WHEN, ({"op": "not", "condition": {"op": "evidence-present", "evidenceRequirement": "ghost"}},)),
    (_WHEN, tuple({"op": "fact", "path": "/a", "operator": "less-than", "value": each} for each in (1, "1e1", "1\n"))),
    (_WHEN, tuple({"op": "fact", "path": each, "operator": "equals", "value": 1} for each in ("a", "/~2"))),
)

# The same, for what came with routes (0.3.0) and with value sets (0.5.0).
_QUEUE = {"kind": "queue", "name": "n"}
_ROUTE = {"target": _QUEUE}
_LABELS = ("rules", 0, "extensions", ANNOTATIONS)
_UNUSUAL_WITH_ROUTES: tuple[_Alteration, ...] = (
    (("profile",), ("base",)),
    (("escalation",), ({"triggers": ["unknown"], "routes": [_ROUTE] * 8},)),
)
_BROKEN_WITH_ROUTES: tuple[_Alteration, ...] = (
    (("title",), ("\ud800", "\udc00\ud800")),
    (("profile",), ("Base", None)),
    (("escalation",), tuple({"triggers": ["unknown"], "routes": [_ROUTE] * count} for count in (0, 9))),
    (("escalation",), ({"triggers": ["unknown"]}, {"triggers": ["unknown"], "routes": [_ROUTE], **_ROUTE})),
    (("escalation",), ({"triggers": ["unknown"], "routes": [_ROUTE | {"triggers": ["conflict"]}]},)),
)
_UNUSUAL_WITH_SETS: tuple[_Alteration, ...] = (
    (_LABELS, ({"fallback": "yes"}, {"k": ["a b", "\U0001f600" * 256]})),
    (("extensions", ANNOTATIONS), ({"k" * 64: "v"},)),
)
_BROKEN_WITH_SETS: tuple[_Alteration, ...] = (
    (_LABELS, ({}, {"K": "v"}, {"k": ""}, {"k": ["v", "v"]}, {"k": "v" * 257})),
    (_LABELS, tuple({"k": each} for each in (" v", "v\u3000", "v\u200b", "a\tb"))),
    (("decision", "extensions", ANNOTATIONS), ({"k": "v"},)),
    (_WHEN, ({"op": "not", "condition": {"op": "fact", "path": "/a", "operator": "in", "valueSet": "ghost"}},)),
    (_WHEN, ({"op": "fact", "path": "/a", "operator": "in", "value": {"valueSet": "s"}},)),
)
_BROKEN_TEXTS: tuple[Callable[[bytes], bytes], ...] = (
    lambda text: text[:-1],
    lambda text: text + b" {}",
    lambda text: text.replace(b"{", b'{"twice":1,"twice":1,', 1),
    lambda text: text.replace(b"{", b'{"inner":[{"twice":1,"twice":1}],', 1),
    lambda text: b"[" + text + b",NaN]",
    lambda text: text.replace(b'"', b'"\xff', 1),
)
_BROKEN_EVIDENCE = (b'{"ghost":"present"}', b'{"form":"yes"}', b'{"form":true}', b"null", b"[]", b"{", b"")


def generate_scenario(random: Random, edition: Edition) -> Scenario:
    """A quarter try one comparison, and half of the rest are sound too.

    In the others each input is broken on its own toss, so that classes compete.
    """
    if random.random() < 0.25:
        return edition.restrict(_one_comparison(random, edition.core))
    fault_rate = random.choice((0, 0.45))

    def is_faulty() -> bool:
        return random.random() < fault_rate

    facts = _facts(random)
    pack = _pack(random, facts, edition.core)
    if (lacks_extension := is_faulty()) or random.random() < 0.1:
        pack |= {"extensions": {_EXTENSION: True}, "metadata": {"requiredExtensions": [_EXTENSION]}}
    supported = (_EXTENSION,) if "extensions" in pack and not lacks_extension else ()
    evidence = _evidence(random, pack)
    pack_text = _pack_text(random, pack, is_faulty(), edition.core)
    if random.random() < 0.1:
        return edition.restrict(Validate(pack=pack_text, supported_extensions=supported))
    broken_texts = _BROKEN_TEXTS + ((_with_lone_surrogate,) if edition.core.pairs_surrogates else ())
    evaluation = Evaluate(
        pack=pack_text,
        facts=random.choice(broken_texts)(encode(facts)) if is_faulty() and is_faulty() else encode(facts),
        evidence=random.choice(_BROKEN_EVIDENCE) if is_faulty() else evidence,
        supported_extensions=supported,
    )
    return edition.restrict(evaluation)


def _one_comparison(random: Random, core: Version) -> Evaluate:
    """A pack whose disposition is the truth of one comparison of two lookalikes, which a larger pack would drown."""
    fact, operand = random.sample(random.choice(_LOOKALIKES), 2)
    is_bound = isinstance(operand, str) and is_decimal(operand)
    operator = random.choice(_ORDERINGS if is_bound and random.random() < 0.7 else ("equals", "not-equals", "in"))
    when = {"op": "fact", "path": "/a", "operator": operator, "value": [operand] if operator == "in" else operand}
    rule = {"id": "r0", "description": "d", "when": when, "outcome": "yes", "onUnknown": "escalate"}
    pack = {"specVersion": core.selector, **_head(), "rules": [rule], "fallbackOutcome": "no"}
    if core.has_value_sets:
        pack["valueSets"] = [{"id": "unused", "entries": [{"value": fact}]}, *_gather_sets(random, pack)]
    return Evaluate(pack=encode(pack), facts=encode({"a": fact}), supported_extensions=())


def _with_lone_surrogate(text: bytes) -> bytes:
    return text.replace(b"{", b'{"half":"\\ud83d",', 1)


def encode(document: Json) -> bytes:
    return json.dumps(document, separators=(",", ":")).encode()


def _pack_text(random: Random, pack: dict[str, Any], is_faulty: bool, core: Version) -> bytes:
    if is_faulty and random.random() < 0.15:
        return random.choice(_BROKEN_TEXTS)(encode(pack))
    if is_faulty or random.random() < 0.15:
        (*parents, last), values = random.choice(_alterations(core, is_faulty))
        owner: Any = pack
        for step in parents:
            owner = owner.setdefault(step, {}) if isinstance(owner, dict) else owner[step]
        owner[last] = random.choice(values)
    return encode(pack)


def _alterations(core: Version, is_faulty: bool) -> tuple[_Alteration, ...]:
    """A version refuses what only later ones admit. It cannot be held to what only they refuse."""
    alterations = _BROKEN if is_faulty else _UNUSUAL
    for has_feature, unusual, broken in (
        (core.has_routes, _UNUSUAL_WITH_ROUTES, _BROKEN_WITH_ROUTES),
        (core.has_value_sets, _UNUSUAL_WITH_SETS, _BROKEN_WITH_SETS),
    ):
        if has_feature:
            alterations += broken if is_faulty else unusual
        elif is_faulty:
            alterations += unusual
    return alterations


def _value(random: Random) -> Json:
    return random.choice(random.choice((_DECIMALS, _DECIMALS, _DECIMALS, _NEAR_DECIMALS, _OTHER_VALUES, _COMPOSITES)))


def _facts(random: Random) -> dict[str, Json]:
    facts = {name: _value(random) for name in _NAMES if random.random() < 0.9}
    return facts | {"text": "xyz", "list": [_value(random), _value(random)]}


def _evidence(random: Random, pack: dict[str, Any]) -> bytes | None:
    if random.random() < 0.1:
        return None
    declared = [each["id"] for each in pack["evidenceRequirements"] if random.random() < 0.9]
    return encode({name: random.choices(("present", "absent", "unknown"), (5, 2, 1))[0] for name in declared})


def _pack(random: Random, facts: dict[str, Json], core: Version) -> dict[str, Any]:
    evidence = _EVIDENCE[: random.randint(1, len(_EVIDENCE))]

    def clause(name: str) -> dict[str, Json]:
        on_unknown = random.choice(("ignore", "ignore", "escalate"))
        return {"id": name, "description": "d", "when": _condition(random, facts, evidence, 2), "onUnknown": on_unknown}

    rules = [clause(f"r{n}") | {"outcome": random.choice(_OUTCOMES)} for n in range(random.randint(1, 4))]
    pack: dict[str, Any] = {
        "specVersion": core.selector,
        **_head(),
        "evidenceRequirements": [{"id": e, "description": "d", "required": random.random() < 0.3} for e in evidence],
        "rules": rules,
        "exceptions": [clause(f"x{n}") | _effect(random, rules) for n in range(random.choice((0, 0, 1, 2, 3)))],
    }
    optional = (
        ("applicability", 0.2, _condition(random, facts, evidence, 1)),
        ("fallbackOutcome", 0.5, random.choice(_OUTCOMES)),
        ("escalation", 0.6, _escalation(random, core)),
    )
    pack |= {name: member for name, chance, member in optional if random.random() < chance}
    if random.random() < 0.2:
        pack["exceptions"].append(_tripwire(random))
    if core.has_value_sets:
        pack["valueSets"] = _gather_sets(random, pack)
    return pack


def _tripwire(random: Random) -> dict[str, Json]:
    """An exception that escalates as soon as a pointer resolves which should not. Among rules, that would be lost."""
    paths = random.sample(_DEAD_PATHS, 5)
    resolves = [{"op": "fact", "path": path, "operator": "not-equals", "value": "?"} for path in paths]
    when = {"op": "any", "conditions": resolves}
    return {"id": "tripwire", "description": "d", "when": when, "effect": "escalate", "onUnknown": "ignore"}


def _head() -> dict[str, Json]:
    return {
        "id": "https://example.invalid/generated",
        "version": "1.0.0",
        "title": "t",
        "decision": {"intent": "i", "question": "q"},
        "outcomes": [{"id": outcome, "label": outcome} for outcome in _OUTCOMES],
    }


def _escalation(random: Random, core: Version) -> dict[str, Json]:
    triggers = _some_of(random, _TRIGGERS)
    if not core.has_routes or random.random() < 0.3:
        return {"triggers": triggers, "target": _QUEUE}
    routes: list[Json] = [{"target": _QUEUE | {"name": random.choice("abc")}} for _ in range(random.randint(1, 4))]
    for route in routes:
        if random.random() < 0.7:
            route["triggers"] = _some_of(random, triggers)
    return {"triggers": triggers, "routes": routes}


def _some_of(random: Random, names: Sequence[str]) -> list[str]:
    return random.sample(names, random.randint(1, len(names)))


def _gather_sets(random: Random, pack: dict[str, Any]) -> list[Json]:
    """Turn most `in` operands into references, and return the sets that they name."""
    sets: list[Json] = []
    conditions = [pack.get("applicability", {}), *(each["when"] for each in pack["rules"] + pack.get("exceptions", []))]
    for condition in conditions:
        conditions += condition.get("conditions", [condition["condition"]] if "condition" in condition else [])
        if condition.get("operator") == "in" and random.random() < 0.7:
            condition["valueSet"] = name = f"s{len(sets)}"
            sets.append({"id": name, "entries": [{"value": value} for value in condition.pop("value")]})
    return sets


def _effect(random: Random, rules: list[dict[str, Json]]) -> dict[str, Json]:
    suppress = {"effect": "suppress-rule", "targetRule": random.choice(rules)["id"]}
    force = {"effect": "force-outcome", "outcome": random.choice(_OUTCOMES)}
    return random.choices((suppress, force, {"effect": "escalate"}), (2, 2, 1))[0]


def _condition(random: Random, facts: dict[str, Json], evidence: tuple[str, ...], depth: int) -> dict[str, Json]:
    match random.choice(("fact",) * 4 + ("literal", "evidence-present") + (("all", "any", "not") if depth else ())):
        case "fact":
            return _fact_condition(random, facts)
        case "literal":
            return {"op": "literal", "value": random.random() < 0.6}
        case "evidence-present":
            return {"op": "evidence-present", "evidenceRequirement": random.choice(evidence)}
        case "not":
            return {"op": "not", "condition": _condition(random, facts, evidence, depth - 1)}
        case op:
            children = [_condition(random, facts, evidence, depth - 1) for _ in range(random.randint(1, 3))]
            return {"op": op, "conditions": children}


def _fact_condition(random: Random, facts: dict[str, Json]) -> dict[str, Json]:
    """Half of the operands are the fact itself, which puts each operator on its boundary."""
    path = random.choice(_ODD_PATHS if random.random() < 0.15 else _PATHS)
    operand = facts.get(path[1:]) if random.random() < 0.5 else _value(random)
    operator = random.choice(("equals", "equals", "not-equals", "in", *_ORDERINGS))
    if operator == "in":
        operand = [_value(random), operand]
    elif operator in _ORDERINGS and operand not in _DECIMALS:
        operand = random.choice(_DECIMALS)
    return {"op": "fact", "path": path, "operator": operator, "value": operand}
