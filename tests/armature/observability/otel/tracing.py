"""Small graphs, a mock model, and an observer whose spans can be read back."""

import httpx2
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from conformkit.armature.graph import END, GraphBuilder, State
from conformkit.armature.llm import OpenAIProvider, UserMessage
from conformkit.armature.observability.otel import OTelObserver

ROOT, LLM = "openarmature.invocation", "openarmature.llm.complete"
CLOSED_SCHEMA = {"type": "object", "properties": {}, "required": [], "additionalProperties": False}
COMPLETION = {
    "id": "cc-1",
    "model": "small-1",
    "choices": [{"index": 0, "message": {"role": "assistant", "content": "ok"}, "finish_reason": "stop"}],
    "usage": {"prompt_tokens": 5, "completion_tokens": 1, "total_tokens": 6},
}


class Work(State):
    items: list[int] = [0, 1]
    item: int = 0
    results: list[int] = []


async def idle(state):
    return {}


def finish(builder, name):
    return builder.set_entry(name).add_edge(name, END).compile()


def single(name, body=idle, **options):
    return finish(GraphBuilder(Work).add_node(name, body, **options), name)


def nest(name, inner):
    return finish(GraphBuilder(Work).add_subgraph_node(name, inner), name)


def fan_out(name, inner, **options):
    fields = {"items_field": "items", "item_field": "item", "collect_field": "item", "target_field": "results"}
    return finish(GraphBuilder(Work).add_fan_out_node(name, subgraph=inner, **fields, **options), name)


async def ask(*statuses, **options):
    """Call a model that answers with these statuses, and then with success."""
    pending = iter(statuses)
    transport = httpx2.MockTransport(lambda _: httpx2.Response(next(pending, 200), json=COMPLETION))
    async with OpenAIProvider(model="small", base_url="http://127.0.0.1", transport=transport) as provider:
        return await provider.complete([UserMessage(content="hi")], **options)


class Traced:
    def __init__(self, **options):
        self.exporter = InMemorySpanExporter()
        self.observer = OTelObserver(SimpleSpanProcessor(self.exporter), resource=Resource.get_empty(), **options)

    async def run(self, graph, state=None, **options):
        try:
            return await graph.run(state or Work(), observers=[self.observer], **options)
        finally:
            await graph.drain()

    @property
    def spans(self):
        return self.exporter.get_finished_spans()

    def named(self, name):
        return [span for span in self.spans if span.name == name]

    def one(self, name):
        (span,) = self.named(name)
        return span

    def path(self, span):
        parents = [other for other in self.spans if span.parent and other.context.span_id == span.parent.span_id]
        return f"{self.path(parents[0])}/{span.name}" if parents else span.name.replace(ROOT, "")

    def paths(self, having=None):
        """Each span as the names that lead to it from its trace's invocation span."""
        return sorted(self.path(span) for span in self.spans if having is None or having in span.attributes)
