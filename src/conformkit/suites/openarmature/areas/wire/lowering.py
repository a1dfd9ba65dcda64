"""Lowering the replies of a mock, and adding mocks and providers to a Plan."""

import json
from collections.abc import Iterable

from msgspec.structs import replace

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.areas.wire.channels import Operation
from conformkit.suites.openarmature.areas.wire.directives import TOOL_CHOICE_ECHO, MockReply
from conformkit.suites.openarmature.areas.wire.routes import Address
from conformkit.suites.openarmature.lowering.draft import CaseRule, Draft, Rules
from conformkit.suites.openarmature.plan.providers import Credential, Mock, Provider, Reply, Route

BASE_URL = "http://mock.invalid"


def replies_of(written: Iterable[MockReply]) -> list[Reply]:
    """Each as the bytes that go over the wire."""
    replies = [replace(_reply(each), delay_ms=each.delay_ms) for each in written]
    for reply in replies:
        if any(json.dumps(TOOL_CHOICE_ECHO) in chunk for chunk in reply.chunks):
            reply.tool_name_in = json.dumps(TOOL_CHOICE_ECHO)
    return replies


def _reply(reply: MockReply) -> Reply:
    headers = {name: str(value) for name, value in reply.headers.items()}
    if reply.stream_body is not None:
        events = [_event(each) for each in reply.stream_body]
        stream = Reply(reply.status, {"Content-Type": "text/event-stream"} | headers, events)
        stream.ends = "dropped" if reply.connection_failure else "complete"
        return stream
    if reply.connection_failure:
        return Reply(ends="refused")
    body = [] if reply.body is None else [json.dumps(reply.body)]
    return Reply(reply.status, {"Content-Type": "application/json"} | headers, body)


def _event(written: dict[str, Json] | str) -> str:
    match written:
        case {"event": str(name), "data": data}:
            return f"event: {name}\ndata: {json.dumps(data)}\n\n"
        case _:
            return f"data: {written if isinstance(written, str) else json.dumps(written)}\n\n"


def credentials_for(address: Address, api_key: str | None) -> list[Credential]:
    """Each way in which a request to the address may carry the key."""
    return [Credential(each.within, each.name, each.prefix + api_key) for each in address.key_places if api_key]


def add_mock(draft: Draft, operation: Operation, *routes: Route) -> int:
    """Add a mock server, and return its index."""
    draft.record("wire_requests")
    draft.plan.mocks.append(Mock(operation, list(routes)))
    return len(draft.plan.mocks) - 1


def add_provider(draft: Draft, provider: Provider) -> int:
    """Add a provider unless the Plan has its equal, and return its index."""
    if provider not in draft.plan.providers:
        draft.plan.providers.append(provider)
    return draft.plan.providers.index(provider)


def _watch(draft: Draft) -> None:
    """So that a step without requests can be told from one that nobody watched."""
    draft.record("wire_requests")


RULES = Rules(cases=(CaseRule(_watch, capabilities=("llm-provider", "retrieval-provider")),))
