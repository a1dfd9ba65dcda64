"""Self-contained HTML pages, and the badge. Every template escapes all that it is given."""

import base64
import hashlib
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from conformkit import __version__
from conformkit.reports.diff import Diff
from conformkit.reports.matrix import STATES, Matrix
from conformkit.reports.text import counted, printable_lines
from conformkit.reports.values import contrast
from conformkit.runner.runs import Run

_TEMPLATES = Path(__file__).with_name("templates")


def encode_page(matrix: Matrix, diff: Diff | None = None) -> bytes:
    return render("runs.html", matrix=matrix, diff=diff, states=STATES)


def encode_badge(run: Run) -> bytes:
    """Only a run in which every case that applies passed is green. One that needed known failures is amber."""
    summary = run.summary
    is_whole = summary.passed and summary.passed + summary.inapplicable == summary.total
    colour = "#c9372c" if not run.succeeded else "#1a7f4b" if is_whole else "#a86500"
    return render("badge.svg", label="conformance", score=f"{summary.passed}/{summary.total}", colour=colour)


def render(template: str, **context: object) -> bytes:
    """Render a file of `templates/`. A page extends `page.html`, which brings the style and the script."""
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_as_text,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"as_text": _as_text, "contrast": contrast, "counted": counted}
    style, script = (Markup((_TEMPLATES / name).read_text("utf-8")) for name in ("page.css", "page.js"))
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    page = environment.get_template(template)
    return page.render(context, version=__version__, style=style, script=script, script_hash=script_hash).encode()


def _as_text(value: object) -> object:
    return "\n".join(printable_lines(value)) if isinstance(value, str) and not isinstance(value, Markup) else value
