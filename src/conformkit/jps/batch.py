"""Many evaluations from a stream of JSON Lines, in constant memory."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, TypeAlias

from msgspec import Struct

from conformkit.jps import carrier
from conformkit.jps.carrier import AlreadyRead
from conformkit.jps.disposition import Disposition
from conformkit.jps.errors import ErrorClass, EvaluationError
from conformkit.jps.explanation import Explanation
from conformkit.jps.limits import Limits
from conformkit.jps.shapes import anything, record, text
from conformkit.jps.validation import locate
from conformkit.jps.values import Value

Evaluation: TypeAlias = Callable[[object, object], Disposition | Explanation]
"""From facts and evidence to an answer, as `Pack.evaluate` and `Pack.explain` are."""


class Line(Struct, frozen=True):
    number: int
    id: str | None
    answer: Disposition | Explanation | EvaluationError


_REQUEST = record({"facts": anything}, {"evidence": anything, "id": text})


def evaluate_lines(stream: IO[bytes], evaluate: Evaluation, limits: Limits) -> Iterator[Line]:
    """Blank lines are counted, and get no answer."""
    for number, line in enumerate(_bounded_lines(stream, limits.document_bytes), 1):
        if line.isspace() and len(line) <= limits.document_bytes:
            continue
        request: Value = {}
        try:
            request = _read_request(line, limits)
            evidence = AlreadyRead(request["evidence"]) if "evidence" in request else None
            yield Line(number, request.get("id"), evaluate(AlreadyRead(request["facts"]), evidence))
        except EvaluationError as error:
            yield Line(number, request.get("id"), error)


def _bounded_lines(stream: IO[bytes], limit: int) -> Iterator[bytes]:
    """Of a line past the limit, only enough is kept to show that it is."""
    read = partial(stream.readline, limit + 1)
    while line := read():
        yield line
        while len(line) > limit and not line.endswith(b"\n"):
            line = read()


def _read_request(line: bytes, limits: Limits) -> Value:
    try:
        request = carrier.read(line, limits)
    except carrier.CarrierError as error:
        raise EvaluationError(ErrorClass.MALFORMED_INPUT, str(error), document="facts") from None
    if faults := locate(_REQUEST(request), None):
        message = f'a line is {{"facts": ...}}, with an optional "evidence" and "id": {faults[0]}'
        raise EvaluationError(ErrorClass.MALFORMED_INPUT, message, document="facts")
    return request
