"""Put the claims, figures and tables on one page."""

from pathlib import Path

import pandas as pd

from chainlab.report import page
from chainlab.workflow import provenance
from chainlab.workflow.job import Job, run


def main(job: Job) -> None:
    html = page.render(
        pd.read_parquet(job.input.claims), job.settings["exhibits"], job.settings["datasets"]
    )
    Path(job.output.page).write_text(html, encoding="utf-8")
    provenance.write(job.settings["config"], job.output.config)
    provenance.write(provenance.facts(), job.output.provenance)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
