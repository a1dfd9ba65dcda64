"""The drivers that run in this process: the two built-in engines, and the official `openarmature` package."""

import sys
from collections.abc import Collection
from importlib import import_module
from importlib.util import find_spec

from conformkit import __version__
from conformkit.drivers.in_process import InProcessDriver
from conformkit.runner.driver import DriverInfo
from conformkit.runner.errors import CannotRun

# Each spec's version, and the module that offers its `CAPABILITIES` and `play`.
_ENGINES = {
    "openarmature": ("0.109.0", "conformkit.drivers.openarmature.reference"),
    "judgment-pack": ("0.2.0-draft", "conformkit.drivers.judgment_pack.reference"),
}
_INSTALL_HERE = "the `openarmature` package is not installed. Run: pip install 'conformkit[openarmature]'"
_INSTALL_ELSEWHERE = (
    "the `openarmature` package needs Python 3.12 or later, and this is 3.11.\n"
    "Install Conformkit in such an environment, and there run: pip install 'conformkit[openarmature]'\n"
    "To use it from here: --driver 'exec:OTHER/bin/conformkit driver serve openarmature'"
)


def open_reference(specs: Collection[str] | None = None) -> InProcessDriver:
    """Only the engines of `specs` are imported, so that a run does not pay for the other one."""
    modules = {spec: import_module(name) for spec, (_, name) in _ENGINES.items() if specs is None or spec in specs}
    info = DriverInfo(
        name="reference",
        version=__version__,
        specs={spec: _ENGINES[spec][0] for spec in modules},
        capabilities=frozenset[str]().union(*(module.CAPABILITIES for module in modules.values())),
    )
    return InProcessDriver(info, {spec: module.play for spec, module in modules.items()})


def open_official() -> InProcessDriver:
    if find_spec("openarmature") is None:
        raise CannotRun(_INSTALL_HERE if sys.version_info >= (3, 12) else _INSTALL_ELSEWHERE)
    official = import_module("conformkit.drivers.openarmature.official")
    return InProcessDriver(official.info(), {"openarmature": official.play})
