"""The judge: it compares an Expectation with an Observation, and imports no implementation."""
