"""The errors that mocks raise."""

import builtins

from conformkit.suites.openarmature.inputs.nodes import MockFailure


class MockError(Exception):
    category: str | None = None


def mock_error(failure: MockFailure) -> Exception:
    kind = getattr(builtins, failure.exception_kind) if failure.exception_kind else MockError
    error: Exception = kind("mock failure" if failure.message is None else failure.message)
    marks = {"category": failure.category, "transient": failure.transient}
    vars(error).update({name: mark for name, mark in marks.items() if mark is not None})
    error.__cause__ = mock_error(failure.cause) if failure.cause else None
    return error
