"""What the nodes' LLM calls returned, and what their mock was given to answer them with."""

from conformkit.suites.openarmature.areas.llm.checks.assertions import USAGE
from conformkit.suites.openarmature.judge.assertion import Assertion
from conformkit.suites.openarmature.judge.rulebook import Checks
from conformkit.suites.openarmature.judge.sources import channel, given
from conformkit.suites.openarmature.scenario import EXPECTED

llm_replies = given("mock_llm")["responses"].otherwise(given("mock_llm")).named("llm_replies")
"""The replies of `mock_llm`, in whichever form it is written."""

llm_reply = llm_replies.only()["body"]
"""What the mock answers to the case's one LLM call."""

CHECKS = Checks(
    assertions={
        "observability": [
            Assertion(
                "response_usage",
                EXPECTED,
                channel("llm_responses").only()["usage"],
                USAGE,
                help="The usage record of the one response that `calls_llm` got.",
            ),
        ]
    }
)
