"""`python -m tools.digests FILE…` prints each case's id and digest, for an erratum."""

import sys
from pathlib import Path

from conformkit.runner.cases import LoadOptions
from conformkit.suites.openarmature.fixture.errata import digest
from conformkit.suites.openarmature.suite import FixtureSuite

for fixture in FixtureSuite(LoadOptions(errata=False)).survey([Path(name) for name in sys.argv[1:]]):
    for case in fixture.cases:
        print(f"{case.id}: '{digest(case.written, case.split.descriptions)}'")
