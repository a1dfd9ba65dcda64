"""`python -m tools.sample_homes SPEC SEED` prints a sample of what `lint` says of homes, to be judged by reading."""

import random
import sys
from pathlib import Path

from conformkit.runner.cases import LoadOptions
from conformkit.runner.findings import Finding
from conformkit.suites import SPECS

SIZE = 40


def home_findings(corpus: Path) -> list[Finding]:
    """One for each rule, directory and message, or the few names that every fixture uses would be the whole sample."""
    spec = SPECS["openarmature"]
    findings = spec.suite(LoadOptions()).lint(spec.discover(corpus))
    on_homes = (each for each in findings if each.rule.endswith(("-directive", "-home", "-homes")))
    return list({(each.rule, Path(each.file).parent, each.message): each for each in on_homes}.values())


if __name__ == "__main__":
    population = home_findings(Path(sys.argv[1]))
    print(f"{SIZE} of {len(population)}")
    for number, finding in enumerate(random.Random(int(sys.argv[2])).sample(population, SIZE), 1):
        print(f"\n{number}. {finding.rule}, {finding.file}:{finding.line}\n{finding.message}")
