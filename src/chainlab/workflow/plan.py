"""What the rules ask of the config: their params, their resources and their exhibits."""

import dataclasses
import functools
import hashlib
import json
import math
import os
import re
import shlex
import sys
import sysconfig
import uuid
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from chainlab.files import replacing
from chainlab.workflow import config as schema
from chainlab.workflow import hashing

STATE = Path(".snakemake", "chainlab")
Amount = float | Callable[[Any, float], float]


def _megabytes(files: Iterable[str]) -> float:
    """Snakemake's `input.size_mb` starts an event loop for each call, a fifth of a dry run."""
    return sum(map(os.path.getsize, filter(os.path.exists, files))) / 1e6


def needs(mem_mb: Amount, minutes: Amount) -> dict[str, Callable[..., int]]:
    """A rule's memory and run time, doubled at each retry.

    Each is a number, or a function of the wildcards and the size of the inputs in MB.
    """

    def resource(amount: Amount) -> Callable[..., int]:
        def value(wildcards: Any, input: Any, attempt: int) -> int:
            base = amount(wildcards, _megabytes(input)) if callable(amount) else amount
            return math.ceil(base * 2 ** (attempt - 1))

        return value

    return {"mem_mb": resource(mem_mb), "runtime": resource(minutes)}


class Plan:
    """The checked config, and the state of the folder that the workflow runs in."""

    def __init__(self, values: Mapping[str, Any], root: str) -> None:
        self.root = Path(root)  # on a cluster node this module is a frozen copy, far from it
        self.config = schema.load(values, self.root / "config.yaml")
        self.studies = schema.active(self.config)
        for name, entry in self.config.datasets.items():
            if entry.path and name not in self.datasets():
                print(f'Note: no study that runs lists "{name}" in its datasets.', file=sys.stderr)
        self._source = hashing.Source(Path(__file__).parents[1], STATE.absolute() / "source")
        self._content = functools.cache(hashing.content)
        self.exhibits = functools.cache(self._exhibits)
        # Every rule reads the marker. Losing .snakemake/ loses the record of past settings;
        # the new marker is then newer than every result, so none is trusted.
        self.marker = str(STATE / "marker")
        if not Path(self.marker).exists():
            Path(self.marker).touch()

    def prepare_environment(self) -> None:
        """Give jobs the hashed source, one thread each, and caches in the working folder."""
        paths = [str(self._source.folder), os.environ.get("PYTHONPATH")]
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
        os.environ.update(NUMBA_NUM_THREADS="1", PJRT_NPROC="1")
        cache = os.environ.setdefault("CHAINLAB_CACHE", str(STATE.absolute() / "cache"))
        os.environ.setdefault("MPLCONFIGDIR", str(Path(cache, "matplotlib")))
        # For the cluster-generic profile's commands.
        os.environ["PATH"] += os.pathsep + sysconfig.get_path("scripts")
        os.environ["CHAINLAB_JOBS"] = str(STATE.absolute() / "cluster" / uuid.uuid4().hex)
        if Path(sys.executable).exists():  # Snakemake puts it in shell commands as it is
            sys.executable = shlex.quote(sys.executable)

    def job(
        self,
        script: str,
        settings: Callable[[Any], object] | object = None,
        files: Callable[[Any], Iterable[Path]] = lambda wildcards: (),
    ) -> Callable[[Any], dict[str, Any]]:
        """A rule's one param: all that decides its outputs, apart from its inputs.

        `settings` (a value, or a function of the wildcards) reach the script as plain data;
        `files` are the user's files that it reads.
        """

        def describe(wildcards: Any) -> dict[str, Any]:
            description = {
                **self._source.fingerprint(self.root / "scripts" / script),
                "files": {str(file): self._content(Path(file)) for file in files(wildcards)},
                "settings": (settings(wildcards) if callable(settings) else settings) or {},
            }
            return json.loads(json.dumps(description, sort_keys=True, default=to_jsonable_python))

        return describe

    def downloads(self) -> dict[str, list[str]]:
        """The folders in `downloads/` that this run needs, each with the data sets it serves."""
        folders: dict[str, list[str]] = {}
        for name in self.datasets():
            if folder := self.config.datasets[name].download:
                folders.setdefault(folder, []).append(name)
        return folders

    def datasets(self) -> list[str]:
        return list(dict.fromkeys(name for names in self.studies.values() for name in names))

    def origins(self, names: Iterable[str]) -> dict[str, str]:
        return {name: self.config.datasets[name].origin for name in names}

    def _exhibits(self, study: str) -> list[dict[str, Any]]:
        """A study's figures and tables, in the report's order, each with its data's origin."""
        if study not in self.studies:
            return []
        exhibits = []
        for exhibit in schema.STUDIES[study].exhibits(self.config):
            origins = self.origins(exhibit.datasets)
            data = " and ".join(sorted(set(origins.values()))) or "synthetic"
            folder = "figures" if exhibit.draw else "tables"
            exhibits.append(
                dataclasses.asdict(exhibit)
                | {"study": study, "origins": origins, "data": data}
                | {"summary": f"results/summaries/{study}/{exhibit.name}.parquet"}
                | {"stem": f"results/{folder}/{study}/{exhibit.name}"}
            )
        return exhibits

    def evidence(self, study: str) -> dict[str, Any]:
        """What a study's claims are judged from."""
        names = schema.STUDIES[study].evidence(self.config)
        return {
            "tables": {name: f"results/summaries/{study}/{name}.parquet" for name in names},
            "settings": getattr(self.config, study),
            "origins": self.origins(self.studies[study]),
            "formats": {name: self.config.datasets[name].format for name in self.studies[study]},
        }

    def caption_file(self, exhibit: Mapping[str, Any]) -> str:
        """The exhibit's caption as the reStructuredText template that `--report` wants."""
        text = "{title}. {caption} Sizes: {sizes}. Data: {data}.".format_map(exhibit)
        text = re.sub(r"([\\*`_|{}<>])", r"\\\1", f"{exhibit['source']} {text}".strip())
        file = STATE.absolute() / "captions" / f"{hashlib.sha256(text.encode()).hexdigest()}.rst"
        if not file.exists():
            with replacing(file) as draft:
                draft.write_text(text, encoding="utf-8")
        return str(file)
