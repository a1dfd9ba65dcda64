"""The plainest pack of each version, which shows whether a driver reads that version at all.

One that does not refuses every pack for its selector, and would so pass each case that expects a refusal.
"""

from functools import cache

import msgspec

from conformkit.runner.cases import Control
from conformkit.suites.judgment_pack.edition import Edition
from conformkit.suites.judgment_pack.judge import ExpectedDisposition, ExpectedDocument
from conformkit.suites.judgment_pack.scenario import Evaluate, Scenario, Validate

_ALWAYS = {"op": "literal", "value": True}
_PACK = {
    "id": "https://example.invalid/control",
    "version": "1.0.0",
    "title": "A control",
    "decision": {"intent": "Try a selector.", "question": "Is this version read?"},
    "outcomes": [{"id": "yes", "label": "Yes"}, {"id": "no", "label": "No"}],
    "rules": [{"id": "always", "description": "Always.", "when": _ALWAYS, "outcome": "yes", "onUnknown": "ignore"}],
}
_YES = {"kind": "outcome", "outcomeId": "yes", "reasons": [], "handoff": {"state": "none"}}
_LINES = {"": 1}


def control_for(task: Scenario) -> Control:
    """A control that needs no capability beyond the task's own."""
    return _control(Edition(task.version), isinstance(task, Evaluate))


@cache
def _control(edition: Edition, evaluates: bool) -> Control:
    pack = msgspec.json.encode({"specVersion": edition.version, **_PACK})
    if evaluates:
        evaluation = edition.restrict(Evaluate(pack=pack, facts=b"{}", supported_extensions=()))
        return Control(msgspec.to_builtins(evaluation), ExpectedDisposition(disposition=_YES, lines=_LINES))
    validation = edition.restrict(Validate(pack=pack, supported_extensions=()))
    return Control(msgspec.to_builtins(validation), ExpectedDocument(result="valid", layer="semantic", lines=_LINES))
