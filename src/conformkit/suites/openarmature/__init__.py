"""The OpenArmature suite: YAML fixtures, split into a Scenario for the driver and an Expectation for the judge."""
