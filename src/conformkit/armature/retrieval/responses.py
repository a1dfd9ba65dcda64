"""What embedding and rerank calls return (retrieval-provider §4, §6)."""

from typing import Any

from pydantic import Field

from conformkit.armature._records import Record


class EmbeddingUsage(Record):
    """The tokens billed for an embedding call."""

    input_tokens: int


class EmbeddingResponse(Record):
    """One vector for each input string, in input order.

    `raw` is the provider's reply verbatim, or the list of its replies when the call was sent in chunks.
    """

    vectors: list[list[float]] = Field(repr=False)
    dimensions: int
    model: str
    usage: EmbeddingUsage | None = None
    response_id: str | None = None
    raw: dict[str, Any] | list[Any] = Field(repr=False)


class RerankUsage(Record):
    """What a rerank call was billed in. At least one figure is set."""

    search_units: int | None = None
    input_tokens: int | None = None


class ScoredDocument(Record):
    """The score of `documents[index]`, on the provider's own scale. `document` is its echo of the text, if any."""

    index: int
    relevance_score: float
    document: str | None = None


class RerankResponse(Record):
    """The scored documents, most relevant first.

    `raw` is the provider's reply verbatim, or the list of its replies when the call was sent in chunks.
    """

    results: list[ScoredDocument]
    model: str
    usage: RerankUsage | None = None
    response_id: str | None = None
    raw: dict[str, Any] | list[Any] = Field(repr=False)
