"""The generated files are current. `make generate` rewrites them."""

from conformkit.suites.openarmature.fixture.homes.directory import Directory, needs_home
from conformkit.suites.openarmature.fixture.homes.recorded import RECORD
from tests.suites.openarmature.fixtures import OLDEST
from tools import generate, recorded_homes


def test_the_pages_are_current():
    assert [file.name for file, text in generate.pages() if file.read_text(encoding="utf-8") != text] == []


def test_the_record_of_homes_is_current(shared):
    assert recorded_homes.record_of(shared / "suites" / "openarmature") == RECORD.read_text(encoding="utf-8")


def test_each_section_that_the_vocabulary_cites_defines_its_directive(shared):
    text = Directory(shared / "suites" / "openarmature" / "spec" / "graph-engine" / "conformance", OLDEST).section_five
    citing = [entry for entry in OLDEST.vocabulary if entry.section and needs_home(entry)]
    assert [
        each.name for each in citing if each.section not in {home.section for home in text.covering(each.name)}
    ] == []
