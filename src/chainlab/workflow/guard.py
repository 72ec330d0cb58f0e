"""The check with which every job ends: that it ran the code which its hash describes."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from chainlab import imports
from chainlab.errors import InputError
from chainlab.workflow import hashing
from chainlab.workflow.paths import ROOT


def check(description: Mapping[str, Any]) -> None:
    """Fail if a result could go stale unnoticed, or be recorded under the wrong hash."""
    reached = hashing.reach([str(ROOT / description["script"]), *description["code"]])
    hashes = hashing.Hashes()
    own_folders = {file.parent for file in reached if not file.is_relative_to(ROOT / "scripts")}
    for name, module in list(sys.modules.items()):
        if not (file := getattr(module, "__dict__", {}).get("__file__")):
            continue
        is_ours = name.partition(".")[0] == imports.PACKAGE.name or Path(file).parent in own_folders
        if is_ours and Path(file).resolve() not in reached:
            raise InputError(
                f"The job loaded {name}, which no import statement of its code names, so an edit "
                "to it would not rerun the job. Import it with a plain import statement."
            )
    if hashes.of_code(reached) != description["hash"]:
        raise InputError("The job's code was edited after the run began. Run again.")
    for file, recorded in description["files"].items():
        if hashes(Path(file)) != recorded:
            raise InputError(f"{file} was changed after the run began. Run again.")
    for name, planned in description["libraries"].items():
        if (found := getattr(sys.modules.get(name), "__version__", planned)) != planned:
            raise InputError(f"The job ran with {name} {found}, but the run planned on {planned}.")
