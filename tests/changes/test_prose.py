"""`diff` on what the prose and the notes say: definitions and requirements."""

import re

import pytest

from tests.changes.reviewing import diff, prose, sides
from tests.running import conformkit
from tests.suites.openarmature.fixtures import PASSING

SHOUTING = PASSING.replace("update:", "shout: {field: n}\n    update:")
NOTE = "# - shout: {field, volume?} — is loud. The volume defaults to 3, and MAY be 0.\n"
SECTION = "## 5. Directive vocabulary\n\n### 5.1 Nodes\n\n- **`update: {<field>: <value>}`** — returns the update.\n"
LIFTED = "- **`shout: {field, volume, pitch}`** — is loud. The volume\n  defaults to 5, and MUST NOT be 0.\n"


def checkouts(folder, old, new):
    """Each side is a fixture's header and the adapter spec."""
    both = sides(folder, old[0] + SHOUTING, new[0] + SHOUTING)
    for checkout, (_, text) in zip(both, (old, new), strict=True):
        prose(checkout, "conformance-adapter", text)
    return both


def test_a_lift_shows_both_definitions_and_what_only_one_has(tmp_path):
    both = checkouts(tmp_path, (NOTE, SECTION), (NOTE, SECTION + LIFTED))
    [shout] = diff(*both)["directives"]
    [sides_of_it] = shout["definitions"]
    assert (shout["name"], shout["change"], sides_of_it["new"]["home"]) == ("shout", "lifted", "§5.1")
    assert sides_of_it["only_old"] == {"keys": ["volume?"], "defaults": ["3"], "words": ["MAY"]}
    assert sides_of_it["only_new"] == {"keys": ["pitch"], "defaults": ["5"], "words": ["MUST NOT"]}
    for shown in (conformkit("diff", *both).stdout, conformkit("explain", "shout", both[1]).stdout):
        assert re.search(r"shout: {field, volume\?} .* \| .*shout: {field, volume, pitch}", shown)
        assert "MUST NOT be 0." in shown
        assert "only right: keys pitch; defaults 5; words MUST NOT" in shown


@pytest.mark.parametrize(
    ("old", "new", "change"),
    [
        (("", SECTION + LIFTED), ("", SECTION + LIFTED + "  - It is never quiet.\n"), "redefined"),
        (("", SECTION + LIFTED), ("", SECTION + "\n### 5.2 Noise\n\n" + LIFTED), "moved"),
        (("", SECTION + LIFTED), (NOTE, SECTION), "moved"),
        (("", SECTION + LIFTED), ("", SECTION), "undefined"),
        ((NOTE, SECTION), (NOTE.replace("MAY", "SHOULD"), SECTION), "redefined"),
        (("", SECTION), (NOTE, SECTION), "homed"),
    ],
)
def test_any_change_to_a_definition_is_reported(tmp_path, old, new, change):
    changes = diff(*checkouts(tmp_path, old, new))["directives"]
    assert [(each["name"], each["change"]) for each in changes] == [("shout", change)]


def test_a_definition_that_is_wrapped_or_emphasized_otherwise_is_the_same(tmp_path):
    plain = SECTION + LIFTED.replace("**", "").replace("\n  ", " ")
    review = diff(
        *checkouts(tmp_path, (NOTE, SECTION + LIFTED), ("# More.\n#\n" + NOTE.replace(" MAY", "\n#   MAY"), plain))
    )
    assert (review["directives"], review["requirements"], review["comments"]) == ([], [], [])


def test_a_reworded_comment_is_shown_and_is_no_difference_while_its_points_stay(tmp_path):
    both = checkouts(tmp_path, (NOTE, SECTION), (NOTE.replace("is loud", "is noisy"), SECTION))
    review = diff(*both)
    assert (review["directives"], [each["name"] for each in review["comments"]]) == ([], ["shout"])
    assert "is noisy" in conformkit("diff", *both).stdout


def test_an_entry_that_no_fixture_uses_yet_is_a_new_directive(tmp_path):
    [added] = diff(*checkouts(tmp_path, ("", SECTION), ("", SECTION + "- **`hum`** — is soft.\n")))["directives"]
    assert (added["name"], added["change"], added["users"]) == ("hum", "added", 0)


def test_deleting_a_note_that_a_case_needs_is_an_error(tmp_path):
    waiting = PASSING.replace("update:", "sleep_ms: 1\n    update:")
    review = diff(*sides(tmp_path, "# - `sleep_ms`: waits.\n" + waiting, waiting))
    assert [each["name"] for each in review["comments"]] == ["sleep_ms"]
    assert "fixture_directive_unknown" in review["errors"][0]["message"]


def test_requirements_that_are_added_reworded_or_removed(tmp_path):
    old, new = sides(tmp_path, PASSING, "# Pins §3.\n" + PASSING.replace("{n: 1}", "{n: 2}"))
    kept = "## 2. Kept\n\nA graph MUST have an entry.\n\n## 3. Runs\n\n"
    prose(old, "graph-engine", kept + "A node MUST run once for each visit. Edges MUST be cheap.\n")
    prose(new, "graph-engine", kept + "A node MUST run exactly once for each visit.\n\n## 4. New\n\nIt MUST halt.\n")
    changes = [
        (each["change"], each["section"], each["status"], each["cited_by"]) for each in diff(old, new)["requirements"]
    ]
    assert changes == [
        ("reworded", "3", "open", ["graph-engine/001-case"]),
        ("added", "4", "open", []),
        ("removed", "3", "open", []),
    ]


def test_the_ledger_says_which_cases_pin_a_requirement(shared, tmp_path):
    old, new = sides(tmp_path, PASSING, PASSING)
    text = (shared / "suites/openarmature/spec/conformance-adapter/spec.md").read_text(encoding="utf-8")
    prose(old, "conformance-adapter", text.replace("MUST", "must"))
    prose(new, "conformance-adapter", text)
    changes = diff(old, new)["requirements"]
    assert {(each["change"], each["status"]) for each in changes} >= {("added", "adapter")}
    assert all(each["cases"] or each["laws"] for each in changes if each["status"] == "pinned")


def test_a_side_without_prose_removes_no_requirement(tmp_path):
    old, new = sides(tmp_path, PASSING, PASSING)
    prose(old, "conformance-adapter", SECTION + LIFTED)
    review = diff(old, new)
    assert (review["requirements"], review["directives"]) == ([], [])
    assert "has no prose" in review["notices"][0]
