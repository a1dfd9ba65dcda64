"""What every spec shares: cases, drivers, verdicts and scheduling."""

from conformkit.runner.cases import BrokenCase, Case, Expectation, LoadOptions, Suite
from conformkit.runner.driver import Driver, DriverError, DriverInfo, Unsupported
from conformkit.runner.errors import CannotRun
from conformkit.runner.playing import observe, run_case
from conformkit.runner.results import CaseError, Category, Failure, Judgment, Result, Unchecked, Verdict

__all__ = [
    "BrokenCase",
    "CannotRun",
    "Case",
    "CaseError",
    "Category",
    "Driver",
    "DriverError",
    "DriverInfo",
    "Expectation",
    "Failure",
    "Judgment",
    "LoadOptions",
    "Result",
    "Suite",
    "Unchecked",
    "Unsupported",
    "Verdict",
    "observe",
    "run_case",
]
