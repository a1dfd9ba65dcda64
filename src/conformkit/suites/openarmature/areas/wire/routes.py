"""Where each wire mapping sends its requests and its API key (llm-provider §8, retrieval-provider §8)."""

from typing import Literal, NamedTuple

from conformkit.suites.openarmature.areas.wire.channels import Operation


class KeyPlace(NamedTuple):
    """A header, or a parameter of the query, whose value is `prefix` and then the key."""

    within: Literal["header", "query"]
    name: str
    prefix: str = ""


class Address(NamedTuple):
    """A request is a POST to `path` under the base URL, with the key in one of the `key_places`.

    `stream_path` is for a streamed call, where the vendor has a path of its own for those. `cap` is the
    most texts that the vendor takes in one request.
    """

    path: str
    key_places: tuple[KeyPlace, ...]
    stream_path: str | None = None
    cap: int | None = None


_BEARER = KeyPlace("header", "authorization", "Bearer ")

ADDRESSES: dict[Operation, dict[str, Address]] = {
    "llm": {
        "openai": Address("/v1/chat/completions", (_BEARER,)),
        "anthropic": Address("/v1/messages", (KeyPlace("header", "x-api-key"), _BEARER)),
        "gemini": Address(
            "/v1beta/models/{model}:generateContent",
            (KeyPlace("header", "x-goog-api-key"), KeyPlace("query", "key")),
            stream_path="/v1beta/models/{model}:streamGenerateContent",
        ),
    },
    "embed": {
        "tei": Address("/embed", (), cap=32),
        "jina": Address("/v1/embeddings", (_BEARER,)),
        "openai": Address("/v1/embeddings", (_BEARER,), cap=2048),
        "cohere": Address("/v2/embed", (_BEARER,), cap=96),
    },
    "rerank": {
        "tei": Address("/rerank", (), cap=32),
        "jina": Address("/v1/rerank", (_BEARER,)),
        "cohere": Address("/v2/rerank", (_BEARER,)),
    },
}
"""By operation and vendor."""
