"""Compile the sequence models' kernels once, so that the many small jobs only load them."""

from pathlib import Path

from chainlab import sequences
from chainlab.workflow.job import Job, run


def main(job: Job) -> None:
    trails = [["a", "b", "a"]]
    # Blend uses every kernel.
    sequences.Blend().fit(trails).perplexity(trails)
    Path(job.output.done).write_text("compiled\n")


if __name__ == "__main__":
    run(main, globals()["snakemake"])
