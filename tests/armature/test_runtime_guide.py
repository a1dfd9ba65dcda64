import ast
import re
from pathlib import Path

GUIDE = Path(__file__).parents[2] / "docs" / "runtime.md"


async def test_the_guides_examples_run_and_their_assertions_hold(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    program = "\n".join(re.findall(r"```python\n(.*?)```", GUIDE.read_text(encoding="utf-8"), re.DOTALL))
    names = {"__name__": __name__}
    await eval(compile(program, GUIDE.name, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), names)
    assert names["done"].outcome == "completed"
