"""The claims of the observability fixtures."""
