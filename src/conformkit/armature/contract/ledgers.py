"""The contract of a store's `ledger`, which is part of each store's."""

import asyncio
from dataclasses import replace
from typing import Any

import pytest

from conformkit.armature.contract.samples import as_engine_reads, checkpoint
from conformkit.armature.lifecycle import Lease, LeaseLost, Ledger, LedgerEntry
from conformkit.armature.lifecycle.fencing import HeldLease, fenced
from conformkit.armature.lifecycle.records import invocation_lease, ledger_of

_MOMENT = 0.01
_HOUR = 3600.0


def entry(invocation_id: str = "job", **changes: Any) -> LedgerEntry:
    running = LedgerEntry(
        invocation_id=invocation_id, correlation_id="batch", session_id="visit", graph="refunds", status="running"
    )
    return replace(running, **changes)


def lease(token: str, invocation_id: str = "job", seconds: float = _HOUR) -> Lease:
    return Lease(name=invocation_lease(invocation_id), token=token, holder="elsewhere", seconds=seconds)


async def let_lapse(ledger: Ledger, short: Lease, *entries: LedgerEntry) -> None:
    await ledger.acquire(replace(short, seconds=_MOMENT), *entries)
    await asyncio.sleep(_MOMENT * 3)


@pytest.mark.asyncio
class LedgerContract:
    """Leases exclude one another, lapse, and fence the writes of the store that offers them."""

    @pytest.fixture
    def ledger(self, store: object) -> Ledger:
        """The store's ledger. Without one, the test that asks for it is skipped."""
        return ledger_of(store) or pytest.skip("the store has no ledger")

    async def write(self, store: Any) -> None:
        """Make some write to an empty store."""
        raise NotImplementedError

    async def test_of_several_who_want_a_lease_one_gets_it(self, ledger: Ledger) -> None:
        """Only the winner's entries are saved. Asking again under the same token succeeds."""
        found = await asyncio.gather(*(ledger.acquire(lease(token), entry(correlation_id=token)) for token in "abcd"))
        [winner] = {each.token for each in found}
        assert await ledger.load("job") == entry(correlation_id=winner)
        assert (await ledger.acquire(lease(winner))).token == winner
        assert (await ledger.acquire(lease("e", "another job"))).token == "e"

    async def test_a_lease_that_is_released_is_free_and_cannot_be_renewed(self, ledger: Ledger) -> None:
        """A release saves several entries at once, which is how one invocation supersedes another."""
        await ledger.acquire(lease("a"), entry())
        assert not await ledger.release(lease("b"), entry(status="failed"))
        assert await ledger.release(lease("a"), entry(status="superseded", successor="next"), entry("next"))
        assert not await ledger.renew(lease("a"), entry())
        assert await ledger.load("job") == entry(status="superseded", successor="next")
        assert await ledger.load("next") == entry("next")
        assert (await ledger.acquire(lease("b"))).token == "b"

    async def test_a_lease_that_has_lapsed_is_good_until_another_takes_it(self, ledger: Ledger) -> None:
        """A worker that was only slow goes on, unless it has been replaced."""
        await let_lapse(ledger, lease("a"))
        assert await ledger.renew(lease("a", seconds=_MOMENT), entry())
        await asyncio.sleep(_MOMENT * 3)
        assert (await ledger.acquire(lease("b"))).token == "b"
        assert not await ledger.renew(lease("a"), entry(status="failed"))
        assert await ledger.load("job") == entry()

    async def test_a_renewal_shows_to_those_who_wait(self, ledger: Ledger) -> None:
        """A later `expires_at` is how a waiting worker knows that the holder lives."""
        before = await ledger.acquire(lease("a"))
        await asyncio.sleep(_MOMENT)
        await ledger.renew(lease("a"))
        after = await ledger.acquire(lease("b"))
        assert (after.token, after.holder, after.expires_at > before.expires_at) == ("a", "elsewhere", True)

    async def test_an_invocation_is_abandoned_when_it_is_running_without_a_live_lease(self, ledger: Ledger) -> None:
        """Recovery must find these, and none that is live, over or of another graph."""
        await ledger.acquire(lease("a", "live"), entry("live"), entry("let go"), entry("over", status="completed"))
        await let_lapse(ledger, lease("b", "lapsed"), entry("lapsed"), entry("foreign", graph="orders"))
        assert sorted(await ledger.abandoned("refunds")) == ["lapsed", "let go"]

    async def test_an_entry_comes_back_whole_until_it_is_deleted(self, ledger: Ledger) -> None:
        """Its `opening` is all that is left of a run that died in its first node."""
        saved = entry(predecessor="earlier", recoveries=2, opening=checkpoint())
        await ledger.acquire(lease("a"), saved)
        loaded = await ledger.load("job")
        assert loaded is not None
        assert replace(loaded, opening=as_engine_reads(loaded.opening)) == saved
        await ledger.delete("job")
        await ledger.delete("job")
        assert await ledger.load("job") is None

    async def test_a_write_is_refused_once_its_lease_is_lost(self, store: Any, ledger: Ledger) -> None:
        """The store has to check `required_leases` in the same transaction as the write."""
        held = HeldLease(ledger, invocation_lease("job"), _HOUR)
        await let_lapse(ledger, held.lease)
        await ledger.acquire(lease("rival"))
        with pytest.raises(LeaseLost):
            await fenced(store, [held], lambda: self.write(store))
        assert not list(await store.list())
        await ledger.release(lease("rival"))
        await ledger.acquire(held.lease)
        await fenced(store, [held], lambda: self.write(store))
        assert list(await store.list())
