"""docs/errata.md, from the errata data."""

import json
import textwrap
from collections.abc import Iterator

from conformkit.suites.openarmature.fixture.errata import Edit, Erratum, errata_of
from conformkit.suites.openarmature.scenario import CAPABILITIES, OLDEST

_HEAD = """\
<!-- Written by `python -m tools.generate`, from src/conformkit/suites/openarmature/fixture/errata/. -->
# Errata for the OpenArmature fixtures

These {errata} errata correct {cases} cases in {fixtures} fixtures of `LunarCommand/openarmature-spec` at v{version}.
As written, each case contradicts the spec or another case, relies on something that it does not declare, or makes a
claim that nothing can observe. Each entry gives the fault, the evidence and the smallest patch.

A patch is a JSON Patch (RFC 6902) on one case, written here one operation a line. A key that is added or moved goes
last in its mapping. The kit applies a patch only while the case's content is unchanged, and `conformkit run SPEC
--no-errata` shows what happens without it.
"""


def page() -> str:
    errata = [erratum for capability in CAPABILITIES for erratum in errata_of(capability)]
    cases = {case for erratum in errata for case in erratum.cases}
    fixtures = {case.partition("::")[0] for case in cases}
    head = _HEAD.format(errata=len(errata), cases=len(cases), fixtures=len(fixtures), version=OLDEST)
    return "\n".join([head, *(block for capability in CAPABILITIES for block in _section(capability))])


def _section(capability: str) -> Iterator[str]:
    if errata := sorted(errata_of(capability), key=lambda erratum: min(erratum.cases)):
        yield f"## {capability}\n"
        yield from (block for erratum in errata for block in _entry(erratum))


def _entry(erratum: Erratum) -> Iterator[str]:
    cases = sorted(case.partition("/")[2] for case in erratum.cases)
    numbers = list(dict.fromkeys(case.partition("-")[0] for case in cases))
    yield f"### Fixture{'s' * (len(numbers) > 1)} {', '.join(numbers)}\n"
    yield "".join(f"- `{case}`\n" for case in cases)
    yield _paragraph(erratum.reason)
    yield _paragraph(f"Evidence: {erratum.evidence}")
    yield f"```\n{''.join(map(_operation, erratum.patch))}```\n"


def _paragraph(text: str) -> str:
    return textwrap.fill(text, 120, break_long_words=False, break_on_hyphens=False) + "\n"


def _operation(edit: Edit) -> str:
    if edit.op == "move":
        return f"move {edit.source} to {edit.path}\n"
    value = "" if edit.op == "remove" else f" {json.dumps(edit.value, ensure_ascii=False)}"
    return f"{edit.op} {edit.path}{value}\n"
