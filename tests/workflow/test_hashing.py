import pytest

from chainlab.workflow.hashing import Source

FILES = {
    "__init__.py": "",
    "one/__init__.py": "",
    "one/lazy.py": '"""Doc."""\ndef f():\n    """Doc."""\n    from chainlab.two import g\n',
    "two/__init__.py": "import numpy\n",
    "two/page.jinja": "text",
    "three/__init__.py": "import jax\n",
}


def fingerprint(folder, **changes):
    for name, text in (FILES | changes).items():
        (folder / "package" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "package" / name).write_text(text)
    (folder / "script.py").write_text("from chainlab import one\n")
    return Source(folder / "package", folder / "store").fingerprint(folder / "script.py")


@pytest.mark.parametrize(
    ("name", "text", "matters"),
    [
        ("one/lazy.py", "def f():  # why\n\n    from chainlab.two import (g)\n", False),
        ("three/__init__.py", "x = 1\n", False),
        ("one/lazy.py", FILES["one/lazy.py"] + "x = 1\n", True),
        ("one/never_imported.py", "", True),
        ("two/__init__.py", "import numpy\nx = 1\n", True),
        ("two/page.jinja", "other text", True),
    ],
)
def test_the_hash_follows_what_a_script_can_reach(tmp_path, name, text, matters):
    assert (fingerprint(tmp_path) != fingerprint(tmp_path, **{name: text})) == matters


def test_only_libraries_within_reach_count(tmp_path):
    assert list(fingerprint(tmp_path)["libraries"]) == ["numpy"]
