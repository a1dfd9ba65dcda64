import os

import pytest

from conformkit.runner import CannotRun
from conformkit.runner.storage import write_file


def test_a_write_that_fails_leaves_the_old_file_and_no_draft(tmp_path, monkeypatch):
    def fill_the_disk(_):
        raise OSError(28, "No space left on device")

    report = tmp_path / "run.json"
    report.write_text("old")
    monkeypatch.setattr(os, "fsync", fill_the_disk)
    with pytest.raises(CannotRun, match="No space left"):
        write_file(report, b"new")
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"run.json": "old"}


def test_a_link_is_written_through_and_missing_folders_are_made(tmp_path):
    (tmp_path / "link").symlink_to("deep/er/run.json")
    write_file(tmp_path / "link", b"new")
    assert (tmp_path / "deep/er/run.json").read_text() == "new"
