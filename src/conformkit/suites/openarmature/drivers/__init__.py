"""The drivers that run the player in this process, each with its binding."""

from functools import cache

from conformkit.suites.openarmature.areas import AREAS
from conformkit.suites.openarmature.player import plugged
from conformkit.suites.openarmature.player.stage import Repertoire


@cache
def repertoire() -> Repertoire:
    """All that the areas can play."""
    return sum((area.play() for area in AREAS if area.play), plugged.PLAY)
