"""Check the slides' theorems on a small planted LAMP."""

from chainlab.studies.lamp.theory import Theory
from chainlab.workflow.job import Tables, run_each
from chainlab.workflow.runs import Run


def main(run: Run, data: str) -> Tables:
    theory = Theory(**run.settings)
    return {
        "steady_state": theory.steady_state(),
        "exponents": theory.exponents(),
        "mixing": theory.mixing(),
        "expressivity": theory.expressivity(),
    }


if __name__ == "__main__":
    run_each(main, globals()["snakemake"])
