from chainlab.studies.inversion.runs import changed_in


rule measure_inversion:
    """Fit one method to one graph and compare its transitions with the observed ones."""
    input:
        data=data_of,
        marker=MARKER,
    output:
        metrics="results/runs/inversion/{dataset}/{method}/{digest}/metrics.parquet",
    log:
        "results/logs/inversion/{dataset}/{method}/{digest}.measure.log",
    conda:
        "../envs/chainlab.yaml"
    resources:
        **needs(
            mem_mb=lambda _, mb: 500 + 100 * mb, minutes=lambda _, mb: 0.5 + mb / 20, parts=runs_of
        ),
    params:
        job=plan.job_of_runs(),
    script:
        "../scripts/inversion/measure.py"


rule rank_inversion:
    """Invert one graph, and keep its scores, transitions, diagnosis and assumptions."""
    input:
        data=data_of,
        marker=MARKER,
    output:
        scores="results/runs/inversion/{dataset}/{method}/{digest}/scores.parquet",
        transitions="results/runs/inversion/{dataset}/{method}/{digest}/transitions.parquet",
        diagnosis="results/runs/inversion/{dataset}/{method}/{digest}/diagnosis.parquet",
        assumptions="results/runs/inversion/{dataset}/{method}/{digest}/assumptions.parquet",
    log:
        "results/logs/inversion/{dataset}/{method}/{digest}.rank.log",
    priority: 10
    conda:
        "../envs/chainlab.yaml"
    resources:
        **needs(
            mem_mb=lambda _, mb: 500 + 100 * mb, minutes=lambda _, mb: 1 + mb / 5, parts=runs_of
        ),
    params:
        job=plan.job_of_runs(),
    script:
        "../scripts/inversion/rank.py"


rule converge_inversion:
    """Trace each solver's errors on one graph."""
    input:
        data=data_of,
        marker=MARKER,
    output:
        traces="results/runs/inversion/{dataset}/{method}/{digest}/traces.parquet",
    log:
        "results/logs/inversion/{dataset}/{method}/{digest}.converge.log",
    conda:
        "../envs/chainlab.yaml"
    resources:
        **needs(
            mem_mb=lambda _, mb: 500 + 100 * mb, minutes=lambda _, mb: 1 + mb / 2, parts=runs_of
        ),
    params:
        job=plan.job_of_runs(),
    script:
        "../scripts/inversion/converge.py"


rule what_if_inversion:
    """Invert one graph, change its links, and give each node's visits before and after."""
    input:
        data=data_of,
        marker=MARKER,
    output:
        what_if="results/runs/inversion/{dataset}/{method}/{digest}/what_if.parquet",
    log:
        "results/logs/inversion/{dataset}/{method}/{digest}.what_if.log",
    conda:
        "../envs/chainlab.yaml"
    resources:
        **needs(
            mem_mb=lambda _, mb: 500 + 100 * mb, minutes=lambda _, mb: 1 + mb / 10, parts=runs_of
        ),
    params:
        job=plan.job_of_runs(),
    script:
        "../scripts/inversion/what_if.py"


rule check_theory_inversion:
    """Check the slides' theorems on feasibility and uniqueness, on small random graphs."""
    input:
        marker=MARKER,
    output:
        theorems="results/runs/inversion/{dataset}/{method}/{digest}/theorems.parquet",
    log:
        "results/logs/inversion/{dataset}/{method}/{digest}.check.log",
    conda:
        "../envs/chainlab.yaml"
    resources:
        **needs(mem_mb=600, minutes=1, parts=runs_of),
    params:
        job=plan.job_of_runs(),
    script:
        "../scripts/inversion/theory.py"


rule summarise_inversion:
    """Gather the runs into the study's tables, and give the full tables fixed names."""
    input:
        unpack(lambda w: results_of(plan.runs["inversion"])),
        marker=MARKER,
        listing=shown.listing("inversion"),
    output:
        tables=shown.summaries("inversion"),
        full=expand(
            "results/runs/inversion/{dataset}/{table}.parquet",
            dataset=plan.setups["inversion"].datasets,
            table=["scores", "transitions"],
        )
        + expand(
            "results/runs/inversion/{dataset}/what_if.parquet",
            dataset=list(changed_in(plan.setups["inversion"])),
        ),
    log:
        "results/logs/inversion/summarise.log",
    localrule: True
    conda:
        "../envs/chainlab.yaml"
    params:
        job=job(lambda w: shown.gathering("inversion")),
    script:
        "../scripts/inversion/summarise.py"
