"""What a run starts from: its config, the hashes of its code, and its jobs' environment."""

import dataclasses
import json
import os
import shlex
import sys
import sysconfig
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from chainlab import imports
from chainlab.files import replacing
from chainlab.workflow import hashing, layers
from chainlab.workflow.hashing import STATE
from chainlab.workflow.paths import ROOT

_REQUEST, SNAPSHOT = "CHAINLAB_REQUEST", "CHAINLAB_SNAPSHOT"


@dataclass(frozen=True)
class Request:
    """What `chainlab run` tells the Snakefile. Under plain `snakemake` it is empty."""

    presets: Sequence[str] = ()
    configfiles: Sequence[str] = ()
    command: str = ""
    progress: bool = False
    unreachable: dict[str, str] = field(default_factory=dict)
    """The folders of the downloads that failed, each with the cause."""

    def send(self) -> None:
        os.environ[_REQUEST] = json.dumps(dataclasses.asdict(self))

    @classmethod
    def received(cls) -> Self:
        return cls(**json.loads(os.environ.get(_REQUEST, "{}")))


@dataclass(frozen=True)
class Snapshot:
    """The config and the hashes of the code when a run began.

    On a cluster, Snakemake reads the Snakefile again for each job. It takes these from the
    snapshot, so that an edit during the run cannot be recorded under the old hash.
    """

    values: layers.Values
    hashes: dict[str, str]
    unreachable: dict[str, str]

    @classmethod
    def take(cls, workflow: Any, given: layers.Values, upgrade: layers.Upgrade) -> Self:
        """`given` is the Snakefile's `config`, which only a `module` needs."""
        request, settings = Request.received(), workflow.config_settings
        if workflow.modifier.is_main_snakefile():
            files = [*map(Path, request.configfiles), *settings.configfiles]
            own, others = Path("config.yaml"), [*map(layers.read, files), dict(settings.config)]
        else:
            own, others = None, [dict(given)]
        presets = [*request.presets, *others[-1].pop("presets", ())]
        return cls(layers.combine(upgrade, presets, own, others), {}, request.unreachable)

    @classmethod
    def inherited(cls, prefix: Path) -> Self | None:
        file = json.loads(os.environ.get(SNAPSHOT, "{}")).get(str(prefix))
        return cls(**json.loads(Path(file).read_bytes())) if file else None

    def pass_on(self, prefix: Path) -> None:
        """Leave the snapshot where the jobs' Snakemake finds it. Each `module` has its own."""
        text = json.dumps(dataclasses.asdict(self), default=str)
        file = STATE.absolute() / "snapshots" / f"{hashing.digest(text)}.json"
        with replacing(file) as draft:
            draft.write_text(text)
        others = json.loads(os.environ.get(SNAPSHOT, "{}"))
        os.environ[SNAPSHOT] = json.dumps(others | {str(prefix): str(file)})


def source_files() -> list[Path]:
    """All of chainlab's code."""
    return [*hashing.files_in(imports.PACKAGE), *hashing.files_in(ROOT / "scripts")]


def calm(scheduler: Any) -> None:
    """Switch off Snakemake's default limit of 100 jobs a second, which this workflow never nears.

    With a limit, every finished job leaves a timer that makes Snakemake weigh all waiting jobs
    again each second. That took more CPU than starting the jobs did.
    """
    limit = scheduler.job_rate_limiter
    if limit and (limit.max_jobs, limit.timespan) == (100, 1):
        scheduler.job_rate_limiter = None


def prepare_environment(conda: bool) -> None:
    """Give jobs one thread each, and caches in the working folder."""
    if conda:  # The environment holds the libraries, and this folder nothing but chainlab.
        link = STATE.absolute() / "path" / hashing.digest(str(imports.PACKAGE)) / "chainlab"
        link.parent.mkdir(parents=True, exist_ok=True)
        if not link.is_symlink():
            link.symlink_to(imports.PACKAGE)
        paths = [str(link.parent), os.environ.get("PYTHONPATH")]
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    os.environ.update(NUMBA_NUM_THREADS="1", PJRT_NPROC="1")
    cache = os.environ.setdefault("CHAINLAB_CACHE", str(STATE.absolute() / "cache"))
    os.environ.setdefault("MPLCONFIGDIR", str(Path(cache, "matplotlib")))
    os.environ["PATH"] += os.pathsep + sysconfig.get_path("scripts")  # for the cluster profiles
    if Path(sys.executable).exists():  # Snakemake puts it in shell commands as it is
        sys.executable = shlex.quote(sys.executable)
