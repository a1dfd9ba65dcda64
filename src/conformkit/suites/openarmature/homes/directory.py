"""The recognized vocabulary of one directory: §5, and its own harness notes (proposal 0120)."""

from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from pathlib import Path

from conformkit.suites.openarmature.capability import from_folder
from conformkit.suites.openarmature.directives import Entry
from conformkit.suites.openarmature.homes import texts
from conformkit.suites.openarmature.homes.recorded import RecordedDirectory, recorded
from conformkit.suites.openarmature.homes.texts import Home, Text
from conformkit.suites.openarmature.judge.assertion import LABEL
from conformkit.suites.openarmature.vocabulary import vocabulary


class Directory:
    """A folder of fixtures. Nothing is read until a question needs it."""

    def __init__(self, folder: Path, capability: str | None = None) -> None:
        self.folder = folder
        self.capability = from_folder(folder) or capability
        self._notes: dict[Path, Text] = {}

    @property
    def name(self) -> str:
        folder = self.folder.absolute()
        return self.capability or (folder.parent if folder.name == "conformance" else folder).name

    @cached_property
    def adapter_spec(self) -> Path | None:
        return texts.adapter_spec_of(self.folder)

    @cached_property
    def section_five(self) -> Text:
        return texts.section_five(self.adapter_spec) if self.adapter_spec else recorded_section_five()

    @cached_property
    def records(self) -> list[RecordedDirectory]:
        """Its counterpart in the public corpus. A loose folder could hold fixtures from any directory."""
        directories = recorded().directories
        if self.capability or self.adapter_spec:
            return [directories[self.name]] if self.name in directories else []
        return list(directories.values())

    def neighbours(self) -> list["Directory"]:
        """The other directories of its checkout."""
        if self.adapter_spec is None:
            return []
        root = self.adapter_spec.parent.parent
        folders = (folder for folder in sorted(root.glob("*/conformance")) if folder.parent.name != self.name)
        return [Directory(folder) for folder in folders if folder.resolve().is_relative_to(root.resolve())]

    def is_legacy(self, name: str) -> bool:
        return any(name in record.legacy for record in self.records)

    def in_section_five(self, name: str, entry: Entry | None) -> Home | None:
        """Prose does not say at which position a name stands, so for the names of v0.109.0 the registry does."""
        if section := section_of(entry):
            homes = self.section_five.covering(name)
            return surest([home for home in homes if home.section == section] or homes)
        return None if name in recorded().terms else surest(self.section_five.homes.get(name, ()))

    def in_notes(self, name: str) -> Iterator[Home]:
        """Without an adapter spec the folder may be an excerpt of the corpus, so the recorded notes count too."""
        yield from self.in_own_notes(name)
        if not self.adapter_spec:
            yield from (record.notes[name] for record in self.records if name in record.notes)

    def in_own_notes(self, name: str) -> Iterator[Home]:
        return (home for note in self.notes() for home in note.homes.get(name, ()))

    def notes(self) -> Iterator[Text]:
        for file in self.note_files:
            if file not in self._notes:
                self._notes[file] = texts.note(file)
            yield self._notes[file]

    @cached_property
    def note_files(self) -> list[Path]:
        return texts.note_files(self.folder)


def section_of(entry: Entry | None) -> str | None:
    return vocabulary().section_of(entry) if entry else None


def records_of(entry: Entry) -> dict[str, RecordedDirectory]:
    """The records of the directories in which the name stands for this entry, and for no namesake."""
    owners = {vocabulary().capability_of(other) for other in vocabulary() if other.name == entry.name}
    rivals = owners - {vocabulary().capability_of(entry)} if entry in vocabulary() else set()
    return {name: record for name, record in recorded().directories.items() if name not in rivals}


def needs_home(entry: Entry | None) -> bool:
    """The structural keys of §4 need none, nor do the labels that authors choose."""
    return entry is None or (entry.section != "4" and entry.name != LABEL)


def surest(homes: Iterable[Home]) -> Home | None:
    return min(homes, key=lambda home: home.cue, default=None)


@cache
def recorded_section_five() -> Text:
    file = "spec/conformance-adapter/spec.md"
    terms = recorded().terms.items()
    return Text({name: [Home(file, line, section) for section, line in lines.items()] for name, lines in terms})
