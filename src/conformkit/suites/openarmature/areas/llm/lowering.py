"""Lowering the arguments of `complete()`, and a bare call, which becomes the invocation of a graph of one node."""

from typing import Any, cast

import msgspec

from conformkit.suites.openarmature.areas.graphs.directives import StateSchema
from conformkit.suites.openarmature.areas.llm import directives as written
from conformkit.suites.openarmature.areas.wire.directives import Filler, MockReply
from conformkit.suites.openarmature.areas.wire.lowering import (
    BASE_URL,
    add_mock,
    add_provider,
    credentials_for,
    replies_of,
)
from conformkit.suites.openarmature.areas.wire.routes import ADDRESSES
from conformkit.suites.openarmature.lowering.draft import (
    Args,
    Draft,
    GraphSite,
    NodeSite,
    Rules,
    StepRule,
    StepSite,
    refuse,
)
from conformkit.suites.openarmature.lowering.graphs import finished, middleware_of
from conformkit.suites.openarmature.lowering.invocations import invocation_of
from conformkit.suites.openarmature.plan.graphs import END, Branch, BranchesNode, Edge, FunctionNode, Graph, Node, State
from conformkit.suites.openarmature.plan.operations import Complete, Operation, Ready
from conformkit.suites.openarmature.plan.providers import (
    CallRetry,
    Limits,
    LlmProvider,
    Message,
    NamedTool,
    Route,
    Tool,
)
from conformkit.suites.openarmature.plan.steps import Step

API_KEY = "test-api-key"
_NODE = "call"
_TEST_MODELS = {"openai": "test-model", "anthropic": "claude-test", "gemini": "gemini-test"}
_STUB = "streaming_unsupported_stub"


def completions(replies: list[MockReply], wire: str = "openai", model: str = "") -> Route:
    """The route of a mapping's completions."""
    address = ADDRESSES["llm"][wire]
    paths = [path.format(model=model) for path in (address.path, address.stream_path) if path]
    return Route(replies_of(replies), "POST", paths, credentials_for(address, API_KEY))


def completion_of(call: written.Call, provider: int, draft: Draft) -> Complete:
    """The call, with fillers and the other spelling of a tool resolved."""
    draft.record("llm_responses", *(["llm_backoffs"] if call.retry else []))
    if call.retry and call.retry.reask:
        draft.record("llm_reasks")
    choice = call.tool_choice
    return Complete(
        provider,
        None if call.messages is None else [message_of(each) for each in call.messages],
        tools=None if call.tools is None else [_tool(each.function or each) for each in call.tools],
        tool_choice=NamedTool(choice.name) if isinstance(choice, written.ForceTool) else choice,
        config=msgspec.to_builtins(call.config),
        response_schema=call.response_schema,
        retry=_retry(call.retry) if call.retry else None,
        stream=call.stream,
    )


def message_of(message: written.Message) -> Message:
    """The message, with the text that each filler stands for."""
    if message.content_repeat and message.content is not None:
        refuse("A message has `content` or `content_repeat`, not both.")
    fields: Any = msgspec.to_builtins(message)
    _fill(fields, "content_repeat", "content")
    for block in fields["content"] if isinstance(message.content, list) else ():
        _fill(block.get("source", {}), "base64_data_synthetic", "base64_data")
    return cast(Message, fields)


def _fill(fields: dict[str, Any], filler_key: str, text_key: str) -> None:
    if filler_key in fields:
        fields[text_key] = msgspec.convert(fields.pop(filler_key), Filler).text


def _tool(tool: written.Function) -> Tool:
    return Tool(name=tool.name, description=tool.description, parameters=tool.parameters)


def _retry(retry: written.CallRetry) -> CallRetry:
    return CallRetry(
        retry.max_attempts,
        retry.backoff.seconds if retry.backoff else 0,
        retry.classifier.transient_categories if retry.classifier else None,
        msgspec.to_builtins(retry.per_attempt_override),
        retry.reask.template if retry.reask else None,
    )


def _bare_provider(draft: Draft) -> int:
    """The provider that a case's calls share. It is bound to the first model that a reply names."""
    mock = draft.setup.get("mock_provider", written.MockProvider) or written.MockProvider()
    mapping = draft.setup.get("mapping", str) or "openai"
    wire: Any = "openai" if mapping == _STUB else mapping
    if wire not in _TEST_MODELS:
        refuse(f"`{mapping}` is no mapping of an LLM provider.")
    steps = draft.scenario.steps
    model = _named_model(mock) or _TEST_MODELS[wire]
    routes = [completions(mock.responses, wire, model)]
    if health := mock.health_endpoint:
        # A probe without the key could not show that a call would be let in (llm-provider §5).
        routes.insert(0, Route(replies_of([health] * len(steps)), None, [health.path], routes[0].credentials))
    elif any(step.args.get("operation") == "ready" for step in steps):
        routes = [Route(routes[0].replies)]  # How `ready()` probes is the implementation's choice.
    server = add_mock(draft, "llm", *routes)
    provider = LlmProvider(mock=server, model=model, base_url=BASE_URL, api_key=API_KEY, wire=wire)
    given = mock.capabilities
    limits = Limits(
        images=given.supports_image_input,
        streaming=mapping != _STUB,
        structured_output=given.supports_native_response_format and given.supports_native_structured_output,
    )
    provider.limits = None if all(msgspec.structs.astuple(limits)) else limits
    return add_provider(draft, provider)


def _named_model(mock: written.MockProvider) -> str | None:
    bodies = (body for reply in mock.responses for body in reply.stream_body or [reply.body])
    for body in bodies:
        match body:
            case {"model": str(model)} | {"data": {"message": {"model": str(model)}}}:
                return model
    return None


def _bare_call(site: StepSite) -> Step:
    """A call has events and spans only within an invocation (proposal 0127 §4.9)."""
    if "middleware" in site.draft.setup:
        refuse("`middleware` wraps the nodes of a graph. Around a bare call, write `retry_middleware`.")
    place = GraphSite(site.draft, Args({}), StateSchema({}))
    call, middleware = _operation(site), middleware_of(NodeSite(place, _NODE, site.args))
    node: Node = FunctionNode(name=_NODE, body=[call], middleware=middleware)
    if count := site.args.get("concurrent_calls", int):
        branches = [Branch(f"{_NODE}_{index}", body=[call]) for index in range(count)]
        node = BranchesNode(name=_NODE, branches=branches, middleware=middleware)
    return invocation_of(site, finished(Graph(None, State({}), _NODE, [node], [Edge(_NODE, END)]), place))


def _operation(site: StepSite) -> Operation:
    draft, provider = site.draft, site.draft.shared(_bare_provider)
    draft.record("llm_responses")
    if site.args.get("operation", str) == "ready":
        return Ready(provider)
    draft.record("llm_arguments", "refused_at_construction")
    call = completion_of(msgspec.convert(site.args.values, written.Call), provider, draft)
    call.messages, call.watched = call.messages or [], True
    return call


_OF_A_CALL = ("operation", "concurrent_calls", "retry_middleware", *written.Call.__struct_fields__)

RULES = Rules(steps={written.LLM_CALL: StepRule(_bare_call, reads=("mapping", "mock_provider", *_OF_A_CALL))})
