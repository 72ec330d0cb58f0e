"""What the rules ask of the config: which jobs there are, and each one's param."""

import dataclasses
import functools
import json
import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from pydantic_core import to_jsonable_python

from chainlab.datasets.catalogue import Entry
from chainlab.errors import InputError
from chainlab.workflow import batches, config, hashing, launch, layers
from chainlab.workflow.batches import Batch
from chainlab.workflow.paths import ROOT
from chainlab.workflow.runs import Data, Run
from chainlab.workflow.study import Setup, Study

Value = TypeVar("Value")
ByWildcards: TypeAlias = Callable[[Any], Value] | Value

_version = functools.cache(metadata.version)


def _plain(value: object) -> Any:
    return json.loads(json.dumps(value, default=to_jsonable_python))


def _under(prefix: Path, value: Any) -> Any:
    """Settings in which each path of a result has a `module`'s prefix, as the rules' paths do."""
    if prefix == Path():
        return value
    if isinstance(value, dict):
        as_typed = ("config", "set", "settings", "in_use")
        return {
            key: part if key in as_typed else _under(prefix, part) for key, part in value.items()
        }
    if isinstance(value, list):
        return [_under(prefix, part) for part in value]
    return str(prefix / value) if str(value).startswith("results/") else value


class Plan:
    """The checked config, and the state of the folder that the workflow runs in."""

    def __init__(
        self,
        workflow: Any,
        given: layers.Values,
        studies: Sequence[Study[Any]],
        upgrade: layers.Upgrade,
    ) -> None:
        self._workflow = workflow
        self.prefix = Path(workflow.modifier.path_modifier.replace_prefix("results")).parent
        """Where a `module` puts its files; else the working folder."""
        self.uses_conda = "CONDA" in {
            m.name for m in workflow.deployment_settings.deployment_method
        }
        inherited = None if workflow.is_main_process else launch.Snapshot.inherited(self.prefix)
        snapshot = inherited or launch.Snapshot.take(workflow, given, upgrade)
        self.config = config.load(snapshot.values, studies)
        self.catalogue = self.config.common.datasets
        self.studies = {study.name: study for study in studies}
        self.gaps: dict[str, str] = {}
        """The data sets that could not be downloaded, each with the cause."""
        self.setups = {name: self._reachable(name, snapshot.unreachable) for name in self.studies}
        for name, points in list(self.config.sweeps.items()):
            if self._gaps_in(
                [d for point in points for d in point.setup.datasets], snapshot.unreachable
            ):
                del self.config.sweeps[name]
        self.active = [name for name in self.studies if self.setups[name].datasets]
        """The studies that run."""
        self.runs = {
            name: study.runs(self.setups[name]) if name in self.active else []
            for name, study in self.studies.items()
        }
        # Every rule reads the marker. Losing .snakemake/ loses the record of past settings;
        # the new marker is then newer than every result, so none is trusted.
        self.marker = str(hashing.STATE / "marker")
        self._marker = self.prefix / self.marker
        if not self._marker.exists():
            self._marker.parent.mkdir(parents=True, exist_ok=True)
            self._marker.touch()

        self._hashes = hashing.Hashes(dict(snapshot.hashes))
        self._fingerprint = functools.cache(self._find_fingerprint)
        wanted = [(name, "", run) for name, runs in self.runs.items() for run in runs]
        for name, points in self.config.sweeps.items():
            study = self.config.common.sweeps[name].study
            wanted += [(study, name, run) for point in points for run in point.runs]
        self._batches = batches.share_out(wanted, self.prefix, self._is_current)
        self._by_wildcards = {tuple(b.wildcards.values()): b for b in self._batches.values()}
        self._data = {d.folder: d for batch in self._by_wildcards.values() for d in batch.data}
        if not inherited:
            self._note_unused()
            self._hash_everything()
            dataclasses.replace(snapshot, hashes=self._hashes.known).pass_on(self.prefix)
        launch.prepare_environment(self.uses_conda)

    def _reachable(self, study: str, unreachable: Mapping[str, str]) -> Setup[Any]:
        """A study's setup with the data sets that it can run on: none if it is switched off."""
        setup = self.config.setups[study]
        listed = setup.datasets if study in self.config.common.studies else []
        self._gaps_in(listed, unreachable)
        # The user's own come first, and so lead every table and figure.
        listed = sorted(listed, key=setup.is_own, reverse=True)
        kept = {"datasets": [name for name in listed if name not in self.gaps]}
        return dataclasses.replace(setup, settings=setup.settings.model_copy(update=kept))

    def _gaps_in(self, datasets: Iterable[str], unreachable: Mapping[str, str]) -> bool:
        """Note those of `datasets` that could not be downloaded, and say whether there are any."""
        folders = {name: self.catalogue[name].download or "" for name in datasets}
        gaps = {
            name: unreachable[folder] for name, folder in folders.items() if folder in unreachable
        }
        self.gaps |= gaps
        return bool(gaps)

    def _note_unused(self) -> None:
        used = {data.name for data in self._data.values()}
        for name, entry in self.catalogue.items():
            if entry.path and name not in used:
                print(f'Note: no study that runs lists "{name}" in its datasets.', file=sys.stderr)

    def _hash_everything(self) -> None:
        """Fix the hashes of the code and of the user's files as they are now."""
        code = {name for batch in self._by_wildcards.values() for name in batch.runs[0].code}
        files = [file for data in self._data.values() for file in self.files(data)]
        for file in (*hashing.reach(code), *launch.source_files(), *files):
            self._hashes(file)
        self._hashes.remember()

    def batch(self, wildcards: Any) -> Batch:
        key = (wildcards.dataset, wildcards.method, wildcards.digest)
        if key not in self._by_wildcards:
            raise InputError(f"The config has no run {'/'.join(key)}.")
        return self._by_wildcards[key]

    def batches(self, runs: Iterable[Run]) -> list[Batch]:
        """The jobs that compute `runs`."""
        return list({id(self._batches[run.id]): self._batches[run.id] for run in runs}.values())

    def data(self, wildcards: Any) -> Data:
        return self._data[f"results/data/{wildcards.kind}/{wildcards.dataset}/{wildcards.digest}"]

    def files(self, data: Data) -> list[Path]:
        """The user's files that a data set is read from."""
        return Entry(**data.recipe).files(data.kind)

    def reader(self, data: Data) -> str:
        """The module that reads or generates a data set."""
        return Entry(**data.recipe).functions[data.kind].partition(":")[0]

    def prepares_again(self) -> bool:
        """Whether a data set that was prepared before may have to be prepared again."""
        for file, record in batches.records(self.prefix / "results" / "data"):
            if data := self._data.get(str(file.parent.relative_to(self.prefix))):
                files = {str(own): self._hashes(own) for own in self.files(data)}
                if data.download or files != record["files"] or not self._is_current(file, record):
                    return True
        return False

    def in_use(self) -> list[str]:
        """The folders of the prepared data sets and of the jobs that the config needs."""
        return sorted([*self._data, *(str(batch.folder) for batch in self._by_wildcards.values())])

    def downloads(self) -> dict[str, list[str]]:
        """The folders in `downloads/` that this run needs, each with the data sets it serves."""
        folders: dict[str, list[str]] = {}
        for data in self._data.values():
            if data.download and data.name not in folders.setdefault(data.download, []):
                folders[data.download].append(data.name)
        return folders

    def job(
        self,
        settings: ByWildcards[object] = None,
        code: ByWildcards[Sequence[str]] = (),
        files: ByWildcards[Sequence[Path]] = (),
    ) -> Callable[[Any], dict[str, Any]]:
        """A rule's one param: all that decides its outputs, apart from its inputs.

        `settings` reach the script as plain data. `code` names the modules and the user's Python
        files that the script loads without an import statement, and `files` the user's data.
        Each is a value or a function of the wildcards.
        """

        def describe(wildcards: Any) -> dict[str, Any]:
            def given(value: Any) -> Any:
                return value(wildcards) if callable(value) else value

            plain = _plain(given(settings) or {})
            return {
                **self._fingerprint(script(), tuple(given(code))),
                "files": {str(file): self._hashes(file) for file in given(files)},
                "settings": plain if wildcards.get("digest") else _under(self.prefix, plain),
            }

        @functools.cache
        def script() -> str:
            rule = next(r for r in self._workflow.rules if r.params.get("job") is describe)
            return os.path.relpath(Path(str(rule.basedir), rule.script).resolve(), ROOT)

        return describe

    def job_of_runs(self) -> Callable[[Any], dict[str, Any]]:
        """The param of a rule whose jobs are batches of runs."""
        return self.job(
            lambda w: {"runs": [run.to_plain() for run in self.batch(w).runs]},
            code=lambda w: self.batch(w).runs[0].code,
        )

    def _find_fingerprint(self, script: str, code: tuple[str, ...]) -> dict[str, Any]:
        reached = hashing.reach([str(ROOT / script), *code])
        # Under conda the launcher's libraries do not run. The jobs' follow from this file.
        environment = self._hashes(ROOT / "envs" / "chainlab.yaml") if self.uses_conda else ""
        libraries = [] if self.uses_conda else hashing.libraries(reached)
        return {
            "script": script,
            "code": list(code),
            "hash": self._hashes.of_code(reached),
            "libraries": {name: _version(name) for name in libraries},
            "environment": environment,
        }

    def _is_current(self, file: Path, record: Mapping[str, Any]) -> bool:
        """Whether a job's results are there, and today's code would give them again."""
        outputs = [file.with_name(name) for name in record["outputs"]]
        try:
            fingerprint = self._fingerprint(record["script"], tuple(record["code"]))
            oldest = min(output.stat().st_mtime for output in outputs)
        except OSError:
            return False
        return oldest >= self._marker.stat().st_mtime and fingerprint.items() <= record.items()


def listed(runs: Iterable[Run]) -> list[dict[str, Any]]:
    """`runs` as a gathering job is told of them, in the order of its tables' rows."""
    return [{"run": run.id, "dataset": run.dataset, **run.about} for run in runs]
