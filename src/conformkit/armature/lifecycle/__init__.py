"""The life cycle of an invocation: its status, and the lease that lets one worker at a time change what is stored."""

from conformkit.armature.lifecycle.errors import InvocationConflict, LeaseLost
from conformkit.armature.lifecycle.fencing import required_leases
from conformkit.armature.lifecycle.memory import InMemoryLedger
from conformkit.armature.lifecycle.records import Lease, Ledger, LedgerEntry, Status

__all__ = [
    "InMemoryLedger",
    "InvocationConflict",
    "Lease",
    "LeaseLost",
    "Ledger",
    "LedgerEntry",
    "Status",
    "required_leases",
]
