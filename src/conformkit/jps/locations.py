"""Where in a JSON text each value stands."""

import json
import re
from collections.abc import Iterable, Iterator

from conformkit.jps.pointers import Path

_TOKEN = re.compile(r'(?P<token>"[^"\\]*(?:\\.[^"\\]*)*"|[][{},]|[^][{},:"\s]+)(?P<colon>\s*:)?')


def walk(text: str) -> Iterator[tuple[Path, int]]:
    """The path and line of each value in document order, for as long as the text is JSON.

    A member's line is that of its name.
    """
    path: list[str | int] = []
    line, counted, named = 1, 0, False
    for match in _TOKEN.finditer(text):
        token = match["token"]
        if token in ("]", "}"):
            del path[-1:]
        elif token == ",":
            if path and isinstance(path[-1], int):
                path[-1] += 1
        else:
            if match["colon"]:
                path[-1:] = [json.loads(token)]
            if not named:
                line += text.count("\n", counted, match.start())
                counted = match.start()
                yield tuple(path), line
            named = bool(match["colon"])
            if token in ("[", "{"):
                path.append(0 if token == "[" else "")


def lines(text: str, paths: Iterable[Path]) -> dict[Path, int]:
    """The line of each path. One that is not in the text gets the line of its nearest ancestor."""
    ancestry = {path: [path[:length] for length in range(len(path), -1, -1)] for path in paths}
    wanted = {ancestor for ancestors in ancestry.values() for ancestor in ancestors}
    found: dict[Path, int] = {}
    for path, line in walk(text):
        if path in wanted:
            found[path] = line
            if len(found) == len(wanted):
                break
    return {path: next(found[each] for each in ancestors if each in found) for path, ancestors in ancestry.items()}


def first_repeat(text: str) -> tuple[Path, int, int]:
    """The first member that is written twice in one object, with both of its lines."""
    siblings: list[dict[Path, int]] = []
    for path, line in walk(text):
        siblings[len(path) + 1 :] = [{}]
        if not path:
            siblings.append({})
        seen = siblings[len(path)]
        if path in seen:
            return path, seen[path], line
        seen[path] = line
    raise ValueError("no member is repeated")
