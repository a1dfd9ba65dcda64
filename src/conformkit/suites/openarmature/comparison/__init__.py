"""OpenArmature as `compare` sees it."""

from conformkit.suites.openarmature.comparison.answers import answer, kind
from conformkit.suites.openarmature.comparison.fixtures import stage
from conformkit.suites.openarmature.comparison.graphs import generate
from conformkit.suites.openarmature.comparison.passes import PASSES, needs

__all__ = ["PASSES", "answer", "generate", "kind", "needs", "stage"]
