"""The errors of pipeline-utilities §10.10. All go straight to the caller, past any middleware."""

from conformkit.armature._migrations import MigrationError, MigrationMissing
from conformkit.armature.errors import ArmatureError


class CheckpointError(ArmatureError):
    """A checkpoint cannot be saved or resumed."""


class CheckpointNotFound(CheckpointError):
    """There is no record to resume from."""

    category = "checkpoint_not_found"

    def __init__(self, invocation_id: str, reason: str) -> None:
        super().__init__(f"cannot resume invocation {invocation_id!r}: {reason}")
        self.invocation_id = invocation_id


class CheckpointRecordInvalid(CheckpointError):
    """The record is unreadable, or does not fit the graph."""

    category = "checkpoint_record_invalid"

    def __init__(self, invocation_id: str, reason: str) -> None:
        super().__init__(f"the checkpoint of invocation {invocation_id!r} is unusable: {reason}")
        self.invocation_id = invocation_id


class CheckpointSaveFailed(CheckpointError):
    """The checkpointer raised. The invocation stops, and its previous record stands."""

    category = "checkpoint_save_failed"

    def __init__(self, invocation_id: str, cause: Exception) -> None:
        super().__init__(f"cannot save a checkpoint of invocation {invocation_id!r}: {cause}")
        self.invocation_id = invocation_id
        self.__cause__ = cause


class CheckpointStateMigrationMissing(CheckpointError, MigrationMissing):
    """No chain of migrations leads from the record's version to the graph's."""

    category = "checkpoint_state_migration_missing"


class CheckpointStateMigrationChainAmbiguous(CheckpointError, MigrationError):
    """Two migrations, or two shortest chains, join the same versions."""

    category = "checkpoint_state_migration_chain_ambiguous"


class CheckpointStateMigrationFailed(CheckpointError, MigrationError):
    """A migration raised."""

    category = "checkpoint_state_migration_failed"
