"""The specs whose suites the kit can load. A new spec is one folder here and one row in the table."""

from collections.abc import Sequence
from pathlib import Path

from conformkit.builtin import BUILTIN
from conformkit.runner.cases import AnyCase, LoadOptions
from conformkit.runner.collection import collect
from conformkit.runner.specs import Spec
from conformkit.suites.judgment_pack import JudgmentPack
from conformkit.suites.openarmature import OpenArmature

__all__ = ["BUILTIN", "SPECS", "load_cases"]

SPECS: dict[str, Spec] = {spec.name: spec for spec in (OpenArmature(), JudgmentPack())}


def load_cases(paths: Sequence[Path] = (), options: LoadOptions | None = None) -> list[AnyCase]:
    """Every case of any spec under `paths`. No path means the built-in suite."""
    return collect(paths or [BUILTIN], SPECS, options or LoadOptions())
