"""The parameters of one embedding or rerank call (retrieval-provider §2)."""

from conformkit.armature._records import CallConfig


class EmbeddingRuntimeConfig(CallConfig):
    """`input_type` says what the texts are for, such as `"query"` or `"document"`. Without it, they embed alike."""

    dimensions: int | None = None
    input_type: str | None = None


class RerankRuntimeConfig(CallConfig):
    """`return_documents` asks the provider to echo each document's text."""

    return_documents: bool = False
