"""The claims of the prompt-management fixtures."""
