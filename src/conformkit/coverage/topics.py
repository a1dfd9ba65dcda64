"""What `explain` says of a section of the prose."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from conformkit.coverage.ledger import read_ledger
from conformkit.coverage.measuring import Checkout
from conformkit.runner.cases import LoadOptions
from conformkit.runner.specs import Spec
from conformkit.runner.topics import Topic

_SECTION = re.compile(r"(?:(?P<document>[a-z-]+)[ :/]*)?§? ?(?P<number>[0-9]+(?:\.[0-9]+)*)")


def section_topics(name: str, specs: Sequence[Spec], paths: Sequence[Path], options: LoadOptions) -> Iterator[Topic]:
    """The requirements of a section such as `sessions §3`, and of those beneath it.

    With the prose under one of the paths they are quoted. Without it, the ledger speaks alone.
    """
    if not (asked := _SECTION.fullmatch(name)):
        return

    def is_asked(document: str, section: str) -> bool:
        return asked["document"] in (None, document) and f"{section}.".startswith(f"{asked['number']}.")

    checkouts = [Checkout(spec, path, options) for spec in specs for path in paths if spec.prose(path)]
    for must in (must for each in checkouts for passage in each.passages() for must in passage.requirements):
        if is_asked(must.document, must.section):
            facts = {"place": f"{must.file}:{must.line}", **_pins(must.cases, must.laws, must.reason)}
            yield Topic(f"{must.document} §{must.section}", f"requirement, {must.status}", must.text, facts)
    for ledger in (read_ledger(spec.ledger) for spec in specs if spec.ledger and not checkouts):
        for document, entry in ((document, entry) for document, entries in ledger.items() for entry in entries):
            if is_asked(document, entry.section):
                facts = _pins(entry.cases, entry.laws, entry.reason)
                yield Topic(f"{document} §{entry.section}", f"requirement, {entry.status}", entry.about, facts)


def _pins(cases: Sequence[str], laws: Sequence[str], reason: str) -> dict[str, str]:
    return {"cases": "\n".join(cases), "laws": ", ".join(laws), "reason": reason}
