"""The toy spec as the kit sees it."""

from conformkit.runner.specs import Engine, Spec
from tests.toy import audit, comparison, engine, suite


class Toy(Spec):
    name = "toy"
    versions = ("1",)

    def discover(self, path):
        return sorted(file for file in [path, *path.rglob("*")] if file.suffix == ".toy")

    def suite(self, options):
        return suite.ToySuite()

    def rules(self):
        return list(suite.RULES.values())

    def engine(self):
        return Engine(frozenset({"echo"}), engine.play)

    def examiner(self):
        return audit

    def faults(self):
        return audit.FAULTS

    def comparer(self, version):
        return comparison
