"""The claims of the llm-provider fixtures."""
