"""Answer a question from a few notes: embed to find candidates, rerank them, and ask a model about the best.

    MODEL_URL=http://localhost:8000 python examples/retrieve_rerank_answer.py "How are results sorted?"

The server offers OpenAI's `/v1/embeddings` and `/v1/chat/completions`, and Cohere's `/v2/rerank`. For separate
servers, set EMBED_URL, RERANK_URL and CHAT_URL. EMBED_MODEL, RERANK_MODEL, CHAT_MODEL and API_KEY are optional.
"""

import asyncio
import math
import os
import sys

from conformkit.armature.graph import END, GraphBuilder, NodeException, State
from conformkit.armature.llm import OpenAIProvider, SystemMessage, UserMessage
from conformkit.armature.retrieval import CohereRerankProvider, EmbeddingRuntimeConfig, OpenAIEmbeddingProvider

NOTES = [
    "An embedding call returns one vector for each input, in input order.",
    "A list over the provider's cap is sent in chunks, and the replies are stitched.",
    "Rerank results are sorted by score, best first.",
    "A provider never retries; retry middleware does that.",
]


class Inquiry(State):
    question: str
    passages: tuple[str, ...] = ()
    answer: str = ""


def cosine(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True)) / (math.hypot(*a) * math.hypot(*b) or 1)


def build(embedder, reranker, chat):
    async def retrieve(state):
        notes = await embedder.embed(NOTES, config=EmbeddingRuntimeConfig(input_type="document"))
        query = await embedder.embed([state.question], config=EmbeddingRuntimeConfig(input_type="query"))
        nearness = {note: cosine(vector, query.vectors[0]) for note, vector in zip(NOTES, notes.vectors, strict=True)}
        return {"passages": tuple(sorted(NOTES, key=nearness.get, reverse=True)[:3])}

    async def rerank(state):
        ranked = await reranker.rerank(state.question, state.passages, top_k=2)
        return {"passages": tuple(state.passages[result.index] for result in ranked.results)}

    async def answer(state):
        notes = SystemMessage(content="\n".join(["Answer from these notes alone.", *state.passages]))
        response = await chat.complete([notes, UserMessage(content=state.question)])
        return {"answer": response.message.content}

    graph = GraphBuilder(Inquiry).add_node("retrieve", retrieve).add_node("rerank", rerank).add_node("answer", answer)
    graph.add_edge("retrieve", "rerank").add_edge("rerank", "answer").add_edge("answer", END)
    return graph.set_entry("retrieve").compile()


def settings(role):
    url = os.environ.get(f"{role}_URL") or os.environ.get("MODEL_URL") or sys.exit(f"Set MODEL_URL or {role}_URL.")
    return {"base_url": url, "model": os.environ.get(f"{role}_MODEL", "default"), "api_key": os.environ.get("API_KEY")}


async def main(question):
    async with (
        OpenAIEmbeddingProvider(**settings("EMBED")) as embedder,
        CohereRerankProvider(**settings("RERANK")) as reranker,
        OpenAIProvider(**settings("CHAT")) as chat,
    ):
        final = await build(embedder, reranker, chat).invoke(Inquiry(question=question))
    print(final.answer, *(f"- {passage}" for passage in final.passages), sep="\n")


if __name__ == "__main__":
    try:
        asyncio.run(main(" ".join(sys.argv[1:]) or "How are results sorted?"))
    except NodeException as error:
        sys.exit(f"{error.node_name}: {error.__cause__}")
