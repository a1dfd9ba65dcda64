"""A call's usage, held against its prompt's token budget (observability §5.5.15)."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from conformkit.armature.llm import Usage
    from conformkit.armature.prompts import TokenBudget


@dataclass(frozen=True, slots=True)
class Bound:
    """One declared limit, and what the call used of it."""

    kind: Literal["input", "total"]
    actual: int
    limit: int

    @property
    def exceeded(self) -> bool:
        return self.actual > self.limit


def evaluate_budget(budget: "TokenBudget | None", usage: "Usage | None") -> list[Bound]:
    """Return the bounds that can be evaluated: those that are declared, and whose counter was reported."""
    if budget is None or usage is None:
        return []
    bounds = []
    if budget.input_max_tokens is not None and usage.prompt_tokens is not None:
        bounds.append(Bound("input", usage.prompt_tokens, budget.input_max_tokens))
    if budget.total_max_tokens is not None and (total := _total_tokens(usage)) is not None:
        bounds.append(Bound("total", total, budget.total_max_tokens))
    return bounds


def _total_tokens(usage: "Usage") -> int | None:
    if usage.total_tokens is None and usage.prompt_tokens is not None and usage.completion_tokens is not None:
        return usage.prompt_tokens + usage.completion_tokens
    return usage.total_tokens
