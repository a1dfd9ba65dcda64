"""The arguments of `complete()`, built from a fixture's call with the implementation's own types."""

import copy
import re
from functools import partial
from typing import Any

import msgspec

from conformkit.drivers.openarmature.stage import Stage
from conformkit.suites.openarmature.inputs import llm as written


def arguments_of(call: written.Call, stage: Stage) -> dict[str, Any]:
    """Only what the call names. Raises what the implementation's types raise for a value that they refuse."""
    llm, choice = stage.api.llm, call.tool_choice
    arguments = {
        "messages": [message_of(message, stage) for message in call.messages or ()],
        "tools": call.tools and [_tool(tool.function or tool, stage) for tool in call.tools],
        "config": call.config and _config(call.config, stage),
        "response_schema": copy.deepcopy(call.response_schema),
        "tool_choice": llm.ForceTool(name=choice.name) if isinstance(choice, written.ForceTool) else choice,
        "retry": call.retry and _retry(call.retry, stage),
        "stream": call.stream or None,
    }
    return {name: value for name, value in arguments.items() if value is not None}


def message_of(message: written.Message, stage: Stage) -> Any:
    if message.content_repeat and message.content is not None:
        stage.refuse("A message has `content` or `content_repeat`, not both.")
    fields = _filled(msgspec.to_builtins(message), "content_repeat", "content")
    for block in fields["content"] if isinstance(message.content, list) else ():
        _filled(block.get("source", {}), "base64_data_synthetic", "base64_data")
    return getattr(stage.api.llm, f"{message.role.title()}Message")(**fields)


def _filled(fields: dict[str, Any], filler_key: str, text_key: str) -> dict[str, Any]:
    """Put the text that a filler stands for in its place."""
    if filler_key in fields:
        filler = msgspec.convert(fields.pop(filler_key), written.Filler)
        fields[text_key] = filler.char * (filler.bytes // (len(filler.char.encode()) or 1))
    return fields


def _tool(tool: written.Function, stage: Stage) -> Any:
    return stage.api.llm.Tool(name=tool.name, description=tool.description, parameters=copy.deepcopy(tool.parameters))


def _config(config: written.Config, stage: Stage) -> Any:
    return stage.api.llm.RuntimeConfig(**msgspec.to_builtins(config))


def _retry(retry: written.CallRetry, stage: Stage) -> Any:
    def backoff(attempt: int) -> float:
        stage.note("llm_backoffs", attempt)
        return retry.backoff.seconds if retry.backoff else 0

    stage.record.setdefault("llm_backoffs", [])
    options: dict[str, Any] = {"max_attempts": retry.max_attempts, "backoff": backoff}
    if listed := retry.classifier:
        options["classifier"] = lambda error, _: getattr(error, "category", None) in listed.transient_categories
    if retry.per_attempt_override is None and retry.reask is None:
        return stage.api.pipeline.RetryConfig(**options)
    return stage.api.llm.LlmRetryConfig(
        **options,
        per_attempt_override=[_config(override, stage) for override in retry.per_attempt_override or ()] or None,
        reask=partial(_correction, retry.reask.template) if retry.reask else None,
    )


def _correction(template: str, error: Exception) -> str:
    return re.sub(r"{(output_content|error_message)}", lambda field: str(getattr(error, field[1])), template)
