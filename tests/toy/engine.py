"""The toy spec's built-in implementation."""


def echo(scenario):
    return scenario.get("say", {})


def play(scenario):
    return echo(scenario)
