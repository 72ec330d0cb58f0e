"""The record of what made the report. The report's own job writes it, in the jobs' environment."""

import datetime
import json
import os
import platform
import shlex
import shutil
import subprocess
from importlib import metadata
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
import yaml

from chainlab import imports
from chainlab.workflow import hashing
from chainlab.workflow.paths import ROOT

_LAUNCHER = "CHAINLAB_LAUNCHER"


def _revision() -> str | None:
    """The checkout's commit, or the one that pip installed from. A wheel has none."""
    if not (ROOT / ".git").exists() or not shutil.which("git"):
        origins = (p.read_text("direct_url.json") for p in metadata.distributions(name="chainlab"))
        return json.loads(next(origins, None) or "{}").get("vcs_info", {}).get("commit_id")
    command = ["git", "-C", str(ROOT), "describe", "--always", "--dirty", "--abbrev=40"]
    return subprocess.run(command, capture_output=True, text=True).stdout.strip() or None


def note_launch(command: str | list[str]) -> None:
    """Leave for the report's job what only the process that launches the run can know."""
    launcher = {
        "started": datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        "command": command if isinstance(command, str) else shlex.join(command),
        "version": metadata.version("chainlab"),
        "revision": _revision(),
    }
    os.environ[_LAUNCHER] = json.dumps(launcher)


def _packages() -> dict[str, str]:
    """Each package as it is imported. Under conda the launcher's copy lies later on the path."""
    last_first = reversed(list(metadata.distributions()))
    return dict(sorted({str(package.name): package.version for package in last_first}.items()))


def facts() -> dict[str, Any]:
    """When and how the run started, its code's revision, and this job's CPU and packages."""
    return json.loads(os.environ.get(_LAUNCHER, "{}")) | {
        "source_hash": hashing.content(imports.PACKAGE)[:16],
        "cpu": f"{platform.machine()} {llvm.get_host_cpu_name()}",
        "platform": platform.platform(),
        "python": platform.python_version(),
        "packages": _packages(),
    }


def as_yaml(values: object) -> str:
    return yaml.safe_dump(values, sort_keys=False, allow_unicode=True)


def write(values: object, path: str) -> None:
    Path(path).write_text(as_yaml(values), encoding="utf-8")
