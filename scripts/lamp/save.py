"""Copy a model that was fitted on the user's own data out of its run's results."""

from pathlib import Path

from chainlab.workflow.job import Job, run
from chainlab.workflow.results import Results


def main(job: Job) -> None:
    saved = Results(job.input, [job.settings]).table("models")
    Path(job.output.model).write_bytes(saved["file"][0])


if __name__ == "__main__":
    run(main, globals()["snakemake"])
