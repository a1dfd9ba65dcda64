"""The errors that mocks raise."""

import builtins

from conformkit.suites.openarmature.inputs.nodes import MockFailure


class MockError(Exception):
    def __init__(self, message: str, category: str | None, transient: bool | None) -> None:
        super().__init__(message)
        self.category = category
        if transient is not None:
            self.transient = transient


def mock_error(failure: MockFailure) -> Exception:
    message = failure.message or "mock failure"
    if failure.exception_kind:
        error: Exception = getattr(builtins, failure.exception_kind)(message)
    else:
        error = MockError(message, failure.category, failure.transient)
    error.__cause__ = mock_error(failure.cause) if failure.cause else None
    return error
