import os
import subprocess
import sys

import pytest

HEADER = "from chainlab.jit import kernel\n"


def call(folder, value, cache="cache"):
    """The result of a kernel whose callee, in a sibling package, returns `value`; and its hits."""
    for name, text in {
        "one/caller.py": "from two.callee import inner\n@kernel\ndef outer(): return inner()\n",
        "two/callee.py": f"@kernel\ndef inner(): return {value}\n",
    }.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(HEADER + text)
    code = "from one.caller import outer; print(outer(), len(outer.stats.cache_hits))"
    environment = os.environ | {"CHAINLAB_CACHE": str(folder / cache)}
    command = [sys.executable, "-B", "-c", code]
    return subprocess.check_output(command, cwd=folder, env=environment, text=True).strip()


@pytest.mark.parametrize(("cache", "hits"), [("cache", 1), ("one/caller.py/not a folder", 0)])
def test_a_kernel_sees_an_edit_to_its_callee_in_a_sibling_package(tmp_path, cache, hits):
    assert [call(tmp_path, value, cache) for value in (1, 2, 1)] == ["1 0", "2 0", f"1 {hits}"]


@pytest.mark.parametrize("damaged", ["*.nbi", "*.nbc"])
def test_a_cache_file_left_empty_is_rebuilt(tmp_path, damaged):
    call(tmp_path, 1)
    files = list((tmp_path / "cache").rglob(damaged))
    assert files
    for file in files:
        file.write_bytes(b"")
    assert [call(tmp_path, 1), call(tmp_path, 1)] == ["1 0", "1 1"]
