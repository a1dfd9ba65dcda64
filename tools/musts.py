"""`python -m tools.musts FILE [SECTION]` prints each MUST of a spec's Markdown as the start of a ledger entry."""

import sys
from pathlib import Path

from conformkit.coverage.prose import read_sections

for section in read_sections(Path(sys.argv[1])):
    for must in (
        section.requirements if f"{section.number}.".startswith(f"{sys.argv[2]}." if sys.argv[2:] else "") else ()
    ):
        print(f"- {{section: {section.number}, digest: {must.digest}}}  # line {must.line}: {must.text}")
