"""Small fixtures for tests, and ways to run or judge them."""

import textwrap
from itertools import pairwise

import yaml

from conformkit.suites import load_cases
from conformkit.suites.openarmature.edition import edition_of
from tests.running import run

OLDEST = edition_of("0.109.0")
GRAPH = """\
state:
  fields:
    n: {type: int, default: 0}
entry: a
nodes:
  a:
    update: {n: 1}
edges:
  - {from: a, to: END}
"""
PASSING = GRAPH + "expected:\n  final_state: {n: 1}\n"


def chain(state, **nodes):
    """A graph that runs these nodes in turn."""
    edges = [{"from": one, "to": other} for one, other in pairwise([*nodes, "END"])]
    return {"state": state, "entry": next(iter(nodes)), "nodes": nodes, "edges": edges}


def write(folder, content, name="001-case.yaml", capability="graph-engine"):
    file = folder / capability / "conformance" / name if capability else folder / name
    file.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, dict):
        content = yaml.safe_dump(content, sort_keys=False)
    file.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())
    return file


def result_of(folder, content, **options):
    [result] = run(write(folder, content, capability=options.pop("capability", "graph-engine")), **options).values()
    return result


def verdict(folder, content, capability="pipeline-utilities"):
    return result_of(folder, content, capability=capability).verdict


def case_of(folder, content, **options):
    [case] = load_cases([write(folder, content, **options)])
    return case
