"""A batch from a CSV export: a column for each fact and evidence requirement, and a row for each evaluation."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import IO, Literal, NamedTuple

from conformkit.jps.authoring.cells import TRUTHS, Amounts, BadCell, CellReader
from conformkit.jps.authoring.documents import assemble, names_of
from conformkit.jps.authoring.draft import Draft, usages
from conformkit.jps.batch import Line, Request
from conformkit.jps.carrier import AlreadyRead
from conformkit.jps.conditions import PRESENCE
from conformkit.jps.diagnostics import suggestion
from conformkit.jps.errors import ErrorClass, EvaluationError
from conformkit.jps.pack import Pack
from conformkit.jps.pointers import MISSING
from conformkit.jps.values import Value, describe

_DELIMITERS = ",;\t|"
_MOST_LINES_TO_HEADER = 30
_EVIDENCE_HEADING = re.compile(r"evidence\s*:\s*(.*)", re.IGNORECASE).fullmatch
_UNDECODED = re.compile("[\udc80-\udcff]").search


class BadTable(Exception):
    """No row of a file can be read, for want of a usable header."""


class _Meaning(NamedTuple):
    """What a column holds: the fact at a path, or the state of the evidence with an id."""

    kind: Literal["fact", "evidence"]
    name: str

    def __str__(self) -> str:
        return self.name if self.kind == "fact" else f"evidence:{self.name}"


class _Headings:
    """The ways to name a pack's columns. `/order/total` is exact, and `order.total` or `Order total` will do too."""

    def __init__(self, paths: Sequence[str], evidence: Sequence[str]) -> None:
        self.meanings = [*(_Meaning("fact", path) for path in paths), *(_Meaning("evidence", id) for id in evidence)]
        self._exact = {str(meaning): meaning for meaning in self.meanings}
        self._loose: dict[str, set[_Meaning]] = defaultdict(set)
        for meaning in self.meanings:
            for spelling in (str(meaning), "".join(names_of(meaning.name)) or meaning.name):
                self._loose[_letters(spelling)].add(meaning)

    def candidates(self, heading: str) -> set[_Meaning]:
        if heading in self._exact:
            return {self._exact[heading]} if heading else set()
        return self._loose.get(_letters(heading), set()) if _letters(heading) else set()

    def read(self, header: Sequence[str]) -> dict[_Meaning, int]:
        """The index of each column. A meaning with an exact heading takes no loose one."""
        columns: dict[_Meaning, int] = {}
        exact = {self._exact[heading] for heading in header if heading in self._exact}
        for index, heading in enumerate(header):
            meanings = self.candidates(heading) - (set() if heading in self._exact else exact)
            if len(meanings) > 1:
                choices = " or ".join(sorted(map(str, meanings)))
                raise BadTable(f"the column {describe(heading)} may be {choices}; name it as one of those")
            if not self.candidates(heading) and (named := _EVIDENCE_HEADING(heading)):
                hint = suggestion(heading, self._exact)
                raise BadTable(f"the pack declares no evidence requirement {describe(named[1])}{hint}")
            for meaning in meanings:
                if columns.setdefault(meaning, index) != index:
                    raise BadTable(f"columns {columns[meaning] + 1} and {index + 1} both hold {meaning}")
        return columns


def _letters(heading: str) -> str:
    return "".join(filter(str.isalnum, heading.casefold()))


