"""Removing the runs and prepared data sets that the config does not use."""

import contextlib
from collections.abc import Collection
from pathlib import Path

from chainlab.workflow.batches import records


def clean(prefix: Path, in_use: Collection[str]) -> tuple[int, int]:
    """The number of jobs whose results were removed, and their bytes.

    Only files that a job recorded writing are removed.
    """
    jobs = size = 0
    for top in (prefix / "results" / "runs", prefix / "results" / "data"):
        for file, record in list(records(top)):
            if str(file.parent.relative_to(prefix)) in in_use:
                continue
            jobs += 1
            for output in filter(Path.is_file, [*map(file.with_name, record["outputs"]), file]):
                size += output.stat().st_size
                output.unlink()
            with contextlib.suppress(OSError):  # at the first folder that still holds something
                for folder in file.relative_to(top).parents[:-1]:
                    (top / folder).rmdir()
    return jobs, size
