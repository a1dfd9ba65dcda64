"""docs/directives.md, from the vocabulary."""

from collections.abc import Iterator

from conformkit.suites.openarmature.edition import edition_of
from conformkit.suites.openarmature.fixture.entries import Block, Entry, Steps
from conformkit.suites.openarmature.fixture.homes.directory import needs_home, records_of
from conformkit.suites.openarmature.fixture.outline import outline
from conformkit.suites.openarmature.fixture.shapes import At
from conformkit.suites.openarmature.scenario import CASE, EXPECTED, NODE, OLDEST

_HEAD = f"""\
<!-- Written by `python -m tools.generate`, from the vocabulary. -->
# Directives

Every key that an OpenArmature fixture may write, by position. [Writing fixtures](fixtures.md) explains the forms and
the matching rules. `conformkit explain NAME` shows a directive's inner keys, an example and its users.

In a shape, `key?` is optional and `<name>` is a name that you choose. The home is a section of the adapter spec at
v{OLDEST}, or the directories of the public corpus that have a harness *note* on the directive or that use it by
the *legacy* list. Anywhere else, such a directive needs a note of its own.
"""


_EDITION = edition_of(OLDEST)


def page() -> str:
    positions = dict.fromkeys((CASE, NODE, EXPECTED, *(at for entry in _EDITION.vocabulary for at in entry.positions)))
    contents = ", ".join(f"[{position}](#{position})" for position in positions)
    return "\n".join([_HEAD, f"Positions: {contents}.\n", *("\n".join(_section(at)) + "\n" for at in positions)])


def _section(position: str) -> Iterator[str]:
    yield f"## {position}\n"
    if openers := sorted({entry.name for entry in _EDITION.vocabulary if _opens(entry) == position}):
        yield f"The keys under {' or '.join(f'`{name}`' for name in openers)}.\n"
    yield "| Directive | Meaning | Shape | Home |\n|---|---|---|---|"
    for entry in sorted(
        (each for each in _EDITION.vocabulary if position in each.positions), key=lambda each: each.name
    ):
        cells = (f"`{entry.name}`", entry.help, f"`{outline(entry.shape)}`", _home(entry))
        yield "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _opens(entry: Entry) -> str | None:
    if isinstance(entry, Steps | Block):
        return entry.kind if isinstance(entry, Steps) else entry.holds
    return entry.shape.position if isinstance(entry.shape, At) else None


def _home(entry: Entry) -> str:
    if section := _EDITION.vocabulary.section_of(entry):
        return f"§{section}"
    if not needs_home(entry):
        return "needs none"
    records = records_of(entry, _EDITION).items()
    kinds = {
        "note": [name for name, record in records if entry.name in record.notes],
        "legacy": [name for name, record in records if entry.name in record.legacy],
    }
    return "; ".join(f"{kind}: {', '.join(names)}" for kind, names in kinds.items() if names) or "none"
