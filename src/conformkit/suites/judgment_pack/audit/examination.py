"""One case examined: every leaf of its Expectation needs a mutant, and every mutant must fail."""

from collections.abc import Iterable, Sequence
from typing import cast

from conformkit.audit.results import Findings, Origin, Survivor, Tally, Witness
from conformkit.runner.cases import AnyCase, Case
from conformkit.runner.driver import Driver, Json
from conformkit.runner.playing import observe
from conformkit.suites.judgment_pack.audit.mutants import Expected, leaves, mutants
from conformkit.suites.judgment_pack.judge import SORTED_SETS
from conformkit.suites.judgment_pack.load import Group

_ORIGINS: dict[str, Origin] = {Group.STAGED: Origin.STAGED, Group.OWN: Origin.OWN}


def origin(case: Case) -> Origin:
    return _ORIGINS.get(case.group, Origin.RELEASED)


def examine(case: Case, observation: Json) -> Findings:
    expected = cast(Expected, case.expectation)
    written, wrong = leaves(expected), list(mutants(expected, observation))
    flaws = [(leaf, "No mutant contradicts it.") for leaf in written if all(each.leaf != leaf for each in wrong)]
    for each in wrong:
        if not each.expectation.judge(each.observation).failures:
            flaws.append((each.leaf, f"The case still passes with this mutant: {each.description}."))
    survivors = tuple(Survivor(case.id, case.file, case.line, *flaw) for flaw in flaws)
    return Findings(Tally(cases=1, leaves=len(written), mutants=len(wrong)), survivors)


def witnesses_of(claim: str, cases: Iterable[AnyCase], driver: Driver) -> Iterable[Witness]:
    """None: a row makes no named claim."""
    return ()


def examine_laws(cases: Sequence[Case], driver: Driver) -> Iterable[Witness | Survivor]:
    """A row states its whole disposition, which leaves one law: the order in which its sets are written."""
    path = f"law:{SORTED_SETS.name}"
    for case in cases:
        disposition = observe(case, driver).get("disposition", {})
        if len(reasons := disposition.get("reasons", ())) > 1:
            if case.expectation.judge({"disposition": disposition | {"reasons": reasons[::-1]}}).breaches:
                return [Witness(path, case.id, path, "reverse disposition.reasons")]
            return [Survivor(case.id, case.file, case.line, path, "Reversing the reasons does not break this law.")]
    return ()
