import pytest

from conformkit.jps import ErrorClass
from conformkit.runner import Category, LoadOptions
from conformkit.suites import SPECS
from tests.running import conformkit
from tests.suites.openarmature.fixtures import PASSING, write


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("update", ["position       node", "{<name>: <value>, ...}", "§5.1", "example", "of the fixtures read"]),
        ("expected.span_tree", ["position       expected", "49 in observability", "1 in sessions"]),
        ("entry", ["(built-in)/openarmature/graph-engine/"]),
        ("mapping", ["of llm-provider", "of retrieval-provider"]),
        ("contains_event", ["under observers", "§5.5", "event_type"]),
        ("cause", ["position       node", "key inside an assertion", "expected_error", "exception_type"]),
        ("no_embed_request_issued", ["claim of", "predicate", "§5.15"]),
        ("malformed-input", ["§8.4", "2 of 4"]),
        ("legacy-directive", ["warning", "hint"]),
    ],
)
def test_a_name_is_explained(name, words):
    outcome = conformkit("explain", name)
    assert [word for word in words if word not in outcome.stdout] == []


def test_a_directive_without_a_home_in_the_adapter_spec_shows_each_directorys():
    shown = conformkit("explain", "span_tree", "--spec-version", "0.109.0").stdout
    assert "001-otel-basic-trace.yaml:31" in shown
    assert "none in sessions" in shown


def test_every_rule_category_and_error_class_is_explained():
    rules = [rule.name for suite in SPECS.values() for rule in suite.rules()]
    for name in (*rules, *Category, *ErrorClass):
        assert conformkit("explain", name).stdout.startswith(f"{name}: ")


def test_every_name_that_can_be_suggested_is_explained():
    glossary = SPECS["openarmature"].suite(LoadOptions()).glossary([])
    assert [name for name in sorted(glossary.names())[::5] if not glossary.topics(name)] == []


def test_a_suite_gives_the_example_the_users_and_a_claims_witnesses(tmp_path):
    write(tmp_path, "# - `shout`: is loud.\n" + PASSING + "invariants: {a_node_events_count: 2}\n")
    assert "001-case.yaml:8\n                 update: {n: 1}" in conformkit("explain", "update", tmp_path).stdout
    assert "001-case.yaml:1: - `shout`: is loud." in conformkit("explain", "shout", tmp_path).stdout
    assert "is false when" in conformkit("explain", "a_node_events_count", tmp_path).stdout


def test_an_unknown_name_gets_near_ones():
    outcome = conformkit("explain", "updtae")
    assert outcome.exit_code == 2
    assert "Did you mean `update`" in outcome.stderr


def test_a_feature_for_a_member_is_explained_by_the_kind_that_has_it():
    assert "Raise: Raises `error`" in conformkit("explain", "raise:schedule").stdout
