"""What every spec shares: cases, drivers, verdicts and scheduling."""

from conformkit.runner.cases import BrokenCase, Case, Expectation, LoadOptions
from conformkit.runner.driver import Driver, DriverError, DriverInfo, Unsupported
from conformkit.runner.errors import CannotRun
from conformkit.runner.playing import observe, run_case
from conformkit.runner.results import CaseError, Category, Failure, Judgment, Result, Unchecked, Verdict
from conformkit.runner.specs import Spec, Suite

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
    "Spec",
    "Suite",
    "Unchecked",
    "Unsupported",
    "Verdict",
    "observe",
    "run_case",
]
