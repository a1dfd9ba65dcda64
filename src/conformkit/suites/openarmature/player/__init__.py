"""The player: it plays a Scenario on any implementation that is bound to it, and records what happens."""
