"""The claims of the retrieval-provider fixtures."""
