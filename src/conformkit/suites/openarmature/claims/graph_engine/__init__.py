"""The claims of the graph-engine fixtures."""
