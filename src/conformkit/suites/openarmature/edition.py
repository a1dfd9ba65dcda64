"""An Edition: one version of OpenArmature as a value. It is passed down, and never read from a global."""

from collections.abc import Sequence
from functools import cache, cached_property

from conformkit.plugins import additions_of
from conformkit.runner.results import Verdict
from conformkit.suites.openarmature.areas import AREAS
from conformkit.suites.openarmature.areas.area import Area
from conformkit.suites.openarmature.fixture.detection import nearest
from conformkit.suites.openarmature.fixture.errata import Erratum, caveats, errata_of
from conformkit.suites.openarmature.fixture.extensions import plug_in
from conformkit.suites.openarmature.fixture.homes.recorded import Recorded, recorded
from conformkit.suites.openarmature.fixture.vocabulary import Vocabulary
from conformkit.suites.openarmature.judge.rulebook import Rulebook, channels_of


class Edition:
    """The vocabulary, matching rules, claims, homes and errata of one version. `plugins` are module names."""

    def __init__(self, version: str, areas: Sequence[Area] = AREAS, plugins: Sequence[str] = ()) -> None:
        self.version = version
        self.vocabulary = Vocabulary(version)
        self._checks = [checks for area in areas for checks in area.checks()]
        self._rulebooks: dict[str, Rulebook] = {}
        for table in (*(area.directives() for area in areas), *(each.assertions for each in self._checks)):
            for capability, entries in table.items():
                self.vocabulary.add(capability, entries)
        self.channels = channels_of(self._checks)
        for addition in additions_of(plugins):
            plug_in(addition, self.vocabulary, self.rulebook(addition.directory))

    def rulebook(self, capability: str) -> Rulebook:
        """What the cases of a capability are judged by."""
        if capability not in self._rulebooks:
            self._rulebooks[capability] = Rulebook(self._checks, capability, self.version)
        return self._rulebooks[capability]

    def errata(self, capability: str) -> Sequence[Erratum]:
        """Those for one directory of the public corpus."""
        return [erratum for erratum in errata_of(capability) if erratum.stands_in(self.version)]

    def caveats(self, case_id: str) -> dict[Verdict, str]:
        """What a report adds to each verdict of a public case."""
        own = (each for each in caveats() if each.covers(case_id) and each.stands_in(self.version))
        return {Verdict(each.on): each.reason for each in own}

    @cached_property
    def homes(self) -> Recorded:
        """Where the public corpus defines each directive."""
        return recorded(self.version)


def edition_of(version: str, plugins: tuple[str, ...] = ()) -> Edition:
    """The nearest Edition to a version, with the installed plug-ins and those named. Equal arguments share one."""
    return _shared(nearest(version), plugins)


@cache
def _shared(version: str, plugins: tuple[str, ...]) -> Edition:
    return Edition(version, AREAS, plugins)
