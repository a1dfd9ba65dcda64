"""A name's definitions, whole: one alone, or two side by side."""

import re
import textwrap
from collections.abc import Iterator
from itertools import zip_longest

from conformkit.changes.wording import Contrast
from conformkit.reports.text import printable, printable_lines
from conformkit.runner.topics import Definition

_COLUMN = 56


def draw_definition(definition: Definition, lead: str = "") -> Iterator[str]:
    yield printable(f"{lead}{definition.home}, {definition.file}:{definition.line}")
    yield from (f"  {line}" for line in _wrapped(definition.text, 2 * _COLUMN))


def draw_contrast(contrast: Contrast) -> Iterator[str]:
    """Under the two columns stand the points that only one of them has."""
    old, new = contrast.old, contrast.new
    if old is None or new is None:
        yield from draw_definition(old, "was in ") if old else draw_definition(new, "now in ") if new else ()
        return
    yield from (printable(f"{side}: {each.file}:{each.line}") for side, each in (("left", old), ("right", new)))
    columns = ([printable(each.home), "-" * _COLUMN, *_wrapped(each.text, _COLUMN)] for each in (old, new))
    yield from (f"{left:{_COLUMN}} | {right}".rstrip() for left, right in zip_longest(*columns, fillvalue=""))
    for side, points in (("left", contrast.only_old), ("right", contrast.only_new)):
        text = printable(str(points))
        yield from textwrap.wrap(text, 2 * _COLUMN, initial_indent=f"only {side}: ", subsequent_indent="  ")


def _wrapped(text: str, width: int) -> Iterator[str]:
    """A definition's own line breaks are kept before a list item, and wherever it has a block of code."""
    lines = "\n".join(printable_lines(text))
    for part in lines.split("\n") if "```" in lines else re.split(r"\n(?= *[-*+•] )|\n *\n", lines):
        indent = " " * min(len(part) - len(part.lstrip(" ")), 12)
        words = " ".join(part.replace("**", "").split())
        yield from textwrap.wrap(
            words, width, initial_indent=indent, subsequent_indent=f"{indent}  ", break_on_hyphens=False
        )
