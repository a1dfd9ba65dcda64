"""Transports that stand in for each vendor, and the providers to try on them."""

import json
from functools import partial

import httpx2

from conformkit.armature import retrieval

URL = "http://provider.invalid"


class Canned(httpx2.MockTransport):
    """Answers each request with the next reply: a body, or `(status, body)`."""

    def __init__(self, *replies):
        super().__init__(self._answer)
        self.replies = list(replies)
        self.requests = []

    @property
    def bodies(self):
        return [json.loads(request.content) for request in self.requests]

    def _answer(self, request):
        self.requests.append(request)
        reply = self.replies.pop(0)
        status, body = reply if isinstance(reply, tuple) else (200, reply)
        return httpx2.Response(status, text=json.dumps(body))


def indexed(vectors, **more):
    return {"data": [{"index": index, "embedding": vector} for index, vector in enumerate(vectors)], **more}


def results(scores, **more):
    return {"results": [{"index": index, "relevance_score": score} for index, score in scores], **more}


def bound(provider):
    return partial(provider, base_url=URL, model="bound")


tei_embedder = bound(retrieval.TeiEmbeddingProvider)
jina_embedder = bound(retrieval.JinaEmbeddingProvider)
openai_embedder = bound(retrieval.OpenAIEmbeddingProvider)
cohere_embedder = bound(retrieval.CohereEmbeddingProvider)
tei_reranker = bound(retrieval.TeiRerankProvider)
jina_reranker = bound(retrieval.JinaRerankProvider)
cohere_reranker = bound(retrieval.CohereRerankProvider)

# Each vendor's provider, the request field that holds its texts, and its reply.
EMBEDDERS = {
    "tei": (tei_embedder, "inputs", list),
    "jina": (jina_embedder, "input", indexed),
    "openai": (openai_embedder, "input", indexed),
    "cohere": (cohere_embedder, "texts", lambda vectors: {"embeddings": {"float": vectors}}),
}
RERANKERS = {
    "tei": (tei_reranker, "texts", lambda scores: [{"index": index, "score": score} for index, score in scores]),
    "jina": (jina_reranker, "documents", results),
    "cohere": (cohere_reranker, "documents", results),
}
