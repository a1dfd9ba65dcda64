"""The player: it plays a Plan on any implementation that is bound to it, and records what happens."""
