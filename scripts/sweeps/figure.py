"""Draw a sweep's figure from its table."""

import pandas as pd

from chainlab.report import render, sweep_figure
from chainlab.workflow.job import Job, run


def main(job: Job) -> None:
    sweep, settings = job.settings["sweep"], job.settings["settings"]
    look = render.look_of(settings, sweep["methods"], sweep["origins"])
    figure, note = sweep_figure.draw(pd.read_parquet(job.input.summary), sweep, look)
    render.publish(figure, sweep, settings, note)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
