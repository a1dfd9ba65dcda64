"""The limits that §10 requires an evaluator to define."""

from msgspec import Struct, structs

DEEPEST = 200
"""Validation and evaluation recurse, so a deeper document could outgrow Python's default stack."""

ANALYSIS_WORK = 1_000_000
"""The steps that one check of the authors' tools may take, each an edge of a decision diagram."""


class Limits(Struct, frozen=True, kw_only=True):
    """The first three bound what is admitted, and the last two bound an evaluation.

    A unit of `work` is one condition, one step of a fact path, or one value in an operand.
    """

    document_bytes: int = 16 * 2**20
    depth: int = 128
    string_length: int = 2**20
    collection_size: int = 100_000
    work: int = 2_000_000

    def __post_init__(self) -> None:
        for name, limit in structs.asdict(self).items():
            if limit < 1:
                raise ValueError(f"the limit `{name}` must be at least 1, not {limit}")
        if self.depth > DEEPEST:
            raise ValueError(f"the limit `depth` can be at most {DEEPEST}, not {self.depth}")


DEFAULT_LIMITS = Limits()
