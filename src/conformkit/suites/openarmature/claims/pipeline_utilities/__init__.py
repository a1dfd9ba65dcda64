"""The claims of the pipeline-utilities fixtures."""
