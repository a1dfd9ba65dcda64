"""The step that invokes the graph."""

from conformkit.drivers.openarmature import invoking, tables
from conformkit.suites.openarmature.scenario import INVOCATION

tables.step(INVOCATION, reads=invoking.READS)(invoking.invoke)
