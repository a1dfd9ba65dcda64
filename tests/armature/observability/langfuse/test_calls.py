"""The observations of LLM, retrieval and tool calls."""

from contextlib import suppress

import httpx2
import pytest

from conformkit.armature.errors import ArmatureError
from conformkit.armature.llm import (
    ImageBlock,
    ImageSourceInline,
    LlmRetryConfig,
    RuntimeConfig,
    ToolCallScope,
    UserMessage,
    with_tool_call,
)
from conformkit.armature.observability.langfuse import InMemoryLangfuseClient, LangfuseObserver
from conformkit.armature.pipeline import deterministic_backoff
from conformkit.armature.prompts import PromptGroup, TokenBudget, with_active_prompt_group
from conformkit.armature.versions import follow
from tests.armature.llm.replies import PERSON, completion
from tests.armature.observability.langfuse.recording import (
    USAGE,
    ask,
    ask_with_prompt,
    calls_of,
    doing,
    observe,
    rendered,
    traces_of,
)
from tests.armature.retrieval.servers import cohere_reranker, openai_embedder


async def use_tool():
    with with_tool_call("search", {"for": "secret"}) as scope:
        scope.set_result("secret")


async def test_no_payload_is_shown_by_default():
    async def work():
        await use_tool()
        await ask(
            completion('{"name": "A", "age": "secret"}'),
            messages=[UserMessage(content="secret")],
            config=RuntimeConfig(extras={"user": "secret"}),
            response_schema=PERSON,
        )

    tool, generation = await calls_of(work)
    assert generation.status_message == "structured_output_invalid"
    assert "secret" not in repr((tool, generation))


async def test_extras_are_data_and_an_inline_image_is_only_its_size():
    image = ImageBlock(source=ImageSourceInline(base64_data="QUJD"), media_type="image/png")
    (generation,) = await calls_of(
        lambda: ask(messages=[UserMessage(content=[image])], config=RuntimeConfig(extras={"top_k": 3})),
        disable_provider_payload=False,
    )
    assert generation.metadata["request_extras"] == {"top_k": 3}
    assert generation.input[0]["content"][0]["source"] == {"type": "inline_redacted", "byte_count": 4}


async def test_an_oversize_output_is_cut_as_text_and_not_as_json():
    (generation,) = await calls_of(
        lambda: ask(completion("é" * 200)), disable_provider_payload=False, payload_byte_cap=256
    )
    assert generation.output == "é" * 112 + "…[truncated, 400 bytes total]"


async def test_a_call_that_is_retried_is_one_generation():
    retry = LlmRetryConfig(max_attempts=3, backoff=deterministic_backoff(0))
    (generation,) = await calls_of(lambda: ask((503, {}), (503, {}), completion(usage=USAGE), retry=retry))
    assert (generation.level, generation.usage) == ("DEFAULT", {"input": 20, "output": 5, "total": 25})


async def test_a_failure_without_a_response_has_no_usage():
    (generation,) = await calls_of(lambda: ask((429, {})), disable_provider_payload=False)
    assert (generation.level, generation.status_message) == ("ERROR", "provider_rate_limit")
    assert (generation.usage, generation.output) == (None, None)


async def test_disabling_llm_spans_keeps_the_other_calls():
    async def work():
        await ask()
        await use_tool()

    assert [call.type for call in await calls_of(work, disable_llm_spans=True)] == ["tool"]


@pytest.mark.parametrize(
    ("limits", "usage", "flag", "status"),
    [
        ((20, 25), USAGE, False, None),
        ((19, 24), USAGE, True, "token budget exceeded: input 20 > 19, total 25 > 24"),
        ((19, None), {"completion_tokens": 5}, "absent", None),
    ],
)
async def test_the_budget_flag_is_set_only_when_a_bound_can_be_evaluated(limits, usage, flag, status):
    budget = TokenBudget(input_max_tokens=limits[0], total_max_tokens=limits[1])
    (generation,) = await calls_of(lambda: ask_with_prompt(completion(usage=usage), token_budget=budget))
    assert (generation.metadata.get("token_budget_exceeded", "absent"), generation.status_message) == (flag, status)


async def test_a_generation_names_its_prompt_group():
    async def work():
        with with_active_prompt_group(PromptGroup(group_name="pair", members=[await rendered(), await rendered("b")])):
            await ask()

    (generation,) = await calls_of(work)
    assert generation.metadata["prompt_group_name"] == "pair"


class OpenHandlesOnly(InMemoryLangfuseClient):
    takes_late_calls = False


@pytest.mark.parametrize(
    ("version", "kind", "tree"),
    [
        ("0.118.0", InMemoryLangfuseClient, [("span", ["tool"])]),
        ("0.118.0", OpenHandlesOnly, [("span", []), ("tool", [])]),
        ("0.117.0", InMemoryLangfuseClient, [("span", []), ("tool", [])]),
    ],
)
async def test_a_tool_that_outlives_its_invocation_joins_its_trace(version, kind, tree):
    deferred = []

    async def start():
        deferred.append(ToolCallScope("approve"))

    graph, client = doing(start), kind()
    with follow(version):
        observer = LangfuseObserver(client)
    await observe(graph, observer, label="request")
    deferred[0].complete()
    await graph.drain()
    (trace,) = client.traces
    assert trace.name == "request"
    assert [(each.type, [child.type for child in each.children]) for each in trace.observations] == tree


LONG = "é" * 200
REFUSAL = {"error": {"code": "overloaded", "message": LONG}}
CUT = "é" * 112 + "…[truncated, 400 bytes total]"


async def fail_each_kind_of_call():
    def refusing():
        return httpx2.MockTransport(lambda _: httpx2.Response(503, json=REFUSAL))

    with suppress(ArmatureError):
        await ask((503, REFUSAL))
    with suppress(ArmatureError):
        await openai_embedder(transport=refusing()).embed(["a"])
    with suppress(ArmatureError):
        await cohere_reranker(transport=refusing()).rerank("q", ["a"])
    with suppress(TimeoutError), with_tool_call("search"):
        raise TimeoutError(LONG)


async def test_by_default_a_failed_call_shows_its_type_and_category_and_not_its_message():
    calls = await calls_of(fail_each_kind_of_call)
    assert [(call.level, call.status_message, call.metadata["error_type"]) for call in calls] == [
        *[("ERROR", "provider_unavailable", "overloaded")] * 3,
        ("ERROR", None, "TimeoutError"),
    ]
    assert "é" not in repr(calls)


@pytest.mark.parametrize(
    ("version", "hidden", "messages", "tool_status"),
    [
        ("0.111.0", True, [None, LONG, LONG, LONG], LONG),
        ("0.112.0", True, [None] * 4, None),
        ("0.115.0", False, [CUT, LONG, LONG, LONG], None),
        ("0.116.0", False, [CUT] * 4, None),
    ],
    ids=["ungated", "gated", "uncapped", "capped"],
)
async def test_a_failed_calls_message_follows_the_named_version(version, hidden, messages, tool_status):
    with follow(version):
        calls = await calls_of(fail_each_kind_of_call, disable_provider_payload=hidden, payload_byte_cap=256)
    assert [call.metadata.get("error_message") for call in calls] == messages
    assert calls[-1].status_message == tool_status


async def test_every_kind_of_call_carries_the_callers_metadata():
    (trace,) = await traces_of(doing(fail_each_kind_of_call), invoke={"metadata": {"tenantId": "acme"}})
    assert [call.metadata["tenantId"] for call in trace.observations[0].children] == ["acme"] * 4
