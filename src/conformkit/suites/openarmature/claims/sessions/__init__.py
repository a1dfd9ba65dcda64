"""The claims of the sessions fixtures."""
