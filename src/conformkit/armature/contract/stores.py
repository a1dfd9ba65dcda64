"""The contracts of the three stores."""

import asyncio
from dataclasses import replace
from typing import Any

import pytest

from conformkit.armature.checkpoint import Checkpointer, CheckpointFilter, NodePosition
from conformkit.armature.contract.ledgers import LedgerContract, entry, lease
from conformkit.armature.contract.samples import AWKWARD, Sample, as_engine_reads, checkpoint, pause
from conformkit.armature.lifecycle import Ledger
from conformkit.armature.sessions import SessionFilter, SessionRecord, SessionStore, SessionWriteConflict
from conformkit.armature.suspension import SignalDescriptor, SuspensionStore


class CheckpointerContract(LedgerContract):
    """The tests that a `Checkpointer` must pass (pipeline-utilities §10.1)."""

    async def write(self, store: Checkpointer) -> None:
        await store.save("job", checkpoint())

    async def test_a_record_comes_back_whole(self, store: Checkpointer) -> None:
        """Each field counts, also those that the spec does not have. States may come back as JSON data."""
        assert await store.load("job") is None
        await store.save("job", checkpoint())
        assert as_engine_reads(await store.load("job")) == checkpoint()

    async def test_a_state_comes_back_equal_or_is_refused(self, store: Checkpointer) -> None:
        """A refusal is a `ValueError` or a `TypeError`, and leaves the earlier record."""
        await store.save("job", expected := checkpoint())
        try:
            await store.save("job", awkward := checkpoint(state=AWKWARD, last_saved_at=2e9))
            expected = awkward
        except (ValueError, TypeError):
            pass
        assert as_engine_reads(await store.load("job")) == expected

    async def test_each_save_replaces_all_of_the_one_before(self, store: Checkpointer) -> None:
        """Nothing of a longer record is left behind by a shorter one."""
        first = checkpoint()
        grown = replace(first, completed_positions=(*first.completed_positions, NodePosition((), "next", 3)))
        changed = replace(grown, state=Sample(text="changed"))
        shrunk = checkpoint(completed_positions=(), parent_states=(), fan_out_progress=(), session_mark=None)
        for tick, each in enumerate((first, grown, changed, shrunk, first)):
            await store.save("job", record := replace(each, last_saved_at=float(tick)))
            assert as_engine_reads(await store.load("job")) == record

    async def test_invocations_that_save_at_once_are_kept_apart(self, store: Checkpointer) -> None:
        """Ids are compared exactly, and may hold any punctuation."""
        records = [checkpoint(name, state=Sample(text=name)) for name in ("a", "A", "a ", "a/%_'\"?")]
        await asyncio.gather(*(store.save(each.invocation_id, each) for each in records))
        assert [as_engine_reads(await store.load(each.invocation_id)) for each in records] == records

    async def test_records_are_listed_and_filtered(self, store: Checkpointer) -> None:
        """A summary has the time of the save and the number of completed positions."""
        await store.save("a", checkpoint("a", last_saved_at=1.5))
        await store.save("b", checkpoint("b", correlation_id="other"))
        assert sorted(each.invocation_id for each in await store.list()) == ["a", "b"]
        [found] = await store.list(CheckpointFilter("batch"))
        assert (found.invocation_id, found.last_saved_at, found.completed_node_count) == ("a", 1.5, 2)

    async def test_a_record_is_deleted_and_an_unknown_one_is_no_error(self, store: Checkpointer) -> None:
        """Neither `load` nor `list` finds it afterwards."""
        await store.save("job", checkpoint())
        await store.delete("job")
        await store.delete("job")
        assert (await store.load("job"), list(await store.list())) == (None, [])

    async def test_a_summary_has_the_status_that_is_in_the_ledger(self, store: Checkpointer, ledger: Ledger) -> None:
        """`delete` removes the entry too, unless the invocation is running now."""
        await ledger.acquire(lease("a"), entry("over", status="failed"), entry())
        for name in ("over", "job", "unknown"):
            await store.save(name, checkpoint(name))
        statuses = {each.invocation_id: each.status for each in await store.list()}
        assert statuses == {"over": "failed", "job": "running", "unknown": None}
        assert [each.invocation_id for each in await store.list(CheckpointFilter(status="failed"))] == ["over"]
        await store.delete("over")
        await store.delete("job")
        assert (await ledger.load("over"), await ledger.load("job")) == (None, entry())


