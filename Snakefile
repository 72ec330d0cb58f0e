# Three studies of Markov chains, from data to a report. The settings are in config.yaml, which
# rules/common.smk merges with the presets and the user's configs.

from snakemake.utils import min_version

min_version("9.27")


include: "rules/common.smk"
include: "rules/data.smk"
include: "rules/topk.smk"
include: "rules/lamp.smk"
include: "rules/inversion.smk"
include: "rules/figures.smk"
include: "rules/sweeps.smk"
include: "rules/report.smk"


rule all:
    default_target: True
    input:
        rules.report.input,
