"""Tools that find a pack's mistakes. All three rest on one exact analysis of its conditions."""

from conformkit.jps.authoring.comparing import Change, Diff, diff
from conformkit.jps.authoring.findings import Finding
from conformkit.jps.authoring.linting import Lint, lint
from conformkit.jps.authoring.reaching import Coverage, Unreached, coverage

__all__ = ["Change", "Coverage", "Diff", "Finding", "Lint", "Unreached", "coverage", "diff", "lint"]