class SessionStoreContract(LedgerContract):
    """The tests that a `SessionStore` must pass (sessions §5, §8.2)."""

    async def write(self, store: SessionStore) -> None:
        await store.save("visit", SessionRecord("visit", {}))

    async def test_a_record_comes_back_whole_and_its_saves_are_counted(self, store: SessionStore) -> None:
        """The store sets `version` and the times, and keeps `writers` as given."""
        assert await store.load("visit") is None
        await store.save("visit", SessionRecord("visit", {"old": 1}, "1"))
        first = await store.load("visit")
        state = {"text": "Grüße \x00", "nested": {"list": [1, 2.5, None, True, 2**70]}}
        await store.save("visit", SessionRecord("visit", state, "2", writers=("a@1", "b@2")))
        second = await store.load("visit")
        assert first is not None
        assert second is not None
        assert second == SessionRecord("visit", state, "2", 2, first.created_at, second.updated_at, ("a@1", "b@2"))
        assert second.updated_at >= first.updated_at > 0

    async def test_a_record_is_not_changed_through_what_was_saved_or_loaded(self, store: SessionStore) -> None:
        """A store that keeps objects has to copy them, on the way in and on the way out."""
        await store.save("visit", SessionRecord("visit", {"log": (log := ["one"])}))
        log.append("two")
        loaded: Any = await store.load("visit")
        loaded.state["log"].append("three")
        loaded = await store.load("visit")
        assert loaded.state == {"log": ["one"]}

    @pytest.mark.parametrize("version", [0, 1])
    async def test_of_several_saves_against_one_version_one_is_made(self, store: SessionStore, version: int) -> None:
        """The others raise `SessionWriteConflict`. Version 0 stands for no session."""
        if version:
            await self.write(store)
        saves = (store.save("visit", SessionRecord("visit", {"by": n}), expected_version=version) for n in range(4))
        results: list[object] = list(await asyncio.gather(*saves, return_exceptions=True))
        winners = [n for n, result in enumerate(results) if not isinstance(result, SessionWriteConflict)]
        loaded: Any = await store.load("visit")
        assert ([loaded.state["by"]], loaded.version) == (winners, version + 1)

    async def test_a_save_against_a_session_that_is_gone_is_a_conflict(self, store: SessionStore) -> None:
        """It must not bring the session back."""
        with pytest.raises(SessionWriteConflict):
            await store.save("visit", SessionRecord("visit", {}), expected_version=3)
        assert await store.load("visit") is None

    async def test_sessions_are_listed_filtered_and_deleted(self, store: SessionStore) -> None:
        """Deleting one that is unknown is no error."""
        await store.save("a", SessionRecord("a", {}, "1"))
        await store.save("b", SessionRecord("b", {}, "2"))
        assert [each.session_id for each in await store.list(SessionFilter(schema_version="2"))] == ["b"]
        await store.delete("b")
        await store.delete("b")
        assert (await store.load("b"), [each.session_id for each in await store.list()]) == (None, ["a"])


class SuspensionStoreContract(LedgerContract):
    """The tests that a `SuspensionStore` must pass (suspension §7, §8.5)."""

    async def write(self, store: SuspensionStore) -> None:
        await store.save(pause())

    async def test_a_record_comes_back_whole(self, store: SuspensionStore) -> None:
        """Each field counts, `accepts` among them. States may come back as JSON data."""
        assert await store.load("job") is None
        await store.save(pause())
        assert as_engine_reads(await store.load("job")) == pause()

    async def test_a_state_comes_back_equal_or_is_refused(self, store: SuspensionStore) -> None:
        """A refusal is a `ValueError` or a `TypeError`, and leaves the earlier pause."""
        await store.save(expected := pause())
        try:
            await store.save(awkward := pause(state=AWKWARD))
            expected = awkward
        except (ValueError, TypeError):
            pass
        assert as_engine_reads(await store.load("job")) == expected

    async def test_of_several_claims_one_wins(self, store: SuspensionStore) -> None:
        """The pause then shows only in `claimed`."""
        await store.save(pause())
        assert sorted(await asyncio.gather(*(store.claim(pause()) for _ in range(4)))) == [False, False, False, True]
        assert (await store.load("job"), list(await store.list())) == (None, [])
        assert [as_engine_reads(each) for each in await store.claimed()] == [pause()]

    async def test_a_claim_or_a_release_is_of_one_pause_and_leaves_the_next(self, store: SuspensionStore) -> None:
        """Both compare the `suspension_id`, so that a late signal cannot answer a later pause."""
        await store.save(later := pause(suspension_id="later"))
        assert not await store.claim(pause())
        await store.release(later)
        assert await store.claim(later)
        await store.release(pause())
        assert len(list(await store.claimed())) == 1
        await store.release(later)
        assert (list(await store.claimed()), await store.claim(later)) == ([], False)

    async def test_a_claimed_pause_is_put_back_by_saving_it(self, store: SuspensionStore) -> None:
        """Recovery does this for a worker that died before the signal was saved."""
        await store.save(pause())
        await store.claim(pause())
        [claimed] = await store.claimed()
        await store.save(claimed)
        assert (as_engine_reads(await store.load("job")), list(await store.claimed())) == (pause(), [])

    async def test_pauses_are_listed_oldest_first_and_deleted(self, store: SuspensionStore) -> None:
        """`delete` takes a claimed pause too, and an unknown id is no error."""
        for age, name in enumerate("cab"):
            await store.save(pause(name, suspended_at=float(age)))
        assert [each.invocation_id for each in await store.list()] == ["c", "a", "b"]
        await store.claim(pause("a"))
        for name in ("a", "b", "unknown"):
            await store.delete(name)
        assert ([each.invocation_id for each in await store.list()], list(await store.claimed())) == (["c"], [])

    async def test_waiting_pauses_are_found_by_their_ids(self, store: Any) -> None:
        """Each id that is given must match. Skipped without `invocations_awaiting`."""
        if not hasattr(store, "invocations_awaiting"):
            pytest.skip("the store has no index of signals")
        others = pause("b", session_id=None), pause("c", descriptor=SignalDescriptor("delivery")), pause("claimed")
        for record in (pause("a"), *others):
            await store.save(record)
        await store.claim(pause("claimed"))
        assert sorted(await store.invocations_awaiting("approval", None, None)) == ["a", "b"]
        assert list(await store.invocations_awaiting("approval", None, "visit")) == ["a"]
        assert list(await store.invocations_awaiting(None, "pause of c", None)) == ["c"]
