"""Sample facts, from the JSON files in which an author has them."""

from collections.abc import Iterator
from typing import IO

from conformkit.jps import carrier, pointers
from conformkit.jps.authoring.draft import Draft, usages
from conformkit.jps.batch import numbered_lines
from conformkit.jps.carrier import AlreadyRead
from conformkit.jps.limits import DEFAULT_LIMITS
from conformkit.jps.pack import Pack
from conformkit.jps.values import Value


class BadSample(Exception):
    """A file of samples cannot be read whole, so a path may occur in it unseen."""


def read_samples(stream: IO[bytes], pack: Pack, *, by_line: bool) -> Iterator[object]:
    """Read a JSON document, or one on each line. It is facts, a row that has `facts`, or a list or matrix of those."""
    steps = [pointers.parse(path) for path in usages(Draft(pack))]
    limit = DEFAULT_LIMITS.document_bytes
    for number, text in numbered_lines(stream, limit) if by_line else [(0, stream.read(limit + 1))]:
        try:
            document = carrier.read(text, DEFAULT_LIMITS)
        except carrier.CarrierError as error:
            raise BadSample(f"line {number or error.diagnostic.line or 1}: {error}") from None
        yield from map(AlreadyRead, _unwrapped(document, steps))


def _unwrapped(document: Value, paths: list[pointers.Steps]) -> Iterator[Value]:
    """A document in which the pack finds a fact is facts, whatever else it looks like."""
    if any(pointers.select(document, steps) is not pointers.MISSING for steps in paths):
        yield document
    elif type(document) is list:
        yield from (facts for row in document for facts in _unwrapped(row, paths))
    elif type(document) is dict and type(document.get("cases")) is list:
        yield from _unwrapped(document["cases"], paths)
    else:
        yield document.get("facts", document) if type(document) is dict else document
