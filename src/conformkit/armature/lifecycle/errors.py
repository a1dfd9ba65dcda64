"""What a worker is told when an invocation is not its own to run."""

from conformkit.armature.errors import ArmatureError


class InvocationConflict(ArmatureError):
    """The invocation cannot start: one with its id is running or paused. Nothing ran, and nothing was changed."""

    category = "invocation_conflict"

    def __init__(self, invocation_id: str, reason: str) -> None:
        super().__init__(f"cannot run invocation {invocation_id!r}: {reason}")
        self.invocation_id = invocation_id


class LeaseLost(ArmatureError):
    """A write was refused, since this worker's lease lapsed and another worker has taken it."""

    category = "lease_lost"

    def __init__(self, name: str) -> None:
        super().__init__(f"this worker's lease on {name} lapsed, and another worker has taken over")
        self.name = name
