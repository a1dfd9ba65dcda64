"""Playing calls on an LLM provider, and the tools that a node runs."""

import copy
import re
from functools import partial
from typing import Any

from conformkit.suites.openarmature.areas.wire.play import Providers, caller_metadata_option
from conformkit.suites.openarmature.plan.operations import Complete, Ready, RunTool
from conformkit.suites.openarmature.plan.providers import CallRetry, NamedTool
from conformkit.suites.openarmature.player.expressions import evaluate
from conformkit.suites.openarmature.player.graphs import given
from conformkit.suites.openarmature.player.plain import message_of
from conformkit.suites.openarmature.player.stage import Call, Repertoire, Stage


async def _complete(op: Complete, call: Call) -> None:
    stage = call.stage
    arguments = _arguments(copy.deepcopy(op), stage)
    owned = {name: arguments.get(name) for name in ("messages", "config", "tools", "tool_choice", "response_schema")}
    before = stage.plain(owned) if op.watched else None
    try:
        response = await stage.part(Providers).made[op.provider].complete(**arguments)
    finally:
        if op.watched:
            stage.record["llm_arguments"] = {"before": before, "after": stage.plain(owned)}
    stage.note("llm_responses", response)
    content = response.message.content
    text = "".join(each.text for each in content if each.type == "text") if isinstance(content, list) else content
    call.write(op.into, text or "")


def _arguments(op: Complete, stage: Stage) -> dict[str, Any]:
    """Only what the call names. Raises what the implementation's types raise for a value that they refuse."""
    llm, arguments = stage.api.llm, given(op, "tool_choice", "response_schema")
    arguments["messages"] = _messages(op, stage)
    if op.tools is not None:
        arguments["tools"] = [llm.Tool(**each) for each in op.tools]
    if isinstance(op.tool_choice, NamedTool):
        arguments["tool_choice"] = llm.ForceTool(name=op.tool_choice.name)
    if op.config is not None:
        arguments["config"] = _config(op.config, stage)
    if op.retry:
        arguments["retry"] = _retry(op.retry, stage)
    return arguments | ({"stream": True} if op.stream else {})


def _messages(op: Complete, stage: Stage) -> list[Any]:
    if op.messages is None:
        prompt: Any = stage.api.prompts.current_prompt_result()
        return list(prompt.messages)
    try:
        return [message_of(each, stage.api) for each in op.messages]
    except (TypeError, ValueError):
        if op.watched:
            stage.record["refused_at_construction"] = True
        raise


def _config(fields: Any, stage: Stage) -> Any:
    return stage.api.llm.RuntimeConfig(**fields)


def _retry(retry: CallRetry, stage: Stage) -> Any:
    def backoff(attempt: int) -> float:
        stage.note("llm_backoffs", attempt)
        return retry.backoff_seconds

    options: dict[str, Any] = {"max_attempts": retry.max_attempts, "backoff": backoff}
    if (categories := retry.categories) is not None:
        options["classifier"] = lambda error, _: getattr(error, "category", None) in categories
    if retry.per_attempt_override is None and retry.reask is None:
        return stage.api.pipeline.RetryConfig(**options)
    return stage.api.llm.LlmRetryConfig(
        **options,
        per_attempt_override=[_config(override, stage) for override in retry.per_attempt_override or ()] or None,
        reask=None if retry.reask is None else partial(_correction, retry.reask, stage),
    )


def _correction(template: str, stage: Stage, error: Exception) -> str:
    text = re.sub(r"{(output_content|error_message)}", lambda field: str(getattr(error, field[1])), template)
    stage.note("llm_reasks", text)
    return text


async def _ready(op: Ready, call: Call) -> None:
    await call.stage.part(Providers).made[op.provider].ready()


async def _run_tool(op: RunTool, call: Call) -> None:
    options: dict[str, Any] = {"tool_call_id": op.call_id, **caller_metadata_option(call.stage)}
    with call.stage.api.llm.with_tool_call(op.name, op.arguments, **options) as scope:
        result = evaluate(op.result, call.state, call.site)
        scope.set_result(result)
    call.write(op.into, result)


PLAY = Repertoire(operations={Complete: _complete, Ready: _ready, RunTool: _run_tool})
