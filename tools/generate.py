"""`python -m tools.generate [SUITES]` rewrites every generated file. SUITES is the folder of the public corpora."""

import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from conformkit.suites.openarmature.fixture.detection import TELLING
from conformkit.suites.openarmature.fixture.homes.recorded import RECORDS
from conformkit.suites.openarmature.scenario import OLDEST
from tools import api_reference, directive_reference, errata_page, plan_reference, recorded_homes, telling_fixtures

PROJECT = Path(__file__).resolve().parents[1]
SUITES = PROJECT.parent / "shared" / "suites"
CORPORA = {"0.109.0": "openarmature", "0.118.2": "openarmature-0.118.2"}
SAMPLES = {"0.121.0": "openarmature-0.121.0-sample"}


def pages() -> Iterator[tuple[Path, str]]:
    """The files that derive from the package alone."""
    yield from ((PROJECT / "docs" / name, text) for name, text in directive_reference.pages())
    yield PROJECT / "docs" / "errata.md", errata_page.page()
    yield plan_reference.PAGE, plan_reference.page()
    yield from ((PROJECT / "docs" / "api" / name, text) for name, text in api_reference.pages())


def records(suites: Path) -> Iterator[tuple[Path, str]]:
    """The files that derive from the public corpora."""
    corpora, samples = ({version: suites / name for version, name in each.items()} for each in (CORPORA, SAMPLES))
    yield TELLING, telling_fixtures.record_of(corpora, samples)
    yield RECORDS / f"{OLDEST}.json", recorded_homes.record_of(corpora[OLDEST])


def main(suites: Path) -> None:
    if lacking := [name for name in (CORPORA | SAMPLES).values() if not (suites / name / "spec").is_dir()]:
        sys.exit(f"{suites} lacks {', '.join(lacking)}.")
    for file, text in chain(records(suites), pages()):
        file.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else SUITES)
