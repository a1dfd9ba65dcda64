from importlib import import_module
from pathlib import Path

import pytest

PARAGRAPHS = Path(__file__).with_name("public_names.txt").read_text().split("\n\n")
PUBLIC = {module: names for module, *names in map(str.split, PARAGRAPHS)}


@pytest.mark.parametrize("name", PUBLIC)
def test_a_module_exports_exactly_its_listed_names(name):
    module = import_module(name)
    assert sorted(module.__all__) == sorted(PUBLIC[name])
    assert all(hasattr(module, each) for each in module.__all__)
