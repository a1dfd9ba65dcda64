"""The reference in `docs/plans.md`, from the types of a Plan and of its answer. What stands above it is kept."""

import textwrap
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from conformkit.suites.openarmature.plan import Plan
from conformkit.suites.openarmature.planning.glossary import Kind, channels, kinds_under, notation_of
from conformkit.suites.openarmature.planning.reference import meanings

PAGE = Path(__file__).resolve().parents[1] / "docs" / "plans.md"
_MARK = "<!-- `python -m tools.generate` writes the rest of this page from the types. -->"
_GLUE = "\N{NO-BREAK SPACE}"
_FAMILIES = {
    "Operation": "Operations",
    "Expression": "Expressions",
    "Node": "Nodes",
    "Middleware": "Middleware",
    "Step": "Steps",
    "Provider": "Providers",
    None: "Other parts of a Plan",
}


def page() -> str:
    guide = PAGE.read_text(encoding="utf-8").partition(_MARK)[0]
    return guide + "\n".join([_MARK, "", *_reference()]).rstrip() + "\n"


def _reference() -> Iterator[str]:
    plan, *parts = kinds_under(Plan)
    yield from _section("The Plan", [plan])
    for family, title in _FAMILIES.items():
        yield from _section(title, (kind for kind in parts if kind.family == family))
    yield from ("## Channels", "", "| Channel | Type | What it holds |", "|---|---|---|")
    for channel in channels():
        where = " In `setup`." if channel.at == "setup" else ""
        shape = notation_of(channel.whole_type).replace("|", r"\|")
        yield f"| `{channel.name}` | `{shape}` | {channel.help}{where} |"
    yield ""
    answered = kinds_under(*(channel.whole_type for channel in channels()))
    events = [kind for kind in answered if kind.family]
    shared = [
        each for each in events[0].fields if all(each in kind.fields for kind in events if kind.name != "OtherEvent")
    ]
    yield from _section("Events", events, shared)
    yield from _section(
        "Other parts of an answer", (kind for kind in answered if not kind.family and kind not in parts)
    )
    yield from _features({kind.feature for kind in parts})


def _section(title: str, kinds: Iterable[Kind], shared: Collection[str] = ()) -> Iterator[str]:
    """The `shared` fields are listed once, at its head."""
    yield from (f"## {title}", "")
    yield from _paragraph(f"All but `OtherEvent` also have {_listed(shared)}") if shared else ()
    for kind in kinds:
        yield from (f"### {kind.name}", "")
        for text in filter(None, kind.meaning.split("\n\n")):
            yield from _paragraph(text)
        feature = f"Feature `{kind.feature}`. " if kind.feature else ""
        yield from _paragraph(f"{feature}Members: {_listed(each for each in kind.fields if each not in shared)}")


def _listed(fields: Iterable[str]) -> str:
    """A line is never broken within one field."""
    pairs = (field.partition("  # ") for field in fields)
    items = (f"`{text}`" + (f" (`{feature}`)" if feature else "") for text, _, feature in pairs)
    return ", ".join(item.replace(" ", _GLUE) for item in items) + "."


def _paragraph(text: str) -> list[str]:
    lines = textwrap.wrap(text, 120, break_long_words=False, break_on_hyphens=False)
    return [*(line.replace(_GLUE, " ") for line in lines), ""]


def _features(of_kinds: set[str | None]) -> Iterator[str]:
    yield from ("## Other features", "", "Each kind above names its own, and each channel's is `channel:NAME`.", "")
    yield from ("| Feature | A Plan needs it when |", "|---|---|")
    for name, meaning in sorted(meanings().items()):
        if name not in of_kinds and not name.startswith(("channel:", "plugin:", "service:")):
            yield f"| `{name}` | {meaning} |"
