"""Assertions on the refusal of reserved metadata keys (observability §3.4)."""

from conformkit.suites.openarmature.assertions.observers import events
from conformkit.suites.openarmature.assertions.outcomes import error
from conformkit.suites.openarmature.judge.assertion import Assertion
from conformkit.suites.openarmature.judge.query import it
from conformkit.suites.openarmature.judge.records import BOOLEAN
from conformkit.suites.openarmature.judge.sources import channel, given_directives
from conformkit.suites.openarmature.judge.spans import spans
from conformkit.suites.openarmature.scenario import EXPECTED

_raised_in_a_node = error["chain"].any(it["carrier"])
_added_attributes = (
    given_directives("augment_metadata")[-1].keys().each(it.map("openarmature.user.{}".format, name="as_attribute"))
)
_attribute_keys = spans.nonempty().each(it["attributes"].keys()).flatten()

DIRECTIVES = {
    "observability": [
        Assertion(
            "invoke_rejects_at_api_boundary",
            EXPECTED,
            ~_raised_in_a_node & channel("node_runs").equals([]) & events.equals([]),
            BOOLEAN,
            reads_error=True,
            help="`invoke` raises before any node runs or any event is sent.",
        ),
        Assertion(
            "augment_rejects_at_call_site",
            EXPECTED,
            _raised_in_a_node & _added_attributes.none(_attribute_keys.contains(it)),
            BOOLEAN,
            reads_error=True,
            help="`augment_metadata` raises inside its node, and none of its keys reaches a span.",
        ),
    ]
}
