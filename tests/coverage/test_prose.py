import pytest

from conformkit.coverage.prose import MUST, read_sections, sections_of

TEXT = """# Title

## 3. Rules

Nodes MUST run in order. An edge, e.g. `a`, **MUST NOT** loop
and MUST end. See [the rest](one.md).

### Unnumbered

```
# 9. No heading
```

A store MUST:

- load, and
- save.

A last word.

## History

| a | It MUST | b |
"""


def musts(text):
    return [(section.number, must) for section in sections_of(text) for must in section.requirements]


def changed(old, new):
    assert old in TEXT
    return [
        before.digest != after.digest
        for (_, before), (_, after) in zip(musts(TEXT), musts(TEXT.replace(old, new)), strict=True)
    ]


def test_each_must_has_its_section_its_line_and_a_digest_of_its_own():
    assert [(number, must.line) for number, must in musts(TEXT)] == [
        ("3", 5),
        ("3", 5),
        ("3", 6),
        ("3", 14),
        ("History", 23),
    ]
    assert len({must.digest for _, must in musts(TEXT)}) == 5
    assert musts(TEXT)[1][1].text == "An edge, e.g. `a`, MUST NOT loop and MUST end."


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("loop\nand", "loop and"),
        ("**MUST NOT**", "MUST NOT"),
        ("the rest", "more"),
        ("- save", "* save"),
        ("last", "final"),
    ],
)
def test_layout_and_neighbours_change_no_digest(old, new):
    assert not any(changed(old, new))


@pytest.mark.parametrize(
    ("old", "new", "which"), [("in order", "in any order", [0]), ("MUST NOT", "MUST", [1, 2]), ("save", "delete", [3])]
)
def test_a_rewording_changes_the_digests_of_its_sentence(old, new, which):
    assert [index for index, differs in enumerate(changed(old, new)) if differs] == which


def test_no_must_of_the_public_prose_is_missed(shared):
    files = [*shared.glob("suites/openarmature/spec/*/spec.md"), *shared.glob("suites/judgment-pack/spec/*.md")]
    assert len(files) == 12
    for file in files:
        lines = enumerate(file.read_text("utf-8").split("\n"), 1)
        found = [must.line for section in read_sections(file) for must in section.requirements]
        assert found == [number for number, line in lines for _ in MUST.findall(line)]
