"""Laws on the method, route, credentials and extras of each request (llm-provider §8, retrieval-provider §8)."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import parse_qs, unquote, urlsplit

from conformkit.suites.openarmature.areas.wire.channels import Operation, WireRequest
from conformkit.suites.openarmature.areas.wire.checks import is_malformed
from conformkit.suites.openarmature.areas.wire.routes import ADDRESSES, Address, KeyPlace
from conformkit.suites.openarmature.judge.laws import StepLaw
from conformkit.suites.openarmature.judge.rulebook import Checks
from conformkit.suites.openarmature.judge.sources import given, given_directives
from conformkit.suites.openarmature.judge.view import View

_SURFACES = {"embed": "embedding", "rerank": "rerank"}
_CALLS = (given_directives("calls_llm"), given_directives("calls_embed"))
_MERGED = ("stop", "stop_sequences", "stopSequences", "embedding_types")
_KEY_PLACES = {place for vendors in ADDRESSES.values() for each in vendors.values() for place in each.key_places}


class _Provider(NamedTuple):
    """What a case says of the provider that sent a request. It never states an LLM provider's URL or key."""

    address: Address
    base_url: str = ""
    api_key: str | None = None


def _provider(operation: Operation, view: View) -> _Provider | None:
    """None for a retrieval case that names no vendor, since any wire may then stand in."""
    setup, vendors = view.scenario.setup, ADDRESSES[operation]
    if operation == "llm":
        return _Provider(vendors.get(setup.get("mapping", ""), vendors["openai"]))
    for vendor, address in vendors.items():
        block = setup.get(f"{vendor}_{_SURFACES[operation]}_provider")
        if block is not None or setup.get("mapping") == vendor:
            return _Provider(address, (block or {}).get("base_url", ""), (block or {}).get("api_key"))
    return None


def _calls(step: dict[str, Any], view: View) -> Iterator[tuple[WireRequest, _Provider]]:
    """Each request but the probes of `ready()`, whose form is the implementation's choice."""
    if given("operation").read(view) != "ready" and "calls_ready" not in view.scenario.setup:
        for request in step["wire_requests"]:
            if provider := _provider(request["operation"], view):
                yield request, provider


def _follows_route(step: dict[str, Any], view: View) -> Iterator[str]:
    for request, provider in _calls(step, view):
        address, path = provider.address, urlsplit(request["url"]).path
        own = address.stream_path if address.stream_path and given("stream").read(view) is True else address.path
        route = urlsplit(provider.base_url).path.rstrip("/") + own
        pattern = "[^/]+".join(map(re.escape, route.split("{model}"))) + "$"
        if request["method"] != "POST" or not re.search(pattern, unquote(path)):
            yield f"`{request['method']} {path}` was sent, where `POST {route}` is due"


def _key_in(place: KeyPlace, request: WireRequest) -> str:
    """What the request has in that place, or no text."""
    if place.within == "query":
        return parse_qs(urlsplit(request["url"]).query).get(place.name, [""])[0]
    return request["headers"].get(place.name, "")


def _carries_key(step: dict[str, Any], view: View) -> Iterator[str]:
    """A driver that is not told the key may use any, or none. Its mock then shows whether one was needed."""
    for request, provider in _calls(step, view):
        places = provider.address.key_places
        key = re.escape(provider.api_key) if provider.api_key else r"\S+"
        if not places or any(re.fullmatch(f"(?i:{each.prefix}){key}", _key_in(each, request)) for each in places):
            continue
        has_some_key = any(_key_in(place, request) for place in _KEY_PLACES)
        if provider.api_key or has_some_key or (request["operation"] == "llm" and request["reply"] is None):
            due = places[0]
            yield f"a request lacks the {due.within} `{due.name}: {due.prefix}<key>`"


def _ignores_in_silence(step: dict[str, Any], view: View) -> Iterator[str]:
    calls = [view.scenario.steps[view.scope or 0].args, *(call for each in _CALLS for call in each(view))]
    extras = [(call.get("config") or {}).get("extras") or {} for call in calls]
    if step["outcome"] == "completed" and any(is_malformed(each.get(key, [])) for each in extras for key in _MERGED):
        for record in step["log_records"]:
            if record["level"] not in ("DEBUG", "INFO"):
                yield f"{record['body']!r} was logged"


CHECKS = Checks(
    laws=[
        StepLaw(
            "request-follows-its-route",
            "llm-provider §8, retrieval-provider §8",
            "Each request of a call is a POST to its mapping's route, under the provider's base URL.",
            ("wire_requests",),
            _follows_route,
        ),
        StepLaw(
            "request-carries-its-key",
            "llm-provider §8, retrieval-provider §8",
            "Each request of a call carries the provider's API key where its vendor reads it.",
            ("wire_requests",),
            _carries_key,
        ),
        StepLaw(
            "malformed-extra-is-ignored-in-silence",
            "llm-provider §6",
            "A call whose extra is too malformed to be merged into a managed list logs no warning.",
            ("outcome", "wire_requests", "log_records"),
            _ignores_in_silence,
        ),
    ]
)
