"""Faults in LLM providers: validation, the wire, replies, errors and retries (llm-provider)."""

import asyncio
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from typing import Any

from conformkit.armature._http import ProviderUnavailable, codec, endpoint, extras, failures
from conformkit.armature.llm import RuntimeConfig, retry, structured, validation
from conformkit.armature.llm import provider as llm_provider
from conformkit.armature.llm.mappings import anthropic, gemini_stream, openai
from conformkit.armature.llm.mappings.anthropic_stream import AnthropicAssembly
from conformkit.armature.llm.mappings.openai_stream import OpenAIAssembly
from conformkit.armature.llm.provider import HttpProvider
from conformkit.armature.llm.request import Request
from conformkit.audit.faults import Fault, Patch, around
from conformkit.suites.openarmature.audit.stand_ins import Real, always, refuses, skipped, then


async def _send_first(attempt: Real, provider: HttpProvider, report: object, request: Request, reason: object) -> Any:
    with suppress(Exception):
        await provider._send(request, skipped)
    return await attempt(provider, report, request, reason)


def _is_invalid(provider: HttpProvider, _report: object, request: Request, _reason: object) -> bool:
    return refuses(validation.validate_request, request, provider.capabilities)


def _counter(wrong: Callable[[Any], int | None]) -> Patch:
    """`wrong` turns what stands in the reply into a count, or returns None to leave the counter unreported."""

    def read(record: object, *path: str) -> int | None:
        return wrong(codec._at(record, path))

    def differs(record: object, *path: str) -> bool:
        return len(path) == 2 and codec.reported_count(record, *path) is None and read(record, *path) is not None

    return around(openai, "reported_count", lambda _, *place: read(*place), differs)


def _status_as(status: int, mistaken: int) -> Patch:
    def error_for(real: Real, failure: Any, classifier: object) -> Any:
        return real(replace(failure, status=mistaken), classifier)

    return around(endpoint, "error_for", error_for, lambda failure, _: failure.status == status)


def _unknown_reason_as_stop(read: Real, raw: Any, *reasoning: str) -> Any:
    response = read(raw, *reasoning)
    known = raw["choices"][0].get("finish_reason") in (*openai._FINISH_REASONS, "error")
    return response if known else response.model_copy(update={"finish_reason": "stop"})


def _parsed_regardless(_: Real, response: Any, schema: structured.OutputSchema) -> Any:
    with suppress(ValueError):
        return response.model_copy(update={"parsed": schema.parse(response.message.text)})
    return response


def _one_turn_each(turns: Real, messages: Sequence[Any]) -> Iterator[Any]:
    return (turn for message in messages for turn in turns([message]))


def _accumulated(_: Real, base: RuntimeConfig, overrides: Sequence[RuntimeConfig], index: int) -> RuntimeConfig:
    return reduce(RuntimeConfig.overridden_by, overrides[: index + 1], base)


async def _taking_turns(post: Real, server: endpoint.Endpoint, *call: object) -> Any:
    async with vars(server).setdefault("_turn", asyncio.Lock()):
        return await post(server, *call)


async def _cancelled_as_outage(attempt: Real, *call: object) -> Any:
    try:
        return await attempt(*call)
    except asyncio.CancelledError:
        raise ProviderUnavailable("the request was cancelled") from None


async def _reask_after_last(with_retries: Real, attempt: Real, request: Request, config: retry.LlmRetryConfig) -> Any:
    try:
        return await with_retries(attempt, request, config)
    except structured.StructuredOutputInvalid as error:
        retry.reask_turns(error, config.reask or str)
        raise


def _reserialized(response: Any) -> Any:
    message = response.message.model_copy(update={"content": json.dumps(response.parsed, separators=(",", ":"))})
    return response if response.parsed is None else response.model_copy(update={"message": message})


def _tidied(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _tidied(each) for name, each in value.items() if name != "logprobs" or each is not None}
    return list(map(_tidied, value)) if isinstance(value, list) else value


def _closing_the_schema(complete: Real, provider: HttpProvider, *call: object, **options: Any) -> Any:
    options["response_schema"].setdefault("additionalProperties", False)
    return complete(provider, *call, **options)


