"""Put the claims, figures and tables on one page."""

from pathlib import Path

import pandas as pd

from chainlab.report import page
from chainlab.workflow.job import Job, run


def main(job: Job) -> None:
    html = page.render(pd.read_parquet(job.input.claims), **job.settings)
    Path(job.output.page).write_text(html, encoding="utf-8")


if __name__ == "__main__":
    run(main, globals()["snakemake"])
