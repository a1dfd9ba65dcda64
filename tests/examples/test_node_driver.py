import shlex
import shutil
from collections import Counter
from pathlib import Path

from tests.needs import lacking
from tests.packs import BUILTIN_ROWS
from tests.running import run

DRIVER = Path(__file__).parents[2] / "examples/node-driver/driver.mjs"


def test_it_passes_every_document_case_and_is_asked_for_no_evaluation(shared):
    if not (shutil.which("node") and DRIVER.with_name("node_modules").is_dir()):
        lacking("needs Node, and `npm install` in examples/node-driver")
    corpus = shared / "suites/judgment-pack"
    command = shlex.join(["node", str(DRIVER), str(corpus / "schema/judgment-pack-core.schema.json")])
    results = run(corpus, BUILTIN_ROWS / "documents.json", driver=f"exec:{command}", spec_version="0.2.0-draft")
    assert Counter(each.verdict for each in results.values()) == {"passed": 54 + 39, "unsupported": 25}


def test_it_is_short_enough_to_read_at_once():
    assert len(DRIVER.read_text(encoding="utf-8").splitlines()) < 100
