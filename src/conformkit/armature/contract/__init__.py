"""What the engine relies on in a store, as tests for pytest with pytest-asyncio.

Derive a test class from a contract, and give it a fixture `store` that makes an empty store:

    class TestMyCheckpointer(CheckpointerContract):
        @pytest.fixture
        def store(self):
            return MyCheckpointer()

The tests of an optional member, such as `ledger`, are skipped for a store that does not have it.
"""

import pytest

pytest.register_assert_rewrite(f"{__name__}.stores", f"{__name__}.ledgers")

from conformkit.armature.contract.stores import (  # noqa: E402
    CheckpointerContract,
    SessionStoreContract,
    SuspensionStoreContract,
)

__all__ = ["CheckpointerContract", "SessionStoreContract", "SuspensionStoreContract"]
