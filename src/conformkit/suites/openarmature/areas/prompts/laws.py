"""Laws on fetched and rendered prompts (prompt-management §3, §4, §11)."""

import json
from collections.abc import Iterator
from typing import Any

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.judge import raised
from conformkit.suites.openarmature.judge.laws import StepLaw
from conformkit.suites.openarmature.judge.rulebook import Checks
from conformkit.suites.openarmature.judge.sources import given
from conformkit.suites.openarmature.judge.view import View, same

_INHERITED = (
    *("name", "version", "label", "template_hash", "fetched_at"),
    *("sampling", "token_budget", "observability_entities"),
)


def _earlier(channel: str, view: View) -> list[Json]:
    return [step[channel] for step in view.observation.steps[: view.scope] if channel in step]


def _variable_names(view: View) -> list[str]:
    return sorted(given("variables").otherwise({})(view))


def _source(view: View) -> Json:
    """The prompt that an earlier step captured for this one to render, if there is one."""
    label, calls = given("fetched_prompt_ref").read(view), view.scenario.steps[: view.scope]
    captures = [index for index, call in enumerate(calls) if call.args.get("capture_as") == label]
    return view.observation.steps[captures[-1]].get("prompt") if captures else None


def _keeps_its_source(step: dict[str, Any], view: View) -> Iterator[str]:
    result, source = step["prompt_result"], _source(view)
    if sorted(result["variables"]) != _variable_names(view):
        yield f"the result names the variables {sorted(result['variables'])}"
    for name in _INHERITED if source else ():
        if not same(result.get(name), source.get(name)):
            yield f"`{name}` is {json.dumps(result.get(name))}, and the prompt's is {json.dumps(source.get(name))}"


def _hashed(result: Json) -> Json:
    """What §4 wants in the hash. Messages that differ in some other field may have one hash or two."""
    return [[each["role"], each.get("content") or None, each.get("tool_calls") or None] for each in result["messages"]]


def _hash_follows_messages(step: dict[str, Any], view: View) -> Iterator[str]:
    result = step["prompt_result"]
    for other in _earlier("prompt_result", view):
        if other["rendered_hash"] != result["rendered_hash"] and same(other["messages"], result["messages"]):
            yield "the same messages had another `rendered_hash` before"
        if other["rendered_hash"] == result["rendered_hash"] and not same(_hashed(other), _hashed(result)):
            yield "other messages had the same `rendered_hash` before"


def _unhashed_template(prompt: Json, view: View) -> Json:
    """The template that the case stores for a fetched prompt, unless it also stores the hash."""
    stored = [
        each
        for backend in view.scenario.setup.get("backends", ())
        for each in backend.get("prompts", ())
        if (each["name"], each["version"]) == (prompt["name"], prompt["version"])
    ]
    if len(stored) != 1 or stored[0].get("template_hash"):
        return None
    return stored[0].get("template") or stored[0].get("chat_template")


def _hash_follows_template(step: dict[str, Any], view: View) -> Iterator[str]:
    prompt = step["prompt"]
    template = _unhashed_template(prompt, view)
    for other in _earlier("prompt", view) if template else ():
        if type(others := _unhashed_template(other, view)) is type(template):
            shared = other["template_hash"] == prompt["template_hash"]
            if shared != same(others, template):
                yield f"`{prompt['name']}` has {'the' if shared else 'not the'} `template_hash` of `{other['name']}`"


def _explains_failed_render(step: dict[str, Any], view: View) -> Iterator[str]:
    if raised.category(view, step["error"]) != "prompt_render_error":
        return
    fields = raised.exposed(view, step["error"])
    for name in ("name", "version", "label", "description"):
        if not fields.get(name):
            yield f"the error has no `{name}`"
    if fields.get("variables") is None or sorted(fields["variables"]) != _variable_names(view):
        yield f"the error's `variables` are {json.dumps(fields.get('variables'))}"


CHECKS = Checks(
    laws=[
        StepLaw(
            "result-keeps-its-source",
            "prompt-management §4",
            "A result names each variable, and has its prompt's identity, settings and time of fetching.",
            ("prompt_result",),
            _keeps_its_source,
        ),
        StepLaw(
            "rendered-hash-follows-the-messages",
            "prompt-management §4",
            "Equal messages have one `rendered_hash`. Those that differ in a role, content or tool call do not.",
            ("prompt_result",),
            _hash_follows_messages,
        ),
        StepLaw(
            "template-hash-follows-the-template",
            "prompt-management §3, §3.1",
            "Two prompts of one variant have one `template_hash` exactly when their templates are equal.",
            ("prompt",),
            _hash_follows_template,
        ),
        StepLaw(
            "failed-render-is-explained",
            "prompt-management §11",
            "`prompt_render_error` has the prompt's name, version and label, the variables, and a description.",
            ("error", "backend_calls"),
            _explains_failed_render,
        ),
    ]
)
