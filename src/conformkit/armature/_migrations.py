"""Chains of migrations between schema versions (pipeline-utilities §10.12), for checkpoints and sessions alike."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeAlias

from conformkit.armature.errors import ArmatureError

Migrate: TypeAlias = Callable[[dict[str, Any]], dict[str, Any]]


class Migration(NamedTuple):
    """One step from a version to another."""

    from_version: str
    to_version: str
    migrate: Migrate


class MigrationError(ArmatureError):
    """Stored state cannot be brought from one schema version to another."""

    def __init__(self, from_version: str, to_version: str, problem: str) -> None:
        super().__init__(f"cannot migrate state from version {from_version!r} to {to_version!r}: {problem}")
        self.from_version = from_version
        self.to_version = to_version


class MigrationMissing(MigrationError):
    """No chain of the registered migrations joins the two versions."""

    def __init__(self, from_version: str, to_version: str, registered: tuple[Migration, ...]) -> None:
        self.registered_migrations_count = len(registered)
        self.registry_description = ", ".join(f"{old} -> {new}" for old, new, _ in registered) or "none"
        super().__init__(from_version, to_version, f"no chain joins them (registered: {self.registry_description})")


@dataclass(frozen=True, slots=True)
class Migrations:
    """A set of migrations, and the errors by which its capability reports trouble with them."""

    missing: type[MigrationMissing]
    ambiguous: type[MigrationError]
    failed: type[MigrationError]
    registered: tuple[Migration, ...] = ()

    def adding(self, migration: Migration) -> "Migrations":
        old, new, _ = migration
        if any((each.from_version, each.to_version) == (old, new) for each in self.registered):
            raise self.ambiguous(old, new, "two migrations are registered for this pair")
        return replace(self, registered=(*self.registered, migration))

    def chain(self, old: str, new: str) -> tuple[Migration, ...]:
        """The one shortest chain, found breadth first. It is empty when the versions are the same."""
        frontier: dict[str, list[tuple[Migration, ...]]] = {old: [()]}
        seen = {old}
        while frontier and new not in frontier:
            reached: dict[str, list[tuple[Migration, ...]]] = {}
            for step in self.registered:
                if step.from_version in frontier and step.to_version not in seen:
                    # Two ways to a version are enough to prove an ambiguity.
                    ways = [(*way, step) for way in frontier[step.from_version][:2]]
                    reached.setdefault(step.to_version, []).extend(ways)
            seen.update(reached)
            frontier = reached
        if not frontier:
            raise self.missing(old, new, self.registered)
        if len(frontier[new]) > 1:
            raise self.ambiguous(old, new, "more than one chain is shortest")
        return frontier[new][0]

    def apply(self, chain: tuple[Migration, ...], state: Any) -> Any:
        """Migrate a copy, so that a function that changes its argument cannot spoil a record held in memory."""
        for old, new, migrate in chain:
            try:
                state = migrate(deepcopy(state))
            except Exception as error:
                raise self.failed(old, new, f"the migration raised {error!r}") from error
        return state
