"""Assertions on a chat turn's outcome, and on the history that it leaves."""

from conformkit.suites.openarmature.assertions.harness import BUCKET, OUTCOME
from conformkit.suites.openarmature.assertions.observers import DESCRIPTOR
from conformkit.suites.openarmature.inputs.harness import SIGNAL_ARRIVAL
from conformkit.suites.openarmature.judge.assertion import Assertion
from conformkit.suites.openarmature.judge.lists import Each, Ordered, Subsequence
from conformkit.suites.openarmature.judge.match import Matcher
from conformkit.suites.openarmature.judge.query import it
from conformkit.suites.openarmature.judge.records import INTEGER, TEXT, Read, Record, Written, any_form, plain
from conformkit.suites.openarmature.judge.relations import CONTAINS
from conformkit.suites.openarmature.judge.sources import given, step
from conformkit.suites.openarmature.judge.states import STATE, RecordType
from conformkit.suites.openarmature.scenario import EXPECTED

_SUBSTRING = Written(str, CONTAINS)
# The fixtures quote harness-chat §10's templates in lower case.
_in_either_case = it["content"].map(lambda text: f"{text}\n{text.lower()}", name="in_either_case")

_MESSAGE = Record(
    {
        "role": TEXT,
        **plain("content", "tool_calls", "tool_call_id"),
        "content_includes": Read(it["content"], Each(_SUBSTRING)),
        "content_matches_template": Read(_in_either_case, _SUBSTRING),
    }
)
_MESSAGES = Ordered(_MESSAGE)
_HISTORY: dict[str, Matcher] = {
    "messages_count": Read(it["messages"].count(), INTEGER),
    "messages_history_contains": Read(it["messages"], Subsequence(_MESSAGE)),
}
_FIELDS: dict[str, tuple[Matcher, str]] = {
    "replies": (_MESSAGES, "The messages that the completed turn added."),
    "pending_messages": (_MESSAGES, "The messages that the turn added before it suspended."),
    "signal_descriptor": (DESCRIPTOR, "The signal that the suspended turn waits for."),
    "reply": (_MESSAGE, "What the errored turn tells the user."),
}
_CALLBACK = Record(
    {
        "listener": TEXT,
        "outcome": OUTCOME,
        "error_bucket": BUCKET,
        "error_category": TEXT,
        **{name: matcher for name, (matcher, _) in _FIELDS.items()},
    },
    required=("listener", "outcome"),
)

STATE_RULES = [RecordType(r"list[\[<]ChatMessage[\]>]", _MESSAGES)]

DIRECTIVES = {
    "harness-chat": [
        *(
            Assertion(name, EXPECTED, step["turn"][name], matcher, help=help)
            for name, (matcher, help) in _FIELDS.items()
        ),
        Assertion(
            "final_state",
            EXPECTED,
            step["stored_sessions"][given("session_id")]["state"],
            any_form(*(Record(_HISTORY, required=(name,)) for name in _HISTORY), STATE),
            help="The session's whole state after the turn, or `messages_count` and `messages_history_contains`.",
        ),
        Assertion(
            "expected_listener_callback",
            SIGNAL_ARRIVAL,
            step["listener_calls"].only(),
            _CALLBACK,
            reads_error=True,
            help="The one call of a listener that the signal leads to.",
        ),
    ]
}
