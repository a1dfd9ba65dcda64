"""JUnit XML. CI systems show a skipped test as green, so only a known failure or an inapplicable case is."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from conformkit.reports.details import explanation, headline
from conformkit.reports.text import printable
from conformkit.runner.results import Result, Verdict
from conformkit.runner.runs import Run, StaleEntry

_COUNTED = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def encode_junit(run: Run, *, strict: bool = False) -> bytes:
    """`strict` leaves out the attributes that GitLab and pytest's readers use, and Jenkins's `junit-10.xsd` refuses."""
    root = Element("testsuites", name=printable(f"conformkit: {run.title}"))
    for group, results in run.by_group().items():
        _add_suite(root, group, [_case(result) for result in results], results[0].spec_version)
    if run.stale:
        _add_suite(root, "known failures", [_stale(entry) for entry in run.stale])
    _count(root)
    if strict:
        del root.attrib["skipped"]
        for case in root.iter("testcase"):
            case.attrib = {key: value for key, value in case.attrib.items() if key not in ("file", "line")}
    indent(root)
    document: bytes = tostring(root, encoding="utf-8", xml_declaration=True)
    return document + b"\n"


def _add_suite(root: Element, name: str, cases: Sequence[Element], version: str = "") -> None:
    suite = SubElement(root, "testsuite", name=printable(name))
    if version:
        SubElement(SubElement(suite, "properties"), "property", name="spec_version", value=printable(version))
    suite.extend(cases)
    _count(suite)


def _count(parent: Element) -> None:
    for attribute, tag in _COUNTED.items():
        parent.set(attribute, str(len(parent.findall(f".//{tag}"))))
    parent.set("time", f"{sum(float(case.get('time', 0)) for case in parent.iter('testcase')):.3f}")


def _case(result: Result) -> Element:
    texts = {"classname": result.group, "name": result.id, "file": result.file}
    case = Element("testcase", {key: printable(text) for key, text in texts.items()})
    case.attrib |= {"line": str(result.line), "time": f"{result.seconds:.3f}"}
    if result.known is not None:
        SubElement(case, "skipped", message=printable(f"known failure: {result.known}"))
    elif result.inapplicable:
        SubElement(case, "skipped", message=printable(f"inapplicable: {result.inapplicable}"))
    elif result.verdict is not Verdict.PASSED:
        tag, kind = ("error", result.error.category) if result.error else ("failure", result.verdict)
        SubElement(case, tag, type=kind.value, message=headline(result)).text = "\n".join(explanation(result))
    if result.errata:
        SubElement(case, "system-out").text = "\n".join(f"erratum: {printable(text)}" for text in result.errata)
    return case


def _stale(entry: StaleEntry) -> Element:
    case = Element("testcase", classname="known failures", name=printable(entry.id))
    SubElement(case, "failure", type="stale", message=printable(entry.message))
    return case
