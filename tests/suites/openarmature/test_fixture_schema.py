import json

import jsonschema_rs
import pytest
import yaml

from conformkit.suites import BUILTIN
from tests.running import conformkit
from tests.suites.openarmature.fixtures import PASSING


@pytest.fixture(scope="module")
def validator():
    return jsonschema_rs.validator_for(json.loads(conformkit("schema", "fixture").stdout))


def test_every_public_and_built_in_fixture_is_valid(validator, shared):
    public = list(shared.glob("suites/openarmature/spec/*/conformance/*.yaml"))
    files = [*public, *BUILTIN.glob("openarmature/**/*.yaml")]
    assert len(public) == 495
    assert [file.name for file in files if not validator.is_valid(yaml.load(file.read_bytes(), yaml.CSafeLoader))] == []


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("update", "updtae"),
        ("entry", "entyr"),
        ("default", "defualt"),
        ("final_state: {n: 1}", "final_stat: {name: x}"),
        ("entry: a", "entry: [a]"),
    ],
)
def test_a_misspelt_or_mistyped_directive_is_not(validator, right, wrong):
    for wrap in (lambda case: case, lambda case: {"cases": [case]}):
        assert validator.is_valid(wrap(yaml.safe_load(PASSING)))
        assert not validator.is_valid(wrap(yaml.safe_load(PASSING.replace(right, wrong))))
