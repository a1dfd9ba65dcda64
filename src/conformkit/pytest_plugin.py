"""The pytest plug-in. It adds its options, and imports nothing of the kit until `--conformkit` is given."""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("conformkit", "conformance cases as test items (defaults come from [tool.conformkit])")
    group.addoption("--conformkit", action="append", metavar="PATH", help="Run each case under PATH. May be repeated.")
    group.addoption("--conformkit-driver", metavar="DRIVER", help="As `conformkit run --driver`.")
    group.addoption("--conformkit-known-failures", metavar="FILE", help="As `conformkit run --known-failures`.")
    group.addoption("--conformkit-spec-version", metavar="VERSION", help="As `conformkit run --spec-version`.")
    group.addoption("--conformkit-timeout", type=float, metavar="SECONDS", help="As `conformkit run --timeout`.")


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("conformkit"):
        from conformkit.pytest_items import Conformance

        config.pluginmanager.register(Conformance(config))
