"""The arguments of `complete()`, read into one typed value."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeAlias

from pydantic import InstanceOf, ValidationError

from conformkit.armature._http import ProviderInvalidRequest, canonical_json
from conformkit.armature._records import Record
from conformkit.armature.llm.config import RuntimeConfig
from conformkit.armature.llm.messages import Message, SystemMessage, Tool, ToolChoice
from conformkit.armature.llm.structured import OutputSchema, StructuredOutputPath
from conformkit.armature.versions import Followed

Plain: TypeAlias = Mapping[str, Any]
"""A record written as a dict of its fields."""

_DIRECTIVE = "Reply with one JSON object and nothing else. It must be valid against this JSON Schema:\n"


class Request(Record):
    """What one attempt asks of a model. A wire mapping turns this into a request body.

    `spec` is the version that the provider follows. `path` is set once the provider has chosen how to carry a schema.
    """

    model: str
    messages: tuple[Message, ...]
    tools: tuple[Tool, ...]
    config: RuntimeConfig
    output: InstanceOf[OutputSchema] | None
    tool_choice: ToolChoice | None
    stream: bool
    spec: InstanceOf[Followed]
    path: StructuredOutputPath | None = None


def read_request(
    model: str,
    messages: Sequence[Message | Plain],
    tools: Sequence[Tool | Plain] | None,
    config: RuntimeConfig | Plain | None,
    response_schema: object,
    tool_choice: ToolChoice | Plain | None,
    stream: bool,
    spec: Followed,
) -> Request:
    """The typed request. An argument of the wrong shape is `provider_invalid_request`, like any other mistake."""
    fields = {
        "model": model,
        "messages": messages,
        "tools": tools or (),
        "config": config or {},
        "output": None if response_schema is None else OutputSchema.of(response_schema),
        "tool_choice": tool_choice,
        "stream": stream,
        "spec": spec,
    }
    try:
        return Request.model_validate(fields)
    except ValidationError as error:
        # Not chained: Pydantic's own text quotes the input, and inline images must reach no trace.
        raise ProviderInvalidRequest(f"the request is malformed: {_describe(error)}") from None


def readable_part(
    model: str, messages: Sequence[Message | Plain], config: RuntimeConfig | Plain | None, spec: Followed
) -> Request | None:
    """What the events of a call that `read_request` refused can still show: its messages, and its config if sound."""
    for settings in (config, None):
        with suppress(ProviderInvalidRequest):
            return read_request(model, messages, None, settings, None, None, False, spec)
    return None


def with_directive(request: Request, output: OutputSchema, *, sort_keys: bool) -> Request:
    """A copy that asks for its schema in words, for a model that cannot be constrained (llm-provider §8.1.5.1)."""
    directive = _DIRECTIVE + canonical_json(output.json, sort_keys=sort_keys)
    match request.messages:
        case [SystemMessage(content=instructions), *rest]:
            messages = (SystemMessage(content=f"{instructions}\n\n{directive}"), *rest)
        case _:
            messages = (SystemMessage(content=directive), *request.messages)
    return request.model_copy(update={"messages": messages, "output": None, "path": "prompt_augmentation"})


def _describe(error: ValidationError) -> str:
    """Pydantic's findings on one line, each with its place and without the value, which may be an image."""
    findings = (f"{finding['msg']} (at /{'/'.join(map(str, finding['loc']))})" for finding in error.errors())
    return "; ".join(findings)
