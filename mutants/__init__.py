"""Machine-made faults in the engines, with the conformance suites as the only tests. `make mutants` runs it."""
