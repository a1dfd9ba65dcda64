"""What an area of the OpenArmature suite offers."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

if TYPE_CHECKING:
    from conformkit.audit.faults import Fault
    from conformkit.suites.openarmature.fixture import entries
    from conformkit.suites.openarmature.judge.rulebook import Checks
    from conformkit.suites.openarmature.lowering.draft import Rules
    from conformkit.suites.openarmature.player.stage import Repertoire

Directives: TypeAlias = "entries.Directives"
AllChecks: TypeAlias = "Sequence[Checks]"
Lowering: TypeAlias = "Rules"
Play: TypeAlias = "Repertoire"
Faults: TypeAlias = "Sequence[Fault]"


class Area(NamedTuple):
    """One topic of the spec, such as checkpoints, from what a fixture says of it to the ways of getting it wrong.

    Each part is a function that imports it, so that judging loads no engine, and playing loads no check.
    """

    directives: Callable[[], Directives]
    checks: Callable[[], AllChecks]
    lowering: Callable[[], Lowering]
    play: Callable[[], Play] | None = None
    faults: Callable[[], Faults] = tuple
