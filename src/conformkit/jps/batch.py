"""Many evaluations from a stream, in constant memory."""

from collections.abc import Callable, Iterable, Iterator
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


class Request(Struct, frozen=True, gc=False):
    """The inputs on one line of a batch, in any form that `Pack.evaluate` takes."""

    number: int
    id: str | None
    facts: object
    evidence: object


class Line(Struct, frozen=True):
    """The answer to one line. A reader gives one in place of a `Request` when it cannot read the line."""

    number: int
    id: str | None
    answer: Disposition | Explanation | EvaluationError


_REQUEST = record({"facts": anything}, {"evidence": anything, "id": text})


def evaluate_batch(requests: Iterable[Request | Line], evaluate: Evaluation) -> Iterator[Line]:
    for request in requests:
        if isinstance(request, Line):
            yield request
            continue
        try:
            yield Line(request.number, request.id, evaluate(request.facts, request.evidence))
        except EvaluationError as error:
            yield Line(request.number, request.id, error)


def read_lines(stream: IO[bytes], limits: Limits) -> Iterator[Request | Line]:
    """Read JSON Lines."""
    for number, line in numbered_lines(stream, limits.document_bytes):
        try:
            request = _read_request(line, limits)
        except EvaluationError as error:
            yield Line(number, None, error)
        else:
            evidence = AlreadyRead(request["evidence"]) if "evidence" in request else None
            yield Request(number, request.get("id"), AlreadyRead(request["facts"]), evidence)


def numbered_lines(stream: IO[bytes], limit: int) -> Iterator[tuple[int, bytes]]:
    """Blank lines are counted and left out. Of a line past the limit, only enough is kept to show that it is."""
    read = partial(stream.readline, limit + 1)
    for number, line in enumerate(iter(read, b""), 1):
        if not line.isspace() or len(line) > limit:
            yield number, line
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
