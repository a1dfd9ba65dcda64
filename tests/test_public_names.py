import re
from importlib import import_module

import pytest

from tests.guides import ROOT
from tools.surface import public_names

PUBLIC = public_names()


@pytest.mark.parametrize("name", PUBLIC)
def test_a_module_exports_exactly_its_listed_names(name):
    module = import_module(name)
    assert sorted(module.__all__) == sorted(PUBLIC[name])
    assert all(hasattr(module, each) for each in module.__all__)


def test_whatever_the_docs_and_examples_import_is_listed():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("examples/**/*.py")]
    pages.remove(ROOT / "docs/extending.md")  # It is about the kit's own source.
    imported = {
        (module, name)
        for page in pages
        for module, names in re.findall(r"from (conformkit\.\S+) import (\([^)]*\)|[\w, ]+)", page.read_text("utf-8"))
        for name in re.findall(r"\w+", names)
    }
    assert imported
    assert [(module, name) for module, name in imported if name not in PUBLIC.get(module, ())] == []
