import pytest

from conformkit.suites import load_cases
from conformkit.suites.judgment_pack.audit.mutants import leaves, mutants
from conformkit.suites.judgment_pack.drivers.reference import play
from conformkit.suites.judgment_pack.faults import FAULTS
from tests.packs import BUILTIN_ROWS

PACK_FIRST = "staged::error-precedence-pack-over-malformed-input"
INPUT_FIRST = "staged::error-precedence-malformed-input-over-extension"


@pytest.fixture(scope="module")
def public(shared):
    return load_cases([shared / "suites/judgment-pack"])


@pytest.fixture(scope="module")
def built_in():
    return load_cases([BUILTIN_ROWS])


def catching(cases):
    return (case.id for case in cases if case.expectation.judge(play(case.scenario)).enforced(laws=True).failures)


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.name)
def test_a_built_in_row_catches_each_fault_and_passes_once_it_is_lifted(fault, built_in):
    with fault.apply():
        caught = next(catching(built_in))
    assert not list(catching(case for case in built_in if case.id == caught))


@pytest.mark.parametrize(
    ("name", "caught_by"),
    [
        ("precedence-pack-extension-input", {INPUT_FIRST}),
        ("precedence-extension-pack-input", {INPUT_FIRST}),
        ("precedence-input-pack-extension", {PACK_FIRST}),
        ("precedence-input-extension-pack", {PACK_FIRST}),
        ("precedence-extension-input-pack", {PACK_FIRST, INPUT_FIRST}),
        ("applicability-before-admission", {"staged::error-malformed-input-undeclared-evidence"}),
        ("precedence-exhaustion-first", set()),
    ],
)
def test_wrong_precedence_passes_every_released_row_as_rfc_0013_argues(name, caught_by, public):
    with next(fault for fault in FAULTS if fault.name == name).apply():
        assert set(catching(public)) == caught_by


def test_every_leaf_has_a_mutant_and_every_mutant_fails(public, built_in, shared):
    for case in public + built_in + load_cases([shared / "suites/judgment-pack-0.6.0"]):
        wrong = list(mutants(case.expectation, play(case.scenario)))
        assert {mutant.leaf for mutant in wrong} == set(leaves(case.expectation)), case.id
        assert [each.description for each in wrong if not each.expectation.judge(each.observation).failures] == []
