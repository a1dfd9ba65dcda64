"""The one call that a retrieval case makes: what it was given, what it sent, and how it ended."""

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.assertions.outcomes import error, final_state
from conformkit.suites.openarmature.assertions.wire import wire_bodies, wire_requests
from conformkit.suites.openarmature.judge import raised
from conformkit.suites.openarmature.judge.query import Query, it, together
from conformkit.suites.openarmature.judge.sources import given, given_directives, step
from conformkit.suites.openarmature.judge.view import View

TEXT_FIELDS = ("inputs", "input", "texts", "documents")
"""What the four wires, and the two call directives, name their list of texts."""


def _texts(holder: Json) -> Json:
    [texts] = (holder[name] for name in TEXT_FIELDS if name in holder)
    return texts


def _provider(view: View, _: Json) -> Json:
    surface = "embedding" if given_directives("calls_embed")(view) else "rerank"
    return given(f"{given('mapping')(view)}_{surface}_provider")(view)


call = together(given_directives("calls_embed"), given_directives("calls_rerank")).flatten().only().named("call")
config = call["config"].otherwise({}).named("config")
extras = config["extras"].named("extras")
provider = Query("provider", _provider)
bound_model = call["model"].otherwise(provider["model"]).named("bound_model")
replies = given("mock_embedding").otherwise(given("mock_rerank")).each("body").named("replies")
reply = replies.only().named("reply")

texts = call.map(_texts).named("texts")
chunks = wire_bodies.each(it.map(_texts)).named("chunks")
body = wire_bodies.only().named("body")

response = final_state[call["stores_response_in"]].named("response")
completed = step["outcome"].equals("completed").named("completed")
category = error.then(raised.category).named("category")


def sent(count: int) -> Query:
    return wire_requests.count().equals(count)


def fails_with(expected: str) -> Query:
    return category.equals(expected)
