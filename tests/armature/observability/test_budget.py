"""Only a declared bound with a reported counter is evaluated."""

import pytest

from conformkit.armature.llm import Usage
from conformkit.armature.observability.budget import evaluate_budget
from conformkit.armature.prompts import TokenBudget


@pytest.mark.parametrize(
    ("counters", "expected"),
    [
        ((10, 10, 20), [("input", 10, False), ("total", 20, False)]),
        ((11, 10, 21), [("input", 11, True), ("total", 21, True)]),
        ((8, 13, None), [("input", 8, False), ("total", 21, True)]),
        ((None, 5, 25), [("total", 25, True)]),
        ((None, 50, None), []),
    ],
)
def test_each_bound_stands_alone(counters, expected):
    usage = Usage(**dict(zip(("prompt_tokens", "completion_tokens", "total_tokens"), counters, strict=True)))
    bounds = evaluate_budget(TokenBudget(input_max_tokens=10, total_max_tokens=20), usage)
    assert [(bound.kind, bound.actual, bound.exceeded) for bound in bounds] == expected
