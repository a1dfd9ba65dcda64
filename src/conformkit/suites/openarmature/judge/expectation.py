"""The Expectation of a case, and its judgment."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from msgspec import UNSET, Struct
from msgspec.structs import replace

from conformkit.runner.driver import Json, Unsupported
from conformkit.runner.results import Failure, Judgment, Unchecked
from conformkit.suites.openarmature.fixture.document import Document
from conformkit.suites.openarmature.fixture.problems import KeyPath, spell
from conformkit.suites.openarmature.fixture.shapes import absence_subject
from conformkit.suites.openarmature.judge.assertion import Assertion
from conformkit.suites.openarmature.judge.claims import Restatement
from conformkit.suites.openarmature.judge.match import Ledger, Match, Mismatch, Site, all_of
from conformkit.suites.openarmature.judge.rulebook import Rulebook
from conformkit.suites.openarmature.judge.unrecorded import watched
from conformkit.suites.openarmature.judge.values import BINDING_TOKEN
from conformkit.suites.openarmature.judge.view import Missing, View, same
from conformkit.suites.openarmature.observation import Observation, read_observation
from conformkit.suites.openarmature.plan.features import channel_feature
from conformkit.suites.openarmature.scenario import Scenario


class Asserted(Struct, frozen=True):
    """One assertion as a case writes it. `scope` is its step; at the level of the case there is none.

    An absence form has as its `subject` what is written for the assertion beside it.
    """

    assertion: Assertion
    path: KeyPath
    written: Json
    scope: int | None
    step_names: list[str | None] = []
    subject: Json = None

    @property
    def reads_error(self) -> bool:
        reads = self.assertion.reads_error
        return reads(self.written) if callable(reads) else reads

    def view(self, scenario: Scenario, observation: Observation) -> View:
        key = str(self.path[-1])
        params = {"label": absence_subject(key) or key, "step_names": self.step_names, "subject": self.subject}
        return View(scenario, observation, self.scope, params)

    def match(self, view: View, rules: Rulebook, ledger: Ledger) -> Match:
        observed = self.assertion.reads.read(view)
        return self.assertion.matcher.match(self.written, observed, Site(self.path, view, rules, ledger))


def descend(value: Json, path: KeyPath) -> Iterator[tuple[KeyPath, Json]]:
    """The value and everything in it."""
    yield path, value
    if isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from descend(child, (*path, key))


@dataclass(frozen=True)
class Expectation:
    """All that a case asserts, and the judge of its Observation. `root` is the case's own path in the document."""

    scenario: Scenario
    asserted: tuple[Asserted, ...]
    document: Document
    root: KeyPath
    rulebook: Rulebook

    def judge(self, observation: Json) -> Judgment:
        first = read_observation(observation, len(self.scenario.steps), self.rulebook.channels)
        runs, due = (first, *first.reruns), self.scenario.setup.get("run_count", 1)
        if len(runs) != due:
            return Judgment((self._failure(Mismatch((*self.root, "run_count"), due, len(runs))),))
        judgments = [self._judge_recorded(run) for run in runs]
        judgment = next((judgment for judgment in judgments if judgment.failures), judgments[0])
        if first.unprobed and not judgment.failures:
            judgment = replace(judgment, failures=tuple(self._unprobed_failures(first.unprobed)))
        return replace(judgment, breaches=tuple(self._breaches(runs)))

    def _judge_recorded(self, run: Observation) -> Judgment:
        """Raises `Unsupported` if the verdict would rest on a channel that the driver does not have."""
        observation, asked = watched(run)
        judgment = self.judge_run(observation)
        if asked:
            raise Unsupported.for_lack_of(map(channel_feature, asked))
        return judgment

    def _unprobed_failures(self, run: Observation) -> Iterator[Failure]:
        """Each assertion that needs no probe must hold without them too."""
        mismatches, ledger = list(self._unexpected_errors(run)), Ledger(self.repeated_tokens)
        for each in self.asserted:
            observation, asked = watched(run)
            match = each.match(each.view(self.scenario, observation), self.rulebook, ledger)
            mismatches += () if asked else match.mismatches
        for failure in map(self._failure, mismatches):
            where = "when the graph ran without the driver's own middleware and observer"
            yield replace(failure, message=f"{failure.message or 'it differs'}, {where}")

    def _breaches(self, runs: Sequence[Observation]) -> Iterator[Failure]:
        """The first breach of each law."""
        views = [View(self.scenario, run) for run in runs]
        for law in self.rulebook.laws:
            if breach := next((breach for view in views for breach in law.breaches(view)), None):
                yield Failure(law.path, self.document.locate(self.root).line, law.help, breach, f"see {law.section}")

    def judge_run(self, observation: Observation) -> Judgment:
        ledger = Ledger(self.repeated_tokens)
        matches = (each.match(each.view(self.scenario, observation), self.rulebook, ledger) for each in self.asserted)
        mismatches = [
            *self._unexpected_errors(observation),
            *self._unanswered_requests(observation),
            *all_of(matches).mismatches,
        ]
        mismatches += self._settle_restatements(ledger, mismatches)
        # A failed check stops short of what lies beneath it, so leaves are accounted for only when none failed.
        unchecked = ledger.unchecked if mismatches else self._unconsumed(ledger)
        return Judgment(
            tuple(map(self._failure, mismatches)),
            tuple(Unchecked(*self.place(path), message) for path, message in unchecked.items()),
        )

    @cached_property
    def values(self) -> list[tuple[KeyPath, Json]]:
        return [found for each in self.asserted for found in descend(each.written, each.path)]

    @cached_property
    def repeated_tokens(self) -> frozenset[str]:
        texts = Counter(value for _, value in self.values if isinstance(value, str) and value.startswith("<"))
        return frozenset(text for text, uses in texts.items() if uses > 1 and BINDING_TOKEN.fullmatch(text))

    def pins(self, restatement: Restatement, claims: Collection[KeyPath]) -> list[KeyPath]:
        """The written values that a restatement rests on. No claim is among them."""
        matching = (at for at, written in self.values if restatement.pins(at, written))
        return [at for at in matching if not any(related(at, claim) for claim in claims)]

    def _unexpected_errors(self, observation: Observation) -> Iterator[Mismatch]:
        read = {each.scope for each in self.asserted if each.reads_error}
        if "compile_error" in observation.setup and not read:
            yield Mismatch(self.root, "no error", observation.setup["compile_error"], "the graph did not compile")
        elif "compile_error" not in observation.setup or None not in read:
            # At the level of the case an assertion reads the error of the last step, and so excuses no other.
            excused = {len(observation.steps) - 1 if scope is None else scope for scope in read}
            for index, step in enumerate(observation.steps):
                if index not in excused and (step.get("outcome") == "errored" or "error" in step):
                    message = f"step {index} raised, and the case expects no error there"
                    yield Mismatch(self.root, "no error", step.get("error"), message)

    def _unanswered_requests(self, observation: Observation) -> Iterator[Mismatch]:
        """The mock then raises, and that must not be taken for an error that the case expects."""
        for step in observation.steps:
            for request in step.get("wire_requests", ()):
                if request["reply"] is None:
                    reason = request.get("refusal", "the mock has no reply for this request")
                    yield Mismatch(self.root, "no request", request["url"], reason)

    def _settle_restatements(self, ledger: Ledger, mismatches: list[Mismatch]) -> list[Mismatch]:
        settled = []
        for path in ledger.claims:
            if not isinstance(restatement := self.rulebook.claim(str(path[-1])), Restatement):
                continue
            if not (pins := self.pins(restatement, ledger.claims)):
                ledger.unchecked[path] = f"This claim restates {restatement}, which the case does not assert."
                continue
            ledger.consumed.add(path)
            held = not any(related(pin, mismatch.path) for pin in pins for mismatch in mismatches)
            if not same(ledger.claims[path], held):
                settled.append(Mismatch(path, ledger.claims[path], held, f"it restates {restatement}"))
        return settled

    def _unconsumed(self, ledger: Ledger) -> dict[KeyPath, str]:
        if not self.asserted:
            return {self.root: "The case asserts nothing."}
        accounted = ledger.consumed | ledger.unchecked.keys()
        leaves = (path for path, value in self.values if not (value and isinstance(value, dict | list)))
        open_leaves = (path for path in leaves if path not in accounted)
        ignored = (path for path in open_leaves if not any(path[:n] in accounted for n in range(1, len(path))))
        return ledger.unchecked | dict.fromkeys(ignored, "No check looked at this value.")

    def _failure(self, mismatch: Mismatch) -> Failure:
        observed = UNSET if isinstance(mismatch.observed, Missing) else mismatch.observed
        return Failure(*self.place(mismatch.path), mismatch.expected, observed, mismatch.message)

    def place(self, path: KeyPath) -> tuple[str, int]:
        own = path[len(self.root) :] if path[: len(self.root)] == self.root else path
        return spell(own) or "(case)", self.document.locate(path).line


def related(one: KeyPath, other: KeyPath) -> bool:
    """Whether one path leads through the other."""
    return one[: len(other)] == other[: len(one)]
