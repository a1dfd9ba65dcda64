"""A conformance kit that cannot pass by accident, for OpenArmature and Judgment Pack."""

__version__ = "0.1.0"
