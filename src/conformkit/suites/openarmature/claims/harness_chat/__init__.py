"""The claims of the harness-chat fixtures."""
