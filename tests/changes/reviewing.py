"""Comparing two small suites through the command line."""

import json

from tests.running import conformkit
from tests.suites.openarmature.fixtures import write


def diff(old, new, *options):
    """The JSON, which must agree with the exit status."""
    outcome = conformkit("diff", old, new, "--json=-", *options)
    review = json.loads(outcome.stdout)
    lists = ("errors", "cases", "directives", "lapsed_errata", "requirements", "verdicts")
    assert outcome.exit_code == any(review[name] for name in lists)
    return review


def sides(folder, old, new, **where):
    """Two checkouts with one fixture each."""
    for name, content in (("old", old), ("new", new)):
        write(folder / name / "spec", content, **where)
    return folder / "old", folder / "new"


def prose(checkout, document, text):
    file = checkout / "spec" / document / "spec.md"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")
