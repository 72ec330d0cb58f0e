"""The code hash follows what a file can import, and nothing else."""

import pytest

from chainlab import imports
from chainlab.workflow import hashing

FILES = {
    "script.py": "from one import lazy\nif TYPE_CHECKING:\n    import three\n",
    "one/__init__.py": "",
    "one/lazy.py": '"""Doc."""\ndef f():\n    """Doc."""\n    from two.near import g\n',
    "one/other.py": "",
    "two/near.py": "import numpy\nfrom . import far\n",
    "two/far.py": "",
    "three.py": "import jax\n",
}


def reach(folder, **changes):
    for name, text in (FILES | changes).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return hashing.reach([str(folder / "script.py")])


@pytest.fixture(autouse=True)
def on_the_path(tmp_path, monkeypatch):
    for name in "ab":
        monkeypatch.syspath_prepend(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "text", "matters"),
    [
        ("one/lazy.py", "def f():  # why\n\n    from two.near import (g)\n", False),
        ("three.py", "x = 1\n", False),
        ("one/other.py", "x = 1\n", False),
        ("one/lazy.py", FILES["one/lazy.py"] + "x = 1\n", True),
        ("one/__init__.py", "x = 1\n", True),
        ("two/far.py", "x = 1\n", True),
    ],
)
def test_the_hash_follows_what_a_script_can_reach(tmp_path, name, text, matters):
    before = hashing.Hashes().of_code(reach(tmp_path / "a"))
    imports.names.cache_clear()
    imports._imported.cache_clear()
    assert (before != hashing.Hashes().of_code(reach(tmp_path / "a", **{name: text}))) == matters


def test_only_libraries_within_reach_count(tmp_path):
    assert hashing.libraries(reach(tmp_path / "b")) == ["numpy"]


def test_a_lazy_package_counts_whole_and_a_module_in_it_alone(tmp_path):
    swap = imports.PACKAGE / "topk/mcmc/moves/swap.py"
    assert swap in reach(tmp_path / "a", **{"script.py": "from chainlab import topk"})
    assert swap not in reach(tmp_path / "b", **{"script.py": "from chainlab.topk import limits"})


def test_another_pythons_standard_library_is_not_the_users_code(tmp_path, monkeypatch):
    """Snakemake adds its own Python's folders to the path of a job under conda."""
    (tmp_path / "lib").mkdir()
    for name in ("lib/os.py", "lib/json.py", "script.py"):
        (tmp_path / name).write_text("import json\n")
    monkeypatch.syspath_prepend(tmp_path / "lib")
    assert imports.closure([tmp_path / "script.py"]) == [tmp_path / "script.py"]
