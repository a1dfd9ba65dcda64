import json

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from conformkit import jps
from tests.packs import pack, rule


def labelled(item, **labels):
    return item | {"extensions": {"org.judgmentpack.annotations": labels}}


@pytest.fixture
def loaded():
    rules = [labelled(rule("a"), team="tax", stage=["new", "pilot"]), labelled(rule("b"), team="t\u0430x"), rule("c")]
    sets = [{"id": "s", "entries": [{"value": 1}, labelled({"value": 2}, team="tax")]}]
    return jps.load_pack(labelled(pack(specVersion="0.6.0", rules=rules, valueSets=sets), team="tax"))


def test_each_item_has_only_its_own_labels(loaded):
    assert [(each.kind, each.id, each.pointer, str(each)) for each in loaded.annotations] == [
        ("pack", "urn:example:pack", "", 'team = "tax"'),
        ("rule", "a", "/rules/0", 'team = "tax"; stage = "new", "pilot"'),
        ("rule", "b", "/rules/1", 'team = "t\\u0430x"'),
        ("entry", "s", "/valueSets/0/entries/1", 'team = "tax"'),
    ]
    assert loaded.annotations[2].labels == {"team": ("t\u0430x",)}


@given(st.text(min_size=1, max_size=20))
def test_a_label_is_shown_in_printable_ascii_from_which_it_can_be_recovered(label):
    document = labelled(pack(specVersion="0.6.0"), k=label)
    assume(jps.validate(document))
    shown = str(jps.load_pack(document).annotations[0])
    assert all(" " <= character <= "~" for character in shown)
    assert json.loads(shown.removeprefix("k = ")) == label


def test_a_filtered_view_states_its_filter_and_what_it_leaves_out(loaded):
    view = loaded.filtered({"team": ["t\u0430x", "other"]})
    assert [each.id for each in view.items] == ["b"]
    assert view.notice == (
        'Filtered by the author\'s labels "team" = "t\\u0430x" or "other": '
        "showing 0 of 2 outcomes, 1 of 3 rules, 0 of 2 value-set entries."
    )
    assert [each.id for each in loaded.filtered({"team": "tax"}).items] == ["a", "s"]
    assert [each.id for each in loaded.filtered({"team": "tax", "stage": "pilot"}).items] == ["a"]
    with pytest.raises(ValueError, match="at least one key"):
        loaded.filtered({})
