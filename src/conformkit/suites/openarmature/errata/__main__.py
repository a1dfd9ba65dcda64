"""`python -m conformkit.suites.openarmature.errata FILE…` prints each case's id and digest, for an erratum."""

import sys
from pathlib import Path

from conformkit.runner.cases import LoadOptions
from conformkit.suites.openarmature.errata import digest
from conformkit.suites.openarmature.load import read_fixture

for argument in sys.argv[1:]:
    for case in read_fixture(Path(argument), LoadOptions(errata=False)):
        print(f"{case.id}: '{digest(case.written)}'")
