"""Many evaluations from a stream of JSON Lines, in constant memory."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import IO

import msgspec
from msgspec import Raw, Struct, field

from conformkit.jps import carrier
from conformkit.jps.diagnostics import Diagnostic
from conformkit.jps.disposition import Disposition
from conformkit.jps.errors import ErrorClass, EvaluationError
from conformkit.jps.explanation import Explanation
from conformkit.jps.limits import Limits


class Line(Struct, frozen=True):
    number: int
    id: str | int | None
    answer: Disposition | Explanation | EvaluationError


class _Request(Struct, forbid_unknown_fields=True):
    """The documents stay text, so that they are admitted exactly as files are."""

    facts: Raw
    evidence: Raw = field(default_factory=Raw)
    id: str | int | None = None


_decode_request = msgspec.json.Decoder(_Request).decode


def evaluate_lines(
    stream: IO[bytes], evaluate: Callable[[bytes, bytes | None], Disposition | Explanation], limits: Limits
) -> Iterator[Line]:
    """Blank lines are counted, and get no answer."""
    for number, line in enumerate(_bounded_lines(stream, limits.document_bytes), 1):
        if line.isspace() and len(line) <= limits.document_bytes:
            continue
        label = None
        try:
            request = _read_request(line, limits)
            label = request.id
            yield Line(number, label, evaluate(bytes(request.facts), bytes(request.evidence) or None))
        except EvaluationError as error:
            yield Line(number, label, error)


def _bounded_lines(stream: IO[bytes], limit: int) -> Iterator[bytes]:
    """Of a line past the limit, only enough is kept to show that it is."""
    read = partial(stream.readline, limit + 1)
    while line := read():
        yield line
        while len(line) > limit and not line.endswith(b"\n"):
            line = read()


def _read_request(line: bytes, limits: Limits) -> _Request:
    try:
        carrier.read(line, limits)
        return _decode_request(carrier.decode(line))
    except carrier.CarrierError as error:
        fault = error.diagnostic
    except msgspec.DecodeError as error:
        shape = '{"facts": ...}, with an optional "evidence" and "id"'
        fault = Diagnostic("JPS-BATCH-LINE", "", f"expected {shape}: {error}")
    raise EvaluationError(ErrorClass.MALFORMED_INPUT, fault.message, [fault], "facts")
