"""What a spec tells `diff` of one revision of its suite."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec import UNSET, Struct

from conformkit.changes.edits import Edit, Pointer
from conformkit.runner.cases import AnyCase
from conformkit.runner.driver import Json
from conformkit.runner.topics import Definition


@dataclass(frozen=True, kw_only=True)
class CaseContent:
    """All that a case says, as `written`, without comments or descriptions. One that cannot be read has `UNSET`.

    `assertions` and `ordered` are paths into it: to what asserts, and to the mappings whose order has meaning.
    `release` names the release that freezes the case, and `sections` are those of the prose that it cites.
    """

    case: AnyCase
    written: Json = UNSET
    assertions: Sequence[Pointer] = ()
    ordered: frozenset[Pointer] = frozenset()
    release: str = ""
    sections: frozenset[str] = frozenset()

    def is_weakened_by(self, edit: Edit, newer: "CaseContent") -> bool:
        """Whether the edit makes the case ask less of an implementation. A spec knows more ways than removal."""
        return edit.new is UNSET and self.asserts_at(edit.old_path)

    def asserts_at(self, path: Pointer) -> bool:
        """Whether the path leads to an assertion, or into one."""
        return any(path[: len(root)] == root for root in self.assertions)


class Term(Struct, frozen=True):
    """A name in a suite's vocabulary. `kind` is such as "directive" or "claim", and `users` counts files."""

    name: str
    kind: str
    users: int
    definitions: tuple[Definition, ...] = ()


class Contents(Struct, frozen=True):
    """One revision. Unless it `has_prose` that defines its general vocabulary, its terms have only their notes."""

    cases: Sequence[CaseContent]
    terms: Sequence[Term] = ()
    has_prose: bool = False
