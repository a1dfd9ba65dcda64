"""Wrong OpenArmature implementations, made by patching the reference runtime and its player from outside.

A patch's `when` confines it to the calls that it could change, and so to the cases that are worth playing again.
"""

from conformkit.audit.faults.openarmature import (
    adapter,
    chat,
    checkpoints,
    concurrency,
    graphs,
    harness,
    llm,
    middleware,
    observability,
    observers,
    prompts,
    retrieval,
    sessions,
    suspension,
)

__all__ = ["FAULTS"]

FAULTS = (
    *adapter.FAULTS,
    *graphs.FAULTS,
    *observers.FAULTS,
    *middleware.FAULTS,
    *concurrency.FAULTS,
    *checkpoints.FAULTS,
    *llm.FAULTS,
    *retrieval.FAULTS,
    *prompts.FAULTS,
    *sessions.FAULTS,
    *suspension.FAULTS,
    *harness.FAULTS,
    *chat.FAULTS,
    *observability.FAULTS,
)
