"""`python -m tools.digests FILE…` prints digests.

For an OpenArmature fixture, each case's id and digest, for an erratum. For the manifest of a released Judgment Pack
evaluation corpus, its entry for `releases.json`.
"""

import sys
from pathlib import Path

import msgspec

from conformkit.runner.cases import LoadOptions
from conformkit.suites.judgment_pack.manifest import read_manifest
from conformkit.suites.judgment_pack.release import fingerprint
from conformkit.suites.openarmature.fixture.errata import digest
from conformkit.suites.openarmature.suite import FixtureSuite

files = [Path(name) for name in sys.argv[1:]]
for manifest in (file for file in files if file.suffix == ".json"):
    print(msgspec.json.format(msgspec.json.encode(fingerprint(read_manifest(manifest)))).decode())
for fixture in FixtureSuite(LoadOptions(errata=False)).survey([file for file in files if file.suffix != ".json"]):
    for case in fixture.cases:
        print(f"{case.id}: '{digest(case.written, case.split.descriptions)}'")
