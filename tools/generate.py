"""`python -m tools.generate [CORPUS]` rewrites every generated file. CORPUS is the OpenArmature spec checkout."""

import sys
from collections.abc import Iterator
from pathlib import Path

from conformkit.suites.openarmature.fixture.homes.recorded import RECORD, recorded
from tools import directive_reference, errata_page, recorded_homes

PROJECT = Path(__file__).resolve().parents[1]
CORPUS = PROJECT.parent / "shared" / "suites" / "openarmature"


def pages() -> Iterator[tuple[Path, str]]:
    """The files that derive from the package alone."""
    yield PROJECT / "docs" / "directives.md", directive_reference.page()
    yield PROJECT / "docs" / "errata.md", errata_page.page()


def main(corpus: Path) -> None:
    if not (corpus / "spec" / "conformance-adapter" / "spec.md").is_file():
        sys.exit(f"{corpus} is no checkout of the OpenArmature spec.")
    RECORD.write_text(recorded_homes.record_of(corpus), encoding="utf-8")
    recorded.cache_clear()
    for file, text in pages():
        file.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else CORPUS)
