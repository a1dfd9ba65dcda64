"""The table of prices by tier, as a decision table of GoRules' `zen-engine`."""

import json
from typing import Any

import zen

from benchmarks.measuring import Site, Trial
from benchmarks.workloads.tiers import TIERS, looking_up


def price_table(site: Site) -> Trial:
    decision = zen.ZenEngine().create_decision(json.dumps(_decision_graph()))
    return looking_up(site.size, decision.evaluate, lambda answer: answer["result"]["outcome"], total=10)


def _decision_graph() -> dict[str, Any]:
    """The quickest form: it stops at the first row that holds, and tests the column that rules out the most first."""
    table = {
        "hitPolicy": "first",
        "inputs": [{"id": name, "name": name, "field": f"order.{name}"} for name in ("tier", "total")],
        "outputs": [{"id": "outcome", "name": "outcome", "field": "outcome"}],
        "rules": [
            {"_id": f"rule-{tier}", "tier": f'"tier-{tier}"', "total": "< 50", "outcome": f'"price-{tier}"'}
            for tier in range(TIERS)
        ],
    }
    return {
        "nodes": [
            {"id": "order", "name": "order", "type": "inputNode"},
            {"id": "prices", "name": "prices", "type": "decisionTableNode", "content": table},
            {"id": "price", "name": "price", "type": "outputNode"},
        ],
        "edges": [
            {"id": "in", "sourceId": "order", "targetId": "prices"},
            {"id": "out", "sourceId": "prices", "targetId": "price"},
        ],
    }
