"""The generated files are current. `make generate` rewrites them."""

from conformkit.suites.openarmature.fixture.homes.directory import Directory, needs_home
from tests.suites.openarmature.fixtures import OLDEST
from tools import generate


def test_the_pages_are_current():
    assert [file.name for file, text in generate.pages() if file.read_text(encoding="utf-8") != text] == []


def test_the_records_of_the_public_corpora_are_current(shared):
    records = generate.records(shared / "suites")
    assert [file.name for file, text in records if file.read_text(encoding="utf-8") != text] == []


def test_each_section_that_the_vocabulary_cites_defines_its_directive(shared):
    text = Directory(shared / "suites" / "openarmature" / "spec" / "graph-engine" / "conformance", OLDEST).section_five
    citing = [entry for entry in OLDEST.vocabulary if entry.section and not entry.lifted and needs_home(entry)]
    assert [
        each.name for each in citing if each.section not in {home.section for home in text.covering(each.name)}
    ] == []
