"""The rules that a call meets before it is sent, and a reply before it is returned (retrieval-provider §3 to §7)."""

from collections.abc import Sequence

from conformkit.armature._http import ProviderInvalidRequest, ProviderInvalidResponse
from conformkit.armature.retrieval.responses import ScoredDocument


def texts_in(texts: object) -> list[str]:
    """A copy for the call's event, which must be well typed even when the call is refused for not being so."""
    return [str(text) for text in texts] if isinstance(texts, Sequence) and not isinstance(texts, str) else []


def require_texts(name: str, texts: object) -> None:
    """`input` and `documents` are lists, even of one string, and are not empty."""
    if isinstance(texts, str) or not isinstance(texts, Sequence):
        raise ProviderInvalidRequest(f"`{name}` must be a list of strings, not {type(texts).__name__}")
    if not texts:
        raise ProviderInvalidRequest(f"`{name}` is empty; it needs at least one string")
    for position, text in enumerate(texts):
        if not isinstance(text, str):
            raise ProviderInvalidRequest(f"`{name}[{position}]` must be a string, not {type(text).__name__}")


def require_query(query: object) -> None:
    """A query is a string that is not empty."""
    if not isinstance(query, str) or not query:
        raise ProviderInvalidRequest(f"`query` must be a string that is not empty, not {query!r}")


def require_positive(name: str, count: object) -> None:
    """`top_k` and `dimensions` are unset or positive."""
    if count is not None and (type(count) is not int or count < 1):
        raise ProviderInvalidRequest(f"`{name}` must be a positive integer or None, not {count!r}")


def require_one_vector_each(vectors: Sequence[object], input_count: int) -> None:
    """There is exactly one vector for each input."""
    if len(vectors) != input_count:
        raise ProviderInvalidResponse(f"the reply has {len(vectors)} vectors for {input_count} inputs")


def require_equal_dimensions(vectors: Sequence[Sequence[float]]) -> None:
    """All vectors of a call have one length, across its chunks too."""
    for position, vector in enumerate(vectors):
        if len(vector) != len(vectors[0]):
            raise ProviderInvalidResponse(
                f"vector {position} has {len(vector)} dimensions, but vector 0 has {len(vectors[0])}"
            )


def require_indices_in_range(results: Sequence[ScoredDocument], document_count: int) -> None:
    """Each result points at a document of its request."""
    for result in results:
        if not 0 <= result.index < document_count:
            raise ProviderInvalidResponse(
                f"the reply scores document {result.index}, but the request held {document_count} documents"
            )


def require_distinct_indices(results: Sequence[ScoredDocument]) -> None:
    """No document is scored twice."""
    seen: set[int] = set()
    for result in results:
        if result.index in seen:
            raise ProviderInvalidResponse(f"the reply scores document {result.index} twice")
        seen.add(result.index)


def require_at_most(results: Sequence[ScoredDocument], top_k: int | None) -> None:
    """A provider that was asked for `top_k` results returns no more."""
    if top_k is not None and len(results) > top_k:
        raise ProviderInvalidResponse(f"the reply has {len(results)} results, but top_k asked for at most {top_k}")
