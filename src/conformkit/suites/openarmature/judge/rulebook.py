"""What the areas give the judge, and the rulebook that an Edition makes of it."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

from msgspec import Struct

from conformkit.runner.driver import Json
from conformkit.runner.versions import reaches
from conformkit.suites.openarmature.judge.assertion import Assertion
from conformkit.suites.openarmature.judge.laws import StepLaw
from conformkit.suites.openarmature.judge.match import Claim, Matcher
from conformkit.suites.openarmature.judge.states import StateRule, read_key
from conformkit.suites.openarmature.judge.view import View
from conformkit.suites.openarmature.observation import Channel, Channels

CANONICAL = "every capability"
"""Stands for a capability, where a claim means the same in all. A capability's own binding goes first."""


class Changed(Struct, frozen=True):
    """The binding of a claim whose meaning changed with a version."""

    version: str
    before: Claim
    after: Claim


Claims: TypeAlias = Mapping[str, Claim | Changed]
Families: TypeAlias = Mapping[str, Callable[..., Claim]]
"""Binds the names that follow a pattern, such as `<node>_node_events_count`, from the pattern's groups."""


class Checks(Struct, frozen=True, kw_only=True):
    """One module's share of what can be recorded and asserted. Each mapping is by capability."""

    channels: Sequence[Channel] = ()
    assertions: Mapping[str, Sequence[Assertion]] = {}
    claims: Mapping[str, Claims] = {}
    families: Mapping[str, Families] = {}
    state_rules: Sequence[StateRule] = ()
    laws: Sequence[StepLaw] = ()


class Rulebook:
    """All that judging a case needs of its Edition: one capability's claims, the laws, state rules and channels."""

    def __init__(self, checks: Sequence[Checks], capability: str, version: str) -> None:
        self.version = version
        self.channels = channels_of(checks)
        self.laws = [law for each in checks for law in each.laws if law.stands_in(version)]
        self.claims = _claims_of(checks, CANONICAL, version) | _claims_of(checks, capability, version)
        self.added_fields: dict[str, Matcher] = {}
        families = (each.families.get(owner, {}) for owner in (capability, CANONICAL) for each in checks)
        self._families = [family for table in families for family in table.items()]
        self._state_rules = [rule for each in checks for rule in each.state_rules if rule.stands_in(version)]

    def claim(self, name: str) -> Claim | None:
        """What the name is bound to, if anything."""
        if name in self.claims:
            return self.claims[name]
        matches = ((re.fullmatch(pattern, name), bind) for pattern, bind in self._families)
        return next((bind(*match.groups()) for match, bind in matches if match), None)

    def state_reading(self, key: str, state: Mapping[str, Json], view: View) -> tuple[str, Matcher]:
        return read_key(self._state_rules, key, state, view)


def channels_of(checks: Sequence[Checks]) -> Channels:
    return {(channel.at, channel.name): channel for each in checks for channel in each.channels}


def _claims_of(checks: Sequence[Checks], capability: str, version: str) -> dict[str, Claim]:
    claims: dict[str, Claim] = {}
    for table in (each.claims.get(capability, {}) for each in checks):
        if twice := claims.keys() & table.keys():
            raise ValueError(f"{sorted(twice)} of {capability} are bound twice")
        claims |= {name: _as_of(version, claim) for name, claim in table.items()}
    return claims


def _as_of(version: str, claim: Claim | Changed) -> Claim:
    if not isinstance(claim, Changed):
        return claim
    return claim.after if reaches(version, claim.version) else claim.before
