"""The code blocks of the README and the docs."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.M | re.S)


async def run_guide(page, **names):
    """Run a page's Python as one program, which may await at the top level. Returns the names that it bound."""
    names["__name__"] = __name__
    if running := eval(compile("\n".join(blocks(page, "python")), page, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), names):
        await running
    return names