class Table:
    """The rows of a CSV file, as inputs to one pack. Raises `BadTable`.

    `absent` names the columns that it lacks, and `unread` the headings that mean nothing to the pack. The header is the
    row near the top that names the most columns, and it tells the delimiter too.
    """

    def __init__(self, stream: IO[bytes], pack: Pack, *, encoding: str = "utf-8", decimal_mark: str = "") -> None:
        draft = Draft(pack)
        used = usages(draft)
        headings = _Headings(list(used), [each["id"] for each in draft.evidence])
        self._encoding = encoding
        lines = _decoded(stream, encoding)
        top = list(islice(lines, _MOST_LINES_TO_HEADER))
        self._header, delimiter, self._offset = _find_header(top, headings)
        self._rows = csv.reader(
            chain(top[self._offset :], lines), delimiter=delimiter, skipinitialspace=True, strict=True
        )
        self._columns = headings.read(self._header)
        self._id = next((index for index, heading in enumerate(self._header) if heading.lower() == "id"), None)
        amounts = Amounts(decimal_mark or ".,", point_is_decimal=delimiter == "," or decimal_mark == ".")
        self._readers: dict[_Meaning, Callable[[str], Value]] = {
            meaning: CellReader(used[meaning.name], amounts) if meaning.kind == "fact" else _evidence_state
            for meaning in self._columns
        }
        self._names = {meaning.name: names_of(meaning.name) for meaning in self._columns if meaning.kind == "fact"}
        self._nested = [(outer, path) for path in self._names for outer in self._names if path.startswith(f"{outer}/")]
        self.absent = [str(meaning) for meaning in headings.meanings if meaning not in self._columns]
        read = {self._id, *self._columns.values()}
        self.unread = [heading for index, heading in enumerate(self._header) if heading and index not in read]

    def __iter__(self) -> Iterator[Request | Line]:
        """Empty rows, and the header where it is repeated, are counted and get no answer."""
        while True:
            number, label = self._offset + self._rows.line_num + 1, None
            try:
                if (row := next(self._rows, None)) is None:
                    return
                cells = [cell.strip() for cell in row]
                if any(cells) and cells != self._header:
                    label = cells[self._id] if self._id is not None and self._id < len(cells) else None
                    yield Request(number, label or None, *self._inputs(row))
            except csv.Error as error:
                message = f"not CSV, as far as line {self._offset + self._rows.line_num}: {error}; check its quotes"
                yield Line(number, None, EvaluationError(ErrorClass.MALFORMED_INPUT, message, document="facts"))
            except BadCell as error:
                yield Line(number, label or None, EvaluationError(ErrorClass.MALFORMED_INPUT, str(error), (), "facts"))

    def _inputs(self, row: Sequence[str]) -> tuple[object, dict[str, str]]:
        if "".join(row[len(self._header) :]).strip():
            raise BadCell(f"the row has {len(row)} cells, and the header {len(self._header)}; is a value unquoted?")
        if self._id is not None:
            self._check_decoded(row[self._id] if self._id < len(row) else "")
        given: dict[str, dict[str, Value]] = {"fact": {}, "evidence": {}}
        for meaning, index in self._columns.items():
            try:
                cell = row[index] if index < len(row) else ""
                self._check_decoded(cell)
                if (value := self._readers[meaning](cell)) is not MISSING:
                    given[meaning.kind][meaning.name] = value
            except BadCell as error:
                raise BadCell(f"column {describe(self._header[index])}: {error}") from None
        facts = given["fact"]
        for outer, inner in self._nested:
            if outer in facts and inner in facts:
                raise BadCell(f"{inner} lies inside {outer}, so only one of them may have a value")
        return AlreadyRead(assemble((self._names[path], value) for path, value in facts.items())), given["evidence"]

    def _check_decoded(self, cell: str) -> None:
        if not cell.isascii() and _UNDECODED(cell):
            raise BadCell(f"{describe(cell)} is not {self._encoding}; save the file as UTF-8, or give its --encoding")


def _decoded(stream: IO[bytes], encoding: str) -> Iterator[str]:
    """A byte that does not decode is kept as a surrogate, so that it spoils only a cell that is read."""
    try:
        for line in io.TextIOWrapper(stream, encoding, errors="surrogateescape", newline=""):
            yield line.removeprefix("\ufeff")
    except UnicodeError as error:
        raise BadTable(f"the file is not {encoding}: {error}") from None


def _find_header(top: Sequence[str], headings: _Headings) -> tuple[list[str], str, int]:
    """The header's cells, the delimiter, and the number of lines up to the header's end."""
    most, found = 0, None
    for delimiter in _DELIMITERS:
        rows = csv.reader(top, delimiter=delimiter, skipinitialspace=True)
        with suppress(csv.Error):
            for row in rows:
                header = [cell.strip() for cell in row]
                if (named := sum(bool(headings.candidates(cell)) for cell in header)) > most:
                    most, found = named, (header, delimiter, rows.line_num)
    if any("\0" in line for line in top):
        raise BadTable("the file is not UTF-8 text; save it as CSV UTF-8, or give its --encoding, such as utf-16")
    if found is None:
        wanted = ", ".join(map(str, headings.meanings[:3]))
        raise BadTable(f"no row near the top is a header; name the columns by what the pack reads, such as {wanted}")
    return found


def _evidence_state(cell: str) -> Value:
    word = cell.strip().lower()
    if word in TRUTHS:
        return "present" if TRUTHS[word] else "absent"
    if word and word not in PRESENCE:
        raise BadCell(f"{describe(cell)} is not present, absent or unknown")
    return word or MISSING
