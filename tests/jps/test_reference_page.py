from tests.guides import blocks


def test_the_python_on_the_page_runs():
    names = {}
    exec("\n".join(blocks("docs/jps.md", "python")), names)
    assert {"undecided", "view", "overlap"} <= names.keys()
