# Three studies of Markov chains, from data to a report. The settings are in config.yaml.

from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")


configfile: Path(workflow.basedir, "config.yaml")


include: "rules/common.smk"
include: "rules/data.smk"
include: "rules/topk.smk"
include: "rules/lamp.smk"
include: "rules/inversion.smk"
include: "rules/report.smk"


rule all:
    default_target: True
    input:
        rules.report.input,
