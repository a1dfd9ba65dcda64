"""What every trace says about the runtime that produced it (observability §5.1)."""

from importlib.metadata import PackageNotFoundError, version

IMPLEMENTATION_NAME = "conformkit"
try:
    IMPLEMENTATION_VERSION = version(IMPLEMENTATION_NAME)
except PackageNotFoundError:  # a source tree that is not installed
    IMPLEMENTATION_VERSION = "0+unknown"
