"""Cases as pytest items. A pass is a case that passed, an xfail a known failure, and a skip an inapplicable case."""

from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import pytest
from click import unstyle
from msgspec.structs import replace

from conformkit.builtin import fitted, is_builtin
from conformkit.drivers import open_driver
from conformkit.reports.details import explanation
from conformkit.reports.terminal import draw_versions
from conformkit.reports.text import printable, printable_lines
from conformkit.runner.cases import AnyCase
from conformkit.runner.driver import Driver
from conformkit.runner.errors import CannotRun
from conformkit.runner.known import KnownFailures, read_known_failures
from conformkit.runner.playing import notices_of, run_case
from conformkit.runner.results import Verdict
from conformkit.runner.runs import StaleEntry
from conformkit.runner.settings import read_settings
from conformkit.suites import SPECS, load_cases


class Conformance:
    """The hooks of one pytest process. Under pytest-xdist each worker has its own, and so its own driver."""

    def __init__(self, config: pytest.Config) -> None:
        self._paths = [Path(path) for path in config.getoption("conformkit")]
        self._resources = ExitStack()
        config.add_cleanup(self._resources.close)
        try:
            settings = read_settings(Path.cwd())
            known_file = config.getoption("conformkit_known_failures") or settings.known_failures
            self._known = read_known_failures(Path(known_file)) if known_file else KnownFailures()
            version = config.getoption("conformkit_spec_version") or settings.spec_version
            options = replace(settings.load_options, spec_version=version)
            self._driver_name: str = config.getoption("conformkit_driver") or settings.driver
            self._timeout: float = config.getoption("conformkit_timeout") or settings.timeout
            self._cases = load_cases(self._paths, options)
            if any(map(is_builtin, self._paths)) and not isinstance(self._driver, CannotRun):
                self._cases = load_cases(self._paths, fitted(self._paths, options, self._driver.info))
        except CannotRun as refusal:
            raise pytest.UsageError(_said(refusal)) from None
        self._has_played = False

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        versions = dict.fromkeys(f"{case.spec} {case.spec_version}" for case in self._cases)
        notices = tuple(dict.fromkeys(case.notice for case in self._cases if case.notice))
        if self._has_played and not isinstance(self._driver, CannotRun):
            notices = notices_of(self._cases, self._driver.info)
        for line in draw_versions(list(versions), notices):
            terminalreporter.write_line(unstyle(line))

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        if isinstance(collector, pytest.Session):
            report.result.extend(self._items(collector))
        return report

    def _items(self, session: pytest.Session) -> Iterator[pytest.Item]:
        for case in self._cases:
            yield _item(session, case.id, partial(self._run, case), Path(case.file), case.line)
        for entry in self._known.missing({case.id for case in self._cases}, self._paths):
            yield _item(session, entry.id, partial(_fail_as_stale, entry), self._paths[0], 1)

    @cached_property
    def _driver(self) -> Driver | CannotRun:
        specs = {case.spec for case in self._cases}
        try:
            return self._resources.enter_context(
                open_driver(self._driver_name, SPECS, specs=specs, timeout=self._timeout)
            )
        except CannotRun as refusal:
            return refusal

    def _run(self, case: AnyCase, session: pytest.Session) -> None:
        if isinstance(self._driver, CannotRun):
            session.shouldfail = "the driver did not start"
            pytest.fail(_said(self._driver), pytrace=False)
        self._has_played = True
        result = self._known.check(run_case(case, self._driver, self._timeout))
        if isinstance(result, StaleEntry):
            _fail_as_stale(result, session)
        elif result.known is not None:
            pytest.xfail(printable(result.known))
        elif result.inapplicable:
            pytest.skip(printable(f"inapplicable: {result.inapplicable}"))
        elif result.verdict is not Verdict.PASSED:
            pytest.fail("\n".join([result.verdict, *explanation(result)]), pytrace=False)


class CaseItem(pytest.Item):
    def __init__(self, *, check: Callable[[pytest.Session], None], line: int, **node: Any) -> None:
        super().__init__(**node)
        self._check = check
        self._line = line

    def runtest(self) -> None:
        self._check(self.session)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self._line - 1, self.name


def _item(
    session: pytest.Session, name: str, check: Callable[[pytest.Session], None], file: Path, line: int
) -> CaseItem:
    name = printable(name)
    return CaseItem.from_parent(
        session, name=name, nodeid=f"conformkit::{name}", path=file.absolute(), check=check, line=line
    )


def _fail_as_stale(entry: StaleEntry, _: pytest.Session) -> None:
    pytest.fail(printable(f"stale known failure: {entry.message}"), pytrace=False)


def _said(refusal: CannotRun) -> str:
    return "\n".join(printable_lines(f"conformkit: {refusal}"))
