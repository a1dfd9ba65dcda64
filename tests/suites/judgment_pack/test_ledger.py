import json

from conformkit.coverage.ledger import read_ledger
from conformkit.runner import LoadOptions
from conformkit.suites import SPECS, load_cases
from tests.packs import BUILTIN_ROWS
from tests.running import conformkit

SPEC = SPECS["judgment-pack"]


def test_every_must_of_the_first_draft_is_classified(shared):
    report = json.loads(conformkit("coverage", shared / "suites/judgment-pack", "--json", "-").stdout)
    assert [each["digest"] for each in report["requirements"] if not each["classified"]] == []
    assert (report["summary"]["pinned"], report["summary"]["open"]) == (37, 1)


def test_every_row_and_law_in_the_ledger_exists(shared):
    corpora = [shared / "suites/judgment-pack", shared / "suites/judgment-pack-0.6.0"]
    known = {case.id for corpus in corpora for case in load_cases([corpus])} | {"evaluation"}
    known |= {case.id for case in load_cases([BUILTIN_ROWS], LoadOptions(spec_version="0.6.0"))}
    for entry in read_ledger(SPEC.ledger)["core"]:
        missing = set(entry.cases) - known
        # The later document corpus is not at hand, so what cites it is also pinned without it.
        assert all(name.startswith("documents::") for name in missing), entry.about
        assert not entry.cases or len(missing) < len(entry.cases), entry.about
        assert set(entry.laws) <= {law.name for law in SPEC.laws()}
