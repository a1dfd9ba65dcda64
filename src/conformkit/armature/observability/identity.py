"""What every trace says about the runtime that produced it (observability §5.1)."""

from importlib.metadata import version

SPEC_VERSION = "0.109.0"
IMPLEMENTATION_NAME = "conformkit"
IMPLEMENTATION_VERSION = version(IMPLEMENTATION_NAME)
