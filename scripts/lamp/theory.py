"""Check the slides' theorems on a small planted LAMP."""

from chainlab.studies.lamp.theory import Theory
from chainlab.workflow.job import Job, run


def main(job: Job) -> None:
    theory = Theory(**job.settings)
    theory.steady_state().to_parquet(job.output.steady_state)
    theory.exponents().to_parquet(job.output.exponents)
    theory.mixing().to_parquet(job.output.mixing)
    theory.expressivity().to_parquet(job.output.expressivity)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