def _first_call_only(validate: Real, response: Any, tools: object) -> None:
    message = response.message.model_copy(update={"tool_calls": response.message.tool_calls[:1]})
    validate(response.model_copy(update={"message": message}), tools)


FAULTS = (
    Fault(
        "calls-take-turns",
        "Sends one request at a time for each provider.",
        around(endpoint.Endpoint, "post", _taking_turns),
    ),
    Fault(
        "cancelled-call-retried",
        "Takes the cancellation of a call for a transient failure.",
        around(HttpProvider, "_attempt", _cancelled_as_outage),
    ),
    Fault(
        "reask-built-after-last-attempt",
        "Asks for a correction although no attempt is left.",
        around(llm_provider, "with_retries", _reask_after_last, lambda _, __, config: getattr(config, "reask", None)),
    ),
    Fault(
        "content-reserialized",
        "Writes `parsed` back into the message's content.",
        around(llm_provider, "with_parsed", then(_reserialized), lambda _, schema: schema),
    ),
    Fault(
        "raw-loses-a-null",
        "Leaves a `logprobs` of null out of `raw`.",
        around(openai, "read_response", lambda read, raw, *rest: read(_tidied(raw), *rest)),
    ),
    Fault(
        "callers-schema-changed",
        "Writes `additionalProperties: false` into the caller's own schema.",
        around(HttpProvider, "complete", _closing_the_schema, lambda *_, **options: options.get("response_schema")),
    ),
    Fault(
        "order-unchecked-at-the-start",
        "Sends a conversation that the assistant opens.",
        around(validation, "require_order", skipped, lambda messages: messages and messages[0].role == "assistant"),
    ),
    Fault(
        "request-sent-before-validation",
        "Sends an invalid request, and only then raises provider_invalid_request.",
        around(HttpProvider, "_attempt", _send_first, _is_invalid),
    ),
    Fault(
        "orphan-tool-result-sent",
        "Sends a tool message that answers no earlier call.",
        around(
            validation,
            "require_answered_calls",
            skipped,
            lambda messages: any(each.role == "tool" for each in messages),
        ),
    ),
    Fault(
        "duplicate-tool-names-sent",
        "Sends two tools of one name.",
        around(
            validation, "require_valid_tools", skipped, lambda tools: len({each.name for each in tools}) < len(tools)
        ),
    ),
    Fault(
        "zero-parameter-dropped",
        "Takes a sampling parameter of zero for one that is not set.",
        around(
            openai,
            "sampling",
            then(lambda fields: {name: value for name, value in fields.items() if value != 0}),
            lambda config, _: 0 in config.declared().values(),
        ),
    ),
    Fault(
        "unset-parameter-sent-as-null",
        "Sends null for a temperature that is not set.",
        around(
            openai,
            "sampling",
            then(lambda fields: {"temperature": None} | fields),
            lambda config, _: config.declared() and config.temperature is None,
        ),
    ),
    Fault(
        "conflicting-extra-dropped",
        "Drops an extra that contradicts a managed field, and does not refuse the call.",
        around(extras, "reject_conflict", skipped),
    ),
    Fault(
        "extra-replaces-managed-list",
        "Lets an extra replace a managed list that it should extend.",
        around(extras, "merge_additive", lambda real, managed, extra: real([], extra) or managed),
    ),
    Fault(
        "wire-keys-unsorted",
        "Writes a tool's schema with its keys in the caller's order, so equal calls differ in bytes.",
        around(endpoint, "canonical_json", lambda _, body, **__: json.dumps(body), lambda body, **_: "tools" in body),
    ),
    Fault(
        "tool-results-not-grouped",
        "Sends Anthropic a user turn for each tool result of a run.",
        around(anthropic, "turns", _one_turn_each),
    ),
    Fault(
        "tool-arguments-unchecked",
        "Returns a tool call whose arguments break the tool's schema.",
        around(validation, "violations", always([])),
    ),
    Fault(
        "unknown-tool-accepted",
        "Returns a call of a tool that was not offered.",
        around(
            validation,
            "_call_problem",
            skipped,
            lambda call, tools: tools and all(each.name != call.name for each in tools),
        ),
    ),
    Fault(
        "structured-output-unchecked",
        "Parses structured output without holding it to the schema.",
        around(structured, "violations", always([])),
    ),
    Fault(
        "parsed-beside-tool-calls",
        "Parses the text of a response that calls tools.",
        around(
            llm_provider, "with_parsed", _parsed_regardless, lambda reply, schema: schema and reply.message.tool_calls
        ),
    ),
    Fault(
        "unknown-finish-reason-as-stop",
        "Reports a finish reason that it does not know as stop, not as error.",
        around(
            openai, "read_response", _unknown_reason_as_stop, lambda raw, *_: "'finish_reason': 'stop'" not in str(raw)
        ),
    ),
    Fault(
        "missing-usage-as-zero",
        "Reports zero for a token count that the reply lacks.",
        _counter(lambda value: 0 if value is None else None),
    ),
    Fault(
        "usage-text-coerced",
        "Reads a token count that is sent as text.",
        _counter(lambda value: int(value) if isinstance(value, str) and value.isdecimal() else None),
    ),
    Fault(
        "negative-usage-clamped",
        "Reports zero for a negative token count.",
        _counter(lambda value: 0 if type(value) is int else None),
    ),
    Fault(
        "boolean-usage-counted",
        "Reads a token count of true as one.",
        _counter(lambda value: int(value) if type(value) is bool else None),
    ),
    Fault("forbidden-as-invalid-request", "Reports HTTP 403 as provider_invalid_request.", _status_as(403, 400)),
    Fault("rate-limit-as-unavailable", "Reports HTTP 429 as provider_unavailable.", _status_as(429, 500)),
    Fault(
        "retry-after-dropped",
        "Raises a rate limit without the delay that the server named.",
        around(failures, "asked_delay", skipped, lambda headers, _: "retry-after" in headers),
    ),
    Fault(
        "stream-joins-by-arrival",
        "Adds each streamed piece of a tool call to the latest call, whatever its index.",
        around(OpenAIAssembly, "_call_key", lambda _, assembly, piece: max(0, len(assembly._calls) - (not piece.id))),
    ),
    Fault(
        "retry-overrides-accumulate",
        "Lays each retry's override over the one before, not over the call's config.",
        around(retry, "config_of_retry", _accumulated),
    ),
    Fault(
        "first-violation-only",
        "Describes only the first way in which an answer misses its schema.",
        around(structured, "_misfit", lambda real, found: real(found[:1]), lambda found: len(found) > 1),
        since="0.119.0",
    ),
    Fault(
        "anthropic-message-delta-ignored",
        "Takes a streamed reply's usage and stop reason from `message_start` alone.",
        around(AnthropicAssembly, "_update_message", skipped),
        since="0.121.0",
    ),
    Fault(
        "gemini-parts-not-rejoined",
        "Keeps each streamed piece of a Gemini text as a part of its own.",
        around(gemini_stream, "_rejoined", lambda _, parts: iter(parts)),
        since="0.121.0",
    ),
    Fault(
        "gemini-cut-stream-accepted",
        "Returns what came of a Gemini stream that ended without a finish reason.",
        around(gemini_stream.GeminiAssembly, "is_whole", lambda *_: True),
        since="0.121.0",
    ),
    Fault(
        "last-override-not-carried",
        "Returns to the call's config when the overrides run out.",
        around(
            retry, "config_of_retry", lambda _, base, *__: base, lambda _, overrides, index: 0 < len(overrides) <= index
        ),
    ),
    Fault(
        "code-fence-stripped",
        "Parses the JSON inside a code fence, where the content as a whole is not JSON.",
        around(structured, "parse_strictly", lambda real, text: real(text.removeprefix("```json").strip("`"))),
    ),
    Fault(
        "fallback-replaces-instructions",
        "Asks for a schema in words that take the place of the caller's system message.",
        around(
            llm_provider,
            "with_directive",
            lambda real, request, *rest, **options: real(
                request.model_copy(update={"messages": request.messages[1:]}), *rest, **options
            ),
            lambda request, *_, **__: request.messages[0].role == "system",
        ),
    ),
    Fault(
        "first-tool-call-checked",
        "Holds only the first of a reply's tool calls to the call's tools.",
        around(llm_provider, "validate_response", _first_call_only, lambda response, _: response.message.tool_calls),
    ),
)
