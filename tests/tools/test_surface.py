import pytest

from tests.guides import ROOT
from tools.surface import breaks, read_record, surface


def test_what_was_released_still_works():
    released = read_record((ROOT / "tests" / "released_surface.txt").read_text())
    assert len(released) > 500
    assert list(breaks(released, surface())) == []


@pytest.mark.parametrize(
    ("current", "count"),
    [
        ("f()\ta b=1 c=2 | d=None e=3\nC\t(Error) x y", 0),
        ("f()\ta=0 b=1 d=None |\nC\t(Error) x", 0),
        ("f()\ta b=1 | d=None", 1),
        ("f()\ta b=1 | d=None\nC\tx", 1),
        ("f()\ta b=2 | d=None\nC\t(Error) x", 1),
        ("f()\ta | b=1 d=None\nC\t(Error) x", 1),
        ("f()\ta b=1 | d\nC\t(Error) x", 1),
        ("f()\ta b=1 | d=None e\nC\t(Error) x", 1),
        ("f()\ta b=1 |\nC\t(Error) x", 1),
        ("f()\ta b=1 | d=None async\nC\t(Error) x", 1),
    ],
)
def test_an_addition_is_no_break_and_any_other_change_is(current, count):
    released = read_record("f()\ta b=1 | d=None\nC\t(Error) x")
    assert len(list(breaks(released, read_record(current)))) == count
