"""Checking fixtures without running them."""

from collections.abc import Iterator, Sequence

from conformkit.runner.cases import LoadOptions
from conformkit.runner.findings import Finding
from conformkit.suites.openarmature.fixture.load import Fixture
from conformkit.suites.openarmature.lint import claims, files, order, scalars
from conformkit.suites.openarmature.lint.homes import HomeCheck

__all__ = ["lint_fixtures"]

_CHECKS = (
    files.load_errors,
    files.errata,
    files.gates,
    files.empty_cases,
    files.description,
    claims.unbound,
    order.dependent_nodes,
    scalars.ambiguous,
)


def lint_fixtures(fixtures: Sequence[Fixture], options: LoadOptions) -> list[Finding]:
    findings = dict.fromkeys(_findings(fixtures, options))
    return sorted(findings, key=lambda finding: (finding.file, finding.line))


def _findings(fixtures: Sequence[Fixture], options: LoadOptions) -> Iterator[Finding]:
    yield from HomeCheck(fixtures, strict=options.strict_homes).findings()
    yield from claims.undocumented(fixtures)
    yield from files.duplicate_numbers(fixtures)
    yield from (finding for fixture in fixtures for check in _CHECKS for finding in check(fixture))
