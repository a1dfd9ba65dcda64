"""Faults in reading and validating documents (§2, §3)."""

import json
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from conformkit.audit.faults import Apply, Fault, around
from conformkit.jps import admission, carrier, semantics, structure
from conformkit.jps.values import Number, Value


def overlooking(layer: object, *codes: str) -> Apply:
    """Drop the faults with these codes from what a layer's `check` finds."""
    return around(layer, "check", lambda check, *pack: [each for each in check(*pack) if not each.code.endswith(codes)])


def _reparsing(tolerated: Callable[[str, carrier.CarrierError], bool]) -> Apply:
    """Fall back on Python's own lax parser for some of what the carrier refuses."""

    def number(token: str) -> Number:
        return Number(Decimal(token))

    lax = json.JSONDecoder(parse_int=number, parse_float=number, parse_constant=number)

    def wrong(parse: Callable[[str], Value], text: str) -> Value:
        try:
            return parse(text)
        except carrier.CarrierError as error:
            if not tolerated(text, error):
                raise
        return lax.raw_decode(text.lstrip())[0]

    return around(carrier, "parse", wrong)


def _is_nested_repeat(text: str, error: carrier.CarrierError) -> bool:
    return error.diagnostic.code == carrier.DUPLICATE_MEMBER and "the root object" not in str(error)


def _through_floats(parse: Callable[[str], Value], text: str) -> Value:
    def rounded(value: Value) -> Value:
        if isinstance(value, dict):
            return {name: rounded(member) for name, member in value.items()}
        if isinstance(value, list):
            return list(map(rounded, value))
        return Number(Decimal(float(value.exact))) if isinstance(value, Number) else value

    return rounded(parse(text))


def _structure_only(admit: Callable[..., Value], *arguments: Any) -> Value:
    with around(semantics, "check", lambda *_: ())():
        return admit(*arguments)


def _dollar_before_newline(check: Callable[..., Any], *arguments: Any) -> Any:
    return [each for each in check(*arguments) if not re.search(r'found "[\w.-]+\\n"$', each.message)]


def _top_conditions_only(references: Callable[..., Any], condition: Value, path: Any) -> Any:
    return references(condition, path) if condition["op"] == "evidence-present" else ()


FAULTS = (
    Fault("duplicates-at-root-only", "Sees a repeated member only in the root object.", _reparsing(_is_nested_repeat)),
    Fault(
        "trailing-text-ignored",
        "Stops reading after the first JSON value.",
        _reparsing(lambda _, e: "extra data" in str(e)),
    ),
    Fault("nan-accepted", "Takes NaN and Infinity for JSON numbers.", _reparsing(lambda _, e: "JSON number" in str(e))),
    Fault(
        "invalid-utf8-replaced",
        "Replaces bytes that are not UTF-8.",
        around(
            carrier,
            "decode",
            lambda decode, document: decode(
                document.decode(errors="replace") if isinstance(document, bytes) else document
            ),
        ),
    ),
    Fault("numbers-through-floats", "Reads JSON numbers as binary floats.", around(carrier, "parse", _through_floats)),
    Fault(
        "formats-not-asserted", "Treats `format` as an annotation.", overlooking(structure, "URI", "DATE", "DATE-TIME")
    ),
    Fault("unknown-members-ignored", "Lets an undefined member through.", overlooking(structure, "UNKNOWN-MEMBER")),
    Fault("repeated-items-accepted", "Does not check `uniqueItems`.", overlooking(structure, "UNIQUE-ITEMS")),
    Fault("any-spec-version", "Accepts a pack of another spec version.", overlooking(structure, "SPEC-VERSION")),
    Fault(
        "pattern-ends-at-newline",
        "Lets `$` match before a last newline, as Python's `re` does.",
        around(structure, "check", _dollar_before_newline),
    ),
    Fault("duplicate-ids-accepted", "Does not check that ids are unique.", overlooking(semantics, "DUPLICATE-ID")),
    Fault(
        "nested-references-unchecked",
        "Resolves evidence references only at the top of a condition.",
        around(semantics, "condition_references", _top_conditions_only),
    ),
    Fault(
        "evaluates-without-semantic-checks",
        "Checks only a pack's structure before evaluating it.",
        around(admission, "admit_pack", _structure_only),
    ),
)
