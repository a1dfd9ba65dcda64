"""The built-in stores keep the contract that is offered to others, and the contract catches a store that does not."""

from dataclasses import replace

import pytest

from conformkit.armature.checkpoint import InMemoryCheckpointer
from conformkit.armature.contract import CheckpointerContract, SessionStoreContract, SuspensionStoreContract
from conformkit.armature.sessions import InMemorySessionStore
from conformkit.armature.suspension import InMemorySuspensionStore


class TestCheckpointers(CheckpointerContract):
    @pytest.fixture
    def store(self, stores):
        return stores.checkpointer


class TestSessionStores(SessionStoreContract):
    @pytest.fixture
    def store(self, stores):
        return stores.sessions


class TestSuspensionStores(SuspensionStoreContract):
    @pytest.fixture
    def store(self, stores):
        return stores.suspensions


class DropsAField(InMemoryCheckpointer):
    async def save(self, invocation_id, record):
        await super().save(invocation_id, replace(record, answered=None))


class IgnoresVersions(InMemorySessionStore):
    async def save(self, session_id, record, *, expected_version=None):
        await super().save(session_id, record)


class IgnoresLeases(InMemorySuspensionStore):
    async def save(self, record):
        self._records[record.invocation_id] = record


async def test_a_store_that_drops_a_field_fails():
    with pytest.raises(AssertionError):
        await CheckpointerContract().test_a_record_comes_back_whole(DropsAField())


async def test_a_store_that_ignores_versions_fails():
    with pytest.raises(AssertionError):
        await SessionStoreContract().test_of_several_saves_against_one_version_one_is_made(IgnoresVersions(), 1)


async def test_a_store_that_offers_a_ledger_and_ignores_it_fails():
    store = IgnoresLeases()
    with pytest.raises(pytest.fail.Exception):
        await SuspensionStoreContract().test_a_write_is_refused_once_its_lease_is_lost(store, store.ledger)
