"""Judgment Pack evaluation, by `conformkit.jps` and by the public Python evaluator. Both are given parsed JSON."""

import importlib
import json
import sys
from collections.abc import Callable, Sequence
from functools import partial
from itertools import cycle, islice
from typing import Any, NamedTuple

from benchmarks.measuring import Site, Trial
from benchmarks.workloads.tiers import TIERS, looking_up
from conformkit import jps


class Row(NamedTuple):
    pack: Any
    facts: Any
    evidence: Any
    extensions: list[str]
    expected: dict[str, Any]


def validated_each_time(site: Site) -> Trial:
    return _evaluating(site, lambda row: partial(jps.evaluate, row.pack), jps.Disposition.as_json)


def loaded_once(site: Site) -> Trial:
    return _evaluating(site, lambda row: jps.load_pack(row.pack).evaluate, jps.Disposition.as_json)


def public_evaluator(site: Site) -> Trial:
    sys.path.append(str(site.sources.evaluator))
    peer = importlib.import_module("jps_evaluator")
    return _evaluating(site, lambda row: partial(peer.evaluate, row.pack), dict)


def price_table(site: Site) -> Trial:
    pack = jps.load_pack(pack_of(TIERS))
    return looking_up(site.size, pack.evaluate, lambda disposition: disposition.outcome_id, total="10")


def many_rules(site: Site) -> Trial:
    """Read, validate and evaluate a pack in which only the last rule holds."""
    pack = json.dumps(pack_of(site.size))
    facts = {"order": {"tier": f"tier-{site.size - 1}", "total": "10"}}
    return Trial(lambda: jps.evaluate(pack, facts), f"price-{site.size - 1}", lambda result: result.outcome_id)


def many_zeros(site: Site) -> Trial:
    """Evaluate facts that are a list of zeros, the most values that a text of its length can hold."""
    pack, facts = jps.load_pack(pack_of(1)), b"[" + b"0," * (site.size // 2 - 2) + b"0]"
    return Trial(lambda: pack.evaluate(facts), (jps.Reason.UNKNOWN,), lambda disposition: disposition.reasons)


def pack_of(rules: int) -> dict[str, Any]:
    """A rule and an outcome for each tier. An order of 50 or more, or of another tier, goes to review."""
    outcomes = [*(f"price-{tier}" for tier in range(rules)), "review"]
    return {
        "specVersion": jps.SPEC_VERSION,
        "id": "urn:example:tiers",
        "version": "1.0.0",
        "title": "Prices by tier",
        "decision": {"intent": "Price small orders.", "question": "Which price applies?"},
        "outcomes": [{"id": outcome, "label": outcome} for outcome in outcomes],
        "rules": [_rule(tier) for tier in range(rules)],
        "fallbackOutcome": "review",
    }


def _rule(tier: int) -> dict[str, Any]:
    small = {"op": "fact", "path": "/order/total", "operator": "less-than", "value": "50"}
    in_tier = {"op": "fact", "path": "/order/tier", "operator": "equals", "value": f"tier-{tier}"}
    return {
        "id": f"rule-{tier}",
        "description": f"Price a small order of tier {tier}.",
        "when": {"op": "all", "conditions": [small, in_tier]},
        "outcome": f"price-{tier}",
        "onUnknown": "escalate",
    }


def _evaluating(site: Site, evaluator: Callable[[Row], Callable[..., Any]], as_json: Callable[[Any], Any]) -> Trial:
    """The rows over and over, up to the size, so that a run is long beside the reading of the clock."""
    rows = _released_rows(site)
    calls = [partial(evaluator(row), row.facts, row.evidence, supported_extensions=row.extensions) for row in rows]
    calls = list(islice(cycle(calls), site.size))
    expected = [row.expected for row in islice(cycle(rows), site.size)]
    return Trial(lambda: [call() for call in calls], expected, lambda results: list(map(as_json, results)))


def _released_rows(site: Site) -> Sequence[Row]:
    folder = site.sources.corpora / "judgment-pack/conformance/evaluation"
    cases = json.loads((folder / "manifest.json").read_bytes())["cases"]
    return [
        Row(
            json.loads((folder / case["pack"]).read_bytes()),
            case["facts"],
            case.get("evidenceAvailability"),
            case["supportedExtensions"],
            case["expectedDisposition"],
        )
        for case in cases
    ]
