"""Put the claims, figures and tables on one page, and record what made it."""

from pathlib import Path

import pandas as pd

from chainlab.report import page
from chainlab.workflow import provenance
from chainlab.workflow.job import Job, run


def main(job: Job) -> None:
    facts, config = provenance.facts(), provenance.as_yaml(job.settings["config"])
    html = page.render(job.settings, pd.read_parquet(job.input.claims), facts, config)
    Path(job.output.page).write_text(html, encoding="utf-8")
    Path(job.output.config).write_text(config, encoding="utf-8")
    shown = [
        Path(file) for file in (*job.input.exhibits, *job.input.sweeps) if file.endswith(".csv")
    ]
    tables = [str(file.relative_to(Path(job.output.page).parent)) for file in shown]
    provenance.write(facts | {"tables": tables}, job.output.provenance)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
