"""What a Plan's mock answers, apart from how a request reaches it."""

import json
from collections.abc import Mapping
from urllib.parse import parse_qsl, unquote, urlsplit

from msgspec.structs import replace

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.areas.wire.channels import WireRequest
from conformkit.suites.openarmature.plan.providers import Mock, Reply, Route


class _Turns:
    """Which of a route's replies is due: the next, or for a chunk, the one that is kept for it (§5.16)."""

    def __init__(self, route: Route) -> None:
        self._route = route
        self._next = 0
        self._kept: dict[int, list[str]] = {}

    def due(self, body: Json) -> int:
        if not any(_carries(body, chunk) for chunk in self._kept.values()):
            begun = (batch for batch in self._route.batches if any(_carries(body, chunk) for chunk in batch))
            self._kept = dict(enumerate(next(begun, ()), self._next))
        return next((turn for turn, chunk in self._kept.items() if _carries(body, chunk)), self._next)

    def take(self, turn: int) -> None:
        self._kept.pop(turn, None)
        if not self._route.repeats:
            self._next = max(self._next, turn + 1)


def _carries(body: Json, chunk: list[str]) -> bool:
    """A mapping may put a prefix before each text."""
    lists = (value for value in body.values() if isinstance(value, list)) if isinstance(body, dict) else ()
    return any(len(texts) == len(chunk) and all(map(str.endswith, map(str, texts), chunk)) for texts in lists)


class MockServer:
    """One mock, for the length of one Plan."""

    def __init__(self, mock: Mock) -> None:
        self._mock = mock
        self._turns = [_Turns(route) for route in mock.routes]

    def answer(
        self, method: str, url: str, headers: Mapping[str, str], content: bytes
    ) -> tuple[WireRequest, Reply | None]:
        """The request as it is recorded, and its reply. Without one, the request's `refusal` says why."""
        request: WireRequest = {
            "operation": self._mock.operation,
            "method": method,
            "url": url,
            "headers": {name.lower(): value for name, value in headers.items()},
            "content": content.decode(errors="backslashreplace"),
            "body": _parsed(content),
            "reply": None,
        }
        path, routes = unquote(urlsplit(url).path), self._mock.routes
        index = next((index for index, route in enumerate(routes) if path in route.paths or not route.paths), None)
        if index is None:
            served = " and ".join(each for route in routes for each in route.paths)
            request["refusal"] = f"the mock has no reply for this request, since it serves only {served}"
            return request, None
        route, turns = routes[index], self._turns[index]
        given = turns.due(request["body"])
        if fault := _fault_of(request, route, given):
            request["refusal"] = f"the mock has no reply for this request, since {fault}"
            return request, None
        turns.take(given)
        request["reply"] = given
        return request, _naming_the_tool(route.replies[given], request["body"])


def _parsed(content: bytes) -> Json:
    try:
        return json.loads(content)
    except ValueError:
        return None


def _fault_of(request: WireRequest, route: Route, given: int) -> str | None:
    if route.method not in (None, request["method"]):
        return f"its method is {request['method']}, not {route.method}"
    sent = {"header": request["headers"], "query": dict(parse_qsl(urlsplit(request["url"]).query))}
    if route.credentials and not any(sent[each.within].get(each.name) == each.value for each in route.credentials):
        return "it lacks " + " or ".join(f"the {each.within} `{each.name}: {each.value}`" for each in route.credentials)
    return f"it has only {given}" if given >= len(route.replies) else None


def _naming_the_tool(reply: Reply, body: Json) -> Reply:
    match body:
        case {"tool_choice": {"name": str(name)} | {"function": {"name": str(name)}}} if reply.tool_name_in:
            return replace(reply, chunks=[each.replace(reply.tool_name_in, json.dumps(name)) for each in reply.chunks])
    return reply
