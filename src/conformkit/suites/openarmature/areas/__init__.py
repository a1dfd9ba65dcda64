"""The areas of the suite. Each is one folder, which holds its directives, checks, lowering, play and faults.

The player's parts act in the order of this table.
"""

from conformkit.suites.openarmature.areas import (
    checkpoints,
    concurrency,
    graphs,
    harness,
    langfuse,
    llm,
    metadata,
    middleware,
    node_calls,
    observers,
    prompts,
    retrieval,
    sessions,
    suspension,
    telemetry,
    wire,
)

AREAS = (
    checkpoints.AREA,
    concurrency.AREA,
    graphs.AREA,
    harness.AREA,
    langfuse.AREA,
    llm.AREA,
    node_calls.AREA,
    metadata.AREA,
    middleware.AREA,
    observers.AREA,
    prompts.AREA,
    retrieval.AREA,
    sessions.AREA,
    suspension.AREA,
    telemetry.AREA,
    wire.AREA,
)
