"""Assertions and claims on the requests that a provider sends (§5.15)."""

import json
from collections import Counter
from urllib.parse import urlsplit

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.areas.llm.directives import LLM_CALL
from conformkit.suites.openarmature.areas.wire.channels import CHANNELS
from conformkit.suites.openarmature.judge.assertion import Assertion
from conformkit.suites.openarmature.judge.lists import Each, Every, Ordered
from conformkit.suites.openarmature.judge.query import it
from conformkit.suites.openarmature.judge.records import INTEGER, TEXT, ByName, Read, Written, any_form
from conformkit.suites.openarmature.judge.relations import LACKS
from conformkit.suites.openarmature.judge.rulebook import CANONICAL, Checks, Claims
from conformkit.suites.openarmature.judge.sources import channel, given
from conformkit.suites.openarmature.judge.values import EXACT
from conformkit.suites.openarmature.judge.view import NotObserved
from conformkit.suites.openarmature.scenario import CASE, INVOCATION


class _Headers(dict[str, str]):
    """Header names do not tell case apart."""

    def __contains__(self, name: object) -> bool:
        return super().__contains__(str(name).lower())

    def __getitem__(self, name: str) -> str:
        return super().__getitem__(name.lower())


def sound_content(request: Json) -> str:
    """The body as it was sent. A member that is written twice has no one value, whichever of them a parser keeps."""
    content: str = request["content"]
    json.loads(content, object_pairs_hook=_refuse_repeats)
    return content


def _body(request: Json) -> Json:
    sound_content(request)
    return request["body"]


def _refuse_repeats(members: list[tuple[str, Json]]) -> None:
    for name, count in Counter(name for name, _ in members).items():
        if count > 1:
            raise NotObserved(f"the request's body has `{name}` {count} times in one object")


def _compared_url(url: str, mapping: str) -> str:
    """Gemini's host is the mock's to choose, and its key may go in the query or in a header (§5.16)."""
    if mapping != "gemini":
        return url
    parts = urlsplit(url)
    query = "&".join(pair for pair in parts.query.split("&") if pair.partition("=")[0] != "key")
    return f"{parts.path}?{query}" if query else parts.path


def is_malformed(extra: Json) -> bool:
    """Whether an extra cannot be merged into a managed list of texts (llm-provider §6)."""
    return not all(isinstance(item, str) for item in (extra if isinstance(extra, list) else [extra]))


def _in_chunk_order(requests: list[Json]) -> list[Json]:
    """A call's chunks may arrive in any order. The mock answered each by the slice that it carried (§5.16)."""
    ordered = list(requests)
    for operation in ("embed", "rerank"):
        places = [
            at for at, each in enumerate(requests) if each["operation"] == operation and each["reply"] is not None
        ]
        for place, source in zip(places, sorted(places, key=lambda at: requests[at]["reply"]), strict=True):
            ordered[place] = requests[source]
    return ordered


wire_requests = channel("wire_requests").map(_in_chunk_order).named("wire_requests")
body = it.map(_body).named("body")
wire_bodies = wire_requests.each(body).named("wire_bodies")

_BODY = Written(dict[str, Json], EXACT)
_AT = (CASE, INVOCATION, LLM_CALL)


ASSERTIONS = {
    "retrieval-provider": [
        Assertion(
            "expected_wire_request",
            (CASE, INVOCATION),
            wire_bodies,
            any_form(Read(it.only(), _BODY), Ordered(_BODY)),
            section="5.15",
            help="The whole body of the one request, or of each request in order.",
        ),
        Assertion(
            "expected_wire_url",
            _AT,
            wire_requests.each("url"),
            Every(TEXT),
            until="0.121.0",
            help="The URL that every request goes to.",
        ),
        Assertion(
            "expected_wire_url",
            _AT,
            wire_requests.each(it["url"].map(_compared_url, given("mapping").otherwise("openai"))),
            Every(TEXT),
            since="0.121.0",
            section="5.16",
            help="The URL that every request goes to. For Gemini, its path and query, without `key`.",
        ),
        Assertion(
            "expected_wire_headers",
            _AT,
            wire_requests.each(it["headers"].map(_Headers)),
            Every(ByName(TEXT)),
            section="5.15",
            help="Headers that every request has, among others.",
        ),
    ],
    "llm-provider": [
        Assertion(
            "expected_wire_request_count",
            _AT,
            wire_requests.count(),
            INTEGER,
            section="5.15",
            help="How many requests are sent.",
        ),
        Assertion(
            "expected_wire_request_absent_keys",
            _AT,
            wire_bodies.nonempty().each(it.keys()).flatten(),
            Each(Written(str, LACKS)),
            section="5.15",
            help="Keys that no request's body has. Some request must be sent.",
        ),
    ],
}


CLAIMS: Claims = {
    "no_embed_request_issued": wire_requests.where(operation="embed").count().equals(0),
    "no_rerank_request_issued": wire_requests.where(operation="rerank").count().equals(0),
}


CHECKS = Checks(channels=CHANNELS, assertions=ASSERTIONS, claims={CANONICAL: CLAIMS})
