"""docs/directives.md and a page for each area in docs/directives/, from the vocabulary."""

import inspect
import textwrap
from collections.abc import Iterator

from conformkit.suites.openarmature.areas import AREAS
from conformkit.suites.openarmature.areas.area import Area
from conformkit.suites.openarmature.edition import edition_of
from conformkit.suites.openarmature.fixture.entries import Entry
from conformkit.suites.openarmature.fixture.homes.directory import needs_home, records_of
from conformkit.suites.openarmature.fixture.outline import outline
from conformkit.suites.openarmature.judge.assertion import Assertion
from conformkit.suites.openarmature.scenario import CASE, EXPECTED, NODE, OLDEST

_NOTICE = "<!-- Written by `python -m tools.generate`, from the vocabulary. -->"
_INTRODUCTION = f"""\
{_NOTICE}
# Directives

Every key that an OpenArmature fixture may write, in any supported version, by area and then by position.
[Writing fixtures](fixtures.md) explains the forms, and [Matching](matching.md) how an assertion is judged.
`conformkit explain NAME` shows a directive's inner keys, an example and its users.

In a shape, `key?` is optional and `<name>` is a name that you choose. A directive's [home](homes.md) is a
section of the adapter spec, or the directories of the v{OLDEST} corpus that have a harness *note* on it or that use it
by the *legacy* list. Anywhere else, such a directive needs a note of its own.
"""
_WIDTH = 110


def pages() -> Iterator[tuple[str, str]]:
    """Each page's path under docs/, and its text."""
    index = [_INTRODUCTION]
    for area in AREAS:
        module = inspect.getmodule(area.checks)
        name, summary = module.__name__.rpartition(".")[2], inspect.getdoc(module).partition("\n")[0]
        title, entries = name.replace("_", " ").capitalize().replace("Llm", "LLM"), _entries(area)
        names = ", ".join(sorted({f"`{entry.name}`" for _, entry in entries}))
        index += [f"## [{title}](directives/{name}.md)\n", f"{summary}\n", f"{_wrapped(names)}\n"]
        yield (
            f"directives/{name}.md",
            "\n".join([f"{_NOTICE}\n# Directives: {title}\n", f"{summary}\n", *_listed(entries)]),
        )
    yield "directives.md", "\n".join(index)


def _entries(area: Area) -> list[tuple[str, Entry]]:
    """Each of the area's entries with its capability, by name."""
    tables = (area.directives(), *(checks.assertions for checks in area.checks()))
    found = ((capability, entry) for table in tables for capability, entries in table.items() for entry in entries)
    return sorted(found, key=lambda each: each[1].name)


def _listed(entries: list[tuple[str, Entry]]) -> Iterator[str]:
    for position in dict.fromkeys((CASE, NODE, EXPECTED, *(entry.positions[0] for _, entry in entries))):
        if here := [each for each in entries if each[1].positions[0] == position]:
            yield f"## Position: {position}\n"
            yield from (_described(*each) for each in here)


def _described(capability: str, entry: Entry) -> str:
    facts = [f"{'An assertion' if isinstance(entry, Assertion) else 'A directive'} of {capability}."]
    facts += [f"Also at: {', '.join(entry.positions[1:])}."] if entry.positions[1:] else []
    facts += [f"Since v{entry.since}."] if entry.since else []
    facts += [f"It {entry.why_not_in(entry.until)}"] if entry.until else []
    facts += [f"Home: {_home(entry)}."]
    shape = _wrapped(f"{entry.name}: {outline(entry.shape)}", indent="  ")
    return f"### `{entry.name}`\n\n{_wrapped(entry.help)}\n\n```\n{shape}\n```\n\n{_wrapped(' '.join(facts))}\n"


def _home(entry: Entry) -> str:
    edition = edition_of(entry.since or OLDEST)
    if section := edition.vocabulary.section_of(entry):
        return f"§{section}"
    if not needs_home(entry):
        return "needs none"
    records = records_of(entry, edition).items()
    kinds = {
        "a note in": [name for name, record in records if entry.name in record.notes],
        "legacy in": [name for name, record in records if entry.name in record.legacy],
    }
    homes = [f"{kind} {', '.join(names)}" for kind, names in kinds.items() if names]
    return "; ".join(homes + ([f"§{entry.section} from v{entry.lifted}"] if entry.lifted else [])) or "a note"


def _wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(text, _WIDTH, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)
