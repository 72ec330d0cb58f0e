"""The record of what made the results."""

import datetime
import json
import platform
import shutil
import subprocess
from importlib import metadata
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
import yaml

from chainlab.files import replacing
from chainlab.workflow import hashing


def _revision(root: Path) -> str | None:
    """The checkout's commit, or the one that pip installed from. A wheel has none."""
    if not (root / ".git").exists() or not shutil.which("git"):
        origins = (p.read_text("direct_url.json") for p in metadata.distributions(name="chainlab"))
        return json.loads(next(origins, None) or "{}").get("vcs_info", {}).get("commit_id")
    command = ["git", "-C", str(root), "describe", "--always", "--dirty", "--abbrev=40"]
    return subprocess.run(command, capture_output=True, text=True).stdout.strip() or None


def record(config: Any, root: Path) -> None:
    """Write the resolved config, package versions, code revision and CPU to `results/`."""
    facts = {
        "started": datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        "revision": _revision(root),
        "source_hash": hashing.content(Path(__file__).parents[1]),
        "cpu": f"{platform.machine()} {llvm.get_host_cpu_name()}",
        "platform": platform.platform(),
        "python": platform.python_version(),
        "packages": dict(sorted((str(p.name), p.version) for p in metadata.distributions())),
    }
    resolved = config.model_dump(mode="json", exclude_unset=True)
    for name, values in {"config": resolved, "provenance": facts}.items():
        with replacing(f"results/{name}.yaml") as draft:
            text = yaml.safe_dump(values, sort_keys=False, allow_unicode=True)
            draft.write_text(text, encoding="utf-8")
