"""Laws on how an embedding or rerank response follows from the server's replies (retrieval-provider §4, §6, §8)."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.areas.retrieval.checks import responses
from conformkit.suites.openarmature.areas.wire.checks import wire_requests
from conformkit.suites.openarmature.areas.wire.routes import ADDRESSES
from conformkit.suites.openarmature.judge.laws import StepLaw
from conformkit.suites.openarmature.judge.rulebook import Checks
from conformkit.suites.openarmature.judge.view import Missing, View, same


class _Exchange(NamedTuple):
    """A call that returned, with the texts of each request and the body of each reply."""

    call: Json
    chunks: list[list[str]]
    replies: list[Json]
    response: Json


def _exchanges(step: dict[str, Any], view: View) -> Iterator[_Exchange]:
    """The step's call, if it is the case's only one and ran once, so that all the requests are its own."""
    sources = (responses.call, responses.texts, responses.chunks, responses.response)
    call, texts, chunks, response = found = [each.read(view) for each in sources]
    if not any(isinstance(each, Missing) for each in found) and response and sum(map(len, chunks)) == len(texts):
        mock = view.scenario.setup["mock_rerank" if "documents" in call else "mock_embedding"]
        yield _Exchange(call, chunks, [mock[request["reply"]]["body"] for request in wire_requests(view)], response)


def _raw_is_the_reply(step: dict[str, Any], view: View) -> Iterator[str]:
    for _, _, replies, response in _exchanges(step, view):
        if not same(response["raw"], replies[0] if len(replies) == 1 else replies):
            yield f"after {len(replies)} request(s), `raw` is {json.dumps(response['raw'])}"


def _vectors_are_the_replies(step: dict[str, Any], view: View) -> Iterator[str]:
    for call, _, replies, response in _exchanges(step, view):
        if "documents" not in call:
            due = [vector for reply in replies for vector in responses.vectors_in(reply)]
            if not same(response["vectors"], due):
                yield f"the vectors are {response['vectors']}, where {due} are due"
            if not all(same(len(vector), response["dimensions"]) for vector in due):
                yield f"`dimensions` is {response['dimensions']}, which is not the length of each vector"


def _results_are_the_best(step: dict[str, Any], view: View) -> Iterator[str]:
    """Results of one score may come in any order (§9), so they are compared by score first, and then by index."""
    for call, chunks, replies, response in _exchanges(step, view):
        if "documents" in call:
            offered = {each["index"]: each for each in responses.results_in(replies, chunks)}
            due = sorted((each["relevance_score"] for each in offered.values()), reverse=True)[: call.get("top_k")]
            if not same(scores := [result["relevance_score"] for result in response["results"]], due):
                yield f"the scores are {scores}, where {due} are due"
            for result in response["results"]:
                if not _is_as_offered(result, offered.pop(result["index"], None)):
                    yield f"no reply has the result {json.dumps(result)}"


def _is_as_offered(result: Json, offer: Json) -> bool:
    return (
        offer is not None
        and same(result["relevance_score"], offer["relevance_score"])
        and result.get("document") == responses.echo_of(offer["echo"])["text"]
    )


def _stays_within_cap(step: dict[str, Any], view: View) -> Iterator[str]:
    provider = responses.provider.read(view)
    if isinstance(provider, Missing) or isinstance(chunks := responses.chunks.read(view), Missing):
        return
    vendor = view.scenario.setup["mapping"]
    for request, chunk in zip(wire_requests(view), chunks, strict=True):
        cap = provider.get("chunk_size", ADDRESSES[request["operation"]][vendor].cap)
        if cap and len(chunk) > cap:
            yield f"a request has {len(chunk)} texts, and the cap is {cap}"


_STORED = ("wire_requests", "state")

CHECKS = Checks(
    laws=[
        StepLaw(
            "raw-retrieval-is-the-reply",
            "retrieval-provider §4, §6",
            "`raw` is the server's reply, unchanged. For a call of several requests it is the list of their replies.",
            _STORED,
            _raw_is_the_reply,
        ),
        StepLaw(
            "vectors-follow-the-input",
            "retrieval-provider §4",
            "The vectors are those of the replies in the order of the input, and `dimensions` is their length.",
            _STORED,
            _vectors_are_the_replies,
        ),
        StepLaw(
            "results-are-the-best-first",
            "retrieval-provider §6",
            "The results are the replies' best, in falling order, each once, with its own index, score and echo.",
            _STORED,
            _results_are_the_best,
        ),
        StepLaw(
            "request-stays-within-the-cap",
            "retrieval-provider §8",
            "No request has more texts than its vendor takes.",
            ("wire_requests",),
            _stays_within_cap,
        ),
    ]
)
