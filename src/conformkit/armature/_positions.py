"""The mark that a completed node leaves in checkpoints and in suspension records."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class NodePosition:
    """A node that completed and was merged. `namespace` names the nodes around it, and not the node itself."""

    namespace: tuple[str, ...]
    node_name: str
    step: int
    attempt_index: int = 0
    fan_out_index: int | None = None
