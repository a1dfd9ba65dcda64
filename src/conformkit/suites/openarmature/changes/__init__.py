"""What `diff` compares of a suite of fixtures."""

from collections.abc import Sequence

from conformkit.changes.contents import Contents
from conformkit.runner.cases import LoadOptions
from conformkit.suites.openarmature.changes.cases import case_contents
from conformkit.suites.openarmature.changes.terms import terms_of
from conformkit.suites.openarmature.fixture.load import Fixture

__all__ = ["contents_of"]


def contents_of(fixtures: Sequence[Fixture], options: LoadOptions) -> Contents:
    cases = [content for fixture in fixtures for content in case_contents(fixture, options)]
    return Contents(cases, terms_of(fixtures), has_prose=any(fixture.directory.adapter_spec for fixture in fixtures))
