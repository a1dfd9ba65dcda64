"""The claims of the harness fixtures."""
