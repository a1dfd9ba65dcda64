"""Finding the unquoted values that YAML 1.1 and YAML 1.2 read differently."""

import json
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

import yaml

from conformkit.runner.findings import Finding
from conformkit.suites.openarmature.fixture.document import resolve_plain
from conformkit.suites.openarmature.fixture.load import Fixture
from conformkit.suites.openarmature.fixture.yaml_events import yaml_events
from conformkit.suites.openarmature.judge.expectation import descend
from conformkit.suites.openarmature.lint import rules

# YAML 1.1 has these booleans too, though PyYAML leaves them out.
_LETTERS = {"y": True, "Y": True, "n": False, "N": False}
_TEXT_TAGS = ("tag:yaml.org,2002:str", "tag:yaml.org,2002:merge")
_OLD = yaml.SafeLoader("")


def ambiguous(fixture: Fixture) -> Iterator[Finding]:
    """A letter that the fixture also uses as a key is the name of a field or a node, and is let be."""
    if not fixture.cases:
        return
    names = {path[-1] for path, _ in descend(fixture.cases[0].written.document.data, ()) if path}
    for event in yaml_events(fixture.file.read_bytes()):
        if not isinstance(event, yaml.ScalarEvent) or event.style or event.tag or not event.start_mark:
            continue
        if not (event.value in _LETTERS and event.value in names) and (message := _difference(event.value)):
            yield rules.AMBIGUOUS_SCALAR.at(str(fixture.file), event.start_mark.line + 1, message, subject=event.value)


@lru_cache(maxsize=4096)
def _difference(text: str) -> str | None:
    old, new = _in_old_yaml(text), "a number"
    with suppress(ValueError):
        new = _shown(resolve_plain(text))
    return None if old == new else f"`{text}` is {old} in YAML 1.1, and {new} in YAML 1.2, which the kit follows."


def _in_old_yaml(text: str) -> str:
    tag = _OLD.resolve(yaml.ScalarNode, text, (True, False))  # type: ignore[no-untyped-call]
    if tag in _TEXT_TAGS:
        return _shown(_LETTERS.get(text, text))
    try:
        return "a date" if tag.endswith("timestamp") else _shown(yaml.safe_load(text))
    except (yaml.YAMLError, ValueError, OverflowError):
        return "unreadable"


def _shown(value: object) -> str:
    return "text" if isinstance(value, str) else json.dumps(value)
