import subprocess
import sys

import pytest

import conformkit as package
from tests.running import conformkit


def test_the_version_is_printed():
    assert conformkit("--version").stdout == f"conformkit {package.__version__}\n"


@pytest.mark.parametrize("command", ["", "run", "lint", "compare", "report", "schema", "driver check", "driver serve"])
def test_help_shows_an_example(command):
    assert f"conformkit {command}" in conformkit(*command.split(), "--help").stdout.partition("Example")[2]


def test_a_misspelt_command_gets_a_suggestion():
    outcome = conformkit("rnu")
    assert outcome.exit_code == 2
    assert "'run'" in outcome.stderr


@pytest.mark.parametrize(
    ("typed", "offer"), [("re", "report"), ("run --known", "--known-failures"), ("run --driver e", "exec:")]
)
def test_the_shell_can_complete(typed, offer):
    words = f"conformkit {typed}"
    request = {"_CONFORMKIT_COMPLETE": "bash_complete", "COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
    assert conformkit(env=request).stdout.split() == [f"plain,{offer}"]


def test_starting_imports_no_heavy_library():
    code = "import sys, conformkit.cli.run; print(*{'pydantic', 'jinja2', 'yaml', 'asyncio'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []
