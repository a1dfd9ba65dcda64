"""The vocabulary with the plug-ins' additions."""

import copy
from functools import cache

import msgspec

from conformkit.plugins import Addition, Observed, additions_of
from conformkit.runner.driver import Json
from conformkit.runner.errors import CannotRun
from conformkit.suites.openarmature.directives import Entry, Input
from conformkit.suites.openarmature.homes.recorded import recorded
from conformkit.suites.openarmature.judge.assertion import Assertion
from conformkit.suites.openarmature.judge.claims import claims_of
from conformkit.suites.openarmature.judge.query import Query
from conformkit.suites.openarmature.judge.records import Written
from conformkit.suites.openarmature.judge.values import EXACT
from conformkit.suites.openarmature.judge.view import NotObserved, View
from conformkit.suites.openarmature.scenario import CASE, EXPECTED, NODE
from conformkit.suites.openarmature.shapes import shape_of
from conformkit.suites.openarmature.vocabulary import Vocabulary, assemble, vocabulary


@cache
def extended_vocabulary(plugins: tuple[str, ...]) -> Vocabulary:
    """With the installed plug-ins and those named. A plug-in only adds: it can change the meaning of nothing."""
    if not (additions := additions_of(plugins)):
        return vocabulary()
    extended = assemble()
    for addition in additions:
        if addition.kind == "claim":
            _add_claim(addition, extended)
        else:
            _add_directive(addition, extended)
    return extended


def _add_claim(addition: Addition, extended: Vocabulary) -> None:
    added = extended.claims.setdefault(addition.directory, {})
    if addition.name in added or claims_of(addition.directory).find(addition.name) is not None:
        raise CannotRun(f"a plug-in cannot bind the claim `{addition.name}`: {addition.directory} binds it already.")
    added[addition.name] = _query(addition)


def _add_directive(addition: Addition, extended: Vocabulary) -> None:
    name, entry = addition.name, _entry(addition)
    if sections := recorded().terms.get(name):
        raise CannotRun(f"a plug-in cannot override `{name}`: §{next(iter(sections))} of the adapter spec defines it.")
    if extended.find(entry.positions[0], name, addition.directory):
        raise CannotRun(f"a plug-in cannot override `{name}`: it is implemented already.")
    try:
        shape_of(addition.type)
    except (TypeError, NameError) as error:
        raise CannotRun(f"the type that a plug-in gives `{name}` does not describe YAML data: {error}") from None
    extended.add(addition.directory, [entry], local=True)


def _entry(addition: Addition) -> Entry:
    if addition.kind == "assertion":
        return Assertion(addition.name, EXPECTED, _query(addition), Written(addition.type, EXACT), help=addition.help)
    return Input(addition.name, NODE if addition.kind == "node" else CASE, addition.type, help=addition.help)


def _query(addition: Addition) -> Query:
    def read(view: View, _: Json) -> Json:
        # A copy, so that the plug-in cannot change what the other checks see.
        data = copy.deepcopy((view.steps[-1] if view.steps else {}, view.observation.steps, view.scenario.setup))
        try:
            return msgspec.json.decode(msgspec.json.encode(addition.function(Observed(*data))))
        except LookupError as error:
            raise NotObserved(f"the plug-in's `{addition.name}` found nothing to read: {error!r}") from None

    return Query(addition.help, read)
