"""From the text of a spreadsheet's cell to a fact. A cell has no type, so the pack's use of the fact gives one."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from decimal import Decimal

from conformkit.jps import carrier
from conformkit.jps.authoring.draft import Usage
from conformkit.jps.formats import is_decimal
from conformkit.jps.limits import DEFAULT_LIMITS
from conformkit.jps.pointers import MISSING
from conformkit.jps.values import TYPE_NAMES, Number, Value, describe, hashable

TRUTHS = dict.fromkeys(("true", "yes", "y", "1"), True) | dict.fromkeys(("false", "no", "n", "0"), False)

_NEGATIVE = re.compile(r"\((.+)\)|[-\u2212](.+)|(.+)-").fullmatch
_SCIENTIFIC = re.compile(r"-?[0-9]+(?:[.,][0-9]+)?[eE][-+]?[0-9]{1,4}").fullmatch
_SHEET_ERROR = re.compile(r"#(?:N/A|(?:DIV/0|NULL|NUM|REF|VALUE|SPILL)!|NAME\?|##+)").fullmatch


def _amount_pattern(mark: str, other_mark: str) -> Callable[[str], re.Match[str] | None]:
    """Digits may be grouped in threes, or as in India in twos before the last three."""
    gap = rf"(?P<gap>[{other_mark}'\u2019\s])"
    grouped = rf"[1-9][0-9]{{0,2}}{gap}(?:(?:[0-9]{{3}}(?P=gap))*|(?:[0-9]{{2}}(?P=gap))*)[0-9]{{3}}"
    return re.compile(rf"(?=.*[0-9])(?P<whole>{grouped}|[0-9]*)(?:[{mark}](?P<fraction>[0-9]+))?").fullmatch


_AMOUNTS = {".": _amount_pattern(".", ","), ",": _amount_pattern(",", ".")}


class BadCell(Exception):
    """A cell has no reading that fits the pack, or more than one."""


class Amounts:
    """Reads numbers as spreadsheets format them. `marks` are the decimal marks that the file may have."""

    def __init__(self, marks: str, *, point_is_decimal: bool) -> None:
        self._marks = marks
        self._point_is_decimal = point_is_decimal and "." in marks

    def decimal(self, text: str) -> str | None:
        """The number in the grammar of §2.2, or None if the text is none."""
        if self._point_is_decimal and is_decimal(text):
            return text
        if _SCIENTIFIC(text):
            return _written_out(Decimal(text.replace(",", ".")))
        bare = "".join(each for each in text if unicodedata.category(each) != "Sc").strip()
        negative = _NEGATIVE(bare)
        digits = ("".join(negative.groups("")) if negative else bare.removeprefix("+")).strip()
        readings = list(dict.fromkeys(filter(None, (self._unsigned(digits, mark) for mark in self._marks))))
        if len(readings) > 1 and not (self._point_is_decimal and "." in digits):
            raise BadCell(f"{describe(text)} may be {' or '.join(readings)}; give the file's --decimal-mark")
        return ("-" if negative else "") + readings[0] if readings else None

    @staticmethod
    def _unsigned(digits: str, mark: str) -> str | None:
        if not (match := _AMOUNTS[mark](digits)):
            return None
        whole = re.sub(r"\D", "", match["whole"]).lstrip("0") or "0"
        return f"{whole}.{match['fraction']}" if match["fraction"] else whole


def _written_out(number: Decimal) -> str | None:
    """A spreadsheet shortens 123456789012 to 1.23E+11, so a number that lacks its last digits is not to be trusted."""
    return f"{number:f}" if int(number.as_tuple().exponent) <= 0 else None


class CellReader:
    """Reads the cells of one fact's column."""

    def __init__(self, usage: Usage, amounts: Amounts) -> None:
        self._usage = usage
        self._amounts = amounts
        self._types = set(map(type, usage.values.values()))
        self._takes_text = str in self._types or usage.types == {type(None)}
        strings = [value for value in usage.values.values() if type(value) is str]
        self._composed = {unicodedata.normalize("NFC", string): string for string in strings}
        self._rewritten = {_as_rewritten(string): string for string in strings}

    def __call__(self, cell: str) -> Value:
        """The fact, or `MISSING`. Raises `BadCell`."""
        text = cell
        if cell not in self._usage.values:
            text = self._composed.get(unicodedata.normalize("NFC", cell.strip()), cell.strip())
        if not text:
            return self._empty()
        if _SHEET_ERROR(text) and text not in self._usage.values:
            raise BadCell(f"{describe(text)} is a spreadsheet's error, not a value")
        readings = list({hashable(value): value for value in self._readings(text)}.values())
        # Of several readings, only those that some condition tells from any other value can change a result.
        telling = [value for value in readings if self._is_telling(value)]
        if len(telling) > 1:
            raise BadCell(f"{describe(text)} may be {' or '.join(map(describe, telling))}, which the pack tells apart")
        if not telling and (original := self._rewritten.get(text)) is not None:
            raise BadCell(f"{describe(text)} may be what a spreadsheet made of {describe(original)}; save it as text")
        if not readings:
            raise BadCell(f"{describe(text)} is not {self._wanted(text)}")
        return (telling or readings)[0]

    def _empty(self) -> Value:
        for value in ("", None):
            if value in self._usage.values:
                raise BadCell(f"an empty cell may be a missing fact or {describe(value)}, which the pack tells apart")
        return MISSING

    def _readings(self, text: str) -> Iterator[Value]:
        if bool in self._types and text.lower() in TRUTHS:
            yield TRUTHS[text.lower()]
        if type(None) in self._types and text.lower() == "null":
            yield None
        if self._types & {list, dict} and text[0] in "[{":
            with suppress(carrier.CarrierError):
                yield carrier.read(text, DEFAULT_LIMITS)
        decimal = self._amounts.decimal(text) if self._usage.bounds or Number in self._types else None
        if Number in self._types and (decimal or _SCIENTIFIC(text)):
            yield Number(Decimal(decimal or text.replace(",", ".")))
        if decimal and self._usage.bounds:
            yield decimal
        if text in self._usage.values or (self._takes_text and not self._usage.bounds):
            yield text

    def _is_telling(self, value: Value) -> bool:
        return hashable(value) in self._usage.values or (type(value) is str and bool(self._usage.bounds))

    def _wanted(self, text: str) -> str:
        if self._usage.bounds and _SCIENTIFIC(text):
            return "a decimal: in that form a spreadsheet rounds it, so show all its digits"
        kinds = [TYPE_NAMES[kind] for kind in self._types - {str}] + ["a decimal"] * bool(self._usage.bounds)
        return " or ".join([*sorted(kinds), *["a string that the pack names"] * (str in self._types)])


def _as_rewritten(string: str) -> str:
    """What a spreadsheet saves for a string that it takes for a boolean or a number, such as "true" or "007"."""
    if string.lower() in ("true", "false"):
        return string.upper()
    if not (number := re.fullmatch(r"(-?)0*([0-9]+)(?:(\.[0-9]*[1-9])0*|\.0+)?", string)):
        return string
    return "".join(number.groups(""))
