"""Embedding and rerank providers, their calls and their mocks (§5.14, §5.15).

Values that a provider must refuse, such as an empty `input` or a `top_k` of 0, are well formed here.
"""

from collections.abc import Callable, Iterator
from typing import Annotated, Any, Literal, TypedDict

from msgspec import Meta, Struct

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.areas.wire.directives import LiteralError, Status, literal_error_faults
from conformkit.suites.openarmature.fixture.entries import Directives, Input, each_item
from conformkit.suites.openarmature.scenario import CASE, NODE

Vendor = Literal["tei", "jina", "openai", "cohere"]


class _Provider(TypedDict, total=False):
    base_url: str
    model: str
    chunk_size: Annotated[int, Meta(ge=1)]


class _Hosted(_Provider, total=False):
    api_key: str


class _Prefixed(TypedDict, total=False):
    query_prefix: str
    document_prefix: str


class _TeiEmbedding(_Provider, _Prefixed, total=False):
    input_type_prompt_map: dict[str, str]


class _OpenAIEmbedding(_Hosted, _Prefixed, total=False):
    pass


PROVIDER_BLOCKS = {
    "tei_embedding_provider": _TeiEmbedding,
    "tei_rerank_provider": _Provider,
    "jina_embedding_provider": _Hosted,
    "jina_rerank_provider": _Hosted,
    "openai_embedding_provider": _OpenAIEmbedding,
    "cohere_embedding_provider": _Hosted,
    "cohere_rerank_provider": _Hosted,
}


class EmbeddingConfig(TypedDict, total=False):
    dimensions: int | None
    input_type: str | None
    extras: dict[str, Any]


class RerankConfig(TypedDict, total=False):
    return_documents: bool
    extras: dict[str, Any]


class CallsEmbed(Struct, frozen=True):
    input: list[str] | None = None
    input_from_rendered_prompt: bool = False
    config: EmbeddingConfig | None = None
    model: str | None = None
    stores_response_in: str | None = None


class CallsRerank(Struct, frozen=True):
    documents: list[str]
    query: str | None = None
    query_from_rendered_prompt: bool = False
    top_k: int | None = None
    config: RerankConfig | None = None
    model: str | None = None
    stores_response_in: str | None = None


class RetrievalReply(Struct, frozen=True):
    """`raises` sets the error's literal type and message. The status still decides its category.

    With `connection_failure`, the connection breaks before the status is sent.
    """

    status: Status
    body: Any = None
    raises: LiteralError | None = None
    connection_failure: bool = False


def _needs_one_source(name: str) -> Callable[[Json], Iterator[str]]:
    def faults(call: Json) -> Iterator[str]:
        if (call.get(name) is not None) == call.get(f"{name}_from_rendered_prompt", False):
            yield f"The call needs `{name}` or `{name}_from_rendered_prompt: true`, and not both."

    return faults


DIRECTIVES: Directives = {
    "retrieval-provider": [
        Input("mapping", CASE, Vendor, section="5.15", help="The vendor whose wire mapping is under test."),
        *(
            Input(name, CASE, block, section="5.15", help="How this vendor's provider is constructed.")
            for name, block in PROVIDER_BLOCKS.items()
        ),
        Input(
            "calls_embed",
            NODE,
            CallsEmbed,
            rule=_needs_one_source("input"),
            section="5.15",
            help="Calls `embed()`. By default the wire is OpenAI's, and the model the first that a reply names.",
        ),
        Input(
            "calls_rerank",
            NODE,
            CallsRerank,
            rule=_needs_one_source("query"),
            section="5.15",
            help="Calls `rerank()`. By default the wire is Cohere's, and the model the first that a reply names.",
        ),
        Input(
            "calls_ready",
            CASE,
            Literal[True],
            help="Nodes call `ready()` in place of their call. A mock gives its first reply to any request.",
        ),
        *(
            Input(
                name,
                CASE,
                list[RetrievalReply],
                rule=each_item(literal_error_faults),
                section="5.15",
                help="The mock's replies, one for each request, in order.",
            )
            for name in ("mock_embedding", "mock_rerank")
        ),
    ],
}
