"""Sharing out runs among jobs, so that a job has seconds of work and no run is computed twice."""

import functools
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from chainlab.workflow.hashing import digest
from chainlab.workflow.runs import DIGEST_LENGTH, RECORD, Data, Run


@dataclass(frozen=True)
class Batch:
    """The runs of one job, which writes to `results/runs/STUDY/DATASET/METHOD/DIGEST/`."""

    study: str
    dataset: str
    runs: list[Run]

    @functools.cached_property
    def wildcards(self) -> dict[str, str]:
        named = digest(sorted(run.id for run in self.runs), DIGEST_LENGTH)
        return {"dataset": self.dataset, "method": self.runs[0].method, "digest": named}

    @property
    def folder(self) -> Path:
        return Path("results", "runs", self.study, *self.wildcards.values())

    @property
    def data(self) -> list[Data]:
        return list({run.data.folder: run.data for run in self.runs if run.data}.values())


def records(folder: Path) -> Iterator[tuple[Path, dict[str, Any]]]:
    """The record of every job that has finished under `folder`."""
    for file in sorted(folder.rglob(RECORD)):
        try:
            record = json.loads(file.read_bytes())
        except ValueError:  # cut short by a crash, so its job counts as not done
            continue
        if isinstance(record, dict) and {"hash", "outputs"} <= record.keys():
            yield file, record


def share_out(
    wanted: Iterable[tuple[str, str, Run]],
    prefix: Path,
    is_current: Callable[[Path, Mapping[str, Any]], bool],
) -> dict[str, Batch]:
    """The batch of each run, by the run's id.

    `wanted` gives each run with its study and with who wants it: the study itself, or a sweep.
    A run stays in the batch that computed it before. The exception is a batch that is out of date
    and also holds runs that nobody wants: running it again would waste time on those.
    """
    runs: dict[str, tuple[str, Run]] = {}
    wanted_by: dict[str, set[str]] = {}
    for study, user, run in wanted:
        runs.setdefault(run.id, (study, run))
        wanted_by.setdefault(run.id, set()).add(user)

    batches: dict[str, Batch] = {}
    done = []
    for file, record in records(prefix / "results" / "runs"):
        held = [Run.from_plain(run) for run in record["settings"]["runs"]]
        if any(run.id in runs for run in held):
            done.append((is_current(file, record), Batch(file.parts[-5], file.parts[-4], held)))
    for current, batch in sorted(done, key=lambda pair: not pair[0]):
        ids = {run.id for run in batch.runs}
        unplaced = (ids & runs.keys()) - batches.keys()
        if current or unplaced == ids:
            batches |= dict.fromkeys(unplaced, batch)

    groups: dict[tuple[str, ...], list[Run]] = {}
    for study, run in runs.values():
        if run.id not in batches:
            key = (study, run.place or run.dataset, run.rule, run.method, run.batch)
            groups.setdefault((*key, *sorted(wanted_by[run.id])), []).append(run)
    for (study, place, *_), members in groups.items():
        names = {run.dataset for run in members}
        folder = names.pop() if len(names) == 1 and members[0].data else place
        batch = Batch(study, folder, sorted(members, key=lambda run: (run.dataset, run.id)))
        batches |= dict.fromkeys((run.id for run in members), batch)
    return batches
