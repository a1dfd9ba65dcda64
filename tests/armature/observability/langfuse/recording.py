"""Running a graph under a Langfuse observer, and calls for its nodes to make."""

from contextlib import suppress

from conformkit.armature.errors import ArmatureError
from conformkit.armature.llm import OpenAIProvider
from conformkit.armature.observability.langfuse import InMemoryLangfuseClient, LangfuseObserver
from conformkit.armature.prompts import InMemoryPromptBackend, PromptManager, TextPrompt, with_active_prompt
from tests.armature.llm.replies import HI, answered, completion
from tests.armature.observability.otel.tracing import single

USAGE = {"prompt_tokens": 20, "completion_tokens": 5, "total_tokens": 25}


async def observe(graph, observer, state=None, **options):
    """Run the graph until it ends, suspends or fails, and deliver its events."""
    with suppress(ArmatureError):
        await graph.run(state, [observer], **options)
    await graph.drain()


async def traces_of(graph, state=None, invoke=None, **settings):
    client = InMemoryLangfuseClient()
    await observe(graph, LangfuseObserver(client, **settings), state, **invoke or {})
    return client.traces


async def calls_of(work, **settings):
    """The observations beneath a node that does `work`."""
    (trace,) = await traces_of(doing(work), **settings)
    return trace.observations[0].children


def doing(work):
    async def node(state):
        await work()
        return {}

    return single("node", node)


async def ask(*replies, messages=HI, **options):
    provider, _ = answered(OpenAIProvider, *replies or [completion(usage=USAGE)])
    await provider.complete(messages, **options)


async def rendered(name="greet", **fields):
    prompt = TextPrompt(name=name, template="Hi", **fields)
    return await PromptManager(InMemoryPromptBackend([prompt])).get(name)


async def ask_with_prompt(*replies, **fields):
    with with_active_prompt(await rendered(**fields)):
        await ask(*replies)
